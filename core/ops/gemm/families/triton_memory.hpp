// The shared and tensor memory that Triton allocates for a tiled matmul.
#pragma once

#include <cstdint>

#include "core/ops/gemm/families/triton_kernel.hpp"

namespace rooftile::triton {

// The rule's size, and the range in which the real one lies.
struct SharedMemory {
  std::int64_t bytes = 0;
  std::int64_t least_bytes = 0;
  std::int64_t most_bytes = 0;
};

SharedMemory shared_memory(const Kernel& kernel);

int tensor_memory_columns(const Kernel& kernel);

}  // namespace rooftile::triton
