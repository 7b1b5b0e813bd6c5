// `write_workload_csv` of report.hpp. The problem's columns are those that `workload` and `score`
// read.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/commands/report_parts.hpp"
#include "core/commands/workload/report.hpp"
#include "core/importers/shapes/expert_cells.hpp"
#include "core/io/table.hpp"

namespace rooftile {
namespace {

struct CsvRow {
  Cells names;
  Cells cells;

  // The value is worked out only if it is there.
  template <class Value>
  void add_if(bool present, std::string_view name, Value value) {
    names.emplace_back(name);
    cells.push_back(present ? fmt::to_string(value()) : "");
  }
  void add(std::string_view name, const auto& value) {
    add_if(true, name, [&] { return value; });
  }
  void add_us(bool present, std::string_view name, double seconds) {
    add_if(present, name, [&] { return fmt::format("{:.6g}", us(seconds)); });
  }
  void add_fraction(bool present, std::string_view name, double part, double whole) {
    add_if(present, name, [&] { return fmt::format("{:.4g}", part / whole); });
  }
};

void add_problem(CsvRow& csv, const WorkShape& shape) {
  const Problem& problem = shape.problem;
  for (const auto& [name, size] : {std::pair("m", problem.m),
                                   {"n", problem.n},
                                   {"k", problem.k},
                                   {"batch", problem.batch},
                                   {"groups", problem.groups}})
    csv.add(name, size);
  for (const auto& [name, type] : {std::pair("dtype", problem.dtype),
                                   {"b_dtype", problem.b_dtype},
                                   {"acc_dtype", problem.acc_dtype},
                                   {"out_dtype", problem.out_dtype}})
    csv.add(name, name_of(type));
  csv.add("layout", name_of(problem.layout));
  csv.add("scales", name_of(problem.scales));
  csv.add_if(problem.scales.any(), "group_size", [&] { return std::int64_t{problem.scales.b.group_k}; });
  csv.add("zero_points", problem.scales.b.zero_point_bits > 0);
  csv.add("accumulate", problem.accumulate);
  csv.add("quantises_a", problem.quantises_a);
  csv.add("copies", std::int64_t{problem.copies});
  csv.add("calls", shape.calls);
  csv.add("label", shape.label);
}

// They are empty for a dense GEMM.
void add_layer_columns(CsvRow& csv, const ExpertGemm* experts) {
  for (auto& [name, text] : expert_cells(experts != nullptr ? *experts : ExpertGemm{}))
    csv.add(name, experts != nullptr ? text : "");
}

void add_plan_columns(CsvRow& csv, const WorkloadRow& row) {
  const ShapePlan& plan = row.plan;
  const Family family = plan.family;
  const bool timed = !plan.refusal;
  csv.add("family", name_of(family));
  for (const Parameter parameter : all_of<Parameter>())
    csv.add_if(timed && has_known_tile(family), name_of(parameter),
               [&] { return parameter_text(plan.config, parameter); });
  csv.add_us(timed, "predicted_us", plan.seconds);
  csv.add_us(timed, "low_us", plan.low_s);
  csv.add_us(timed, "high_us", plan.high_s);
  csv.add_if(timed, "validated", [&] { return plan.evidence == Evidence::this_gpu; });
  csv.add_us(timed, "total_us", total_seconds(row.shape, plan));
  csv.add_fraction(timed, "share", row.share, 1);
  csv.add_if(timed, "limiter", [&] { return name_of(plan.limiter); });
  csv.add_fraction(timed, "wave_loss", plan.wave_loss_s, plan.seconds);
  csv.add_fraction(timed, "padding_loss", plan.padding_loss_s, plan.seconds);
  csv.add_if(plan.nearby.has_value(), "nearby_size",
             [&] { return change_text(row.shape.problem, *plan.nearby); });
  csv.add_us(plan.nearby.has_value(), "nearby_us", plan.nearby.value_or(NearbySize{}).seconds);
  csv.add_if(!timed, "reason", [&] { return plan.refusal->message; });
}

CsvRow csv_row(const WorkloadReport& report, const WorkloadRow& row, bool has_experts) {
  CsvRow csv;
  add_problem(csv, row.shape);
  add_plan_columns(csv, row);
  const auto& measured = row.shape.measured;
  const auto saving = saving_seconds(row.shape, row.plan);
  csv.add_us(measured.has_value(), "measured_us", measured ? measured->seconds : 0);
  csv.add_if(measured.has_value(), "measured_kernel", [&] { return measured->kernel; });
  csv.add_us(saving.has_value(), "saving_us", saving.value_or(0));
  if (row.other != nullptr) csv.add_us(!row.other->refusal, "other_us", row.other->seconds);
  csv.add("file", report.input.files[row.shape.file].name);
  csv.add_if(row.shape.line > 0, "line", [&] { return row.shape.line; });
  csv.add_if(!row.plan.refusal, "rests_on", [&] { return name_of(row.plan.evidence); });
  if (report.input.step_names.size() > 1) csv.add("model_step", report.input.step_names[row.shape.step]);
  if (has_experts) add_layer_columns(csv, row.shape.experts.get());
  return csv;
}

std::string line_of(const Cells& cells) {
  std::string line;
  append_csv_row(line, cells);
  return line;
}

}  // namespace

void write_workload_csv(const WorkloadReport& report, std::span<const std::size_t> positions,
                        const ParallelFor& run, const TextSink& sink) {
  const bool has_experts = std::ranges::any_of(
      report.input.shapes, [](const WorkShape& shape) { return shape.experts != nullptr; });
  sink(line_of(csv_row(report, report.row(0), has_experts).names));
  write_in_order(
      positions.size(),
      [&](std::size_t i) { return line_of(csv_row(report, report.row(positions[i]), has_experts).cells); },
      run, sink);
}

}  // namespace rooftile
