// Random choices that are the same on every run and platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "core/base/splitmix.hpp"

namespace rooftile::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : next_(seed << 32U) {}

  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(splitmix64(next_++) % static_cast<std::uint64_t>(count));
  }

  std::int64_t between(std::int64_t least, std::int64_t most) { return least + below(most - least + 1); }

  // Every octave is as likely as any other.
  std::int64_t up_to_power(std::int64_t least, std::int64_t octaves) {
    const std::int64_t floor = least << below(octaves);
    return between(floor, 2 * floor);
  }

  template <class Items>
  auto pick(const Items& items) {
    return items[static_cast<std::size_t>(below(std::ssize(items)))];
  }

 private:
  std::uint64_t next_;
};

}  // namespace rooftile::test
