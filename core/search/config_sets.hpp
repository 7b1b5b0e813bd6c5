// Choosing a few configs that serve many problems. It works on timed configs, and knows no operation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "core/base/parallel.hpp"
#include "rooftile/search/cover.hpp"

namespace rooftile {

inline constexpr double kCannotLaunch = std::numeric_limits<double>::infinity();

// What an operation says of the problem at a place in the caller's list.
struct ProblemTimer {
  // Its own candidates, fastest first; never empty.
  std::function<Result<std::vector<Timed>>(std::size_t problem)> rank;
  // The time of each of other problems' configs, or kCannotLaunch.
  std::function<std::vector<double>(std::size_t problem, std::span<const Config> configs)> time;
};

// Rising, and each once. Fails if there are none or too many, or one is not a size.
Result<std::vector<std::int64_t>> distinct_counts(std::span<const std::int64_t> tokens);

// The fewest configs that keep every problem within the loss, as `cover_tokens` describes. There is a problem
// for each of the distinct `counts`.
Result<Cover> fewest_configs(std::span<const std::int64_t> counts, const ProblemTimer& timer,
                             double allowed_loss, std::optional<std::int64_t> most_configs);

inline constexpr std::int64_t kUsualCoverConfigs = 8;

// Configs are added until the total time is within the loss, or there are `most_configs`.
struct CoverGoal {
  std::int64_t most_configs = kUsualCoverConfigs;
  double allowed_loss = kDefaultLoss;

  bool operator==(const CoverGoal&) const = default;
};

// The configs with the least total time, when each problem runs the best of them as often as `calls` says. A
// problem that cannot be ranked is left out.
std::vector<Config> fastest_configs(std::span<const double> calls, const ProblemTimer& timer,
                                    const CoverGoal& goal, const ParallelFor& run);

}  // namespace rooftile
