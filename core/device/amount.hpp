// The range of a time, size or rate that comes from outside, in seconds, bytes or operations.
#pragma once

namespace rooftile {

// Far beyond any hardware, yet a product or ratio of several such amounts is finite.
inline constexpr double kLeastAmount = 1e-30;
inline constexpr double kMostAmount = 1e30;

}  // namespace rooftile
