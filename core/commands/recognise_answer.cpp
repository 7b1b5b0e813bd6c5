// The request `recognise`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/commands/recognise.hpp"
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
    std::vector<std::string_view> names;
    for (const FileKind kind : recognise_kinds(source ? source->opening() : ""))
      names.push_back(name_of(kind));
    if (names.empty()) continue;
    return fmt::format(R"({{"schema_version":{},"kind":"{}","kinds":["{}"]}})", kSchemaVersion, names[0],
                       fmt::join(names, R"(",")"));
  }
  if (fault) return fail(*fault);
  return fail(
      ErrorCode::unknown_format, "",
      "This is no file that Rooftile reads. Give a profiler's output, a list or log of GEMMs, a table "
      "of timings or a device profile.");
}

}  // namespace rooftile
