// Whether a GPU could have taken a measured time. One that it could not has a wrong unit, size or GPU.
#pragma once

#include "core/ops/library_op.hpp"
#include "rooftile/device/gpu.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

// Well under any real time: it allows for a boosted clock, for the fastest mode of the types, and for
// operands that every cache is full of.
double least_possible_seconds(const Problem& problem, const Gpu& gpu);
double least_possible_seconds(const LibraryOp& op, const Gpu& gpu);

}  // namespace rooftile
