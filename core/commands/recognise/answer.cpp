// The request `recognise`.
#include "core/commands/recognise/report.hpp"
#include "core/commands/request.hpp"
#include "core/importers/recognise.hpp"
#include "core/importers/shapes/import.hpp"
#include "core/importers/shapes/traced_gpu.hpp"
#include "core/io/json_tree.hpp"

namespace rooftile {
namespace {

std::string traced_device(std::string_view opening) {
  DeviceArgs device;
  InputFile file = memory_file("", std::string(opening));
  return take_traced_gpu(device, {&file, 1}) ? device.source.text : "";
}

// Of several files, as a folder has, the first that is of a known kind decides.
Result<std::string> answer_recognise(const FileArgs& inputs, const Host& host) {
  std::optional<Error> fault;
  for (const InputFile& file : inputs.all(host)) {
    const auto source = file.open_text();
    if (!source && !fault) fault = file.blame(source.error());
    const std::vector<FileKind> kinds = recognise_kinds(source ? source->opening() : "");
    if (!kinds.empty())
      return recognition_json({kinds, is_model_config(source->opening()), traced_device(source->opening())});
    if (const std::string why = why_not_json(source ? source->opening() : ""); !why.empty() && !fault)
      fault = file.blame({.code = ErrorCode::unknown_format, .message = why});
  }
  if (fault) return fail(*fault);
  return fail(
      ErrorCode::unknown_format, "",
      "This is no file that Rooftile reads. Give a profiler's output, a list or log of GEMMs, a table "
      "of timings or a device profile.");
}

}  // namespace

CommandFolder recognise_folder() {
  return {{json_command<FileArgs, answer_recognise>("recognise", "Files")}, recognise_reports()};
}

}  // namespace rooftile
