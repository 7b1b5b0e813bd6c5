#include "rooftile/device/architecture.hpp"

#include <fmt/format.h>

#include <charconv>

namespace rooftile {
namespace {

// The number after `prefix`, or 0.
int version_after(std::string_view name, std::string_view prefix, int base) {
  int version = 0;
  if (name.starts_with(prefix)) {
    const std::string digits(name.substr(prefix.size()));
    std::from_chars(digits.data(), digits.data() + digits.size(), version, base);
  }
  return version;
}

Architecture nvidia(int version) {
  MathUnit unit = MathUnit::mma;  // Consumer Blackwell (sm_12x) went back to it.
  if (version >= 90 && version < 120) unit = version < 100 ? MathUnit::wgmma : MathUnit::tcgen05;
  return {.name = fmt::format("sm_{}", version),
          .vendor = Vendor::nvidia,
          .version = version,
          .best_unit = unit,
          .has_async_copy = version >= 80,
          .has_tma = version >= 90};
}

Architecture amd(int version) {
  return {.name = fmt::format("gfx{:x}", version),
          .vendor = Vendor::amd,
          .version = version,
          .best_unit = version < 0x1000 ? MathUnit::mfma : MathUnit::wmma,
          .has_async_copy = version == 0x950 || version >= 0x1250,
          .has_tma = false};
}

}  // namespace

Result<Architecture> parse_architecture(std::string_view name) {
  if (const int version = version_after(name, "sm_", 10); version >= 70) return nvidia(version);
  if (const int version = version_after(name, "gfx", 16); version >= 0x908) return amd(version);
  return fail(ErrorCode::bad_input, "device",
              fmt::format("The architecture \"{}\" is not that of a GPU with matrix units. Expected sm_70 or "
                          "later, or gfx908 or later.",
                          name));
}

}  // namespace rooftile
