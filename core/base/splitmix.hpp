// Pseudo-random numbers that are the same on every platform.
#pragma once

#include <cstdint>

namespace rooftile {

// The `index`th output of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr std::uint64_t splitmix64(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// From 0 up to but not including 1.
constexpr double splitmix_uniform(std::uint64_t index) {
  return static_cast<double>(splitmix64(index) >> 11U) * 0x1p-53;
}

// Nearly a standard normal number: the sum of four uniform ones cut from one output.
constexpr float splitmix_normal(std::uint64_t index) {
  constexpr float kRootOfThree = 1.7320508F;
  const std::uint64_t bits = splitmix64(index);
  const std::uint64_t sum =
      (bits & 0xffffU) + ((bits >> 16U) & 0xffffU) + ((bits >> 32U) & 0xffffU) + (bits >> 48U);
  return ((static_cast<float>(sum) / 65536) - 2) * kRootOfThree;
}

}  // namespace rooftile
