// Timings grouped by problem, and made ready for the model.
#pragma once

#include <span>
#include <vector>

#include "core/calibrate/evaluate.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/cost/kernels.hpp"

namespace rooftile {

// One problem, with every config that was timed on it, fastest first.
struct Case {
  RankRequest request;
  GemmInputs inputs;
  Candidates candidates;  // For `library`, the kernel that stands in for the unknown one.
  std::vector<double> seconds;

  [[nodiscard]] GemmKernels kernels() const { return {inputs, candidates.packed}; }
};

// Fails on the first timing that is not valid.
Result<std::vector<Case>> group_cases(const Estimator& estimator, std::span<const Timing> timings);

// A library's choice of kernel follows the parameters, so it is made again when they move.
void choose_library_kernel(const Estimator& estimator, Case& library_case);

// A fold for each case, in order. Every timing of a shape is in one fold, whatever its types and layout.
std::vector<int> assign_folds(std::span<const Case> cases, int folds);

}  // namespace rooftile
