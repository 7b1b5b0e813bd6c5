// The request `recognise`.
#include <optional>
#include <string>
#include <vector>

#include "core/commands/report_parts.hpp"
#include "core/commands/request.hpp"
#include "core/importers/recognise.hpp"
#include "core/importers/shapes/import.hpp"
#include "core/importers/shapes/traced_gpu.hpp"
#include "core/io/json_tree.hpp"

namespace rooftile {
namespace {

struct Recognition {
  std::vector<FileKind> kinds;  // Never empty.
  bool is_model = false;        // A model's config, which a trace can be matched to.
  std::string device;           // The catalogue id of the GPU that a trace names; otherwise empty.
};

constexpr json::Table<Recognition> kRecogniseReportJson{
    "RecogniseReport",
    {{"schema_version", [](auto&) { return kSchemaVersion; }},
     {"kind", [](auto& file) { return file.kinds.front(); }},
     {"kinds", [](auto& file) { return file.kinds; }},
     {"is_model", [](auto& file) { return file.is_model; }},
     {"device", [](auto& file) { return json::null_unless(!file.device.empty(), file.device); }}}};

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
    if (!source) {
      if (!fault) fault = file.blame(source.error());
      continue;
    }
    const std::string_view opening = source->opening();
    if (const std::vector<FileKind> kinds = recognise_kinds(opening); !kinds.empty()) {
      return kRecogniseReportJson.text(
          {.kinds = kinds, .is_model = is_model_config(opening), .device = traced_device(opening)},
          JsonLayout::compact);
    }
    if (const std::string why = why_not_json(opening); !why.empty() && !fault)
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
  return {{json_command<FileArgs, answer_recognise>("recognise", "Files")},
          {{"recognise", &kRecogniseReportJson}}};
}

}  // namespace rooftile
