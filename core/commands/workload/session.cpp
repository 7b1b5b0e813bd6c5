#include "core/commands/workload/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/commands/request.hpp"
#include "core/commands/workload/json.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"

namespace rooftile {
namespace {

struct Request {
  WorkloadCommand command = WorkloadCommand::workload;
  std::string key;
  std::vector<InputFile> files;
  RequestedDevice device;
  std::string other_profile;  // As JSON. Empty if the second GPU is named.
  WorkloadSettings settings;
  ShapeFilter filter;
  std::size_t offset = 0;
  std::size_t limit = kAllRows;
};

Result<ShapeFilter> read_filter(JsonFields fields) {
  const auto given = [&](std::string_view key) { return !fields.optional_text(key).empty(); };
  ShapeFilter filter{.rising = fields.flag("rising")};
  if (given("dtype")) filter.dtype = fields.name<DType>("dtype");
  if (given("limiter")) filter.limiter = fields.name<Limiter>("limiter");
  if (given("only")) filter.trait = fields.name<ShapeTrait>("only");
  if (given("sort")) filter.key = fields.name<ShapeKey>("sort");
  auto search = parse_shape_search(fields.optional_text("search"));
  fields.refuse_others();
  if (!search) return fail(search.error());
  filter.search = *std::move(search);
  return filter;
}

Result<Request> read_request(const Json& json, std::span<const InputFile> streamed) {
  std::optional<Error> fault;
  JsonFields fields(json, fault);
  Request request{.command = fields.name<WorkloadCommand>("command"),
                  .key = fields.optional_text("key"),
                  .files = requested_files(fields, streamed),
                  .device = read_requested_device(fields)};
  for (const Setting setting : workload_common_settings())
    request.settings.common[setting] =
        setting == Setting::device ? request.device.settings[setting] : fields.as_typed(name_of(setting));
  const std::string compare =
      fields.has_object("compare") ? fields.as_json("compare") : fields.as_typed("compare");
  if (compare.find('{') != std::string::npos) request.other_profile = compare;
  for (const WorkloadSetting setting : all_of<WorkloadSetting>()) {
    const bool is_profile = setting == WorkloadSetting::compare && !request.other_profile.empty();
    request.settings.own[setting] = is_profile ? "other.json" : fields.as_typed(name_of(setting));
  }
  auto filter = fields.has("filter") ? read_filter(fields.object("filter")) : ShapeFilter{};
  const auto rows = [&](std::string_view key) {
    return static_cast<std::size_t>(std::min<std::int64_t>(fields.count(key), kMaxDimension));
  };
  if (fields.has("offset")) request.offset = rows("offset");
  if (fields.has("limit")) request.limit = rows("limit");
  fields.refuse_others();
  if (fault) return fail(*fault);
  if (!filter) return fail(filter.error());
  request.filter = *std::move(filter);
  return request;
}

Result<WorkloadQuery> read_query_of(const Request& request) {
  const auto profile = request.device.profile();
  if (!profile) return fail(profile.error());
  const std::string_view name = trim(request.settings.own[WorkloadSetting::compare]);
  if (name.empty()) return read_workload_query(*profile, std::nullopt, request.settings);
  return (request.other_profile.empty() ? find_profile(builtin_catalogue(), name)
                                        : read_profile(request.other_profile))
      .map_error(blame("compare"))
      .and_then([&](const Profile& other) { return read_workload_query(*profile, other, request.settings); });
}

// All that a plan depends on. An export's target counts only through the type and the family that it implies,
// and the kernel's names through the pins and split-K.
std::string identity_of(const Request& request, const WorkloadQuery& query) {
  WorkloadSettings settings = request.settings;
  for (const Setting setting : {Setting::top, Setting::max_loss, Setting::target, Setting::names})
    settings.common[setting].clear();
  const RankRequest& ranking = query.common.request;
  settings.common[Setting::family] = name_of(ranking.family);
  settings.common[Setting::split_k] = ranking.split_k ? "true" : "";
  settings.common[Setting::pins] +=
      fmt::format(" {} {}", ranking.pins.values.group_m, ranking.pins.values.split_k);
  settings.common[Setting::dtype] = query.shapes.dtype ? name_of(*query.shapes.dtype) : "";
  return fmt::format("{}\n{}\n{}\n{}", request.key, workload_command_line(request.files, settings),
                     request.device.profile_json, request.other_profile);
}

}  // namespace

struct WorkloadSession::Kept {
  std::string identity;
  WorkloadReport report;
  std::optional<ShapeFilter> filter;
  ShapeSelection selection;

  const ShapeSelection& select(const ShapeFilter& wanted) {
    if (filter != wanted)
      selection =
          select_shapes(report.input.shapes, report.plan, report.other ? &*report.other : nullptr, wanted);
    filter = wanted;
    return selection;
  }

  Result<Export> export_files(const Request& request, const WorkloadQuery& query, const ParallelFor& run) {
    if (query.common.target) return export_report(report, query, run);
    if (!query.common.table_format)
      return fail(ErrorCode::bad_input, "target", "Name the export's target, such as triton or csv.");
    ExportFile file{.name = fmt::format("rooftile-workload.{}", name_of(*query.common.table_format))};
    const auto append = [&](std::string_view text) { file.text += text; };
    if (query.common.table_format == TableFormat::csv) {
      write_workload_csv(report, select(request.filter).positions, run, append);
    } else {
      write_workload_json(report, kAllRows, JsonLayout::indented, run, append);
    }
    return Export{.files = {std::move(file)}};
  }
};

Result<std::string> WorkloadSession::answer(const Json& request, std::span<const InputFile> streamed,
                                            const ParallelFor& run) {
  const auto asked = read_request(request, streamed);
  if (!asked) return fail(asked.error());
  const auto query = read_query_of(*asked);
  if (!query) return fail(query.error());

  const std::string identity = identity_of(*asked, *query);
  std::shared_ptr<Kept> kept = kept_ && kept_->identity == identity && !asked->key.empty() ? kept_ : nullptr;
  if (!kept) {
    // An export for another family or type is a side trip, and leaves what is kept alone.
    const bool keeps = !asked->key.empty() && !query->common.target;
    if (keeps) kept_.reset();
    auto report = report_workload(asked->files, *query, run);
    if (!report) return fail(report.error());
    kept = std::make_shared<Kept>(Kept{.identity = identity, .report = *std::move(report)});
    if (keeps) kept_ = kept;
  }
  WorkloadReport& report = kept->report;
  if (!query->common.target && report.query.goal != query->goal) {
    report.query.goal = query->goal;
    choose_cover(report, run);
  }
  // The command exports for one GPU at a time.
  WorkloadSettings shown = asked->settings;
  if (query->common.target)
    shown.own[WorkloadSetting::compare] = shown.own[WorkloadSetting::compare_family] = "";
  report.command_line = workload_command_line(asked->files, shown);

  if (asked->command == WorkloadCommand::workload_rows)
    return workload_rows_json(report, kept->select(asked->filter), asked->offset, asked->limit);
  if (asked->command == WorkloadCommand::workload_chart)
    return workload_chart_json(report, kept->select(asked->filter));
  if (asked->command == WorkloadCommand::workload_export) {
    return kept->export_files(*asked, *query, run).map([&](const Export& exported) {
      return workload_export_json(report, exported,
                                  report.command_line + (exported.files.size() > 1 ? " -o configs/" : ""),
                                  JsonLayout::compact);
    });
  }
  std::string json;
  write_workload_json(report, asked->limit, JsonLayout::compact, run,
                      [&](std::string_view text) { json += text; });
  return json;
}

}  // namespace rooftile
