#include "core/commands/diagnose/kernel_json.hpp"

#include "core/commands/diagnose/markdown.hpp"
#include "core/commands/diagnose/operations.hpp"
#include "core/commands/report_parts.hpp"
#include "core/diagnose/demangle.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/overview.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

std::optional<double> scaled_rate(const Findings& findings, std::optional<double> RooflinePlace::* rate,
                                  double factor) {
  if (!findings.roofline || !(*findings.roofline.*rate)) return std::nullopt;
  return *(*findings.roofline.*rate) * factor;
}

const Findings* if_on_roofline(const Findings& findings) {
  const Signals& signals = findings.signals;
  return signals.compute > 0 && signals.memory > 0 && !signals.in_conflict ? &findings : nullptr;
}

// Both axes are relative to the device's roofs, so kernels of any type and GPU share one picture.
constexpr json::Table<Findings> kRooflinePlaceJson{
    "",
    {{"of_peak", [](auto& found) { return *found.signals.compute; }},
     {"intensity_over_ridge", [](auto& found) { return *found.signals.compute / *found.signals.memory; }},
     {"tflops", [](auto& found) { return scaled_rate(found, &RooflinePlace::ops_per_s, 1e-12); }},
     {"gbps", [](auto& found) { return scaled_rate(found, &RooflinePlace::bytes_per_s, 1e-9); }}}};

constexpr json::Table<PredictedGain> kPredictedGainJson{"Gain",
                                                        {{"ratio", [](auto& gain) { return gain.ratio; }},
                                                         {"low", [](auto& gain) { return gain.low; }},
                                                         {"high", [](auto& gain) { return gain.high; }}}};

constexpr json::Table<RankedConfig> kPlacedConfigJson{
    "PlacedConfig",
    {{json::kInline, [](auto& ranked) { return ranked.config; }, kConfigJson},
     {"rank", [](auto& ranked) { return ranked.rank; }},
     {"predicted_us", [](auto& ranked) { return us(ranked.prediction.seconds); }},
     {"low_us", [](auto& ranked) { return us(ranked.prediction.low_s); }},
     {"high_us", [](auto& ranked) { return us(ranked.prediction.high_s); }},
     {"validated", [](auto& ranked) { return ranked.prediction.validated; }}}};

constexpr json::Table<PaddedProblem> kPaddedProblemJson{
    "",
    {{"problem", [](auto& padded) { return padded.problem; }, kProblemJson},
     {"gain", [](auto& padded) { return padded.gain; }, kPredictedGainJson}}};

constexpr json::Table<Retiling> kRetilingJson{
    "TileRanking",
    {{"problem", [](auto& retiling) { return retiling.problem; }, kProblemJson},
     {"family", [](auto& retiling) { return retiling.family; }},
     {"closed_library", [](auto& retiling) { return retiling.closed; }},
     {"candidates", [](auto& retiling) { return retiling.candidates; }},
     {"why_not", [](auto& retiling) { return retiling.asked; }},
     {"names_block_k", [](auto& retiling) { return retiling.names_depth; }},
     {"current", [](auto& retiling) -> auto& { return retiling.current; }, kPlacedConfigJson},
     {"best", [](auto& retiling) -> auto& { return retiling.best; }, kPlacedConfigJson},
     {"gain", [](auto& retiling) { return retiling.gain; }, kPredictedGainJson},
     {"padded", [](auto& retiling) { return retiling.padded; }, kPaddedProblemJson}}};

constexpr json::Table<KernelReport> kKernelTileJson{
    "KernelTile",
    {{"library", [](auto& report) { return report.tile->library; }},
     {"text", [](auto& report) { return named_tile_text(*report.tile); }},
     {"block_m", [](auto& report) { return report.tile->block_m; }},
     {"block_n", [](auto& report) { return report.tile->block_n; }},
     {"block_k", [](auto& report) { return report.tile->block_k; }},
     {"stages", [](auto& report) { return report.tile->stages; }},
     {"note", [](auto& report) { return report.tile_note; }},
     {"ranking", [](auto& report) -> auto& { return report.retiling; }, kRetilingJson}}};

constexpr json::Table<RunKernel> kKernelShapeJson{
    "KernelShape",
    {{"m", [](auto& part) { return part.gemm->m; }},
     {"n", [](auto& part) { return part.gemm->n; }},
     {"k", [](auto& part) { return part.gemm->k; }},
     {"batch", [](auto& part) { return part.gemm->batch; }},
     {"dtype", [](auto& part) { return part.gemm->dtype; }},
     {"calls", [](auto& part) { return part.calls; }},
     {"total_us", [](auto& part) { return us(part.total_s); }}}};

constexpr json::Table<RunKernel> kAttentionShapeJson{
    "AttentionShape",
    {{"batch", [](auto& part) { return part.attention->batch; }},
     {"q_len", [](auto& part) { return part.attention->q_len; }},
     {"kv_len", [](auto& part) { return part.attention->kv_len; }},
     {"heads", [](auto& part) { return part.attention->heads; }},
     {"kv_heads", [](auto& part) { return part.attention->kv_heads; }},
     {"head_dim", [](auto& part) { return part.attention->head_dim; }},
     {"v_head_dim", [](auto& part) { return part.attention->v_head_dim; }},
     {"window", [](auto& part) { return part.attention->window; }},
     {"causal", [](auto& part) { return part.attention->causal; }},
     {"dtype", [](auto& part) { return part.attention->dtype; }},
     {"calls", [](auto& part) { return part.calls; }},
     {"total_us", [](auto& part) { return us(part.total_s); }}}};

constexpr json::Table<PredictedTime> kPredictedTimeJson{
    "PredictedTime",
    {{"predicted_us", [](auto& time) { return us(time.seconds); }},
     {"low_us", [](auto& time) { return us(time.low_s); }},
     {"high_us", [](auto& time) { return us(time.high_s); }},
     {"limiter", [](auto& time) { return time.limiter; }},
     {"rests_on", [](auto& time) { return time.evidence; }}}};

constexpr json::Table<KernelOperation> kKernelOperationJson{
    "KernelOperation",
    {{"name", [](auto& op) { return op.name; }},
     {"is_helper", [](auto& op) { return op.helps; }},
     {"shape", [](auto& op) { return json::null_unless(!op.shape.empty(), op.shape); }},
     {"flops", [](auto& op) { return op.operations; }},
     {"bytes", [](auto& op) { return op.bytes; }},
     {"measured_us", [](auto& op) { return us(op.measured_s); }},
     {"predicted_us", [](auto& op) { return us(op.predicted_s); }},
     {"doubt", [](auto& op) {
        return json::null_unless(op.doubt != MatchDoubt::none, std::string(doubt_text(op.doubt)));
      }}}};

auto parts_with(const KernelDiagnosis& kernel, auto KernelRecord::* shape) {
  return json::List{kernel.parts.size(), [&kernel, shape](std::size_t i) {
                      return json::omit_unless((kernel.parts[i].*shape).has_value(), kernel.parts[i]);
                    }};
}

constexpr json::Table<RunKernel> kKernelRunJson{
    "",
    {{"name", [](auto& all) { return all.name; }},
     {"short_name", [](auto& all) { return short_kernel_name(all.name); }},
     {"demangled_name", [](auto& all) { return demangled_name(all.name); }},
     {"kind", [](auto& all) { return all.kind(); }},
     {"gpu", [](auto& all) { return all.gpu; }},
     {"grid", [](auto& all) { return json::null_unless(all.geometry.blocks() > 0, all.geometry.grid); }},
     {"block", [](auto& all) { return json::null_unless(all.geometry.threads() > 0, all.geometry.block); }},
     {"calls", [](auto& all) { return all.calls; }},
     {"graph_calls", [](auto& all) { return all.graph_calls; }},
     {"total_us", [](auto& all) { return us(all.total_s); }},
     {"mean_us", [](auto& all) { return us(mean_seconds(all)); }},
     {"gaps_us", [](auto& all) { return us(all.gaps_s); }}}};

constexpr json::Table<KernelDiagnosis> kKernelVerdictJson{
    "",
    {{json::kInline, [](auto& kernel) -> auto& { return kernel.all; }, kKernelRunJson},
     {"share", [](auto& kernel) { return kernel.share; }},
     {"headroom", [](auto& kernel) { return kernel.headroom; }},
     {"headroom_assumed", [](auto& kernel) { return !kernel.headroom; }},
     {"saving_us", [](auto& kernel) { return us(kernel.saving_s()); }},
     {"speedup", [](auto& kernel) { return kernel.speedup; }},
     {"gain_text", [](auto& kernel) { return write_gain(kernel); }},
     {"verdict", [](auto& kernel) { return kernel.verdict(); }},
     {"limiter", [](auto& kernel) { return kernel.findings.limiter; }}}};

constexpr json::Table<Advice> kAdviceJson{
    "",
    {{"prefer_first", [](auto& advice) { return advice.prefer_first; }},
     {"consider", [](auto& advice) { return advice.consider; }},
     {"deprioritize", [](auto& advice) { return advice.deprioritize; }},
     {"tiers", [](auto& advice) { return advice.tiers; }},
     {"has_recipe", [](auto& advice) { return advice.has_recipe; }},
     {"next_command",
      [](auto& advice) { return json::null_unless(!advice.next_command.empty(), advice.next_command); }}}};

auto known_metrics(const Metrics& metrics) {
  return json::by_name<Metric>([&](Metric metric) { return json::omit_null(metrics[metric]); });
}

constexpr json::Table<KernelDiagnosis> kKernelFindingsJson{
    "",
    {{"settled_by", [](auto& kernel) { return kernel.findings.decision.settled_by; }},
     {"compute", [](auto& kernel) { return kernel.findings.signals.compute; }},
     {"memory", [](auto& kernel) { return kernel.findings.signals.memory; }},
     {"from_roofline", [](auto& kernel) { return kernel.findings.signals.from_roofline; }},
     {"occupancy_cap", [](auto& kernel) { return kernel.findings.occupancy_cap; }},
     {"printed_verdict", [](auto& kernel) { return kernel.parts.front().counters.printed; }},
     {"metrics", [](auto& kernel) { return known_metrics(kernel.parts.front().counters.metrics); }},
     {"roofline", [](auto& kernel) { return if_on_roofline(kernel.findings); }, kRooflinePlaceJson},
     {"shapes", [](auto& kernel) { return parts_with(kernel, &KernelRecord::gemm); }, kKernelShapeJson},
     {"attention_shapes", [](auto& kernel) { return parts_with(kernel, &KernelRecord::attention); },
      kAttentionShapeJson},
     {"operation", [](auto& kernel) { return operation_of(kernel); }, kKernelOperationJson},
     {"prediction", [](auto& kernel) -> auto& { return kernel.all.predicted; }, kPredictedTimeJson}}};

std::string kernel_limiter_text(const DiagnosedKernelView& view) {
  return limiter_text(view.kernel.findings, view.whole.diagnosis.gpus[view.kernel.all.gpu].hardware);
}

// The report's own Markdown has the first kernels.
json::Omittable<std::string> later_markdown(const DiagnosedKernelView& view) {
  if (view.sharing == SharingParts::without || view.index < kUsualSections) return {};
  return {kernel_markdown(view.whole, view.index)};
}

}  // namespace

constexpr json::Table<DiagnosedKernelView> kDiagnosedKernelJson{
    "DiagnosedKernel",
    {{json::kInline, [](auto& view) -> auto& { return view.kernel; }, kKernelVerdictJson},
     {"limiter_text", [](auto& view) { return kernel_limiter_text(view); }},
     {"evidence", [](auto& view) { return view.report.evidence; }},
     {json::kInline, [](auto& view) -> auto& { return view.report.advice; }, kAdviceJson},
     {json::kInline, [](auto& view) -> auto& { return view.kernel; }, kKernelFindingsJson},
     {"tile", [](auto& view) { return view.report.tile ? &view.report : nullptr; }, kKernelTileJson},
     {"markdown", [](auto& view) { return later_markdown(view); }}}};

}  // namespace rooftile
