// The sweep's 16 CK-Tile kernels, and which of them accept a shape. The rules are those of
// IsSupportedArgument in CK's universal_gemm_kernel.hpp (00eb89a), with the widths of its pipeline policy and
// epilogues.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/names.hpp"

namespace rooftile::bridge {

enum class Type : std::uint8_t { fp16, bf16, fp8, bf8 };
constexpr auto enum_names(Type /*tag*/) { return name_list("fp16", "bf16", "fp8", "bf8"); }

// Row- or column-major, for A, B and C.
enum class Order : std::uint8_t { rcr, ccr, crr, rrr };
constexpr auto enum_names(Order /*tag*/) { return name_list("rcr", "ccr", "crr", "rrr"); }

enum class Arch : std::uint8_t { gfx1250, gfx90a, gfx942, gfx950, gfx1100, gfx1201 };
constexpr auto enum_names(Arch /*tag*/) {
  return name_list("gfx1250", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201");
}

// CK's driver runs one at a time.
struct Group {
  Type type = Type::bf16;
  Order order = Order::rcr;

  [[nodiscard]] std::string name() const;  // "bf16_rcr"
  auto operator<=>(const Group&) const = default;
};

struct Sizes {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;

  [[nodiscard]] std::string text() const;  // "64x64x128"
  bool operator==(const Sizes&) const = default;
};

inline constexpr int kTileSide = 64;
inline constexpr int kWarpsPerSide = 2;
inline constexpr int kKernels = 16;

constexpr bool is_narrow(Type type) { return type == Type::fp8 || type == Type::bf8; }

// Absent if CK lists none of that type for the architecture.
std::optional<Sizes> warp_tile(Arch arch, Type type);

// As CK's driver prints them. Those with the default epilogue come first, so that the kernels which accept a
// shape are always the first `Coverage::kernels`.
std::vector<std::string> kernel_names(Arch arch, Group group);

struct Coverage {
  int kernels = 0;       // 16, the 8 with the default epilogue, or none.
  std::string why_not;   // Empty if all accept it.
  std::string remedy;    // The padding or swap after which all would.
  std::string oversize;  // Why a recent CK would refuse it all the same; older ones have no such rule.
};

Coverage predict_coverage(Group group, const Sizes& sizes);

}  // namespace rooftile::bridge
