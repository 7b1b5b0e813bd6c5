// Tells texts apart, the same on every platform. It is no defence against someone who seeks a collision.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/splitmix.hpp"

namespace rooftile {

// `before` is the fingerprint of what precedes `text`.
constexpr std::uint64_t fingerprint(std::string_view text, std::uint64_t before = 0) {
  for (const char letter : text) before = splitmix64(before ^ static_cast<unsigned char>(letter));
  return before;
}

}  // namespace rooftile
