// A kernel that streams activations: a norm, a rotation, an activation function or a sum.
#pragma once

#include "rooftile/model/prediction.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

struct Elementwise {
  double read_bytes = 0;
  double written_bytes = 0;
};

Result<Prediction> predict(const Estimator& estimator, const Elementwise& kernel);

}  // namespace rooftile
