// What Triton's compiler makes of a tiled matmul.
#pragma once

#include "core/ops/gemm/family.hpp"

namespace rooftile::triton {

// The least block_k that tl.dot takes for the problem's types.
int least_block_k(const Job& job);

// As Resources::broken_rule.
const char* broken_rule(const Job& job, const Config& config);

Resources resources(const Job& job, const Config& config);

}  // namespace rooftile::triton
