#include "rooftile/device/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/device/peaks.hpp"
#include "core/device/usual.hpp"

namespace rooftile {
namespace {

struct Range {
  const char* field;
  const char* unit;
  double unit_size;
  double low;
  double high;
};
// Wide enough for any what-if, and narrow enough to catch a figure typed in the wrong unit.
constexpr Range kSmsRange{.field = "sms", .unit = "SMs", .unit_size = 1, .low = 1, .high = 65536};
constexpr Range kClockRange{.field = "clock_mhz", .unit = "MHz", .unit_size = 1e6, .low = 10, .high = 1e5};
constexpr Range kDramRange{.field = "dram_gbps", .unit = "GB/s", .unit_size = 1e9, .low = 1, .high = 1e7};

void scale(Device& device, FigureId id, double factor) {
  if (auto* known = std::get_if<Known>(&device.figures[id])) {
    known->value *= factor;
    if (factor != 1 && known->origin != Origin::estimated) {
      known->origin = Origin::estimated;
      known->source = "Scaled by an override from: " + known->source;
    }
  }
}

void scale_peaks(Device& device, double factor) {
  for (const FigureId id : all_of<FigureId>()) {
    if (is_arithmetic_peak(id)) scale(device, id, factor);
  }
}

// Sets a figure, and returns how many times larger it became.
Result<double> replace(Device& device, FigureId id, double value, const Range& range) {
  const double given = value / range.unit_size;
  const bool in_range = given >= range.low && given <= range.high;
  if (!in_range) {
    // A huge number overflows on its way to base units, and "inf" is not what the user wrote.
    const std::string shown = std::isinf(given) ? "That many" : fmt::format("{:g}", given);
    return fail(ErrorCode::bad_input, range.field,
                fmt::format("{} {} is out of range. Give a number from {:.0f} to {:.0f}.", shown, range.unit,
                            range.low, range.high));
  }
  const double factor = value / device.value(id).value_or(value);
  device.figures[id] = Known{.value = value, .origin = Origin::estimated, .source = "An override."};
  return factor;
}

// A what-if device was never measured. So the figures take over what the measurements said of the card, and
// the measurements that the overrides outdate go.
void settle_measurements(Profile& profile, const Overrides& overrides) {
  const bool cores_change = overrides.sms || overrides.clock_hz;
  if (cores_change) {
    Device effective = effective_device(profile);
    effective.figures[FigureId::dram_bytes_per_s] = profile.device.figures[FigureId::dram_bytes_per_s];
    profile.device = std::move(effective);
  }
  std::erase_if(profile.measurements, [&](const Measurement& measurement) {
    if (measurement.kind == MeasurementKind::launch) return false;
    const auto& memory = measurement.memory;
    if (!memory || memory->space == MemorySpace::shared) return cores_change;
    return overrides.dram_bytes_per_s || (cores_change && memory->cache == CacheState::hot);
  });
}

}  // namespace

std::optional<double> Device::value(FigureId id) const {
  const auto* known = std::get_if<Known>(&figures[id]);
  return known != nullptr ? std::optional(known->value) : std::nullopt;
}

bool Device::is_cpu() const {
  constexpr auto kProcessors = name_list("x86_64", "aarch64", "ppc64le", "riscv64", "cpu");
  return std::ranges::find(kProcessors, arch) != kProcessors.end();
}

Result<Profile> apply_overrides(Profile profile, const Overrides& overrides) {
  settle_measurements(profile, overrides);
  Device& device = profile.device;
  if (overrides.sms) {
    const auto factor = replace(device, FigureId::sms, static_cast<double>(*overrides.sms), kSmsRange);
    if (!factor) return fail(factor.error());
    scale_peaks(device, *factor);
  }
  if (overrides.clock_hz) {
    const auto factor = replace(device, FigureId::clock_hz, *overrides.clock_hz, kClockRange);
    if (!factor) return fail(factor.error());
    scale_peaks(device, *factor);
    scale(device, FigureId::l2_bytes_per_s, *factor);
    device.figures[FigureId::max_clock_hz] = device.figures[FigureId::clock_hz];
  }
  if (overrides.dram_bytes_per_s) {
    const auto factor = replace(device, FigureId::dram_bytes_per_s, *overrides.dram_bytes_per_s, kDramRange);
    if (!factor) return fail(factor.error());
  }
  return profile;
}

}  // namespace rooftile
