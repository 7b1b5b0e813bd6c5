#include "core/commands/recognise/report.hpp"

namespace rooftile {
namespace {

constexpr json::Table<std::vector<FileKind>> kRecogniseReportJson{
    "RecogniseReport",
    {{"schema_version", [](auto&) { return kSchemaVersion; }},
     {"kind", [](auto& kinds) { return kinds.front(); }},
     {"kinds", [](auto& kinds) { return kinds; }}}};

}  // namespace

std::string recognition_json(const std::vector<FileKind>& kinds) {
  return kRecogniseReportJson.text(kinds, JsonLayout::compact);
}

std::vector<CommandReport> recognise_reports() { return {{"recognise", &kRecogniseReportJson}}; }

}  // namespace rooftile
