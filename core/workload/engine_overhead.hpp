// What a serving engine adds to a step's kernels: scheduling, preparing inputs, and copying results out.
#pragma once

#include <cstdint>

#include "core/workload/transformer.hpp"

namespace rooftile {

double engine_overhead_s(Phase phase, std::int64_t tokens);

}  // namespace rooftile
