// What the model expects of the kernels whose shapes are known.
#pragma once

#include <span>

#include "core/diagnose/findings.hpp"
#include "rooftile/ops/attention/layer.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

Problem problem_of(const GemmCall& gemm, DType dtype);
AttentionLayer layer_of(const AttentionCall& attention, DType dtype);

// Sets `predicted` where it is not set. A GEMM's is its best config's, exactly as a workload plans it.
// `contexts` has an entry for each of the run's GPUs.
void predict_times(std::span<RunKernel> kernels, std::span<const KernelContext> contexts, const Model& model);

}  // namespace rooftile
