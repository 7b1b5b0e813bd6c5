// Timing configs on a problem that they were not listed for.
#pragma once

#include <span>
#include <vector>

#include "core/search/config_sets.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {

// The time of each complete config, as `rank` would give it, or kCannotLaunch unless it is sure to launch.
std::vector<double> time_configs(const Estimator& estimator, const RankRequest& request,
                                 std::span<const Config> configs);

}  // namespace rooftile
