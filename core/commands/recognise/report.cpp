#include "core/commands/recognise/report.hpp"

namespace rooftile {
namespace {

constexpr json::Table<Recognition> kRecogniseReportJson{
    "RecogniseReport",
    {{"schema_version", [](auto&) { return kSchemaVersion; }},
     {"kind", [](auto& file) { return file.kinds.front(); }},
     {"kinds", [](auto& file) { return file.kinds; }},
     {"is_model", [](auto& file) { return file.is_model; }},
     {"device", [](auto& file) { return json::null_unless(!file.device.empty(), file.device); }}}};

}  // namespace

std::string recognition_json(const Recognition& file) {
  return kRecogniseReportJson.text(file, JsonLayout::compact);
}

std::vector<CommandReport> recognise_reports() { return {{"recognise", &kRecogniseReportJson}}; }

}  // namespace rooftile
