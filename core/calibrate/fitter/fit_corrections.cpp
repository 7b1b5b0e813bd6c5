#include "core/calibrate/fitter/fit_corrections.hpp"

#include <algorithm>
#include <cmath>

#include "core/calibrate/fitter/train.hpp"
#include "core/ops/attention/kernels.hpp"
#include "core/ops/gemm/cost/kernels.hpp"

namespace rooftile {
namespace {

// Sizes were chosen by cross-validation, within what ranking's speed allows.
Hyperparameters hyperparameters_for(const Operation& operation, Family family) {
  if (&operation == &attention_operation()) {
    return {.problem_inputs = operation.problem_features.size(),
            .hidden_widths = {64, 48, 24},
            .bound = 2.2F,
            .steps = 30000,
            .weight_decay = 0.05F};
  }
  if (&operation != &gemm_operation()) {
    return {.problem_inputs = operation.problem_features.size(),
            .hidden_widths = {48, 24},
            .bound = 1.8F,
            .steps = 12000,
            .weight_decay = 0.1F};
  }
  if (!has_known_tile(family)) {
    return {.problem_inputs = gemm_operation().problem_features.size(),
            .hidden_widths = {96, 64, 32},
            .bound = 2.5F,
            .steps = 30000,
            .weight_decay = 0.05F};
  }
  if (family == Family::triton) {
    return {.problem_inputs = kWorkFeatures,
            .hidden_widths = {48, 24},
            .bound = 1.8F,
            .steps = 20000,
            .weight_decay = 0.15F,
            .pick_weight = 0.35F};
  }
  return {.problem_inputs = kWorkFeatures,
          .hidden_widths = {16},
          .bound = 1.3F,
          .steps = 2000,
          .weight_decay = 0.3F,
          .pick_weight = 0.3F};
}

// The noise added to a set's features in training. A set of single timings gets more, the fewer weight shapes
// it has.
float noise_for(const TimingSet& set) {
  constexpr float kSweepNoise = 0.1F;
  constexpr double kLibraryNoise = 0.3;
  constexpr double kFewWeights = 40;
  constexpr double kMostNoise = 0.5;
  if (set.has_winners()) return 0;
  if (set.cases.front().stated.op) return kSweepNoise;  // Its sizes are swept.
  if (set.cases.front().seconds.size() > 1) return kSweepNoise;
  const auto shapes = static_cast<double>(set.weight_shapes());
  return static_cast<float>(std::min(kLibraryNoise * std::pow(kFewWeights / shapes, 0.8), kMostNoise));
}

// Only winners and whole grids show what a pick from a whole space runs into.
double sampling_weight(const TimingSet& set) {
  constexpr std::size_t kGridConfigs = 1000;
  return set.has_winners() || set.cases.front().seconds.size() > kGridConfigs ? 2 : 1;
}

// A value along one axis, and how much it counts.
using Weighted = std::pair<float, double>;

// The value that this share of the weight lies under.
float weighted_quantile(std::vector<Weighted>& values, double share) {
  std::ranges::sort(values);
  double left = 0;
  for (const auto& [value, weight] : values) left += share * weight;
  const auto reached = [&](const Weighted& next) { return (left -= next.second) <= 0; };
  return std::ranges::find_if(values, reached)->first;
}

// The rows of a case that were within 5% of its best, or that won.
std::vector<std::size_t> fast_rows(const Case& one) {
  constexpr double kNearBest = 1.05;
  std::vector<std::size_t> rows;
  if (one.winner) rows.assign(one.winner->configs.begin(), one.winner->configs.end());
  // A problem with one timing has nothing to compare it with.
  for (std::size_t row = 0; row < one.seconds.size() && one.seconds.size() > 1; ++row) {
    if (one.seconds[row] <= kNearBest * one.seconds.front()) rows.push_back(row);
  }
  return rows;
}

// For each regime, a box around the kernels that were fast on any GPU, less a few outliers.
std::vector<Box> find_fast_kinds(std::span<const TrainingSet> sets) {
  constexpr double kOutlierShare = 0.01;
  // On a smaller problem the launch hides what a kernel does, or its sizes force the tile.
  constexpr std::int64_t kLeastSide = 256;
  const std::size_t axes = gemm_operation().kind_axes.size();
  std::vector<std::vector<std::vector<Weighted>>> regimes;
  for (const TrainingSet& set : sets) {
    for (const Case* one : set.cases) {
      if (std::min(one->stated.problem.n, one->stated.problem.k) < kLeastSide) continue;
      const Kernels& kernels = *one->launches.front();
      const std::size_t regime = kernels.inputs().regime;
      regimes.resize(std::max(regimes.size(), regime + 1));
      const std::vector<std::size_t> rows = fast_rows(*one);
      for (const std::size_t row : rows) {
        std::array<Lanes, kMaxKindAxes> kind;
        kernels.kind(row / kLanes, kind);
        regimes[regime].resize(axes);
        for (std::size_t axis = 0; axis < axes; ++axis) {
          regimes[regime][axis].emplace_back(
              kind[axis][row % kLanes], set.weight / static_cast<double>(set.cases.size() * rows.size()));
        }
      }
    }
  }
  std::vector<Box> boxes(regimes.size());
  for (std::size_t regime = 0; regime < regimes.size(); ++regime) {
    for (std::vector<Weighted>& values : regimes[regime]) {
      boxes[regime].low.push_back(weighted_quantile(values, kOutlierShare));
      boxes[regime].high.push_back(weighted_quantile(values, 1 - kOutlierShare));
    }
  }
  return boxes;
}

}  // namespace

void fit_correction(std::span<const TimingSet> sets, Family family, Model& model) {
  const std::size_t launch = find_parameter(model.operation->parameters, "launch_us").value();
  std::vector<TrainingSet> training;
  std::vector<TimedGpu*> timed_gpus;
  for (const TimingSet& set : sets) {
    if (set.family() != family) continue;
    timed_gpus.push_back(timed_gpu_of(model, set));
    TrainingSet& added = training.emplace_back(TrainingSet{.fitted = set.parameters_in(model),
                                                           .keys = set.keys(),
                                                           .noise = noise_for(set),
                                                           .weight = set.weight() * sampling_weight(set)});
    added.fitted.values[launch] += static_cast<float>(set.harness_s * 1e6);
    for (const Case& one : set.cases) added.cases.push_back(&one);
  }
  if (training.empty() || model.operation->problem_features.empty()) return;

  Trained trained = train_correction(training, hyperparameters_for(*model.operation, family));
  const std::string name(name_of(family));
  model.corrections[name] = std::move(trained.correction);
  for (std::size_t i = 0; i < training.size(); ++i) {
    if (timed_gpus[i] != nullptr) timed_gpus[i]->timed.include(trained.inputs[i]);
  }
  // Every other list holds only kernels that a library builds, or that a tuner tries.
  if (family == Family::triton && model.operation == &gemm_operation())
    model.fast_kinds[name] = find_fast_kinds(training);
}

}  // namespace rooftile
