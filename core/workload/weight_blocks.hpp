// How a checkpoint's quantised weights share their scales.
#pragma once

#include <compare>
#include <cstdint>

namespace rooftile {

// The rows and columns of a weight that one scale covers. Zeros if its scales are not in blocks.
struct WeightBlocks {
  std::int64_t n = 0;
  std::int64_t k = 0;
  bool requested = false;  // The checkpoint is not quantised, and the user asked for the type.

  auto operator<=>(const WeightBlocks&) const = default;
};

}  // namespace rooftile
