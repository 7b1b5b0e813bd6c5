// An estimate of the registers that a thread of Triton's matmul takes.
#pragma once

#include "core/ops/gemm/families/triton_kernel.hpp"

namespace rooftile::triton {

// Over `limit` only where spills are expected, and then by how many registers are short.
int wanted_registers(const Kernel& kernel, int limit);

}  // namespace rooftile::triton
