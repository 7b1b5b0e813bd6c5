// What runs between a block's projections in and its projections out: attention, or a recurrence.
#pragma once

#include <vector>

#include "core/workload/step.hpp"

namespace rooftile {

// Their `block` and `count` are the caller's to set.
std::vector<StepOp> mixer_ops(const Transformer& model, const Block& block, const ForwardPass& pass,
                              const Step& step, const Gpu& gpu);

}  // namespace rooftile
