// The peaks that AMD's counters are set against. Here NaN stands for a figure that is not known, so that a
// formula which lacks one of its inputs gives no result.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/device/amount.hpp"
#include "core/diagnose/capture.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

inline constexpr double kNotKnown = std::numeric_limits<double>::quiet_NaN();

// A printed figure times its unit. One that no hardware has is not known.
constexpr double in_base_units(double printed, double unit) {
  return printed >= 0 && printed * unit <= kMostAmount ? printed * unit : kNotKnown;
}

// As the counters SQ_INSTS_VALU_MFMA_MOPS_* name them.
enum class MfmaType : std::uint8_t { f64, f32, xf32, f16, bf16, f8, i8, f6f4 };
constexpr auto enum_names(MfmaType /*tag*/) {
  return name_list("f64", "f32", "xf32", "f16", "bf16", "f8", "i8", "f6f4");
}

// Each of them for a second.
struct AmdRates {
  EnumArray<MfmaType, double> matrix_ops{
      {kNotKnown, kNotKnown, kNotKnown, kNotKnown, kNotKnown, kNotKnown, kNotKnown, kNotKnown}};
  double vector_ops = kNotKnown;
  double dram_bytes = kNotKnown;  // Between L2 and the fabric, so hits in the Infinity Cache count too.
  double l2_bytes = kNotKnown;
  double l1_bytes = kNotKnown;
  double lds_bytes = kNotKnown;
};

// What a run's files say of its GPU, which may be wrong.
struct AmdSystem {
  CapturedGpu gpu;
  double chip_id = kNotKnown;  // The PCI device id.
  double clock_hz = kNotKnown;
  double xcds = kNotKnown;  // At least 1.
  double dram_bytes_per_s = kNotKnown;
  double measured_l2_bytes_per_s = kNotKnown;  // The measured DRAM ceiling is in `gpu`.
};

struct AmdPeaks {
  CapturedGpu gpu;  // With the model that its chip id gives.
  double cus = kNotKnown;
  double xcds = kNotKnown;
  double waves_per_cu = kNotKnown;
  double l1_line_bytes = kNotKnown;
  double l2_line_bytes = kNotKnown;
  AmdRates rated;
  AmdRates ceilings;  // Measured where the run has them, and otherwise as rated.
  std::vector<std::string> warnings;
};

// The catalogue overrides the run's own figures. `device` is the one that the user names, or null.
AmdPeaks amd_peaks(const AmdSystem& system, std::span<const Profile> catalogue, const Profile* device);

}  // namespace rooftile
