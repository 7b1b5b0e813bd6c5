// One kernel's time, with its breakdown, its limiter, its range, and what that rests on.
#pragma once

#include <span>
#include <vector>

#include "core/model/fitted.hpp"
#include "rooftile/model/prediction.hpp"

namespace rooftile {

// What only the operation can say about how well the timings cover a kernel.
struct TimingCoverage {
  std::string_view untimed_variant;  // Static text, as in Basis. Empty if the timings have this variant.
  // From every timing, in a way that only widens the range.
  bool differs_slightly = false;
  Position position;
};

// Of the first of `kernels`. The time is exactly that of `time_all`. The operation, which knows its padding,
// sets `waves.useful_fraction`.
Prediction predict(const FittedParameters& fitted, const Gpu& gpu, const Kernels& kernels,
                   const TimingCoverage& coverage);

// The same for as many of the first `kernels` as there are coverages.
std::vector<Prediction> predict_each(const FittedParameters& fitted, const Gpu& gpu, const Kernels& kernels,
                                     std::span<const TimingCoverage> coverages);

Limiter find_limiter(const Breakdown& breakdown);

Waves count_waves(double tiles_m, double tiles_n, double blocks, int usable_sms, int resident_blocks);

}  // namespace rooftile
