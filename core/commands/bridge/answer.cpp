// The request `bridge`: a sheet gives its export and prediction, and a sweep's folder or its merged results
// give its report.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"
#include "core/commands/bridge/report.hpp"
#include "core/commands/bridge/request.hpp"
#include "core/commands/request.hpp"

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
std::string bridge_folder_of(const InputFile& file) {
  const std::vector<std::string_view> parts = words_of(file.name, "/");
  return parts.size() < 2 ? "." : std::string(parts[parts.size() - 2]);
}

std::string file_word(const InputFile& file) { return shell_path(file.name.empty() ? "-" : file.name); }

Result<bridge::Report> report_on(std::span<const InputFile> files, const BridgeArgs& args) {
  const InputFile* const index = first_that(files, bridge::is_index);
  if (const InputFile* master = index == nullptr ? first_that(files, bridge::is_master) : nullptr) {
    return bridge::read_master(*master).map(bridge::make_report).map([&](bridge::Report report) {
      report.command_line = "rooftile bridge report " + file_word(*master);
      return report;
    });
  }
  if (const InputFile* inside = index != nullptr ? index : first_that(files, bridge::is_results)) {
    return bridge::read_folder(files).map(bridge::make_report).map([&](bridge::Report report) {
      report.folder = bridge_folder_of(*inside);
      report.command_line = "rooftile bridge report " + shell_path(report.folder);
      return report;
    });
  }
  if (files.size() != 1)
    return fail(ErrorCode::bad_input, "files",
                "Give one run sheet or log of GEMMs, or the folder of a sweep.");
  return query_sheet(files.front(), args).map(bridge::make_report).map([&](bridge::Report report) {
    report.folder = bridge::folder_name(report.sweep, files.front().name);
    report.command_line = fmt::format("rooftile bridge export {} --out {}{}", file_word(files.front()),
                                      report.folder, option_words(args));
    return report;
  });
}

struct BridgeRequest {
  BridgeArgs args;
  FileArgs inputs;
  Arg<std::int64_t> top;
  Arg<bool> with_text;

  void add_fields(FieldTable& table) {
    args.add_fields(table);
    inputs.add_fields(table);
    table.add_key("top", integer_value(top, 0, kMaxJsonInteger), "How many shapes to list (default 200)");
    table.add_key("with_text", boolean_value(with_text), "Give each file's text");
  }
};

Result<std::string> answer_bridge(const BridgeRequest& request, const Host& host) {
  const std::int64_t top = std::min(request.top.value_or(kUsualShapes), std::int64_t{1} << 30);
  const bool with_text = request.with_text.value_or(false);
  return report_on(request.inputs.all(host), request.args).map([&](const bridge::Report& report) {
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

}  // namespace

CommandFolder bridge_folder() {
  return {{json_command<BridgeRequest, answer_bridge>("bridge", "BridgeSettings")}, bridge_reports()};
}

}  // namespace rooftile
