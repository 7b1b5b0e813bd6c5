// A caller's own list of configs, prepared once and then ranked for one problem after another.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "rooftile/search/rank.hpp"

namespace rooftile {

// The configs on one GPU. A copy is cheap, and threads may share one.
struct PreparedConfigs {
  struct State;
  std::shared_ptr<const State> state;
};

// It keeps what it needs of both arguments. Zeros in a config take the family's defaults. Fails on a number
// that is out of range.
Result<PreparedConfigs> prepare_configs(const Estimator& estimator, std::span<const Config> configs);

// The `request.top` fastest of those that can launch, in the order of `rank_configs`: fewer, or none, if
// fewer can. Any request may follow any other. What the configs take from an SM is worked out at the first
// problem of each family, types, layout and alignment, and serves all others like it. The request's pins and
// portfolio play no part. Fails as `rank_configs` does.
Result<std::vector<GivenConfig>> best_configs(const PreparedConfigs& configs, const RankRequest& request);

}  // namespace rooftile
