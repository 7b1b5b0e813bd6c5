#include "core/commands/diagnose/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/lists.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

std::string shown(const std::optional<double>& value, std::string (*format)(double)) {
  return value ? format(*value) : "";
}

// "12", or "12 to 24"
template <class Describe>
std::string from_to(const KernelChange& change, const DiagnosisReport& report, Describe describe) {
  const std::string before =
      change.before && report.baseline ? describe(*change.before, *report.baseline) : "";
  const std::string after = change.after ? describe(*change.after, report.diagnosis) : "";
  if (before.empty() || after.empty() || before == after) return std::max(before, after);
  return before + " to " + after;
}

}  // namespace

std::string change_text(const KernelChange& change) {
  const double speedup = change.speedup.value_or(1);
  if (change.kind == ChangeKind::faster) return times_text(speedup) + " as fast";
  if (change.kind == ChangeKind::slower) return times_text(1 / speedup) + " as slow";
  return change.kind == ChangeKind::untimed ? "" : std::string(name_of(change.kind));
}

ShownRows kernel_rows(const Diagnosis& diagnosis, std::size_t count) {
  ShownRows rows;
  const bool has_savings =
      std::ranges::any_of(std::span(diagnosis.kernels).first(std::min(count, diagnosis.kernels.size())),
                          [](const KernelDiagnosis& kernel) { return kernel.saving_s().has_value(); });
  for (const KernelDiagnosis& kernel : diagnosis.kernels) {
    if (rows.size() == count) break;
    const RunKernel& all = kernel.all;
    const GpuDiagnosis& gpu = diagnosis.gpus[all.gpu];
    const bool named = kernel.findings.limiter != KernelLimiter::unknown;
    rows.push_back({{"#", std::to_string(rows.size() + 1)},
                    words("GPU", diagnosis.gpus.size() > 1 ? gpu.run.captured.key : ""),
                    {"calls", with_commas(all.calls)},
                    {"time", shown(all.total_s, format_duration)},
                    {"share", shown(kernel.share, percent_of)},
                    {"could save",
                     has_savings && !kernel.headroom ? "unknown" : shown(kernel.saving_s(), format_duration)},
                    words("kind", name_of(all.kind())),
                    words("verdict", name_of(kernel.verdict())),
                    words("limiter", named ? limiter_text(kernel.findings, gpu.hardware) : ""),
                    words("operation", all.match ? all.match->operation : ""),
                    words("kernel", short_kernel_name(all.name))});
  }
  return without_empty_columns(std::move(rows));
}

ShownRows kind_rows(const Diagnosis& diagnosis) {
  ShownRows rows;
  for (const KindShare& kind : kind_shares(diagnosis)) {
    rows.push_back({words("kind", name_of(kind.kind)),
                    {"calls", with_commas(kind.calls)},
                    {"time", shown(kind.seconds, format_duration)},
                    {"share", shown(kind.share, percent_of)}});
  }
  return without_empty_columns(std::move(rows));
}

ShownRows gpu_rows(const Diagnosis& diagnosis) {
  ShownRows rows;
  for (const GpuDiagnosis& gpu : diagnosis.gpus) {
    const bool traced = gpu.run.span_s > 0 && gpu.run_s > 0;
    rows.push_back({words("GPU", gpu_label(diagnosis, rows.size())),
                    {"calls", with_commas(gpu.tally.calls)},
                    {"kernel time", gpu.kernel_s > 0 ? format_duration(gpu.kernel_s) : ""},
                    {"idle", traced ? percent_of(gpu.run.waiting_s() / gpu.run_s) : ""},
                    words("verdict", name_of(gpu.verdict))});
  }
  return without_empty_columns(std::move(rows));
}

ShownRows plan_rows(const Diagnosis& diagnosis) {
  ShownRows rows;
  for (const PlanStep& step : diagnosis.plan) {
    if (!step.speedup) break;
    rows.push_back(
        {words("work on", step.kernels == 1 ? "the first" : fmt::format("the first {}", step.kernels)),
         {"share of the run", percent_of(step.share)},
         {"if twice as fast", times_text(step.speedup_if_doubled)},
         {"with all headroom used", times_text(*step.speedup)}});
  }
  return rows;
}

ShownRows change_rows(const DiagnosisReport& report, std::size_t count) {
  ShownRows rows;
  if (!report.comparison) return rows;
  const auto calls = [](const KernelSide& side, const Diagnosis& /*run*/) { return with_commas(side.calls); };
  const auto verdict = [](const KernelSide& side, const Diagnosis& run) {
    return std::string(name_of(run.kernels[side.members.front()].verdict()));
  };
  const auto gpu = [](const KernelSide& side, const Diagnosis& run) {
    return run.gpus.size() > 1 ? run.gpus[run.kernels[side.members.front()].all.gpu].run.captured.key : "";
  };
  const auto each = [](const std::optional<KernelSide>& side) {
    return side ? shown(side->mean_s(), format_duration) : "";
  };
  for (const KernelChange& change : report.comparison->changes) {
    if (rows.size() == count) break;
    const std::string total =
        (change.change_s < 0 ? "-" : "+") + format_duration(std::max(change.change_s, -change.change_s));
    rows.push_back({words("GPU", from_to(change, report, gpu)),
                    {"calls", from_to(change, report, calls)},
                    {"each, before", each(change.before)},
                    {"each, now", each(change.after)},
                    words("change", change_text(change)),
                    {"in all", change.change_s == 0 ? "" : total},
                    words("verdict", from_to(change, report, verdict)),
                    words("kernel", short_kernel_name(change.name()))});
  }
  return without_empty_columns(std::move(rows));
}

std::vector<std::string> gpu_notes(const Diagnosis& diagnosis) {
  std::vector<std::string> notes;
  for (const GpuDiagnosis& gpu : diagnosis.gpus) {
    const std::string& note = gpu.hardware.note;
    if (!note.empty()) add_once(notes, note);
  }
  return notes;
}

std::vector<int> reading_list(const Advice& advice) {
  std::vector<int> tiers = advice.tiers;
  if (advice.has_recipe) tiers.push_back(static_cast<int>(kTierPages.size()));
  return tiers;
}

}  // namespace rooftile
