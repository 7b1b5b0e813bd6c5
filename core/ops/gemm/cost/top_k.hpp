// Finding the fastest of many kernels. The physics gives each a time that it cannot beat, and the learned
// correction, which costs more, runs only on those that this bound does not dismiss.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/model/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"

namespace rooftile {

// Some kernels of one batch.
struct MaskedBatch : LaunchedBatch {
  std::uint8_t lanes = 0;  // A bit for each that is a candidate.
  // The previous batch in another tile order. A kernel counts once, in the first of its fastest orders.
  bool repeats = false;
};

// All of them, as they were packed.
std::vector<MaskedBatch> masked_batches(const GemmBatches& packed);

struct TopKQuery {
  std::span<const MaskedBatch> masked;
  std::size_t top = 1;
  float slowest_s = std::numeric_limits<float>::infinity();  // Anything slower is of no interest.
};

struct TimedLane {
  float seconds = 0;
  std::uint32_t index = 0;  // kLanes times its batch's position, plus its lane.
};

// The `top` fastest kernels and any that tie with them, in no order. Their times are those of `time_all`.
std::vector<TimedLane> find_top_k(const FittedParameters& fitted, const GemmInputs& inputs,
                                  const TopKQuery& query);

}  // namespace rooftile
