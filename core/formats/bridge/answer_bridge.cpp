// The request `bridge`: a sheet gives its export and prediction, and a sweep's folder gives its report.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/escapes.hpp"
#include "core/formats/bridge/report.hpp"
#include "core/formats/json_fields.hpp"
#include "core/formats/responders.hpp"
#include "core/formats/settings.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kUsualShapes = 200;

bool is_of_folder(const InputFile& file) {
  const auto source = file.open_text();
  return source && (bridge::is_index(source->opening()) || bridge::is_results(source->opening()));
}

Result<bridge::Sweep> read_sweep(std::span<const InputFile> files, const bridge::SheetSettings& settings) {
  if (std::ranges::any_of(files, is_of_folder)) return bridge::read_folder(files);
  if (files.size() == 1) return bridge::read_sheet(files.front(), settings);
  return fail(ErrorCode::bad_input, "files", "Give one run sheet or log of GEMMs, or the folder of a sweep.");
}

std::string export_command(const InputFile& sheet, const bridge::SheetSettings& settings) {
  std::string line =
      fmt::format("rooftile bridge export {} --out sweep", shell_path(sheet.name.empty() ? "-" : sheet.name));
  for (const auto& [option, value] : {std::pair("--arch", settings.arch),
                                      {"--dtype", settings.dtype},
                                      {"--tokens", settings.tokens},
                                      {"--tp", settings.tp}}) {
    line += option_words(option, value);
  }
  return parse_boolean(settings.column_major, "column_major").value_or(false) ? line + " --column-major"
                                                                              : line;
}

}  // namespace

Result<std::string> answer_bridge(const Json& request, std::span<const InputFile> streamed) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  const std::vector<InputFile> files = requested_files(fields, streamed);
  const bridge::SheetSettings settings{.arch = fields.as_typed("arch"),
                                       .dtype = fields.as_typed("dtype"),
                                       .column_major = fields.as_typed("column_major"),
                                       .tokens = fields.as_typed("tokens"),
                                       .tp = fields.as_typed("tp")};
  const std::int64_t top =
      std::min(fields.has("top") ? fields.count("top") : kUsualShapes, std::int64_t{1} << 30);
  const bool with_text = fields.flag("with_text");
  fields.refuse_others();
  if (fault) return fail(*fault);
  return read_sweep(files, settings).map(bridge::make_report).map([&](bridge::Report report) {
    report.command_line =
        report.sweep.from_folder ? "rooftile bridge report sweep" : export_command(files.front(), settings);
    std::vector<bridge::SweepFile> written;
    if (report.sweep.from_folder) {
      written.push_back(
          {.name = std::string(bridge::kMasterFile), .text = with_text ? master_csv(report.sweep) : ""});
    } else {
      written = export_files(report.sweep, with_text);
    }
    std::string json;
    write_report_json(report, static_cast<std::size_t>(top), written, with_text, JsonLayout::compact,
                      [&](std::string_view text) { json += text; });
    return json;
  });
}

}  // namespace rooftile
