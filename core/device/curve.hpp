// Memory bandwidth against the size of the working set.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rooftile/device/measurement.hpp"

namespace rooftile {

struct CurvePoint {
  double bytes = 0;
  double bytes_per_s = 0;
};

// The good measurements of global memory, by rising size; of two at one size, the faster.
std::vector<CurvePoint> memory_curve(std::span<const Measurement> measurements, Access access,
                                     CacheState cache);

// Linear in the logarithm of the size between points, and level beyond the ends. Absent if there are none.
std::optional<double> rate_at(std::span<const CurvePoint> curve, double bytes);

// Whether it was made, and has a positive, finite value.
bool is_good(const Measurement& measurement);

}  // namespace rooftile
