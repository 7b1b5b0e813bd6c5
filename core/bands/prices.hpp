// What one worker pays for arithmetic, for copies and for being woken. The planners count in nanoseconds, as
// the reference model does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rooftile/device/profile.hpp"

namespace rooftile::bands {

// A name is the JSON key; with hyphens, it is the option.
enum class Price : std::uint8_t {
  multiply_add_ns,
  byte_ns,    // One byte copied or initialised.
  scalar_ns,  // One operation of an activation.
  grain_ns,   // The least work that the reference shares out. The default planner has no such rule.
  wake_ns,    // One wake round.
};
constexpr auto enum_names(Price /*tag*/) {
  return name_list("multiply_add_ns", "byte_ns", "scalar_ns", "grain_ns", "wake_ns");
}

using Prices = EnumArray<Price, double>;

// Those of Stelliferous.
inline constexpr Prices kDefaultPrices{{0.05, 0.1, 0.4, 250'000, 180'000}};

struct MeasuredPrice {
  double ns = 0;
  std::string source;  // A sentence.
};
using MeasuredPrices = EnumArray<Price, std::optional<MeasuredPrice>>;

// A price is absent if the profile lacks its measurement; the grain always is. Fails unless it is a CPU's.
Result<MeasuredPrices> measured_prices(const Profile& profile);

}  // namespace rooftile::bands
