#include "core/commands/workload/shape_json.hpp"

#include "core/commands/report_parts.hpp"
#include "core/diagnose/kernel_config.hpp"
#include "core/ops/moe/checkpoint_text.hpp"
#include "core/ops/moe/routing.hpp"

namespace rooftile {
namespace {

constexpr json::Table<ShapeView> kNamedShapeJson{
    "NamedShape",
    {{json::kInline, [](auto& row) { return row.shape.problem; }, kProblemJson},
     {"index", [](auto& row) { return row.position; }},
     {"calls", [](auto& row) { return row.shape.calls; }},
     {"label", [](auto& row) { return row.shape.label; }},
     {"work", [](auto& row) { return work_text(row.shape); }},
     {"family", [](auto& row) { return row.plan.family; }},
     {"moe", [](auto& row) { return row.shape.experts.get(); }, kExpertGemmJson}}};

constexpr json::Table<ShapeView> kShapeSourceJson{
    "ShapeSource",
    {{json::kInline, kNamedShapeJson},
     {"step", [](auto& row) { return step_name(row.report.input, row.shape.step); }},
     {"file", [](auto& row) { return row.shape.file; }},
     {"line", [](auto& row) { return json::null_unless(row.shape.line > 0, row.shape.line); }}}};

// In our row-major terms.
constexpr json::Table<ShapeView> kNearbySizeJson{
    "",
    {{"m", [](auto& row) { return row.plan.nearby->m; }},
     {"n", [](auto& row) { return row.plan.nearby->n; }},
     {"k", [](auto& row) { return row.plan.nearby->k; }},
     {"predicted_us", [](auto& row) { return us(row.plan.nearby->seconds); }},
     {"cliff", [](auto& row) { return row.plan.nearby->cliff; }},
     {"text", [](auto& row) { return change_text(row.shape.problem, *row.plan.nearby); }}}};

constexpr json::Table<ShapeView> kShapeTimeJson{
    "",
    {{"predicted_us", [](auto& row) { return us(row.plan.seconds); }},
     {"low_us", [](auto& row) { return us(row.plan.low_s); }},
     {"high_us", [](auto& row) { return us(row.plan.high_s); }},
     {"validated", [](auto& row) { return row.plan.evidence == Evidence::this_gpu; }},
     {"rests_on", [](auto& row) { return row.plan.evidence; }},
     {"total_us", [](auto& row) { return us(total_seconds(row.shape, row.plan)); }},
     {"share", [](auto& row) { return row.share; }},
     {"config", [](auto& row) { return ShownConfig{row.plan.config, row.plan.family}; }, kShownConfigJson},
     {"fit", [](auto& row) { return row.plan.fit; }},
     {"limiter", [](auto& row) { return row.plan.limiter; }},
     {"wave_loss", [](auto& row) { return row.plan.wave_loss_s / row.plan.seconds; }},
     {"padding_loss", [](auto& row) { return row.plan.padding_loss_s / row.plan.seconds; }},
     {"padded_fraction", [](auto& row) { return row.plan.padded_fraction; }},
     {"nearby", [](auto& row) { return row.plan.nearby ? &row : nullptr; }, kNearbySizeJson}}};

std::optional<KernelConfig> config_that_ran(const ShapeView& row) {
  return measured_config(row.report.query.common.estimator, row.shape.problem, row.shape.measured);
}

// What asks `why_not` about the kernel that ran.
constexpr json::Table<KernelConfig> kMeasuredConfigJson{
    "MeasuredConfig",
    {{"family", [](auto& kernel) { return kernel.family; }},
     {"why_not", [](auto& kernel) { return kernel_config_text(kernel); }}}};

constexpr json::Table<ShapeView> kMeasuredKernelJson{
    "",
    {{"measured_kernel", [](auto& row) { return row.shape.measured->kernel; }},
     {"measured_tile", [](auto& row) { return measured_tile(*row.shape.measured); }},
     {"measured_config", [](auto& row) { return config_that_ran(row); }, kMeasuredConfigJson}}};

constexpr json::Table<CoverChoice> kCoverChoiceJson{
    "", {{"config", [](auto& choice) { return choice.member; }}, {"predicted_us", [](auto& choice) {
                                                                    return us(choice.seconds);
                                                                  }}}};

constexpr json::Table<ShapeView> kOtherTimeJson{
    "",
    {{"low_us", [](auto& row) { return us(row.other->low_s); }},
     {"high_us", [](auto& row) { return us(row.other->high_s); }},
     {"limiter", [](auto& row) { return row.other->limiter; }},
     {"config", [](auto& row) { return shown_text(row.other->config, row.other->family); }}}};

std::optional<std::string> refusal_text(const ShapePlan& plan) {
  return plan.refusal ? std::optional(plan.refusal->message) : std::nullopt;
}

std::optional<double> speedup_on_other(const WorkloadRow& row) {
  if (row.plan.refusal || row.other->refusal) return std::nullopt;
  return row.plan.seconds / row.other->seconds;
}

constexpr json::Table<ShapeView> kOnOtherGpuJson{
    "",
    {{"predicted_us",
      [](auto& row) { return json::null_unless(!row.other->refusal, us(row.other->seconds)); }},
     {"speedup", [](auto& row) { return speedup_on_other(row); }},
     {json::kInline, [](auto& row) { return json::omit_unless(!row.other->refusal, row); }, kOtherTimeJson},
     {"reason", [](auto& row) { return json::omit_null(refusal_text(*row.other)); }}}};

std::optional<double> measured_call_us(const WorkShape& shape) {
  return shape.measured ? std::optional(us(shape.measured->seconds)) : std::nullopt;
}

constexpr json::Table<ShapeView> kShapeComparisonsJson{
    "ShapeComparisons",
    {{"measured_us", [](auto& row) { return measured_call_us(row.shape); }},
     {"saving_us", [](auto& row) { return us(saving_seconds(row.shape, row.plan)); }},
     {json::kInline, [](auto& row) { return json::omit_unless(row.shape.measured.has_value(), row); },
      kMeasuredKernelJson},
     {"cover", [](auto& row) { return row.cover; }, kCoverChoiceJson},
     {"other", [](auto& row) { return json::omit_unless(row.other != nullptr, row); }, kOnOtherGpuJson}}};

constexpr json::Table<ShapeView> kRefusedShapeJson{
    "RefusedShape",
    {{json::kInline, kShapeSourceJson},
     {json::kNulls, kShapeTimeJson},
     {"reason", [](auto& row) { return row.plan.refusal->message; }},
     {json::kInline, kShapeComparisonsJson}}};

// Whether the prediction can be set against the measured time.
bool is_comparable(const WorkloadRow& row) { return saving_seconds(row.shape, row.plan).has_value(); }

}  // namespace

constexpr json::Table<Share<Evidence>> kEvidenceShareJson{
    "",
    {{"evidence", [](auto& part) { return part.key; }}, {"share", [](auto& part) { return part.share; }}}};

constexpr json::Table<ExpertGemm> kExpertGemmJson{
    "ExpertGemm",
    {{"layer", [](auto& experts) { return experts.layer; }, kMoeLayerJson},
     {"gemm", [](auto& experts) { return experts.gemm; }},
     {"checkpoint", [](auto& experts) { return checkpoint_text(experts.checkpoint); }},
     {"touched_experts", [](auto& experts) { return expert_load(experts.layer).touched(); }}}};

constexpr json::Table<ShapeView> kTimedShapeJson{"TimedShape",
                                                 {{json::kInline, kShapeSourceJson},
                                                  {json::kInline, kShapeTimeJson},
                                                  {"reason", [](auto&) { return nullptr; }},
                                                  {json::kInline, kShapeComparisonsJson}}};

constexpr json::Table<ShapeView> kPlannedShapeJson{
    "PlannedShape",
    {{json::kEither, [](auto& row) { return !row.plan.refusal; }, kTimedShapeJson, kRefusedShapeJson}}};

constexpr json::Table<ShapeView> kWorkloadTaskJson{
    "WorkloadTask",
    {{json::kInline, kNamedShapeJson},
     {"measured_us", [](auto& row) { return us(row.shape.measured->seconds); }},
     {"measured_total_us",
      [](auto& row) { return us(row.shape.measured->seconds * static_cast<double>(row.shape.calls)); }},
     {"measured_tile", [](auto& row) { return measured_tile(*row.shape.measured); }},
     {"measured_config", [](auto& row) { return config_that_ran(row); }, kMeasuredConfigJson},
     {"predicted_us", [](auto& row) { return json::null_unless(is_comparable(row), us(row.plan.seconds)); }},
     {"saving_us", [](auto& row) { return us(saving_seconds(row.shape, row.plan)); }},
     {"beyond_range",
      [](auto& row) { return is_comparable(row) && row.shape.measured->seconds > row.plan.high_s; }}}};

}  // namespace rooftile
