// The request `recognise`.
#include "core/commands/recognise/report.hpp"
#include "core/commands/responders.hpp"
#include "core/io/json_fields.hpp"

namespace rooftile {

// Of several files, as a folder has, the first that is of a known kind decides.
Result<std::string> answer_recognise(const Json& request, std::span<const InputFile> streamed) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  const std::vector<InputFile> files = requested_files(fields, streamed);
  fields.refuse_others();
  if (fault) return fail(*fault);
  for (const InputFile& file : files) {
    const auto source = file.open_text();
    if (!source && !fault) fault = file.blame(source.error());
    const std::vector<FileKind> kinds = recognise_kinds(source ? source->opening() : "");
    if (!kinds.empty()) return recognition_json(kinds);
  }
  if (fault) return fail(*fault);
  return fail(
      ErrorCode::unknown_format, "",
      "This is no file that Rooftile reads. Give a profiler's output, a list or log of GEMMs, a table "
      "of timings or a device profile.");
}

}  // namespace rooftile
