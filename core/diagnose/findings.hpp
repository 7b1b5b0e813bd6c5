// From a kernel's counters, times and shape to the flowchart's inputs, the verdict and the limiter.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/diagnose/hardware.hpp"
#include "core/diagnose/run.hpp"

namespace rooftile {

// A kernel's useful work and its time, against the device's peaks.
struct RooflinePlace {
  DType dtype = DType::bf16;
  bool dtype_assumed = false;
  std::optional<double> ops_per_s;
  std::optional<double> bytes_per_s;  // For a GEMM, with each operand moved once.
  std::optional<double> compute;      // Those two, as fractions of the peaks.
  std::optional<double> memory;
  // The share of the compute peak that a healthy card holds at its power limit.
  double attainable = 1;
  bool fits_cache = false;  // The operands may never have left it.
};

enum class KernelLimiter : std::uint8_t {
  unknown,
  balanced,
  dram,
  l2,
  l1,
  shared_memory,
  bank_conflicts,
  memory_system,  // The file does not say which part.
  matrix,
  pipe,
  small_grid,
  tail_wave,
  occupancy,
  stalls,
  launch,
  short_kernel,
  interconnect,
};
constexpr auto enum_names(KernelLimiter /*tag*/) {
  return name_list("unknown", "balanced", "dram", "l2", "l1", "shared_memory", "bank_conflicts",
                   "memory_system", "matrix", "pipe", "small_grid", "tail_wave", "occupancy", "stalls",
                   "launch_overhead", "short_kernel", "interconnect");
}

struct Findings {
  Signals signals;
  Decision decision;
  KernelLimiter limiter = KernelLimiter::unknown;

  std::optional<Metric> busiest_pipe;  // Absent if the file has none that accounts for C.
  std::optional<Metric> main_stall;
  std::optional<double> waves;
  std::optional<OccupancyCap> occupancy_cap;
  std::optional<RooflinePlace> roofline;
  bool is_short = false;
  bool is_starved = false;  // The GPU waits for its launches longer than they run.
  bool from_graph = false;  // A graph replays most of its launches, or most of its GPU's.
  std::string conflict;     // A sentence, if the evidence is in conflict.

  // Compute, as a share of what the card can reach. Counters go by cycles, so only a time shows a lower
  // clock.
  [[nodiscard]] std::optional<double> attained_compute() const {
    return signals.from_roofline ? *signals.compute / roofline->attainable : signals.compute;
  }
};

// What a kernel is judged against.
struct KernelContext {
  const Hardware& hardware;
  const FlowchartThresholds& thresholds;
  std::int64_t short_calls = 0;  // Short launches of all kernels on its GPU.
  std::optional<DType> dtype;    // The type that the user gave, for a kernel whose file does not give one.
  bool replays_graphs = false;   // Most launches on its GPU come from a graph.
};

Findings examine(const RunKernel& kernel, const KernelContext& context);

// Heuristics for naming the limiter. They never change a verdict.
inline constexpr double kManyBankConflicts = 0.1;
inline constexpr double kBusyWithConflicts = 0.6;
inline constexpr double kLowOccupancy = 0.5;
inline constexpr double kLeastFilledWaves = 0.8;
inline constexpr double kPoorCoalescing = 0.5;

// Shared memory's throughput without the cycles that conflicts take: those are stalls, and move no data.
std::optional<double> useful_shared(const Metrics& metrics);

// The share of block slots, over all of a launch's waves, that hold a block.
double filled_fraction(double waves);

}  // namespace rooftile
