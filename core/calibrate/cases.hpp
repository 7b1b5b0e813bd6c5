// Timings grouped by problem, and made ready for the model.
#pragma once

#include <span>
#include <vector>

#include "core/calibrate/timed_problem.hpp"
#include "core/calibrate/winners.hpp"

namespace rooftile {

// One problem, with every config that was timed on it, fastest first.
struct Case {
  Timing stated;  // Without a config or a time.
  std::shared_ptr<const TimedProblem> problem;
  std::vector<Config> configs;  // For `library`, one that stands in for the unknown kernel.
  Launches launches;            // Of those.
  std::vector<double> seconds;
  std::optional<Winner> winner;  // In place of `seconds`, where a tuner chose among the configs.

  [[nodiscard]] std::uint64_t weights_key() const { return problem->summary().weights_key; }

  // After the configs have changed. A library's choice of kernel follows the parameters, so also when they
  // move.
  void prepare(const Estimator& estimator) { launches = problem->kernels(estimator, configs); }
};

// A case without configs.
Result<Case> open_case(const Timing& timing, const Gpu& gpu);

// The timings of each problem. The lists are in order of family.
std::vector<std::vector<const Timing*>> group_by_problem(std::span<const Timing> timings);

// Fails on the first timing that is not valid.
Result<std::vector<Case>> group_cases(const Estimator& estimator, std::span<const Timing> timings);

// What keeps cases in one fold, whatever their types and layout.
enum class FoldBy : std::uint8_t { shape, weights };

// A fold for each case, in order.
std::vector<int> assign_folds(std::span<const Case> cases, int folds, FoldBy unit);

}  // namespace rooftile
