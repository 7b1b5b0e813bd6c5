// A workload, planned: what its text, its JSON and its CSV all tell.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/commands/workload/input.hpp"
#include "core/commands/workload/steps.hpp"
#include "core/io/text_sink.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

// One shape. A short-lived view: it owns nothing.
struct WorkloadRow {
  std::size_t position;  // By falling share, from 0.
  const WorkShape& shape;
  const ShapePlan& plan;
  const ShapePlan* other;    // On the second GPU; null if there is none.
  const CoverChoice* cover;  // Null if no config of the cover serves it.
  double share;              // Of the predicted time of its step's shapes, or of those that are of no step.
};

struct WorkloadReport {
  WorkloadQuery query;
  WorkloadInput input;
  WorkloadPlan plan;
  std::vector<std::size_t> positions;  // Of each shape, in the plan's order.
  TuningOrder tuning;
  std::optional<WorkloadCover> cover;  // A library has none, but a model that runs on it has Triton's.
  std::optional<WorkloadPlan> other;
  DeviceComparison comparison;
  std::vector<StepReport> steps;  // One for each of the input's. An export of configs has none.
  WorkloadArgs args;
  std::string command_line;

  [[nodiscard]] Family family() const { return query.common.request.family; }
  // For people. A model on the library has no configs to show, and its steps list its GEMMs.
  [[nodiscard]] bool lists_shapes() const {
    return steps.empty() || plan.totals.step == 0 || has_known_tile(family());
  }
  [[nodiscard]] bool lists_cover() const {
    return cover && (has_known_tile(family()) || query.asks_for_cover);
  }
  [[nodiscard]] Family cover_family() const { return has_known_tile(family()) ? family() : Family::triton; }
  [[nodiscard]] WorkloadRow row(std::size_t position) const;
};

// The query's, or if it leaves that open, the one that suits the shapes.
Family workload_family(const WorkloadQuery& query, const WorkloadInput& input);

// The engine's default, for a model whose query leaves the family open.
ExpertKernel workload_experts(const WorkloadQuery& query, const WorkloadInput& input);

Result<WorkloadReport> report_workload(std::span<const InputFile> files, WorkloadQuery query,
                                       const ParallelFor& run);

// Chooses the cover again, for the query's goal.
void choose_cover(WorkloadReport& report, const ParallelFor& run);

// For the query's target, which is neither csv nor json.
Result<Export> export_report(const WorkloadReport& report, const WorkloadQuery& query,
                             const ParallelFor& run);

// Sentences.
std::string workload_answer(const WorkloadReport& report);
std::string cover_answer(const WorkloadReport& report);
std::string tuning_answer(const WorkloadReport& report);
std::string comparison_answer(const WorkloadReport& report);
std::vector<std::string> workload_warnings(const WorkloadReport& report);

// "fp8", "nvfp4", "bf16 by int4"
std::string operand_types_text(const Problem& problem);

// "4096x4096x512", "8 of 64x64x128", "512x4096x7168 in 256 groups"
std::string work_text(const Problem& problem);

// The same, but experts have tokens in place of rows.
std::string work_text(const WorkShape& shape);

// The rows at those positions. No spreadsheet takes a file's text in it for a formula.
void write_workload_csv(const WorkloadReport& report, std::span<const std::size_t> positions,
                        const ParallelFor& run, const TextSink& sink);

}  // namespace rooftile
