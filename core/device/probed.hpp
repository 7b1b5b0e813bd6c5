// From what a driver reports and a probe measures to a profile that the models can use.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rooftile/device/profile.hpp"

namespace rooftile {

// What a driver or the operating system says of a device. It holds nothing that identifies a machine.
struct DeviceFacts {
  std::string name;  // "NVIDIA H100 80GB HBM3 MIG 3g.40gb"
  std::string arch;  // As Device::arch.
  // Only those that were reported, exactly as they were: `sms` is a CPU's usable cores, and on RDNA its
  // workgroup processors; `l2_bytes` may be one die's. `dram_bytes_per_s` is 2 x memory clock x bus width.
  EnumArray<FigureId, std::optional<double>> reported;
  bool operator==(const DeviceFacts&) const = default;
};

// Memory moves data on both edges of its clock.
constexpr double bus_bytes_per_s(double clock_khz, double bus_bits) {
  return 2 * (clock_khz * 1e3) * bus_bits / 8;
}

// Whether the name gives no model, as where ROCm's table of names lacks the card.
bool is_nameless(const DeviceFacts& facts);

// A profile without measurements: the catalogue's card of that name, scaled if the device is a part of it.
// A card that the catalogue lacks takes what was not reported from the nearest of its architecture.
// `probe->notes` says which it was; the caller fills in the rest of `probe`.
Profile start_profile(const DeviceFacts& facts, std::span<const Profile> catalogue);

// A rate above this is a fault of the probe, and a launch time below it. Absent where nothing is known.
std::optional<double> plausible_limit(const Device& device, const Measurement& measurement);

// Once `measurements` is filled: peaks that no datasheet gave now follow from them.
Profile finish_profile(Profile profile);

// Reasons to distrust a profile's measurements, as sentences. Whatever shows a profile shows these.
std::vector<std::string> measurement_warnings(std::span<const Measurement> measurements);

}  // namespace rooftile
