// What an Estimator keeps from one ranking to the next. Each value is a pure function of its key, so no
// result depends on what was asked before.
#pragma once

#include <array>

#include "core/base/memo.hpp"
#include "core/ops/gemm/kernel_space.hpp"
#include "core/ops/gemm/size_class.hpp"

namespace rooftile {

// A config's time in each Monte Carlo sample of the model's error, as a multiple of the predicted one.
using ErrorSamples = std::array<Lanes, 32>;
using ErrorSampleMemo = Memo<Config, ErrorSamples, 8192, 4096>;

struct EstimatorMemos {
  Gpu gpu;  // That the spaces are for. A caller can change an Estimator's own.
  Memo<SizeClass, KernelSpace, kMostSizeClasses> spaces;
  ErrorSampleMemo error_samples;
};

}  // namespace rooftile
