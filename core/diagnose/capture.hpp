// What one profiler's file says of a run. Every importer produces this, through a CaptureBuilder.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/diagnose/metrics.hpp"
#include "core/diagnose/trace_steps.hpp"
#include "core/ops/schemes.hpp"
#include "rooftile/device/architecture.hpp"

namespace rooftile {

// The most launches, registers or bytes that a kernel is taken to have, so that no sum of them overflows.
inline constexpr std::int64_t kMostRunCount = std::int64_t{1} << 40;

enum class Profiler : std::uint8_t {
  metrics,  // metrics.json, AutoKernel's or GEAK's fields, or typed-in percentages.
  nsight_compute,
  nsight_systems,
  rocprof,
  rocprofv3,
  rocprof_compute,
  pytorch,
};
constexpr auto enum_names(Profiler /*tag*/) {
  return name_list("metrics", "nsight_compute", "nsight_systems", "rocprof", "rocprofv3", "rocprof_compute",
                   "pytorch");
}

// How fully a file tells of the launches. Of files that tell of the same ones, the later kind counts them.
enum class CaptureKind : std::uint8_t {
  statistics,  // Totals for each kernel name.
  counters,    // Launches that the profiler ran one at a time, so that the gaps between them mean nothing.
  trace,       // Launches as they ran.
};
constexpr auto enum_names(CaptureKind /*tag*/) { return name_list("statistics", "counters", "trace"); }

// A GPU as the file describes it. What the file does not say stays empty.
struct CapturedGpu {
  std::string key;   // What tells it from the run's other GPUs: "0", "Agent 2", "rank 3 device 0".
  std::string name;  // "NVIDIA H100 80GB HBM3", "MI300X_A1"
  std::string arch;  // "sm_90", "gfx942"
  std::optional<Vendor> vendor;
  std::optional<std::int64_t> sms;
  std::optional<double> dram_bytes;
  std::optional<double> measured_dram_bytes_per_s;  // A ceiling that the run measured: roofline.csv.
  std::optional<std::int64_t> ranks;                // Of the distributed run that it is a part of.

  bool operator==(const CapturedGpu&) const = default;
};

struct Geometry {
  std::array<std::int64_t, 3> grid{};   // Blocks, never threads. All zero if unknown; {n, 1, 1} for a total.
  std::array<std::int64_t, 3> block{};  // Threads, likewise.

  [[nodiscard]] double blocks() const { return product(grid); }
  [[nodiscard]] double threads() const { return product(block); }
  auto operator<=>(const Geometry&) const = default;

 private:
  static double product(const std::array<std::int64_t, 3>& sides) {
    return static_cast<double>(sides[0]) * static_cast<double>(sides[1]) * static_cast<double>(sides[2]);
  }
};

struct KernelResources {
  std::optional<std::int64_t> registers;     // Per thread; on AMD, VGPRs and AGPRs together.
  std::optional<std::int64_t> shared_bytes;  // Per block, static and dynamic.
  std::optional<std::int64_t> spill_bytes;   // Per thread: scratch or local memory.

  bool operator==(const KernelResources&) const = default;
};

// Row-major, as the caller wrote it: C[m,n] = A[m,k] B[k,n].
struct GemmCall {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  std::optional<DType> dtype;    // The one that is multiplied, which is A's.
  std::optional<DType> b_dtype;  // Of narrower weights.
  StatedScales scales;
  std::optional<DType> out_dtype;
  bool a_k_major = true;  // A is row-major.
  bool b_k_major = true;  // B is column-major, as a linear layer's weight is.

  auto operator<=>(const GemmCall&) const = default;

  // A weight-only name leaves A's type open.
  void take_types(const TypeName& name) {
    dtype = name.a;
    b_dtype = name.a == name.b ? std::nullopt : std::optional(name.b);
    scales = name.scales;
  }

  // With `a` as A's type. Scales that do not go with it are left out.
  [[nodiscard]] Scaling scaling(DType a) const {
    return scaling_of(scales, a, b_dtype.value_or(a)).value_or(Scales::none);
  }
};

// The forward pass of attention over sequences of one length.
struct AttentionCall {
  std::int64_t batch = 1;
  std::int64_t q_len = 1;
  std::int64_t kv_len = 1;
  std::int64_t heads = 1;
  std::int64_t kv_heads = 1;
  std::int64_t head_dim = 1;
  std::int64_t v_head_dim = 1;
  std::int64_t window = 0;     // The most keys that a query sees; 0 for all.
  std::optional<bool> causal;  // Absent if the trace does not say.
  std::optional<DType> dtype;

  auto operator<=>(const AttentionCall&) const = default;
};

using KernelShape = std::pair<std::optional<GemmCall>, std::optional<AttentionCall>>;

// Launches of one kernel that nothing but their times tells apart.
struct KernelRecord {
  std::string name;
  std::size_t gpu = 0;  // In Capture::gpus.
  Geometry geometry;
  KernelResources resources;
  std::optional<GemmCall> gemm;
  std::optional<AttentionCall> attention;
  Counters counters;  // Means over the launches.

  std::int64_t calls = 0;
  std::optional<double> total_s;
  std::optional<double> gaps_s;  // How long the GPU stood idle just before these launches. From a trace.
  std::optional<double> printed_share;  // Its share of kernel time, if a summary prints it.
  std::int64_t graph_calls = 0;         // Those of its calls that a graph replayed.
  double unfused_s = 0;                 // The part of its time that goes to unfused attention.

  bool operator==(const KernelRecord&) const = default;

  [[nodiscard]] KernelShape shape() const { return {gemm, attention}; }
  [[nodiscard]] bool has_shape() const { return gemm || attention; }
  [[nodiscard]] std::optional<DType> dtype() const {
    if (gemm) return gemm->dtype;
    return attention ? attention->dtype : std::nullopt;
  }
};

// One GPU's stretch of a trace, from its first launch to the end of its last.
struct Timeline {
  std::size_t gpu = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double busy_s = 0;    // With a kernel or a copy running; those that overlap count once.
  double gaps_s = 0;    // Idle between launches.
  double pauses_s = 0;  // Idle for longer than launching explains: loading data, compiling.
  std::int64_t pauses = 0;
  LaunchSequence sequence;  // Empty unless the capture is a trace.

  bool operator==(const Timeline&) const = default;
};

struct Capture {
  std::string source;  // The file's or folder's name, for messages. The host fills it in.
  std::string format;  // "Nsight Compute details CSV"
  Profiler profiler = Profiler::metrics;
  CaptureKind kind = CaptureKind::counters;
  std::vector<CapturedGpu> gpus;      // At least one, if there are kernels.
  std::vector<KernelRecord> kernels;  // In the order of their first appearance.
  std::vector<Timeline> timelines;
  std::vector<std::string> warnings;  // Whole sentences.

  bool operator==(const Capture&) const = default;
};

}  // namespace rooftile
