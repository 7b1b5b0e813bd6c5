// What is known of the GPU that a kernel ran on, which may be anything from its vendor alone to all its
// peaks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnose/capture.hpp"
#include "rooftile/device/gpu.hpp"

namespace rooftile {

struct Hardware {
  std::string label;  // "H100 SXM", "an sm_89 GPU", "an unnamed GPU"
  std::string note;   // A sentence on how it was identified, or why not. Empty if the file names it.
  std::optional<Vendor> vendor;
  std::optional<Architecture> arch;
  std::optional<std::int64_t> sms;
  // Both or neither.
  std::optional<Profile> profile;
  std::optional<Gpu> gpu;
  std::optional<double> dram_bytes_per_s;  // The run's own ceiling where it measured one.
  bool is_users_device =
      false;  // It is the one that the user named, and not the catalogue's entry for the file's.

  [[nodiscard]] bool is_amd() const { return vendor == Vendor::amd; }
  [[nodiscard]] bool is_nvidia() const { return vendor == Vendor::nvidia; }

  // Each vendor's own words.
  [[nodiscard]] std::string_view sm() const { return is_amd() ? "CU" : "SM"; }
  [[nodiscard]] std::string_view warp() const { return is_amd() ? "wavefront" : "warp"; }
  [[nodiscard]] std::string_view block() const { return is_amd() ? "workgroup" : "block"; }
  [[nodiscard]] std::string_view shared() const { return is_amd() ? "LDS" : "shared memory"; }
};

// `chosen` is the user's device, or null. It yields only to a profiler that saw another architecture.
// `from_profiler` is false for figures that were typed or copied. A contradiction is added to `warnings`.
Result<Hardware> identify_hardware(const CapturedGpu& captured, bool from_profiler,
                                   std::span<const Profile> catalogue, const Profile* chosen,
                                   std::vector<std::string>& warnings);

}  // namespace rooftile
