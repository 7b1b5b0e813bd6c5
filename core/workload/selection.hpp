// Part of a large plan, for a screen: the rows that pass a filter, and the dots of a roofline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/workload/plan.hpp"
#include "core/workload/shape_search.hpp"

namespace rooftile {

enum class ShapeKey : std::uint8_t {
  time,
  call_time,
  calls,
  m,
  n,
  k,
  waves,
  padding,
  measured,
  saving,
  speedup
};
constexpr auto enum_names(ShapeKey /*tag*/) {
  return name_list("time", "call_time", "calls", "m", "n", "k", "waves", "padding", "measured", "saving",
                   "speedup");
}

enum class ShapeTrait : std::uint8_t { cliff, measured, unsupported };
constexpr auto enum_names(ShapeTrait /*tag*/) { return name_list("cliff", "measured", "unsupported"); }

struct ShapeFilter {
  ShapeSearch search;
  std::optional<DType> dtype;
  std::optional<Limiter> limiter;
  std::optional<ShapeTrait> trait;
  std::optional<std::size_t> step;
  ShapeKey key = ShapeKey::time;
  bool rising = false;

  bool operator==(const ShapeFilter&) const = default;
};

struct ShapeSelection {
  // In the plan's order, sorted by the key. Shapes that lack it come last.
  std::vector<std::size_t> positions;
  double share = 0;  // Of the filter's step, or else the mean of its shares of all steps.
};

// `other` is the plan for a second GPU, or null.
ShapeSelection select_shapes(std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                             const WorkloadPlan* other, const ShapeFilter& filter);

// Shapes that would be drawn on the same spot.
struct RooflineDot {
  std::size_t position = 0;  // The costliest shape's position. It gives the dot its place.
  std::int64_t shapes = 0;
  double seconds = 0;
};

// Every selected shape that has a time is in one dot. The spots grow until there are `most` dots or fewer.
std::vector<RooflineDot> roofline_dots(std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                                       const ShapeSelection& selection, std::size_t most);

}  // namespace rooftile
