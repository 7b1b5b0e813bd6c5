// The quantisations of a product's two operands, and the names that users give them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rooftile/ops/operand.hpp"

namespace rooftile {

enum class Scales : std::uint8_t {
  none,
  block,  // DeepGEMM's 1D2D, and vLLM's block fp8.
  group,  // DeepGEMM's 1D1D.
  mx,
};
constexpr auto enum_names(Scales /*tag*/) { return name_list("none", "block", "group", "mx"); }

inline constexpr int kScaleBlock = 128;  // Elements along k that share a scale of `block` or `group`.

inline constexpr Quantisation kFp32Groups{.group_k = kScaleBlock};
inline constexpr Quantisation kFp32Blocks{.group_rows = kScaleBlock, .group_k = kScaleBlock};
inline constexpr Quantisation kMxGroups{.scale_type = ScaleType::e8m0, .group_k = 32};

// A's rows run along m, and B's along n.
struct Scaling {
  Quantisation a;
  Quantisation b;

  constexpr Scaling(Quantisation of_a, Quantisation of_b) : a(of_a), b(of_b) {}

  // NOLINTNEXTLINE(*-explicit-constructor): a name stands for its quantisations.
  constexpr Scaling(Scales name = Scales::none) {
    constexpr EnumArray<Scales, Quantisation> kOfA{{Quantisation{}, kFp32Groups, kFp32Groups, kMxGroups}};
    constexpr EnumArray<Scales, Quantisation> kOfB{{Quantisation{}, kFp32Blocks, kFp32Groups, kMxGroups}};
    a = kOfA[name];
    b = kOfB[name];
  }

  auto operator<=>(const Scaling&) const = default;

  [[nodiscard]] constexpr bool any() const { return a.is_scaled() || b.is_scaled(); }
  [[nodiscard]] constexpr bool is_mx() const { return a == kMxGroups && b == kMxGroups; }

  // No matrix instruction takes fp32 scales, so the kernel rescales its accumulator after this many elements
  // of k. Absent if it never does.
  [[nodiscard]] constexpr std::optional<int> rescale_k() const {
    return a.is_scaled() && a.scale_type == ScaleType::fp32 ? std::optional<int>(a.group_k) : std::nullopt;
  }

  // Absent for quantisations that have no name, which no problem may be ranked with.
  [[nodiscard]] constexpr std::optional<Scales> name() const {
    for (const Scales known : all_of<Scales>()) {
      if (*this == known) return known;
    }
    return std::nullopt;
  }
};

constexpr std::string_view name_of(const Scaling& scales) {
  const std::optional<Scales> name = scales.name();
  return name ? name_of(*name) : "custom";
}

}  // namespace rooftile
