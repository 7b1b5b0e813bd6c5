// What a serving engine adds to a step's kernels: scheduling, preparing inputs, and copying results out.
#pragma once

#include <cstdint>

#include "core/workload/transformer.hpp"

namespace rooftile {

struct StepSize {
  Phase phase = Phase::prefill;
  std::int64_t sequences = 0;
  std::int64_t tokens = 0;
  std::int64_t layers = 0;
  std::int64_t kernels = 0;  // Launched by one GPU.
  std::int64_t tensor_parallel = 1;
};

double engine_overhead_s(const StepSize& step);

}  // namespace rooftile
