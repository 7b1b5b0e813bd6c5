// What follows from a GPU's instruction set, whichever card carries it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rooftile/base/names.hpp"
#include "rooftile/base/result.hpp"

namespace rooftile {

enum class Vendor : std::uint8_t { nvidia, amd };
constexpr auto enum_names(Vendor /*tag*/) { return name_list("nvidia", "amd"); }

// The instructions that do a kernel's multiplying. `vector` is plain multiply-add, with no matrix unit.
enum class MathUnit : std::uint8_t { vector, mma, wgmma, tcgen05, mfma, wmma };
constexpr auto enum_names(MathUnit /*tag*/) {
  return name_list("vector", "mma", "wgmma", "tcgen05", "mfma", "wmma");
}

struct Architecture {
  std::string name;  // "sm_90", "gfx942"
  Vendor vendor = Vendor::nvidia;
  int version = 0;  // NVIDIA: 90 for sm_90. AMD: the digits read as hexadecimal, so 0x90a for gfx90a.
  MathUnit best_unit = MathUnit::mma;
  bool has_async_copy = false;  // Loads can land in shared memory without passing through registers.
  bool has_tma = false;

  bool operator==(const Architecture&) const = default;

  [[nodiscard]] bool is_sm(int first, int last) const {
    return vendor == Vendor::nvidia && version >= first && version <= last;
  }
  [[nodiscard]] bool is_gfx(int number) const { return vendor == Vendor::amd && version == number; }
};

// Works by rule, so that a card of a new generation needs only its data file.
Result<Architecture> parse_architecture(std::string_view name);

}  // namespace rooftile
