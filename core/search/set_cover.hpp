// The minimum set cover, solved exactly for the small cases that token counts give.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace rooftile {

inline constexpr std::size_t kMaxSetElements = 256;
using ElementSet = std::bitset<kMaxSetElements>;

// Counted in steps, not seconds, so that the answer is the same on every machine.
inline constexpr std::int64_t kSetCoverSteps = 200'000;

struct SetCover {
  std::vector<std::size_t> chosen;  // Places in the list of sets.
  bool proven_smallest = true;      // False if the steps ran out: `chosen` is then the smallest found.
};

// The fewest of `sets` whose union is that of them all.
SetCover smallest_cover(std::span<const ElementSet> sets, std::int64_t most_steps = kSetCoverSteps);

}  // namespace rooftile
