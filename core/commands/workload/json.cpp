#include "core/commands/workload/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/commands/report_parts.hpp"
#include "core/commands/summaries.hpp"
#include "core/diagnose/kernel_config.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kChartBars = 12;
constexpr std::size_t kChartDots = 1200;

// In our row-major terms.
Json nearby_json(const Problem& problem, const NearbySize& nearby) {
  return {{"m", nearby.m},
          {"n", nearby.n},
          {"k", nearby.k},
          {"predicted_us", us(nearby.seconds)},
          {"cliff", name_of(nearby.cliff)},
          {"text", change_text(problem, nearby)}};
}

// A shape that has no time has the same keys, with nulls.
void add_plan(Json& json, const WorkloadRow& row, Family family) {
  const ShapePlan& plan = row.plan;
  const auto add = [&](const char* key, Json value) { json[key] = plan.refusal ? Json() : std::move(value); };
  const double call_s = plan.refusal ? 1 : plan.seconds;
  add("predicted_us", us(plan.seconds));
  add("low_us", us(plan.low_s));
  add("high_us", us(plan.high_s));
  add("validated", plan.validated);
  add("total_us", us(total_seconds(row.shape, plan)));
  add("share", row.share);
  add("config", config_json(plan.config, family));
  add("fit", name_of(plan.fit));
  add("limiter", name_of(plan.limiter));
  add("wave_loss", plan.wave_loss_s / call_s);
  add("padding_loss", plan.padding_loss_s / call_s);
  add("padded_fraction", plan.padded_fraction);
  add("nearby", plan.nearby ? nearby_json(row.shape.problem, *plan.nearby) : Json());
  json["reason"] = plan.refusal ? Json(plan.refusal->message) : Json();
}

Json other_json(const WorkloadRow& row, Family family) {
  const ShapePlan& other = *row.other;
  if (other.refusal)
    return {{"predicted_us", nullptr}, {"speedup", nullptr}, {"reason", other.refusal->message}};
  return {{"predicted_us", us(other.seconds)},
          {"speedup", row.plan.refusal ? Json() : Json(row.plan.seconds / other.seconds)},
          {"low_us", us(other.low_s)},
          {"high_us", us(other.high_s)},
          {"limiter", name_of(other.limiter)},
          {"config", shown_text(other.config, family)}};
}

// What asks `why_not` about the kernel that ran.
Json measured_config_json(const WorkloadReport& report, const WorkShape& shape) {
  const auto kernel = measured_config(report.query.common.estimator, shape.problem, shape.measured);
  if (!kernel) return {};
  return {{"family", name_of(kernel->family)}, {"why_not", kernel_config_text(*kernel)}};
}

Json row_json(const WorkloadReport& report, std::size_t position) {
  const WorkloadRow row = report.row(position);
  const WorkShape& shape = row.shape;
  Json json = problem_json(shape.problem);
  json["index"] = position;
  json["calls"] = shape.calls;
  json["label"] = shape.label;
  json["file"] = shape.file;
  json["line"] = shape.line > 0 ? Json(shape.line) : Json();
  add_plan(json, row, report.family());
  json["measured_us"] = shape.measured ? Json(us(shape.measured->seconds)) : Json();
  json["saving_us"] = us(saving_seconds(shape, row.plan));
  if (shape.measured) {
    json["measured_kernel"] = shape.measured->kernel;
    json["measured_tile"] = or_null(measured_tile(*shape.measured));
    json["measured_config"] = measured_config_json(report, shape);
  }
  json["cover"] = row.cover != nullptr
                      ? Json{{"config", row.cover->member}, {"predicted_us", us(row.cover->seconds)}}
                      : Json();
  if (row.other != nullptr) json["other"] = other_json(row, report.query.other->family);
  return json;
}

Json task_json(const WorkloadReport& report, std::size_t place) {
  const WorkloadRow row = report.row(report.positions[place]);
  const MeasuredTime& measured = *row.shape.measured;
  const auto saving = saving_seconds(row.shape, row.plan);
  Json json = problem_json(row.shape.problem);
  json.update({{"index", row.position},
               {"calls", row.shape.calls},
               {"label", row.shape.label},
               {"measured_us", us(measured.seconds)},
               {"measured_total_us", us(measured.seconds * static_cast<double>(row.shape.calls))},
               {"measured_tile", or_null(measured_tile(measured))},
               {"measured_config", measured_config_json(report, row.shape)},
               {"predicted_us", saving ? Json(us(row.plan.seconds)) : Json()},
               {"saving_us", us(saving)},
               {"beyond_range", saving && measured.seconds > row.plan.high_s}});
  return json;
}

Json skipped_json(const WorkloadInput& input, std::size_t place) {
  const SkippedRecord& record = input.skipped[place];
  return {{"file", input.files[record.file].name}, {"line", record.line}, {"reason", record.reason}};
}

Json totals_json(const WorkloadReport& report) {
  const PlanTotals& totals = report.plan.totals;
  const auto share = [&](double seconds) { return totals.shapes > 0 ? seconds / totals.seconds : 0; };
  const auto time = [&](double seconds) { return totals.shapes > 0 ? Json(us(seconds)) : Json(); };
  Json limiters = Json::array();
  for (const Limiter limiter : all_of<Limiter>()) {
    if (totals.limited_s[limiter] > 0)
      limiters.push_back({{"limiter", name_of(limiter)}, {"share", share(totals.limited_s[limiter])}});
  }
  std::set<DType> types;
  for (const WorkShape& shape : report.input.shapes)
    types.insert({shape.problem.dtype, shape.problem.b_dtype});
  Json dtypes = Json::array();
  for (const DType type : types) dtypes.push_back(name_of(type));
  return {{"shapes", report.input.shapes.size()},
          {"shapes_timed", totals.shapes},
          {"calls", report.input.calls},
          {"rows_skipped", report.input.skipped.size()},
          {"predicted_us", time(totals.seconds)},
          {"low_us", time(totals.low_s)},
          {"high_us", time(totals.high_s)},
          {"validated_share", share(totals.validated_s)},
          {"wave_loss", share(totals.wave_loss_s)},
          {"padding_loss", share(totals.padding_loss_s)},
          {"ops_per_s", share(totals.operations)},
          {"limiters", std::move(limiters)},
          {"dtypes", std::move(dtypes)}};
}

Json cover_json(const WorkloadReport& report) {
  const WorkloadCover& cover = *report.cover;
  Json configs = Json::array();
  for (const CoverMember& member : cover.members) {
    Json config = config_json(member.config, report.family());
    config["shapes"] = member.shapes;
    config["share"] = member.seconds / cover.seconds;
    config["costliest"] = work_text(report.input.shapes[member.costliest].problem);
    configs.push_back(std::move(config));
  }
  return {{"answer", cover_text(cover)},
          {"loss", cover.loss()},
          {"predicted_us", us(cover.seconds)},
          {"shapes_unserved", cover.unserved},
          {"configs", std::move(configs)}};
}

Json comparison_json(const WorkloadReport& report) {
  const DeviceComparison& comparison = report.comparison;
  return {{"answer", comparison_answer(report)},
          {"device", device_json(report.query.other->estimator.gpu)},
          {"family", name_of(report.query.other->family)},
          {"shapes", comparison.shapes},
          {"shapes_faster", comparison.faster_on_other},
          {"predicted_us", us(comparison.seconds)},
          {"other_us", us(comparison.other_s)},
          {"speedup", comparison.shapes > 0 ? Json(comparison.seconds / comparison.other_s) : Json()}};
}

Json summary_json(const WorkloadReport& report) {
  const WorkloadInput& input = report.input;
  const TuningOrder& tuning = report.tuning;
  Json json = opening(report.query.common.estimator);
  add_warnings(json, workload_warnings(report));
  json["family"] = name_of(report.family());
  json["command"] = report.command_line;
  json["answer"] = workload_answer(report);
  json["split_k_gain"] = split_k_gain_json(split_k_gain(report.plan.totals));
  json["notes"] = input.notes;
  for (const WorkloadFile& file : input.files) {
    json["files"].push_back({{"name", file.name},
                             {"format", file.format},
                             {"rows_read", file.rows_read},
                             {"rows_skipped", file.rows_skipped},
                             {"rows_column_major", file.rows_swapped}});
  }
  json["rows_read"] = input.rows_read;
  json["candidates_scored"] = report.plan.totals.candidates;
  json["totals"] = totals_json(report);
  json["tuning"] = {
      {"answer", tuning_answer(report)},
      {"basis", name_of(tuning.basis)},
      {"measured_us", tuning.basis != WorklistBasis::predicted ? Json(us(tuning.measured_s)) : Json()},
      {"saving_us", tuning.basis == WorklistBasis::saving ? Json(us(tuning.saving_s)) : Json()}};
  json["cover"] = report.cover ? cover_json(report) : Json();
  json["comparison"] = report.other ? comparison_json(report) : Json();
  return json;
}

}  // namespace

void write_workload_json(const WorkloadReport& report, std::size_t limit, JsonLayout layout,
                         const ParallelFor& run, const TextSink& sink) {
  const bool indented = layout == JsonLayout::indented;
  const std::string summary = dump_json(summary_json(report), layout);
  sink(std::string_view(summary).substr(0, summary.rfind(indented ? "\n}" : "}")));
  const auto write_list = [&](std::string_view key, std::size_t count, const auto& item) {
    sink(fmt::format(",{}\"{}\":{}[", indented ? "\n  " : "", key, indented ? " " : ""));
    const auto text_of = [&](std::size_t i) {
      return fmt::format("{}{}{}", i > 0 ? "," : "", indented ? "\n    " : "",
                         dump_json(item(i), JsonLayout::compact));
    };
    write_in_order(std::min(count, limit), text_of, run, sink);
    sink(indented && count > 0 ? "\n  ]" : "]");
  };
  // Without measured times, the worklist would only repeat the shapes.
  const std::size_t tasks = report.tuning.basis == WorklistBasis::predicted ? 0 : report.tuning.order.size();
  write_list("rows_skipped", report.input.skipped.size(),
             [&](std::size_t i) { return skipped_json(report.input, i); });
  write_list("worklist", tasks, [&](std::size_t i) { return task_json(report, report.tuning.order[i]); });
  write_list("shapes", report.plan.order.size(), [&](std::size_t i) { return row_json(report, i); });
  sink(indented ? "\n}\n" : "}");
}

std::string workload_rows_json(const WorkloadReport& report, const ShapeSelection& selection,
                               std::size_t offset, std::size_t limit) {
  const std::span rest = std::span(selection.positions).subspan(std::min(offset, selection.positions.size()));
  Json json = opening();
  json["count"] = selection.positions.size();
  json["share"] = selection.seconds > 0 ? selection.seconds / report.plan.totals.seconds : 0;
  json["offset"] = offset;
  Json& rows = json["shapes"] = Json::array();
  for (const std::size_t position : rest.first(std::min(limit, rest.size())))
    rows.push_back(row_json(report, position));
  return dump_json(json, JsonLayout::compact);
}

std::string workload_chart_json(const WorkloadReport& report, const ShapeSelection& selection) {
  const Gpu& gpu = report.query.common.estimator.gpu;
  std::vector<std::size_t> costliest(std::min(kChartBars, selection.positions.size()));
  std::ranges::partial_sort_copy(selection.positions, costliest);
  std::erase_if(costliest,
                [&](std::size_t position) { return report.row(position).plan.refusal != nullptr; });
  Json bars = Json::array();
  double rest_s = selection.seconds;
  for (const std::size_t position : costliest) {
    bars.push_back(row_json(report, position));
    rest_s -= total_seconds(report.row(position).shape, report.row(position).plan);
  }

  Json dots = Json::array();
  std::set<std::pair<DType, DType>> types;
  std::int64_t timed = 0;
  for (const RooflineDot& dot : roofline_dots(report.input.shapes, report.plan, selection, kChartDots)) {
    const WorkloadRow row = report.row(dot.position);
    const Problem& problem = row.shape.problem;
    types.emplace(problem.math_dtype(), problem.acc_dtype);
    timed += dot.shapes;
    dots.push_back({{"problem", problem_json(problem)},
                    {"label", row.shape.label},
                    {"ops_per_byte", problem.operations() / problem.compulsory_bytes()},
                    {"ops_per_s", problem.operations() / row.plan.seconds},
                    {"limiter", name_of(row.plan.limiter)},
                    {"shapes", dot.shapes},
                    {"share", dot.seconds / report.plan.totals.seconds}});
  }
  Json roofs = Json::array();
  for (const auto& [math, accumulator] : types) {
    const double peak = gpu.ops_per_cycle(math, accumulator) * gpu.sms * gpu.clock_hz;
    roofs.push_back(
        {{"dtype", name_of(math)}, {"ops_per_s", peak}, {"ridge_ops_per_byte", peak / gpu.dram_bytes_per_s}});
  }
  const std::int64_t others = timed - std::ssize(costliest);
  Json json = opening();
  json["bars"] = std::move(bars);
  json["rest"] = {{"shapes", others},
                  {"total_us", others > 0 ? us(rest_s) : 0},
                  {"share", others > 0 ? rest_s / report.plan.totals.seconds : 0}};
  json["dots"] = std::move(dots);
  json["roofs"] = std::move(roofs);
  json["dram_bytes_per_s"] = gpu.dram_bytes_per_s;
  return dump_json(json, JsonLayout::compact);
}

std::string workload_export_json(const WorkloadReport& report, const Export& exported,
                                 const std::string& command_line, JsonLayout layout) {
  Json json = opening(report.query.common.estimator);
  add_warnings(json, workload_warnings(report));
  json["command"] = command_line;
  for (const ExportFile& file : exported.files)
    json["files"].push_back({{"name", file.name}, {"text", file.text}});
  json["notes"] = exported.notes;
  return dump_json(json, layout);
}

}  // namespace rooftile
