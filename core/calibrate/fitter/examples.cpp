#include "core/calibrate/fitter/examples.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace rooftile {
namespace {

LaunchExamples launch_examples(const FittedParameters& fitted, const Kernels& kernels,
                               std::size_t problem_inputs) {
  const ModelInputs& inputs = kernels.inputs();
  const std::vector<std::vector<Lanes>> batches = correction_inputs(fitted, kernels, problem_inputs);
  LaunchExamples launch{
      .speed = inputs.speed,
      .dram_strength = evicted_share(SharedParameters(fitted.values), inputs, inputs.copies)[0],
      .features = Eigen::MatrixXf(batches.front().size(), kernels.count())};
  for (const BatchDetails& batch : time_in_detail(fitted, kernels))
    launch.demands.push_back(batch.analysis.demand);
  for (std::size_t row = 0; row < kernels.count(); ++row) {
    std::ranges::transform(batches[row / kLanes], launch.features.col(static_cast<Eigen::Index>(row)).begin(),
                           [&](const Lanes& input) { return input[row % kLanes]; });
  }
  return launch;
}

}  // namespace

ProblemExamples make_examples(const TrainingSet& set, const Case& one, std::size_t problem_inputs) {
  ProblemExamples problem{.set = &set, .source = &one};
  for (const auto& kernels : one.launches)
    problem.launches.push_back(launch_examples(set.fitted, *kernels, problem_inputs));
  std::vector<float> seconds(one.seconds.begin(), one.seconds.end());
  if (one.winner) time_all(set.fitted, one.launches, seconds);
  for (std::size_t row = 0; row < seconds.size(); ++row)
    problem.examples.push_back({.row = row, .log_seconds = std::log(seconds[row])});
  std::ranges::stable_sort(problem.examples, {}, &Example::log_seconds);
  if (!one.winner) return problem;
  std::map<std::pair<int, int>, std::vector<const Example*>> tiles;
  for (const Example& example : problem.examples)
    tiles[{one.configs[example.row].block_m, one.configs[example.row].block_n}].push_back(&example);
  for (auto& [tile, examples] : tiles) problem.tiles.push_back(std::move(examples));
  return problem;
}

// The gradient is a finite difference of the model's own formula: three spare lanes each perturb one output.
float log_time_and_gradient(const ProblemExamples& problem, const Example& example,
                            const Eigen::Ref<const Eigen::MatrixXf>& outputs, float bound,
                            Eigen::Ref<Eigen::MatrixXf> gradients) {
  constexpr float kDifferenceStep = 0.02F;
  const SharedParameters p(problem.set->fitted.values);
  float total_s = 0;
  for (Eigen::Index i = 0; const LaunchExamples& launch : problem.launches) {
    std::array<Lanes, 3> perturbed{outputs(0, i), outputs(1, i), outputs(2, i)};
    for (std::size_t head = 0; head < perturbed.size(); ++head)
      perturbed[head].set(head + 1, perturbed[head][0] + kDifferenceStep);
    const Demand demand = launch.demands[example.row / kLanes].broadcast(example.row % kLanes);
    const Lanes seconds =
        to_seconds(p, launch.speed, demand, multipliers_of(perturbed, bound, 1, launch.dram_strength));
    gradients.col(i++).head<3>() = Eigen::Array3f(seconds[1], seconds[2], seconds[3]) - seconds[0];
    total_s += seconds[0];
  }
  gradients.topRows<3>() /= kDifferenceStep * total_s;
  return std::log(total_s);
}

Box box_around(std::span<const ProblemExamples> problems) {
  Box box;
  for (const ProblemExamples& problem : problems) {
    for (const LaunchExamples& launch : problem.launches) {
      const Eigen::VectorXf low = launch.features.rowwise().minCoeff().unaryExpr(&rounded_weight);
      const Eigen::VectorXf high = launch.features.rowwise().maxCoeff().unaryExpr(&rounded_weight);
      box.include({.low = {low.begin(), low.end()}, .high = {high.begin(), high.end()}});
    }
  }
  return box;
}

}  // namespace rooftile
