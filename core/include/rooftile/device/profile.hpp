// What is known about one device. A catalogue entry and a measured profile are both a Profile.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rooftile/base/names.hpp"
#include "rooftile/base/result.hpp"
#include "rooftile/device/dtype.hpp"
#include "rooftile/device/measurement.hpp"

namespace rooftile {

enum class Origin : std::uint8_t { datasheet, measured, estimated };
constexpr auto enum_names(Origin /*tag*/) { return name_list("datasheet", "measured", "estimated"); }

enum class Absence : std::uint8_t { unknown, unsupported };
constexpr auto enum_names(Absence /*tag*/) { return name_list("unknown", "unsupported"); }

struct Known {
  double value = 0;  // Positive, in the unit that the figure's name gives.
  Origin origin = Origin::datasheet;
  std::string source;
  bool operator==(const Known&) const = default;
};

struct Absent {
  Absence kind = Absence::unknown;
  std::string reason = "The profile does not give it.";
  bool operator==(const Absent&) const = default;
};

using Figure = std::variant<Absent, Known>;

// "SM" stands for an AMD compute unit too, and "shared memory" for LDS. Peaks are dense, count a
// multiply-add as two operations, and hold at clock_hz.
enum class FigureId : std::uint8_t {
  sms,
  l2_partitions,  // Dies that each have an L2 of their own (AMD's XCDs); otherwise 1.
  clock_hz,       // The clock at which the matrix peaks hold.
  max_clock_hz,
  power_watts,
  dram_bytes,
  dram_bytes_per_s,
  l2_bytes,  // Of all partitions together.
  l2_bytes_per_s,
  l2_bytes_per_cycle,  // For one SM.
  l1_bytes_per_cycle,  // For one SM: the shared-memory data path.
  llc_bytes,           // A cache behind L2, such as Infinity Cache.
  llc_bytes_per_s,
  shared_bytes_per_sm,
  shared_bytes_per_block,
  register_bytes_per_sm,
  registers_per_thread,
  threads_per_sm,
  threads_per_block,
  blocks_per_sm,
  warp_size,
  max_cluster_size,
  cluster_groups,  // Groups of SMs that a cluster cannot span (NVIDIA's GPCs).
  tensor_memory_columns,
  matrix_fp64_ops_per_s,
  matrix_fp32_ops_per_s,
  matrix_tf32_ops_per_s,
  matrix_bf16_ops_per_s,
  matrix_fp16_ops_per_s,
  matrix_fp8_ops_per_s,
  matrix_int8_ops_per_s,
  matrix_fp4_ops_per_s,
  matrix_int4_ops_per_s,
  matrix_fp16_acc16_ops_per_s,  // With an fp16 accumulator, which GeForce cards run twice as fast.
  vector_fp64_ops_per_s,
  vector_fp32_ops_per_s,
};
constexpr auto enum_names(FigureId /*tag*/) {
  return name_list(
      "sms", "l2_partitions", "clock_hz", "max_clock_hz", "power_watts", "dram_bytes", "dram_bytes_per_s",
      "l2_bytes", "l2_bytes_per_s", "l2_bytes_per_cycle", "l1_bytes_per_cycle", "llc_bytes",
      "llc_bytes_per_s", "shared_bytes_per_sm", "shared_bytes_per_block", "register_bytes_per_sm",
      "registers_per_thread", "threads_per_sm", "threads_per_block", "blocks_per_sm", "warp_size",
      "max_cluster_size", "cluster_groups", "tensor_memory_columns", "matrix_fp64_ops_per_s",
      "matrix_fp32_ops_per_s", "matrix_tf32_ops_per_s", "matrix_bf16_ops_per_s", "matrix_fp16_ops_per_s",
      "matrix_fp8_ops_per_s", "matrix_int8_ops_per_s", "matrix_fp4_ops_per_s", "matrix_int4_ops_per_s",
      "matrix_fp16_acc16_ops_per_s", "vector_fp64_ops_per_s", "vector_fp32_ops_per_s");
}

struct Device {
  std::string id;    // "h100-sxm"
  std::string name;  // "H100 SXM"
  std::string arch;  // The compiler's target: "sm_90", "gfx942"; for a CPU, "x86_64" or "aarch64".
  std::vector<std::string> aliases;
  std::string driver_name;  // What the driver calls it: "NVIDIA H100 80GB HBM3". Empty if not known.
  EnumArray<FigureId, Figure> figures;

  [[nodiscard]] std::optional<double> value(FigureId id) const;
  [[nodiscard]] bool is_cpu() const;
  bool operator==(const Device&) const = default;
};

// Constants refitted on a user's own timings of one family. They hold only for the model that they name.
struct Calibration {
  std::string model_version;
  std::string family;
  std::int64_t timings = 0;
  std::map<std::string, double> constants;
  bool operator==(const Calibration&) const = default;
};

enum class BackendKind : std::uint8_t { cpu, cuda, hip };
constexpr auto enum_names(BackendKind /*tag*/) { return name_list("cpu", "cuda", "hip"); }

// How the measurements were made.
struct ProbeRun {
  BackendKind backend = BackendKind::cpu;
  std::string driver;        // "CUDA 12.4", "HIP 6.3", "Highway AVX2"
  std::int64_t version = 0;  // Of the probe's method. It changes when results stop being comparable.
  bool quick = false;
  std::vector<std::string> notes;  // Sentences on what may have coloured the results.
  bool operator==(const ProbeRun&) const = default;
};

// `device` holds what is published or reported, and `measurements` what was timed; the model joins the two.
struct Profile {
  Device device;
  std::vector<Measurement> measurements;
  std::vector<Calibration> calibrations;
  std::optional<ProbeRun> probe;
  bool operator==(const Profile&) const = default;
};

struct Overrides {
  std::optional<std::int64_t> sms;
  std::optional<double> clock_hz;
  std::optional<double> dram_bytes_per_s;

  bool operator==(const Overrides&) const = default;
};

// The same device with fewer SMs, another clock or other memory. Figures that follow from those move too.
Result<Profile> apply_overrides(Profile profile, const Overrides& overrides);

}  // namespace rooftile
