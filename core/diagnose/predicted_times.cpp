#include "core/diagnose/predicted_times.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "core/diagnose/roofline_place.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/predict.hpp"

namespace rooftile {
namespace {

// Each takes a ranking, and the shapes beyond these hold little of a run's time.
constexpr std::size_t kMostPredictedShapes = 1000;

Result<Prediction> predict_best(const Estimator& estimator, const Problem& problem) {
  const bool is_served = problem.scales.is_nvfp4() || (problem.is_weight_only() && !problem.scales.is_mx());
  const RankRequest request{
      .problem = problem, .family = is_served ? Family::library : Family::triton, .top = 1};
  return list_candidates(estimator, request).map([&](const Candidates& candidates) {
    return predict(estimator, request, fastest(estimator, request, candidates, 1).front().config);
  });
}

std::optional<PredictedTime> predict_kernel(const Estimator& estimator, const RunKernel& kernel,
                                            DType dtype) {
  const auto prediction = kernel.gemm ? predict_best(estimator, problem_of(*kernel.gemm, dtype))
                                      : predict(estimator, layer_of(*kernel.attention, dtype));
  if (!prediction) return std::nullopt;
  return PredictedTime{.seconds = prediction->seconds,
                       .low_s = prediction->low_s,
                       .high_s = prediction->high_s,
                       .limiter = prediction->limiter,
                       .evidence = prediction->basis.evidence()};
}

}  // namespace

Problem problem_of(const GemmCall& gemm, DType dtype) {
  Problem problem = make_problem(gemm.m, gemm.n, gemm.k, dtype);
  problem.batch = gemm.batch;
  problem.out_dtype = gemm.out_dtype.value_or(problem.out_dtype);
  problem.b_dtype = gemm.b_dtype.value_or(dtype);
  problem.scales = gemm.scaling(dtype);
  const Layout with_row_major_a = gemm.b_k_major ? Layout::rc : Layout::rr;
  const Layout with_column_major_a = gemm.b_k_major ? Layout::cc : Layout::cr;
  problem.layout = gemm.a_k_major ? with_row_major_a : with_column_major_a;
  return problem;
}

AttentionLayer layer_of(const AttentionCall& attention, DType dtype) {
  return {.batch = {{.count = attention.batch, .q_len = attention.q_len, .kv_len = attention.kv_len}},
          .heads = attention.heads,
          .kv_heads = attention.kv_heads,
          .head_dim = attention.head_dim,
          .v_head_dim = attention.v_head_dim,
          .window = attention.window,
          .causal = attention.causal.value_or(false),
          .dtype = dtype,
          .kv_dtype = dtype,
          .writes_cache = false};
}

void predict_times(std::span<RunKernel> kernels, std::span<const KernelContext> contexts,
                   const Model& model) {
  std::vector<RunKernel*> shaped;
  for (RunKernel& kernel : kernels) {
    if (kernel.has_shape() && !kernel.predicted && !kernel.has_matched_work() &&
        contexts[kernel.gpu].hardware.profile)
      shaped.push_back(&kernel);
  }
  std::ranges::stable_sort(shaped, std::greater{}, &RunKernel::total_s);

  std::map<std::size_t, Result<Estimator>> estimators;
  std::map<std::tuple<std::size_t, KernelShape, DType>, std::optional<PredictedTime>> known;
  for (RunKernel* kernel : shaped) {
    const KernelContext& context = contexts[kernel->gpu];
    const auto place = place_on_roofline(*kernel, context);
    if (!place) continue;
    if (!estimators.contains(kernel->gpu))
      estimators.emplace(kernel->gpu, make_estimator(*context.hardware.profile, model));
    const Result<Estimator>& estimator = estimators.at(kernel->gpu);
    const auto [entry, is_new] = known.try_emplace({kernel->gpu, kernel->shape(), place->dtype});
    if (is_new && estimator && known.size() <= kMostPredictedShapes)
      entry->second = predict_kernel(*estimator, *kernel, place->dtype);
    kernel->predicted = entry->second;
  }
}

}  // namespace rooftile
