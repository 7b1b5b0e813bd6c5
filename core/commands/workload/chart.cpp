#include "core/commands/workload/chart.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/commands/report_parts.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kChartBars = 12;
constexpr std::size_t kChartDots = 1200;

constexpr json::Table<WorkloadChart::Group> kChartRestJson{
    "",
    {{"shapes", [](auto& rest) { return rest.shapes; }},
     {"total_us", [](auto& rest) { return us(rest.seconds); }},
     {"share", [](auto& rest) { return rest.share; }}}};

constexpr json::Table<WorkloadChart::Dot> kChartDotJson{
    "WorkloadDot",
    {{"problem", [](auto& dot) { return dot.row.shape.problem; }, kProblemJson},
     {"label", [](auto& dot) { return dot.row.shape.label; }},
     {"work", [](auto& dot) { return work_text(dot.row.shape); }},
     {"family", [](auto& dot) { return dot.row.plan.family; }},
     {"moe", [](auto& dot) { return dot.row.shape.experts.get(); }, kExpertGemmJson},
     {"ops_per_byte",
      [](auto& dot) {
        return dot.row.shape.problem.operations() / dot.row.shape.problem.compulsory_bytes();
      }},
     {"ops_per_s", [](auto& dot) { return dot.row.shape.problem.operations() / dot.row.plan.seconds; }},
     {"limiter", [](auto& dot) { return dot.row.plan.limiter; }},
     {"shapes", [](auto& dot) { return dot.group.shapes; }},
     {"share", [](auto& dot) { return dot.group.share; }}}};

constexpr json::Table<WorkloadChart::Roof> kChartRoofJson{
    "",
    {{"dtype", [](auto& roof) { return roof.dtype; }},
     {"ops_per_s", [](auto& roof) { return roof.ops_per_s; }},
     {"ridge_ops_per_byte", [](auto& roof) { return roof.ridge_ops_per_byte; }}}};

}  // namespace

WorkloadChart chart_workload(const WorkloadReport& report, const ShapeSelection& selection,
                             std::size_t step) {
  const Gpu& gpu = report.query.common.estimator.gpu;
  const auto group = [&](std::int64_t shapes, double seconds) {
    return WorkloadChart::Group{shapes, seconds, seconds / report.plan.steps_s[step]};
  };
  WorkloadChart chart{.dram_bytes_per_s = gpu.dram_bytes_per_s};

  std::vector<std::size_t> costliest(std::min(kChartBars, selection.positions.size()));
  std::ranges::partial_sort_copy(selection.positions, costliest);
  double rest_s = selection.share * report.plan.steps_s[step];
  for (const std::size_t position : costliest) {
    const ShapeView row = view_shape(report, position);
    if (row.plan.refusal) continue;
    chart.bars.push_back(row);
    rest_s -= total_seconds(row.shape, row.plan);
  }

  std::set<std::pair<DType, DType>> types;
  std::int64_t timed = 0;
  for (const RooflineDot& dot : roofline_dots(report.input.shapes, report.plan, selection, kChartDots)) {
    const WorkloadRow row = report.row(dot.position);
    types.emplace(row.shape.problem.math_dtype(), row.shape.problem.acc_dtype);
    timed += dot.shapes;
    chart.dots.push_back({row, group(dot.shapes, dot.seconds)});
  }
  if (timed > std::ssize(chart.bars)) chart.rest = group(timed - std::ssize(chart.bars), rest_s);

  for (const auto& [math, accumulator] : types) {
    const double peak = gpu.ops_per_cycle(math, accumulator) * gpu.sms * gpu.clock_hz;
    chart.roofs.push_back({math, peak, peak / gpu.dram_bytes_per_s});
  }
  return chart;
}

constexpr json::Table<WorkloadChart> kWorkloadChartJson{
    "WorkloadChart",
    {{json::kInline, kVersionsJson},
     {"bars", [](auto& chart) -> auto& { return chart.bars; }, kTimedShapeJson},
     {"rest", [](auto& chart) { return chart.rest; }, kChartRestJson},
     {"dots", [](auto& chart) -> auto& { return chart.dots; }, kChartDotJson},
     {"roofs", [](auto& chart) -> auto& { return chart.roofs; }, kChartRoofJson},
     {"dram_bytes_per_s", [](auto& chart) { return chart.dram_bytes_per_s; }}}};

}  // namespace rooftile
