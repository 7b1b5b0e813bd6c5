#include "core/workload/plan.hpp"

#include <algorithm>
#include <utility>

#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/predict.hpp"
#include "core/ops/gemm/search.hpp"
#include "core/ops/moe/candidates.hpp"
#include "core/ops/moe/default_kernel.hpp"
#include "core/ops/moe/predict.hpp"
#include "core/search/explain.hpp"
#include "core/search/moe_score.hpp"

namespace rooftile {
namespace {

double padding_loss(const Prediction& prediction) {
  const Breakdown& terms = prediction.breakdown;
  return std::clamp(terms.main_loop_s * (1 - prediction.waves.useful_fraction), 0.0,
                    std::max(0.0, terms.main_loop_s - terms.dram_s));
}

ShapePlan refused(const Error& error, Family family) {
  return {.refusal = std::make_unique<Error>(error), .family = family};
}

ShapePlan plan_of(const Prediction& prediction, const Config& config, Family family, Verdict fit,
                  std::size_t candidates) {
  // The losses are parts of the physical estimate, so they take their part of the learned correction.
  const double corrected = prediction.seconds / (prediction.seconds - prediction.breakdown.correction_s);
  return {.config = config,
          .family = family,
          .limiter = prediction.limiter,
          .fit = fit,
          .evidence = prediction.basis.evidence(),
          .candidates = static_cast<std::int32_t>(candidates),
          .seconds = prediction.seconds,
          .low_s = prediction.low_s,
          .high_s = prediction.high_s,
          .wave_loss_s = prediction.breakdown.wave_loss_s * corrected,
          .padding_loss_s = padding_loss(prediction) * corrected,
          .padded_fraction = 1 - prediction.waves.useful_fraction};
}

// Places by falling key, and by place where keys are equal.
template <class Key>
std::vector<std::size_t> order_by(std::size_t count, Key key) {
  std::vector<std::pair<double, std::size_t>> keyed;
  for (std::size_t place = 0; place < count; ++place) {
    if (const std::optional<double> value = key(place)) keyed.emplace_back(-*value, place);
  }
  std::ranges::sort(keyed);
  std::vector<std::size_t> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

// Sets the steps' times and the shapes' weights, and gives the step of the totals.
std::size_t weigh_steps(std::span<const WorkShape> shapes, WorkloadPlan& plan) {
  std::vector<double>& steps_s = plan.steps_s;
  steps_s.resize(1);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    steps_s.resize(std::max(steps_s.size(), shapes[i].step + 1));
    steps_s[shapes[i].step] += total_seconds(shapes[i], plan.shapes[i]);
  }
  const auto lead = steps_s.front() > 0 ? steps_s.begin() : std::ranges::max_element(steps_s);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!plan.shapes[i].refusal) plan.shapes[i].weight = *lead / steps_s[shapes[i].step];
  }
  return static_cast<std::size_t>(lead - steps_s.begin());
}

PlanTotals add_up(std::span<const WorkShape> shapes, std::span<const ShapePlan> plans, std::size_t step) {
  PlanTotals totals{.step = step};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const ShapePlan& plan = plans[i];
    if (plan.refusal) continue;
    const auto calls = static_cast<double>(shapes[i].calls);
    ++totals.shapes;
    totals.candidates += plan.candidates;
    if (shapes[i].step != step) continue;
    totals.seconds += calls * plan.seconds;
    totals.low_s += calls * plan.low_s;
    totals.high_s += calls * plan.high_s;
    totals.resting_s[plan.evidence] += calls * plan.seconds;
    totals.wave_loss_s += calls * plan.wave_loss_s;
    totals.padding_loss_s += calls * plan.padding_loss_s;
    totals.split_k_saving_s += calls * plan.split_k_saving_s;
    totals.operations += calls * shapes[i].problem.operations();
    totals.limited_s[plan.limiter] += calls * plan.seconds;
  }
  return totals;
}

RankRequest request_for(RankRequest request, const WorkShape& shape) {
  request.problem = shape.problem;
  request.top = 1;
  return request;
}

}  // namespace

ShapePlan plan_gemm(const Estimator& estimator, const RankRequest& request, PlanDepth depth) {
  const auto search = CandidateSearch::start(estimator, request);
  if (!search) return refused(search.error(), request.family);
  const Timed best = search->fastest_kernels(1).front();
  const Prediction prediction = predict(estimator, request, best.config);
  const GemmDesc desc = desc_of(estimator, request);
  const Verdict fit =
      launch_verdict(desc, best.config, rules_of(request.family).resources(desc, best.config));
  ShapePlan plan =
      plan_of(prediction, best.config, request.family, fit, static_cast<std::size_t>(search->scored()));
  if (depth == PlanDepth::times) return plan;
  plan.nearby = find_nearby_size(estimator, request, best, prediction.waves, false);
  plan.split_k_saving_s = best.seconds - search->splitting_seconds(best.seconds).value_or(best.seconds);
  return plan;
}

// One config serves the whole layer. The two GEMMs share the time of the kernels around them in proportion to
// their own, so that they add up to the layer.
ShapePlan plan_experts(const Estimator& estimator, const RankRequest& request, const MoeLayer& layer,
                       MoePart part, ExpertKernel kernel) {
  const bool by_default = kernel == ExpertKernel::engine_default;
  const MoeRequest own = moe_request_for(
      by_default ? RankRequest{.family = default_expert_family(estimator.gpu, layer)} : request, layer);
  const auto candidates = list_candidates(estimator.gpu, own);
  if (!candidates) return refused(candidates.error(), own.family);
  const ExpertLoad load = expert_load(layer);
  const Timed best =
      LoadedLayer{.estimator = estimator, .request = own, .load = load}.fastest(candidates->configs);
  Config config = best.config;
  Verdict fit = Verdict::fits;
  if (has_known_tile(own.family)) {
    const MoeKernel triton(estimator.gpu, own);
    if (const Config rule = triton.complete({}); by_default && triton.verdict(rule) != Verdict::fails)
      config = rule;
    fit = triton.verdict(config);
  }
  const MoePrediction parts = predict(estimator, own, load, config);
  const Prediction& gemm = part == MoePart::up ? parts.up : parts.down;
  const bool is_whole = part == MoePart::layer;
  ShapePlan plan =
      plan_of(is_whole ? parts.total : gemm, config, own.family, fit, candidates->configs.size());
  const double share = is_whole ? 1 : gemm.seconds / (parts.up.seconds + parts.down.seconds);
  plan.evidence = parts.total.basis.evidence();
  plan.seconds = share * parts.total.seconds;
  plan.low_s = share * parts.total.low_s;
  plan.high_s = share * parts.total.high_s;
  plan.tuning_saving_s = share * std::max(0.0, parts.total.seconds - best.seconds);
  return plan;
}

double total_seconds(const WorkShape& shape, const ShapePlan& plan) {
  return plan.seconds * static_cast<double>(shape.calls);
}

std::optional<SplitKGain> split_k_gain(const PlanTotals& totals) {
  const double split_s = totals.seconds - totals.split_k_saving_s;
  if (totals.seconds <= kLeastSplitKSpeedup * split_s) return std::nullopt;
  return describe_split_k_gain(totals.step > 0 ? "the longest step's GEMMs" : "the workload", totals.seconds,
                               split_s);
}

std::optional<double> saving_seconds(const WorkShape& shape, const ShapePlan& plan) {
  if (plan.refusal || !shape.measured || !shape.measured->comparable) return std::nullopt;
  return std::max(0.0, shape.measured->seconds - plan.seconds) * static_cast<double>(shape.calls);
}

Result<WorkloadPlan> plan_workload(const Estimator& estimator, const RankRequest& request,
                                   std::span<const WorkShape> shapes, PlanDepth depth, const ParallelFor& run,
                                   ExpertKernel experts) {
  WorkloadPlan plan;
  plan.shapes.resize(shapes.size());
  run(shapes.size(), [&](std::size_t i) {
    const auto& part = shapes[i].experts;
    plan.shapes[i] = part ? plan_experts(estimator, request, part->layer, part->gemm, experts)
                          : plan_gemm(estimator, request_for(request, shapes[i]), depth);
  });
  plan.totals = add_up(shapes, plan.shapes, weigh_steps(shapes, plan));
  if (plan.totals.shapes == 0) {
    for (const ShapePlan& shape : plan.shapes) {
      const Error& refusal = *shape.refusal;
      const bool of_family = refusal.code == ErrorCode::unsupported_family &&
                             (refusal.field == "family" || refusal.field == "form");
      if (of_family || refusal.field == "pins") return fail(refusal);
    }
  }
  plan.order =
      order_by(shapes.size(), [&](std::size_t i) { return weighted_seconds(shapes[i], plan.shapes[i]); });
  if (depth == PlanDepth::times) return plan;

  run(std::min(kFullyRankedShapes, static_cast<std::size_t>(plan.totals.shapes)), [&](std::size_t position) {
    const std::size_t place = plan.order[position];
    if (shapes[place].experts) return;
    ShapePlan& shape = plan.shapes[place];
    const RankRequest own = request_for(request, shapes[place]);
    shape.nearby = find_nearby_size(estimator, own, {.config = shape.config, .seconds = shape.seconds},
                                    predict(estimator, own, shape.config).waves, true);
  });
  return plan;
}

TuningOrder order_tuning(std::span<const WorkShape> shapes, const WorkloadPlan& plan) {
  TuningOrder tuning;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i].measured) tuning.basis = std::min(tuning.basis, WorklistBasis::measured);
    if (saving_seconds(shapes[i], plan.shapes[i])) tuning.basis = WorklistBasis::saving;
  }
  tuning.order = order_by(shapes.size(), [&](std::size_t i) -> std::optional<double> {
    const WorkShape& shape = shapes[i];
    double value = weighted_seconds(shape, plan.shapes[i]);
    if (tuning.basis != WorklistBasis::predicted) {
      const auto saving = saving_seconds(shape, plan.shapes[i]);
      if (!shape.measured || (tuning.basis == WorklistBasis::saving && !saving)) return std::nullopt;
      const double measured_s = shape.measured->seconds * static_cast<double>(shape.calls);
      tuning.measured_s += measured_s;
      tuning.saving_s += saving.value_or(0);
      value = saving.value_or(measured_s);
    }
    return value > 0 ? std::optional(value) : std::nullopt;
  });
  return tuning;
}

DeviceComparison compare_plans(std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                               const WorkloadPlan& other) {
  DeviceComparison comparison;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i].step != plan.totals.step) continue;
    if (plan.shapes[i].refusal || other.shapes[i].refusal) {
      ++comparison.left_out;
      continue;
    }
    ++comparison.shapes;
    comparison.faster_on_other += other.shapes[i].seconds < plan.shapes[i].seconds ? 1 : 0;
    comparison.seconds += total_seconds(shapes[i], plan.shapes[i]);
    comparison.other_s += total_seconds(shapes[i], other.shapes[i]);
  }
  return comparison;
}

}  // namespace rooftile
