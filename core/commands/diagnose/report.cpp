#include "core/commands/diagnose/report.hpp"

#include <algorithm>

#include "core/commands/diagnose/digest.hpp"
#include "core/commands/diagnose/kernel_json.hpp"
#include "core/commands/diagnose/markdown.hpp"
#include "core/commands/diagnose/tables.hpp"
#include "core/commands/report_parts.hpp"
#include "core/diagnose/kernel_name.hpp"

namespace rooftile {
namespace {

constexpr json::Table<FlowchartThresholds> kThresholdsJson{
    "Thresholds",
    {{"high", [](auto& limits) { return limits.high; }},
     {"low", [](auto& limits) { return limits.low; }},
     {"margin", [](auto& limits) { return limits.margin; }},
     {"near_roof", [](auto& limits) { return limits.near_roof; }},
     {"short_us", [](auto& limits) { return us(limits.short_kernel_s); }},
     {"many_launches", [](auto& limits) { return limits.many_launches; }}}};

struct DiagnosedGpuView : GpuDiagnosis {
  std::string label;

  [[nodiscard]] std::optional<double> if_traced(double seconds) const {
    return json::null_unless(run.span_s > 0, us(seconds));
  }
};

constexpr json::Table<StepSummary> kStepSummaryJson{
    "TraceSteps",
    {{"found_by", [](auto& steps) { return steps.source; }},
     {"count", [](auto& steps) { return steps.count; }},
     {"step_us", [](auto& steps) { return us(steps.seconds()); }},
     {"idle_us", [](auto& steps) { return us(steps.idle_s()); }}}};

constexpr json::Table<KindShare> kKindShareJson{"KernelKindShare",
                                                {{"kind", [](auto& kind) { return kind.kind; }},
                                                 {"calls", [](auto& kind) { return kind.calls; }},
                                                 {"total_us", [](auto& kind) { return us(kind.seconds); }},
                                                 {"share", [](auto& kind) { return kind.share; }}}};

constexpr json::Table<DiagnosedGpuView> kDiagnosedGpuJson{
    "DiagnosedGpu",
    {{"key", [](auto& gpu) { return gpu.run.captured.key; }},
     {"label", [](auto& gpu) { return gpu.label; }},
     {"vendor", [](auto& gpu) { return gpu.hardware.vendor; }},
     {"arch", [](auto& gpu) { return gpu.hardware.arch ? &gpu.hardware.arch->name : nullptr; }},
     {"device", [](auto& gpu) -> auto& { return gpu.hardware.gpu; }, kGpuJson},
     {"note", [](auto& gpu) { return gpu.hardware.note; }},
     {"verdict", [](auto& gpu) { return gpu.verdict; }},
     {"calls", [](auto& gpu) { return gpu.tally.calls; }},
     {"total_us", [](auto& gpu) { return json::null_unless(gpu.kernel_s > 0, us(gpu.kernel_s)); }},
     {"unlisted_us", [](auto& gpu) { return us(gpu.run.unlisted_s); }},
     {"span_us", [](auto& gpu) { return gpu.if_traced(gpu.run.span_s); }},
     {"gaps_us", [](auto& gpu) { return gpu.if_traced(gpu.run.gaps_s); }},
     {"pauses_us", [](auto& gpu) { return gpu.if_traced(gpu.run.pauses_s); }},
     {"set_apart_us", [](auto& gpu) { return gpu.if_traced(gpu.run.set_apart_s()); }},
     {"graph_calls", [](auto& gpu) { return gpu.run.graph_calls; }},
     {"steps", [](auto& gpu) -> auto& { return gpu.run.steps; }, kStepSummaryJson}}};

auto diagnosed_gpus(const Diagnosis& run) {
  return json::List{run.gpus.size(),
                    [&](std::size_t i) { return DiagnosedGpuView{run.gpus[i], gpu_label(run, i)}; }};
}

constexpr json::Table<PlanStep> kPlanStepJson{
    "",
    {{"kernels", [](auto& step) { return step.kernels; }},
     {"share", [](auto& step) { return step.share; }},
     {"speedup", [](auto& step) { return step.speedup; }},
     {"speedup_if_doubled", [](auto& step) { return step.speedup_if_doubled; }}}};

struct NumberedTier : TierPage {
  std::size_t tier;
};

constexpr json::Table<NumberedTier> kTierPageJson{"",
                                                  {{"tier", [](auto& page) { return page.tier; }},
                                                   {"title", [](auto& page) { return page.title; }},
                                                   {"path", [](auto& page) { return page.path; }}}};

auto numbered_tiers() {
  return json::List{kTierPages.size(), [](std::size_t i) { return NumberedTier{kTierPages[i], i + 1}; }};
}

auto us_by_verdict(const KernelTally& tally) {
  return json::by_name<Bottleneck>([&](Bottleneck verdict) { return us(tally.seconds[verdict]); });
}

constexpr json::Table<Diagnosis> kDiagnosedRunJson{
    "",
    {{"verdict", [](auto& run) { return run.verdict; }},
     {"answer", [](auto& run) { return run.answer; }},
     {"summary", [](auto& run) { return run.summary; }},
     {"warnings", [](auto& run) { return run.warnings; }},
     {"match_notes", [](auto& run) { return run.match_notes; }},
     {"formats", [](auto& run) { return run.formats; }},
     {"kernel_count", [](auto& run) { return run.tally.kernels; }},
     {"calls", [](auto& run) { return run.tally.calls; }},
     {"total_us", [](auto& run) { return us(run.kernel_s); }},
     {"kinds", [](auto& run) { return kind_shares(run); }, kKindShareJson},
     {"unfused_attention_us", [](auto& run) { return us(run.tally.unfused_s); }},
     {"verdict_us", [](auto& run) { return us_by_verdict(run.tally); }},
     {"thresholds", [](auto& run) { return run.thresholds; }, kThresholdsJson},
     {"gpus", [](auto& run) { return diagnosed_gpus(run); }, kDiagnosedGpuJson},
     {"plan", [](auto& run) -> auto& { return run.plan; }, kPlanStepJson},
     {"tier_pages", [](auto&) { return numbered_tiers(); }, kTierPageJson}}};

struct KernelSideView : KernelSide {
  const KernelDiagnosis& longest;
};

std::optional<KernelSideView> view_side(const std::optional<KernelSide>& side, const Diagnosis& run) {
  if (!side) return std::nullopt;
  return KernelSideView{*side, run.kernels[side->members.front()]};
}

constexpr json::Table<KernelSideView> kKernelSideJson{
    "KernelSide",
    {{"name", [](auto& side) { return side.name; }},
     {"gpu", [](auto& side) { return side.longest.all.gpu; }},
     {"calls", [](auto& side) { return side.calls; }},
     {"total_us", [](auto& side) { return us(side.total_s); }},
     {"mean_us", [](auto& side) { return us(side.mean_s()); }},
     {"verdict", [](auto& side) { return side.longest.verdict(); }},
     {"limiter", [](auto& side) { return side.longest.findings.limiter; }},
     {"compute", [](auto& side) { return side.longest.findings.signals.compute; }},
     {"memory", [](auto& side) { return side.longest.findings.signals.memory; }}}};

struct KernelChangeView : KernelChange {
  const DiagnosisReport& report;
};

constexpr json::Table<KernelChangeView> kKernelChangeJson{
    "KernelChange",
    {{"name", [](auto& change) { return change.name(); }},
     {"short_name", [](auto& change) { return short_kernel_name(change.name()); }},
     {"change", [](auto& change) { return change.kind; }},
     {"change_text", [](auto& change) { return change_text(change); }},
     {"speedup", [](auto& change) { return change.speedup; }},
     {"change_us", [](auto& change) { return us(change.change_s); }},
     {"before", [](auto& change) { return view_side(change.before, *change.report.baseline); },
      kKernelSideJson},
     {"after", [](auto& change) { return view_side(change.after, change.report.diagnosis); },
      kKernelSideJson}}};

auto first_changes(const DiagnosisReport& report) {
  return json::List{std::min(report.top, report.comparison->changes.size()),
                    [&](std::size_t i) { return KernelChangeView{report.comparison->changes[i], report}; }};
}

constexpr json::Table<DiagnosisReport> kBaselineComparisonJson{
    "BaselineComparison",
    {{"answer", [](auto& report) { return report.comparison->answer; }},
     {"verdict", [](auto& report) { return report.baseline->verdict; }},
     {"calls", [](auto& report) { return report.baseline->tally.calls; }},
     {"total_us", [](auto& report) { return us(report.baseline->kernel_s); }},
     {"speedup", [](auto& report) { return report.comparison->speedup; }},
     {"kernels", [](auto& report) { return first_changes(report); }, kKernelChangeJson}}};

struct DiagnosisView {
  const DiagnosisReport& report;
  SharingParts sharing;

  [[nodiscard]] auto kernels() const {
    return json::List{report.kernels.size(),
                      [this](std::size_t i) { return DiagnosedKernelView{report, sharing, i}; }};
  }

  [[nodiscard]] const DiagnosisReport* if_compared() const {
    return report.comparison && report.baseline ? &report : nullptr;
  }
};

// The command line prints this much.
constexpr json::Table<DiagnosisView> kDiagnosisJson{
    "Diagnosis",
    {{json::kInline, kVersionsJson},
     {json::kInline, [](auto& view) -> auto& { return view.report.diagnosis; }, kDiagnosedRunJson},
     {"first_step", [](auto& view) { return view.report.first_step; }},
     {"kernels", [](auto& view) { return view.kernels(); }, kDiagnosedKernelJson},
     {"baseline", [](auto& view) { return view.if_compared(); }, kBaselineComparisonJson}}};

constexpr json::Table<DiagnosisView> kDiagnosisReportJson{
    "DiagnosisReport",
    {{json::kInline, kDiagnosisJson},
     {"markdown", [](auto& view) { return diagnosis_markdown(view.report, kUsualSections); }},
     {"digest", [](auto& view) { return json::Opaque{digest_json(view.report)}; }}}};

const json::Table<DiagnosisView>& diagnosis_table(SharingParts sharing) {
  return sharing == SharingParts::with ? kDiagnosisReportJson : kDiagnosisJson;
}

}  // namespace

void write_diagnosis_json(const DiagnosisReport& report, JsonLayout layout, SharingParts sharing,
                          const TextSink& sink) {
  diagnosis_table(sharing).stream({report, sharing}, layout, sink);
}

std::string diagnosis_json(const DiagnosisReport& report, JsonLayout layout, SharingParts sharing) {
  return diagnosis_table(sharing).text({report, sharing}, layout);
}

std::vector<CommandReport> diagnose_reports() { return {{"diagnose", &kDiagnosisReportJson}}; }

}  // namespace rooftile
