// One config's predicted time, with its range and its breakdown.
#pragma once

#include "rooftile/ops/estimator.hpp"
#include "rooftile/ops/gemm/request.hpp"

namespace rooftile {

// `config` is complete. The time is exactly that which `fastest` gives.
Prediction predict(const Estimator& estimator, const RankRequest& request, const Config& config);

}  // namespace rooftile
