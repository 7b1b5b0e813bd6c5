// CUTLASS's 2.x kernels: every warp loads and multiplies, with mma.sync or plain multiply-adds.
#pragma once

#include "core/ops/gemm/family.hpp"

namespace rooftile::cutlass2 {

// The mma.sync shape for the desc's types; 1x1x1 where there is none, and the kernel is SIMT.
Instruction instruction_of(const GemmDesc& desc);

// The elements that a thread stores at once. Reads the warp grid from `resources`.
int out_elements(const GemmDesc& desc, const Config& config, const Resources& resources);

}  // namespace rooftile::cutlass2
