// Shared memory through which a tile passes when threads must trade its elements.
#pragma once

#include <cstdint>

#include "core/ops/gemm/families/triton_kernel.hpp"

namespace rooftile::triton {

// Bytes that it takes to turn the accumulator's layout into that of coalesced stores.
std::int64_t store_scratch_bytes(const Kernel& kernel);

// The same for the other way, by which a loaded tile of C reaches the accumulator.
std::int64_t load_scratch_bytes(const Kernel& kernel);

}  // namespace rooftile::triton
