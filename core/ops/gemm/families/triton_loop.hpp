// The shared memory that Triton's main loop uses.
#pragma once

#include <cstdint>

#include "core/ops/gemm/families/triton_kernel.hpp"

namespace rooftile::triton {

struct LoopMemory {
  std::int64_t buffer_bytes = 0;     // The rings of buffers, which live through the whole loop.
  std::int64_t transient_bytes = 0;  // The most that lives for only a part of each step.
  std::int64_t barrier_bytes = 0;
};

LoopMemory loop_memory(const Kernel& kernel);

// Whether one step's product is still running when the next starts, so that its operands stay in use.
bool overlaps_products(const Kernel& kernel);

// Bytes of mx scales that a step reads for an operand.
std::int64_t mx_scale_bytes(const Kernel& kernel, const Operand& operand);

// Of the one row of scales that a step applies to B's tile, in a weight-only kernel.
std::int64_t weight_scale_bytes(const Kernel& kernel);

}  // namespace rooftile::triton
