#include "core/ops/gemm/predict.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/model/predict.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/closed_form.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"

namespace rooftile {
namespace {

// `depth` is what a block covers along k.
double useful_fraction(const Problem& problem, const Config& config, const Waves& waves, std::int64_t depth) {
  const double block_flops = 2.0 * config.block_m * config.block_n * static_cast<double>(depth);
  return std::min(1.0, problem.operations() / (static_cast<double>(waves.blocks) * block_flops));
}

// The fitted parameters record the types of each set of timings, but not its scales or whether it includes
// the kernel that quantises A. These two functions say that of the sets in docs/accuracy.md.
bool covers_scales(const TimedGpu& timed, const Problem& problem) {
  const Scaling& scales = problem.scales;
  if (!scales.any() || scales == Scales::block) return true;  // Block scales are a format of their own.
  if (format_of(problem) != Format::four_bit) return false;
  // CUTLASS's fp4 timings do not state their scales.
  if (timed.family != name_of(Family::library)) return true;
  return timed.arch.vendor == Vendor::nvidia ? scales.is_nvfp4() : scales.is_mx();
}

// Only the serving engines' fp8 and fp4 layers on NVIDIA were timed with it.
bool covers_quantising(const TimedGpu& timed) {
  return timed.arch.vendor == Vendor::nvidia && timed.family != name_of(Family::cutlass3) &&
         std::ranges::none_of(timed.dtypes, is_integer);
}

// What moves the time, and no timing has. Empty if there is nothing.
std::string_view untimed_variant(const RankRequest& request, const FittedParameters& fitted) {
  if (fitted.timed_gpu == nullptr) return "";
  const Problem& problem = request.problem;
  if (const std::string_view operands = untimed_operands(fitted, problem); !operands.empty()) return operands;
  if (!covers_scales(*fitted.timed_gpu, problem)) {
    constexpr EnumArray<Scales, std::string_view> kScales{
        {"", "block scales", "group scales", "mx scales", "nvfp4 scales"}};
    return kScales[problem.scales.name().value_or(Scales::group)];
  }
  if (problem.quantises_a && !covers_quantising(*fitted.timed_gpu)) return "the kernel that quantises A";
  if (problem.acc_dtype == DType::fp16) return "fp16 accumulators";
  return request.family == Family::triton && request.kernel.form != KernelForm::plain ? "this form of kernel"
                                                                                      : "";
}

// The physics follows these, as more blocks or more bytes of the same kind.
bool differs_slightly(const RankRequest& request) {
  const Problem& problem = request.problem;
  return problem.matrices() > 1 || problem.accumulate || request.kernel.reserved_shared_bytes > 0;
}

std::vector<Prediction> predict_physical(const Estimator& estimator, const RankRequest& request,
                                         std::span<const Config> configs,
                                         std::span<const Resources> resources) {
  const Problem& problem = request.problem;
  const FittedParameters& fitted = fitted_for(estimator, request.family, problem);
  const GemmDesc desc = desc_of(estimator, request);
  GemmBatches packed;
  packed.reserve(configs.size());
  std::vector<decltype(position_of(problem, {}))> positions(configs.size());
  std::vector<TimingCoverage> coverages(configs.size(), {.untimed_variant = untimed_variant(request, fitted),
                                                         .differs_slightly = differs_slightly(request)});
  for (std::size_t i = 0; i < configs.size(); ++i) {
    packed.add(desc, configs[i], resources[i]);
    coverages[i].position = positions[i] = position_of(problem, configs[i]);
  }
  std::vector<Prediction> predictions =
      predict_each(fitted, estimator.gpu, GemmKernels(desc, packed), coverages);
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const Config& config = configs[i];
    const auto steps = ceil_div<std::int64_t>(problem.k, std::int64_t{config.block_k} * config.split_k);
    Waves& waves = predictions[i].waves;
    waves.useful_fraction = useful_fraction(problem, config, waves, steps * config.block_k);
  }
  return predictions;
}

Prediction predict_closed_form(const Estimator& estimator, const RankRequest& request, const Config& config,
                               const Prediction& physical) {
  const Gpu& gpu = estimator.gpu;
  const ClosedForm::Cost cost = ClosedForm(desc_of(estimator, request)).cost(config);
  const double even_s = cost.blocks / gpu.sms / gpu.clock_hz;

  Prediction prediction;
  prediction.cycles = cost.cycles;
  prediction.seconds = cost.cycles / gpu.clock_hz;
  prediction.block_cycles = cost.block;
  Breakdown& breakdown = prediction.breakdown;
  breakdown = {.matrix_s = cost.block.compute * even_s,
               .shared_memory_s = cost.block.l1 * even_s,
               .l2_s = cost.block.l2 * even_s};
  breakdown.main_loop_s = std::max({breakdown.matrix_s, breakdown.shared_memory_s, breakdown.l2_s});
  breakdown.wave_loss_s = std::max(0.0, prediction.seconds - breakdown.main_loop_s);
  prediction.limiter = find_limiter(breakdown);
  prediction.waves = count_waves(cost.tiles_m, cost.tiles_n, cost.blocks, gpu.sms, 1);
  prediction.waves.useful_fraction =
      useful_fraction(request.problem, config, prediction.waves, request.problem.k);

  // The closed form has no fitted error of its own. Its range takes in the physical model's.
  prediction.low_s = std::min(prediction.seconds, physical.low_s);
  prediction.high_s = std::max(prediction.seconds, physical.high_s);
  prediction.basis.kind = Basis::Kind::closed_form;
  return prediction;
}

}  // namespace

std::vector<Prediction> predict_each(const Estimator& estimator, const RankRequest& request,
                                     std::span<const Config> configs, std::span<const Resources> resources) {
  std::vector<Prediction> predictions = predict_physical(estimator, request, configs, resources);
  for (std::size_t i = 0; request.model == ModelKind::closed_form && i < configs.size(); ++i)
    predictions[i] = predict_closed_form(estimator, request, configs[i], predictions[i]);
  return predictions;
}

Prediction predict(const Estimator& estimator, const RankRequest& request, const Config& config) {
  const Resources resources = rules_of(request.family).resources(desc_of(estimator, request), config);
  return std::move(predict_each(estimator, request, {&config, 1}, {&resources, 1}).front());
}

}  // namespace rooftile
