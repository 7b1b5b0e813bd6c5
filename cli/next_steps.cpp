#include "cli/next_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "core/diagnose/kernel_config.hpp"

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

std::string rank_command(const Problem& problem, const Settings& settings) {
  using enum Setting;
  Settings asked;
  for (const Setting kept : {device, sms, clock_mhz, dram_gbps, family, triton_release, form, divisible_by_16,
                             reserved_shared_bytes, split_k, pins, names})
    asked[kept] = settings[kept];
  asked[m] = std::to_string(problem.m);
  asked[n] = std::to_string(problem.n);
  asked[k] = std::to_string(problem.k);
  asked[batch] = std::to_string(problem.batch);
  asked[groups] = std::to_string(problem.groups);
  asked[dtype] = name_of(problem.dtype);
  if (problem.b_dtype != problem.dtype) asked[b_dtype] = name_of(problem.b_dtype);
  if (problem.acc_dtype != default_acc_dtype(problem.math_dtype()))
    asked[acc_dtype] = name_of(problem.acc_dtype);
  if (problem.out_dtype != default_out_dtype(problem.math_dtype()))
    asked[out_dtype] = name_of(problem.out_dtype);
  asked[layout] = name_of(problem.layout);
  asked[scales] = name_of(problem.scales);
  if (problem.accumulate) asked[accumulate] = "true";
  return rank_command_line(asked);
}

std::string why_not_command(const Problem& problem, Family family, const std::string& config,
                            const Settings& settings) {
  Settings asked;
  for (const Setting kept : kDeviceSettings) asked[kept] = settings[kept];
  asked[Setting::family] = name_of(family);
  return rank_command(problem, asked) + option_words(option_of(Setting::config), config);
}

std::string workload_next_steps(const WorkloadReport& report, const Settings& settings) {
  if (report.plan.totals.shapes == 0) return "";
  std::string text;
  if (const std::string_view target = usual_target(report.family()); !target.empty())
    text += fmt::format("For these configs, ready to paste, add --export {}.\n", target);
  const WorkloadRow first = first_to_tune(report);
  if (!first.plan.refusal) {
    text += fmt::format("For the ranking of shape {}, with its reasons:\n  {}\n", first.position + 1,
                        rank_command(first.shape.problem, settings));
  }
  if (const auto kernel =
          measured_config(report.query.common.estimator, first.shape.problem, first.shape.measured)) {
    text += fmt::format(
        "For the place of the kernel that ran it:\n  {}\n",
        why_not_command(first.shape.problem, kernel->family, kernel_config_text(*kernel), settings));
  }
  const auto& files = report.input.files;
  if (std::ranges::any_of(files, [](const WorkloadFile& file) { return file.format == "torch_trace"; }))
    text += "For each kernel's present tile and a better one, give the trace to `rooftile diagnose`.\n";
  return text;
}

}  // namespace rooftile::cli
