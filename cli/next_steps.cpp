#include "cli/next_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "core/base/escapes.hpp"
#include "core/commands/workload/rank_question.hpp"
#include "core/diagnose/kernel_config.hpp"
#include "core/ops/moe/exports/loading.hpp"

namespace rooftile::cli {
namespace {

// Empty for a family that has no export.
std::string_view usual_target(Family family) {
  if (family == Family::triton) return "triton";
  if (family == Family::cutlass2 || family == Family::cutlass3) return "cutlass";
  return family == Family::ck ? "ck" : "";
}

// The first of the worklist if the files have times, or else the costliest.
WorkloadRow first_to_tune(const WorkloadReport& report) {
  const bool measured = report.tuning.basis != WorklistBasis::predicted && !report.tuning.order.empty();
  return report.row(measured ? report.positions[report.tuning.order.front()] : 0);
}

}  // namespace

std::string why_not_command(const Problem& problem, Family family, const std::string& config,
                            const DeviceArgs& device) {
  return rank_command_line(
      {.device = device,
       .gemm = {.problem = problem_args(problem), .kernel = {.family = make_arg(family)}},
       .config = {.text = config}});
}

std::string workload_next_steps(const WorkloadReport& report) {
  if (report.plan.totals.shapes == 0) return "";
  std::string text;
  if (const std::string_view target = usual_target(report.family()); !target.empty())
    text += fmt::format("For these configs, ready to paste, add --export {}.\n", target);
  if (report.cover && !has_known_tile(report.family()))
    text += "For Triton configs of these GEMMs, ready to paste, add --export triton.\n";
  const WorkloadRow first = first_to_tune(report);
  const auto has_moe_file = [&](const WorkShape& shape) {
    return shape.experts && check_loads_file(report.query.common.estimator.gpu, shape.experts->layer,
                                             shape.experts->checkpoint);
  };
  if (std::ranges::any_of(report.input.shapes, has_moe_file)) {
    text += fmt::format("For the engine's MoE file, add --export {} -o configs/.\n",
                        name_of(report.query.shapes.engine));
  }
  if (!first.plan.refusal) {
    const WorkShape& shape = first.shape;
    const RankQuestion question = shape.experts ? rank_question(report, *shape.experts, first.plan.family)
                                                : rank_question(report, shape.problem, first.plan.family);
    const std::string number = fmt::format("shape {}{}", first.position + 1, shape.experts ? "'s layer" : "");
    const std::string name = shape.experts ? "the experts" : escape_control_chars(shape.label, true);
    text += fmt::format("For the ranking of {}, with its reasons:\n  {}\n", shape.step > 0 ? name : number,
                        question.command_line);
  }
  if (const auto kernel =
          measured_config(report.query.common.estimator, first.shape.problem, first.shape.measured)) {
    text += fmt::format("For the place of the kernel that ran it:\n  {}\n",
                        why_not_command(first.shape.problem, kernel->family, kernel_config_text(*kernel),
                                        report.args.device));
  }
  const auto& files = report.input.files;
  if (std::ranges::any_of(files, [](const WorkloadFile& file) { return file.format == "torch_trace"; }))
    text += "For each kernel's present tile and a better one, give the trace to `rooftile diagnose`.\n";
  return text;
}

}  // namespace rooftile::cli
