// What a serving engine adds to a step's kernels: scheduling, preparing inputs, and copying results out.
#pragma once

#include <cstdint>

namespace rooftile {

double engine_overhead_s(std::int64_t tokens);

}  // namespace rooftile
