// One config's predicted time, with its range and its breakdown.
#pragma once

#include <span>
#include <vector>

#include "core/ops/gemm/family.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

// `config` is complete. The time is exactly that which `fastest` gives.
Prediction predict(const Estimator& estimator, const RankRequest& request, const Config& config);

// The same for many at once, which costs far less for each. `resources` are theirs.
std::vector<Prediction> predict_each(const Estimator& estimator, const RankRequest& request,
                                     std::span<const Config> configs, std::span<const Resources> resources);

}  // namespace rooftile
