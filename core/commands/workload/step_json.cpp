#include "core/commands/workload/step_json.hpp"

#include "core/commands/report_parts.hpp"
#include "core/commands/workload/rank_question.hpp"
#include "core/commands/workload/shape_json.hpp"
#include "core/commands/workload/step_text.hpp"

namespace rooftile {
namespace {

struct OpView {
  const WorkloadReport& report;
  const TimedOp& op;
  double step_s;

  [[nodiscard]] std::optional<double> time_us(double OpTime::* field) const {
    return op.time ? std::optional(us(*op.time.*field)) : std::nullopt;
  }

  [[nodiscard]] std::optional<Family> family() const { return op.time ? op.time->family : std::nullopt; }

  [[nodiscard]] std::optional<RankQuestion> question() const {
    if (!family()) return std::nullopt;
    if (const auto* gemm = std::get_if<Problem>(&op.work)) return rank_question(report, *gemm, *family());
    return rank_question(report, std::get<ExpertGemm>(op.work), *family());
  }

  [[nodiscard]] std::optional<std::string> config() const {
    return family() && has_known_tile(*family()) ? std::optional(config_text(op.time->config)) : std::nullopt;
  }
};

constexpr json::Table<RankQuestion> kRankQuestionJson{
    "RankQuestion",
    {{"request", [](auto& question) { return question.request; }},
     {"command", [](auto& question) { return question.command_line; }}}};

constexpr json::Table<OpView> kStepOpJson{
    "StepOp",
    {{"name", [](auto& view) { return view.op.name; }},
     {"kind", [](auto& view) { return view.op.kind; }},
     {"block", [](auto& view) { return view.op.block; }},
     {"count", [](auto& view) { return view.op.count; }},
     {"shape", [](auto& view) { return op_shape_text(view.op); }},
     {"predicted_us", [](auto& view) { return view.time_us(&OpTime::seconds); }},
     {"low_us", [](auto& view) { return view.time_us(&OpTime::low_s); }},
     {"high_us", [](auto& view) { return view.time_us(&OpTime::high_s); }},
     {"total_us", [](auto& view) { return us(view.op.total_s()); }},
     {"share", [](auto& view) { return view.op.total_s() / view.step_s; }},
     {"limiter", [](auto& view) { return view.op.time ? view.op.time->limiter : std::nullopt; }},
     {"rests_on",
      [](auto& view) { return view.op.time ? std::optional(view.op.time->evidence) : std::nullopt; }},
     {"basis", [](auto& view) { return view.op.time ? view.op.time->basis : ""; }},
     {"reason",
      [](auto& view) { return view.op.time ? std::nullopt : std::optional(view.op.time.error().message); }},
     {"family", [](auto& view) { return view.family(); }},
     {"config", [](auto& view) { return view.config(); }},
     {"problem", [](auto& view) { return std::get_if<Problem>(&view.op.work); }, kProblemJson},
     {"moe", [](auto& view) { return std::get_if<ExpertGemm>(&view.op.work); }, kExpertGemmJson},
     {"rank", [](auto& view) { return view.question(); }, kRankQuestionJson}}};

struct KindTime {
  OpKind kind;
  double seconds;
  double share;
};

constexpr json::Table<KindTime> kKindTimeJson{"StepPart",
                                              {{"kind", [](auto& part) { return part.kind; }},
                                               {"predicted_us", [](auto& part) { return us(part.seconds); }},
                                               {"share", [](auto& part) { return part.share; }}}};

constexpr json::Table<DecodePoint> kDecodePointJson{
    "DecodePoint",
    {{"sequences", [](auto& point) { return point.sequences; }},
     {"context", [](auto& point) { return point.context; }},
     {"predicted_us", [](auto& point) { return us(point.seconds); }},
     {"low_us", [](auto& point) { return us(point.low_s); }},
     {"high_us", [](auto& point) { return us(point.high_s); }},
     {"tokens_per_s", [](auto& point) { return static_cast<double>(point.sequences) / point.seconds; }},
     {"fits_memory", [](auto& point) { return point.fits_memory; }}}};

constexpr json::Table<DecodeCurve> kDecodeCurveJson{
    "DecodeCurve",
    {{"points", [](auto& curve) -> auto& { return curve.points; }, kDecodePointJson},
     {"memory_limit", [](auto& curve) { return curve.limit; }}}};

constexpr json::Table<DecodeScaling> kDecodeScalingJson{
    "DecodeScaling",
    {{"by_batch", [](auto& scaling) -> auto& { return scaling.by_batch; }, kDecodeCurveJson},
     {"by_context", [](auto& scaling) -> auto& { return scaling.by_context; }, kDecodeCurveJson}}};

constexpr json::Table<ParallelSizes> kParallelSizesJson{
    "", {{"tp", [](auto& sizes) { return sizes.tensor_parallel; }}, {"ep", [](auto& sizes) {
                                                                       return sizes.expert_parallel;
                                                                     }}}};

// A step on either GPU.
struct StepOnGpuView : StepView {
  const StepOnGpu& on;
  const Gpu& gpu;

  [[nodiscard]] std::optional<double> us_in(Phase phase) const {
    return json::null_unless(input.step.phase == phase && !input.served.model->is_encoder,
                             us(on.time.seconds));
  }

  [[nodiscard]] std::vector<KindTime> split() const {
    std::vector<KindTime> parts;
    for (const OpKind kind : all_of<OpKind>()) {
      if (const double seconds = on.time.kinds_s[kind]; seconds > 0)
        parts.push_back({kind, seconds, seconds / on.time.seconds});
    }
    return parts;
  }
};

constexpr json::Table<StepOnGpuView> kStepMemoryJson{
    "StepMemory",
    {{"answer", [](auto& view) { return memory_answer(view.on.memory, view.gpu); }},
     {"weight_bytes", [](auto& view) { return view.on.memory.weight_bytes; }},
     {"cache_bytes", [](auto& view) { return view.on.memory.cache_bytes; }},
     {"usable_bytes", [](auto& view) { return view.on.memory.usable_bytes; }},
     {"most_sequences", [](auto& view) { return view.on.memory.most_sequences; }},
     {"fits_with", [](auto& view) { return view.on.memory.fewest_gpus; }, kParallelSizesJson}}};

constexpr json::Table<StepOnGpuView> kStepOnGpuJson{
    "StepOnGpu",
    {{"predicted_us", [](auto& view) { return us(view.on.time.seconds); }},
     {"low_us", [](auto& view) { return us(view.on.time.low_s); }},
     {"high_us", [](auto& view) { return us(view.on.time.high_s); }},
     {"time_to_first_token_us", [](auto& view) { return view.us_in(Phase::prefill); }},
     {"time_per_output_token_us", [](auto& view) { return view.us_in(Phase::decode); }},
     {"tokens_per_s",
      [](auto& view) { return static_cast<double>(view.input.step.tokens()) / view.on.time.seconds; }},
     {"rests_on", [](auto& view) { return shares_of(view.on.time.resting_s, view.on.time.seconds); },
      kEvidenceShareJson},
     {"left_out", [](auto& view) { return left_out_of(view.on.time, *view.input.served.model); }},
     {"split", [](auto& view) { return view.split(); }, kKindTimeJson},
     {"fits_memory", [](auto& view) { return view.on.memory.fits(); }},
     {"memory", kStepMemoryJson},
     {"scaling", [](auto& view) -> auto& { return view.on.scaling; }, kDecodeScalingJson}}};

constexpr json::Table<StepView> kStepOnOtherJson{
    "",
    {{"speedup", [](auto& view) { return view.timed.time.seconds / view.timed.other->time.seconds; }},
     {json::kInline,
      [](auto& view) {
        return StepOnGpuView{view, *view.timed.other, view.report.query.other->estimator.gpu};
      },
      kStepOnGpuJson}}};

constexpr json::Table<ServedModel> kServedModelJson{
    "ServedModel",
    {{"model_type", [](auto& served) { return served.model->model_type; }},
     {"layers", [](auto& served) { return served.model->layers; }},
     {"parameters", [](auto& served) { return count_parameters(*served.model).total; }},
     {"active_parameters", [](auto& served) { return count_parameters(*served.model).active; }},
     {"tp", [](auto& served) { return served.pass.tensor_parallel; }},
     {"ep", [](auto& served) { return served.pass.expert_parallel; }},
     {"replicas", [](auto& served) { return served.replicas(); }},
     {"kv_dtype", [](auto& served) { return cache_dtype(*served.model, served.pass); }}}};

auto op_views(const StepView& view) {
  const StepTime& time = view.timed.time;
  return json::List{time.ops.size(),
                    [&](std::size_t i) { return OpView{view.report, time.ops[i], time.seconds}; }};
}

}  // namespace

constexpr json::Table<StepView> kStepJson{
    "WorkloadStep",
    {{"name", [](auto& view) { return view.report.input.step_names[view.input.number]; }},
     {"phase", [](auto& view) { return view.input.step.phase; }},
     {"answer", [](auto& view) { return step_answer(view.report, view.place); }},
     {"file", [](auto& view) { return view.input.file; }},
     {"model", [](auto& view) -> auto& { return view.input.served; }, kServedModelJson},
     {"sequences", [](auto& view) { return view.input.step.sequences(); }},
     {"tokens", [](auto& view) { return view.input.step.tokens(); }},
     {"context", [](auto& view) { return view.input.step.mean_context(); }},
     {json::kInline,
      [](auto& view) { return StepOnGpuView{view, view.timed, view.report.query.common.estimator.gpu}; },
      kStepOnGpuJson},
     {"advice", [](auto& view) { return step_advice(view.report, view.place); }},
     {"other", [](auto& view) { return view.timed.other ? &view : nullptr; }, kStepOnOtherJson},
     {"ops", [](auto& view) { return op_views(view); }, kStepOpJson}}};

}  // namespace rooftile
