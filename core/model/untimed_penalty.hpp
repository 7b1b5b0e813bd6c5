// The fastest of thousands of predictions tends to be one that no timing can contradict. So a kind of kernel
// that was never measured to be fast pays a penalty, and wins only by more than that.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/model/lanes.hpp"

namespace rooftile {

// The least and greatest value along each of some axes.
struct Box {
  std::vector<float> low, high;

  [[nodiscard]] ROOFTILE_INLINE Lanes outside(std::size_t axis, const Lanes& value) const {
    return max(max(low[axis] - value, value - high[axis]), 0);
  }

  void include(const Box& other) {
    if (low.empty()) *this = other;
    for (std::size_t axis = 0; axis < low.size(); ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
};

inline constexpr std::size_t kMaxKindAxes = 8;

// What each doubling outside the box adds to a time. It is about the error of the physics alone in comparing
// two configs.
inline constexpr float kPenaltyPerDoubling = 0.1F;

// As a fraction of the time. `fast_kinds` holds the kernels that timings showed to be fast, by `kind_axes`.
ROOFTILE_INLINE Lanes untimed_penalty_of(const Box& fast_kinds, std::span<const Lanes> kind) {
  Lanes doublings = 0;
  for (std::size_t axis = 0; axis < fast_kinds.low.size(); ++axis)
    doublings = doublings + fast_kinds.outside(axis, kind[axis]);
  return kPenaltyPerDoubling * doublings;
}

}  // namespace rooftile
