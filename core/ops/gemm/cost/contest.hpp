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
struct Entrants : LaunchedBatch {
  std::uint8_t lanes = 0;  // A bit for each that takes part.
  // They are the entrants before, in another tile order. A kernel counts once, in the first of its fastest.
  bool repeats = false;
};

// All of them, as they were packed.
std::vector<Entrants> entrants_of(const GemmBatches& packed);

struct Contest {
  std::span<const Entrants> entrants;
  std::size_t top = 1;
  float slowest_s = std::numeric_limits<float>::infinity();  // Anything slower is of no interest.
};

struct Contender {
  float seconds = 0;
  std::uint32_t index = 0;  // kLanes for each of the Entrants before its own, and its lane.
};

// The `top` fastest kernels and any that tie with them, in no order. Their times are those of `time_all`.
std::vector<Contender> find_contenders(const FittedParameters& fitted, const GemmInputs& inputs,
                                       const Contest& contest);

}  // namespace rooftile
