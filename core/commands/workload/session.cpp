#include "core/commands/workload/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/commands/rank/export.hpp"
#include "core/commands/request.hpp"
#include "core/commands/review/json.hpp"
#include "core/commands/review/workload_review.hpp"
#include "core/commands/workload/carried.hpp"
#include "core/commands/workload/json.hpp"
#include "core/importers/shapes/traced_gpu.hpp"

namespace rooftile {
namespace {

struct FilterArgs {
  Arg<ShapeSearch> search;
  Arg<DType> dtype;
  Arg<Limiter> limiter;
  Arg<ShapeTrait> only;
  Arg<std::string> step;
  Arg<ShapeKey> sort;
  Arg<bool> rising;

  void add_fields(FieldTable& table) {
    // The error keeps the search's own field.
    const auto read_search = [this](const FieldText& typed) {
      return parse_shape_search(typed.text).map([this](ShapeSearch read) { search.value = std::move(read); });
    };
    table.add_key("search", {.read_text = read_search}, "Words of a label, and conditions such as m>33");
    table.add_key("dtype", enum_value(dtype), "Keep the shapes of this type");
    table.add_key("limiter", enum_value(limiter), "Keep the shapes that this limits");
    table.add_key("only", enum_value(only), "Keep the shapes with this trait");
    table.add_key("step", text_value(step), "Keep the shapes of the step with this name");
    table.add_key("sort", enum_value(sort), "What to sort by (default time)");
    table.add_key("rising", boolean_value(rising), "Put the least first");
  }

  [[nodiscard]] Result<ShapeFilter> filter(const WorkloadInput& input) const {
    const auto named = std::ranges::find(input.step_names, step.value_or(""));
    if (named == input.step_names.end())
      return fail(ErrorCode::bad_input, "filter.step", fmt::format("No step is named {}.", quote(*step)));
    return ShapeFilter{.search = search.value_or({}),
                       .dtype = dtype.value,
                       .limiter = limiter.value,
                       .trait = only.value,
                       .step = json::null_unless(step.value.has_value(),
                                                 static_cast<std::size_t>(named - input.step_names.begin())),
                       .key = sort.value_or(ShapeKey::time),
                       .rising = rising.value_or(false)};
  }
};

struct WorkloadRequest {
  WorkloadArgs args;
  FileArgs inputs;
  Arg<std::string> key;
  FilterArgs filter;
  Arg<std::int64_t> offset;
  Arg<std::int64_t> limit;
  ReviewArgs review;

  void add_fields(FieldTable& table) {
    args.add_fields(table);
    inputs.add_fields(table);
    table.add_key("key", text_value(key),
                  "The same key promises the same files, so that the plan can be kept");
    table.add_key("filter", object_value(fields_of(filter), "ShapeFilter"), "Which shapes, and in what order")
        .only_for("workload_rows workload_chart workload_export");
    table.add_key("offset", integer_value(offset, 0, kMaxJsonInteger), "Rows to pass over")
        .only_for("workload_rows");
    table.add_key("limit", integer_value(limit, 0, kMaxJsonInteger), "The most entries of each list")
        .only_for("workload workload_rows workload_review");
    review.add_fields(table, "workload_review");
  }
};

std::size_t rows_or(const Arg<std::int64_t>& rows, std::size_t otherwise) {
  return rows ? static_cast<std::size_t>(std::min(*rows, kMaxDimension)) : otherwise;
}

Result<WorkloadDevices> find_devices(const WorkloadArgs& args) {
  const auto profile = find_device(args.device.source);
  if (!profile) return fail(profile.error());
  if (!args.compare) return WorkloadDevices{*profile};
  return find_device(args.compare, "compare").map([&](const Profile& other) {
    return WorkloadDevices{*profile, other};
  });
}

Result<WorkloadQuery> read_query_of(const WorkloadArgs& args) {
  return find_devices(args).and_then([&](const WorkloadDevices& devices) {
    return read_workload_query(devices.profile, devices.other, args);
  });
}

}  // namespace

// All that a plan depends on. An export's target and the kernel's names count only through the ranking and
// the shapes that they imply.
struct PlanKey {
  std::string key;
  std::vector<std::string> file_names;
  std::optional<DeviceSource> device;
  Overrides overrides;
  RankRequest ranking;
  ShapeOptions shapes;
  Traffic traffic;
  std::optional<DType> kv_dtype;
  bool same_device = false;
  std::optional<DeviceSource> other;
  std::optional<Family> other_family;

  bool operator==(const PlanKey&) const = default;
};

struct KeptPlan {
  PlanKey key;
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
};

namespace {

PlanKey key_of(const WorkloadRequest& request, std::span<const InputFile> files, const WorkloadQuery& query) {
  const WorkloadArgs& args = request.args;
  PlanKey key{.key = request.key.text,
              .device = args.device.source.value,
              .overrides = args.device.changes.overrides(),
              .ranking = query.common.request,
              .shapes = query.shapes,
              .traffic = query.traffic,
              .kv_dtype = query.kv_dtype,
              .same_device = query.same_device,
              .other = args.compare.value,
              .other_family = args.compare_family.value};
  key.ranking.top = 0;  // It is the cover's, which is chosen again.
  for (const InputFile& file : files) key.file_names.push_back(file.name);
  return key;
}

// What answers one command from the plan.
using PlanAnswer = Result<std::string> (*)(KeptPlan& plan, const WorkloadRequest& request,
                                           const WorkloadQuery& query, const Host& host);

Result<std::string> answer_from_plan(WorkloadRequest request, const Host& host, PlanAnswer answer) {
  std::vector<InputFile> files = request.inputs.all(host);
  const auto gpu_note = take_traced_gpu(request.args.device, files);
  if (!gpu_note) return fail(gpu_note.error());
  const auto query = read_query_of(request.args);
  if (!query) return fail(query.error());
  const PlanKey key = key_of(request, files, *query);
  std::shared_ptr<KeptPlan>& kept = host.session->kept;
  const bool serves = kept && kept->key == key &&
                      kept->report.family() == workload_family(*query, kept->report.input) &&
                      kept->report.query.experts == workload_experts(*query, kept->report.input);
  std::shared_ptr<KeptPlan> plan = serves ? kept : nullptr;
  if (!plan) {
    // An export for another family or type is a side trip, and leaves what is kept alone.
    const bool keeps = request.key && !query->common.target;
    if (keeps) kept.reset();
    auto report = report_workload(files, *query, host.run);
    if (!report) return fail(report.error());
    if (!gpu_note->empty()) report->input.notes.push_back(*gpu_note);
    plan = std::make_shared<KeptPlan>(KeptPlan{.key = key, .report = *std::move(report)});
    if (keeps) kept = plan;
  }
  // They may be about options that the plan does not depend on.
  plan->report.query.common.estimator.warnings = query->common.estimator.warnings;
  WorkloadReport& report = plan->report;
  if (!query->common.target &&
      (report.query.goal != query->goal || report.query.asks_for_cover != query->asks_for_cover)) {
    report.query.goal = query->goal;
    report.query.asks_for_cover = query->asks_for_cover;
    report.query.common.names = query->common.names;
    choose_cover(report, host.run);
  }
  // The command exports for one GPU at a time.
  WorkloadArgs shown = request.args;
  if (query->common.target) {
    shown.compare = {};
    shown.compare_family = {};
  }
  report.args = request.args;
  report.command_line = workload_command_line(files, shown);
  return answer(*plan, request, *query, host);
}

template <PlanAnswer answer>
Result<std::string> from_plan(const WorkloadRequest& request, const Host& host) {
  return answer_from_plan(request, host, answer);
}

Result<std::string> answer_report(KeptPlan& plan, const WorkloadRequest& request,
                                  const WorkloadQuery& /*query*/, const Host& host) {
  std::string json;
  write_workload_json(plan.report, rows_or(request.limit, kAllRows), JsonLayout::compact, host.run,
                      [&](std::string_view text) { json += text; });
  return json;
}

Result<std::string> answer_rows(KeptPlan& plan, const WorkloadRequest& request,
                                const WorkloadQuery& /*query*/, const Host& /*host*/) {
  return request.filter.filter(plan.report.input).map([&](const ShapeFilter& filter) {
    return workload_rows_json(plan.report, plan.select(filter), rows_or(request.offset, 0),
                              rows_or(request.limit, kAllRows));
  });
}

Result<std::string> answer_chart(KeptPlan& plan, const WorkloadRequest& request,
                                 const WorkloadQuery& /*query*/, const Host& /*host*/) {
  const WorkloadReport& report = plan.report;
  return request.filter.filter(report.input).map([&](ShapeFilter filter) {
    // Its bars and its rest add up, so it shows one step.
    const std::size_t step = filter.step.value_or(report.plan.totals.step);
    if (report.input.step_names.size() > 1) filter.step = step;
    return workload_chart_json(report, plan.select(filter), step);
  });
}

Result<Export> export_files(KeptPlan& plan, const ShapeFilter& filter, const WorkloadQuery& query,
                            const ParallelFor& run) {
  if (query.common.target) return export_report(plan.report, query, run);
  if (!query.common.table_format)
    return fail(ErrorCode::bad_input, "target", "Name the export's target, such as triton or csv.");
  ExportFile file{.name = fmt::format("rooftile-workload.{}", name_of(*query.common.table_format))};
  const auto append = [&](std::string_view text) { file.text += text; };
  if (query.common.table_format == TableFormat::csv) {
    write_workload_csv(plan.report, plan.select(filter).positions, run, append);
  } else {
    write_workload_json(plan.report, kAllRows, JsonLayout::indented, run, append);
  }
  return Export{.files = {std::move(file)}};
}

Result<std::string> answer_workload_export(KeptPlan& plan, const WorkloadRequest& request,
                                           const WorkloadQuery& query, const Host& host) {
  const WorkloadReport& report = plan.report;
  const auto filter = request.filter.filter(report.input);
  if (!filter) return fail(filter.error());
  return export_files(plan, *filter, query, host.run).map([&](const Export& exported) {
    return workload_export_json(report, exported, report.command_line + std::string(folder_option(exported)),
                                JsonLayout::compact);
  });
}

Result<std::string> answer_workload_review(KeptPlan& plan, const WorkloadRequest& request,
                                           const WorkloadQuery& query, const Host& host) {
  if (query.common.target)
    return fail(ErrorCode::bad_input, "target", "A review is no export. Leave the target out.");
  const WorkloadReport& report = plan.report;
  const auto make_link = [&](const WorkloadDevices& devices) {
    return workload_link(report, request.inputs.all(host), devices, request.review.maker());
  };
  const Review review{
      .body = workload_markdown(report, rows_or(request.limit, kUsualReviewRows)),
      .command_line = report.command_line,
      .link = request.review.link ? *request.review.link : find_devices(request.args).and_then(make_link)};
  return kReviewJson.text(review, JsonLayout::compact);
}

Result<std::string> answer_carried(const WorkloadRequest& request, const Host& host) {
  const auto query = read_query_of(request.args);
  if (!query) return fail(query.error());
  const std::vector<InputFile> files = request.inputs.all(host);
  const auto carry = [&](const WorkloadInput& input) {
    return carry_workload(files, *query, input).map(workload_carried_json);
  };
  const std::shared_ptr<KeptPlan>& kept = host.session->kept;
  if (kept && kept->key == key_of(request, files, *query)) return carry(kept->report.input);
  return read_workload(files, *query).and_then(carry);
}

}  // namespace

CommandFolder workload_folder() {
  return {{json_command<WorkloadRequest, from_plan<answer_report>>("workload", "WorkloadSettings"),
           json_command<WorkloadRequest, from_plan<answer_rows>>("workload_rows", "WorkloadSettings"),
           json_command<WorkloadRequest, from_plan<answer_chart>>("workload_chart", "WorkloadSettings"),
           json_command<WorkloadRequest, from_plan<answer_workload_review>>("workload_review",
                                                                            "WorkloadSettings"),
           json_command<WorkloadRequest, answer_carried>("workload_carried", "WorkloadSettings"),
           json_command<WorkloadRequest, from_plan<answer_workload_export>>("workload_export",
                                                                            "WorkloadSettings")},
          workload_reports()};
}

}  // namespace rooftile
