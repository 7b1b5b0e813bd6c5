// Timing configs on a problem that they were not listed for.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "rooftile/search/rank.hpp"

namespace rooftile {

inline constexpr double kCannotLaunch = std::numeric_limits<double>::infinity();

// The time of each complete config, as `rank` would give it, or kCannotLaunch unless it is sure to fit.
std::vector<double> time_configs(const Estimator& estimator, const RankRequest& request,
                                 std::span<const Config> configs);

}  // namespace rooftile
