// A kernel is compiled once, and can then be launched with several splits of k and tile orders. Which kernels
// a family has depends little on a problem's sizes, while the launches worth weighing depend on them much.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "rooftile/ops/gemm/config.hpp"

namespace rooftile {

// Values of group_m, in the order in which `precedes` prefers them.
inline constexpr std::array<std::int16_t, 4> kTileOrders{kDefaultGroupM, 4, 16, 32};

// Some launches, each a split_k that is a power of two up to 64 with one of kTileOrders. A launch has a bit,
// and those of one split are neighbours.
using LaunchSet = std::uint32_t;

constexpr std::int16_t split_k_of(int bit) {
  return static_cast<std::int16_t>(1 << (bit / kTileOrders.size()));
}
constexpr std::int16_t group_m_of(int bit) { return kTileOrders[bit % kTileOrders.size()]; }

// Every order at each split up to `most`, which is a power of two.
constexpr LaunchSet splits_up_to(unsigned most) {
  return (1U << (kTileOrders.size() * std::bit_width(most))) - 1;
}
constexpr LaunchSet at_split_k(unsigned split_k) {
  return splits_up_to(split_k) & ~splits_up_to(split_k / 2);
}

inline constexpr LaunchSet kAllLaunches = splits_up_to(64);
inline constexpr LaunchSet kUnsplit = at_split_k(1);

// Every split at one order.
consteval LaunchSet at_group_m(std::int16_t group_m) {
  LaunchSet set = 0;
  for (int bit = 0; bit < std::popcount(kAllLaunches); ++bit)
    set |= group_m_of(bit) == group_m ? 1U << bit : 0;
  return set;
}

inline constexpr LaunchSet kUsualLaunch = kUnsplit & at_group_m(kDefaultGroupM);

constexpr Config with_launch(Config kernel, int bit) {
  kernel.split_k = split_k_of(bit);
  kernel.group_m = group_m_of(bit);
  return kernel;
}

struct FamilyKernel {
  Config config;  // At its usual launch.
  LaunchSet allowed = kAllLaunches;
  bool only_counted = false;  // It cannot fit, and is listed to be counted among those that were dropped.
};

}  // namespace rooftile
