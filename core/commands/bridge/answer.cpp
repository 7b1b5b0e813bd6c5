// The request `bridge`: a sheet gives its export and prediction, and a sweep's folder or its merged results
// give its report.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"
#include "core/commands/bridge/report.hpp"
#include "core/commands/responders.hpp"
#include "core/commands/settings.hpp"
#include "core/io/json_fields.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kUsualShapes = 200;

const InputFile* first_that(std::span<const InputFile> files, bool (*is_kind)(std::string_view opening)) {
  const auto found = std::ranges::find_if(files, [&](const InputFile& file) {
    const auto source = file.open_text();
    return source && is_kind(source->opening());
  });
  return found == files.end() ? nullptr : &*found;
}

// The innermost, since those around it may name a user.
std::string folder_of(const InputFile& file) {
  const std::vector<std::string_view> parts = words_of(file.name, "/");
  return parts.size() < 2 ? "." : std::string(parts[parts.size() - 2]);
}

std::string file_word(const InputFile& file) { return shell_path(file.name.empty() ? "-" : file.name); }

std::string export_command(const InputFile& sheet, const bridge::SheetSettings& settings,
                           const std::string& folder) {
  std::string line = fmt::format("rooftile bridge export {} --out {}", file_word(sheet), folder);
  for (const auto& [option, value] : {std::pair("--arch", settings.arch),
                                      {"--dtype", settings.dtype},
                                      {"--tokens", settings.tokens},
                                      {"--tp", settings.tp}}) {
    line += option_words(option, value);
  }
  return parse_boolean(settings.column_major, "column_major").value_or(false) ? line + " --column-major"
                                                                              : line;
}

Result<bridge::Report> report_on(std::span<const InputFile> files, const bridge::SheetSettings& settings) {
  const InputFile* const index = first_that(files, bridge::is_index);
  if (const InputFile* master = index == nullptr ? first_that(files, bridge::is_master) : nullptr) {
    return bridge::read_master(*master).map(bridge::make_report).map([&](bridge::Report report) {
      report.command_line = "rooftile bridge report " + file_word(*master);
      return report;
    });
  }
  if (const InputFile* inside = index != nullptr ? index : first_that(files, bridge::is_results)) {
    return bridge::read_folder(files).map(bridge::make_report).map([&](bridge::Report report) {
      report.folder = folder_of(*inside);
      report.command_line = "rooftile bridge report " + shell_path(report.folder);
      return report;
    });
  }
  if (files.size() != 1)
    return fail(ErrorCode::bad_input, "files",
                "Give one run sheet or log of GEMMs, or the folder of a sweep.");
  return bridge::read_sheet(files.front(), settings).map(bridge::make_report).map([&](bridge::Report report) {
    report.folder = bridge::folder_name(report.sweep, files.front().name);
    report.command_line = export_command(files.front(), settings, report.folder);
    return report;
  });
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
  return report_on(files, settings).map([&](const bridge::Report& report) {
    std::vector<bridge::SweepFile> written;
    if (report.sweep.source == bridge::Source::folder) {
      written.push_back(
          {.name = std::string(bridge::kMasterFile), .text = with_text ? master_csv(report.sweep) : ""});
    } else if (report.sweep.source == bridge::Source::sheet) {
      written = export_files(report.sweep, with_text);
    }
    std::string json;
    write_report_json(report, static_cast<std::size_t>(top), written, with_text, JsonLayout::compact,
                      [&](std::string_view text) { json += text; });
    return json;
  });
}

}  // namespace rooftile
