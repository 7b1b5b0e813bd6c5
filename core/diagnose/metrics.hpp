// What a profiler measured of a kernel, under one set of names for both vendors.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "core/base/names.hpp"

namespace rooftile {

// Fractions from 0 to 1, except where a comment gives a unit. "SM" stands for an AMD compute unit too, "warp"
// for a wavefront and "shared memory" for LDS.
enum class Metric : std::uint8_t {
  // Shares of peak throughput, over the kernel's elapsed time.
  compute,     // The SM as a whole: Nsight Compute's "Compute (SM) Throughput".
  memory,      // The whole memory system: its "Memory Throughput".
  dram,        //
  l2,          //
  l1,          // On NVIDIA L1/TEX, which holds shared memory too.
  shared,      // Shared memory alone.
  matrix,      // The busiest matrix pipe: tensor cores, MFMA or WMMA.
  fp32,        // FMA, or AMD's vector ALU.
  fp64,        //
  fp16,        // Half precision outside the matrix units.
  integer,     // NVIDIA's ALU pipe.
  special,     // Transcendentals and conversions: NVIDIA's XU pipe.
  load_store,  // NVIDIA's LSU pipe.
  scalar,      // AMD's scalar ALU, NVIDIA's uniform pipe.
  issue,       // Issue slots that were used.

  occupancy,              // Achieved.
  theoretical_occupancy,  //
  waves,                  // A count: the grid over the blocks that the GPU holds at once ("Waves Per SM").
  l1_hit,                 //
  l2_hit,                 //
  coalescing,             // Bytes requested over bytes moved, in global accesses.
  bank_conflicts,         // A ratio: conflicts, or cycles lost to them, for each shared-memory access.
  active_threads,         // The share of a warp's lanes.

  // The share of a warp's cycles per instruction that is stalled on...
  stall_memory,    // ...global memory: long scoreboard and LG throttle; s_waitcnt.
  stall_shared,    // ...shared memory: short scoreboard and MIO throttle.
  stall_barrier,   // ...other warps.
  stall_pipe,      // ...a busy math pipe.
  stall_operands,  // ...the result of an earlier instruction: "wait".

  dram_bytes_per_s,  // Achieved.
  ops_per_s,         // Achieved; a multiply-add is two.
  bytes,             // That one launch must move.
  operations,        // FLOP per launch.
  intensity,         // Operations a byte.
  roofline,          // The achieved rate over the lower of the two roofs.
};
constexpr auto enum_names(Metric /*tag*/) {
  return name_list("compute", "memory", "dram", "l2", "l1", "shared", "matrix", "fp32", "fp64", "fp16",
                   "integer", "special", "load_store", "scalar", "issue", "occupancy",
                   "theoretical_occupancy", "waves", "l1_hit", "l2_hit", "coalescing", "bank_conflicts",
                   "active_threads", "stall_memory", "stall_shared", "stall_barrier", "stall_pipe",
                   "stall_operands", "dram_bytes_per_s", "ops_per_s", "bytes", "operations", "intensity",
                   "roofline");
}

// Zero is a measurement; what was not measured is absent.
struct Metrics : EnumArray<Metric, std::optional<double>> {
  // Both ignore what profilers print for "missing": NaN, infinity and negative numbers.
  void set(Metric metric, double value) {
    if (std::isfinite(value) && value >= 0) (*this)[metric] = value;
  }
  void set_percent(Metric metric, double percent) { set(metric, percent / 100); }

  [[nodiscard]] bool empty() const { return *this == Metrics{}; }
  bool operator==(const Metrics&) const = default;
};

// What stops an SM from holding more blocks. `blocks` is the hardware's own count of block slots.
enum class OccupancyCap : std::uint8_t { registers, shared_memory, warps, blocks };
constexpr auto enum_names(OccupancyCap /*tag*/) {
  return name_list("registers", "shared_memory", "warps", "blocks");
}

// The conclusion that the profiler itself printed. `high` is "greater than 80% of a unit".
enum class PrintedVerdict : std::uint8_t { high, memory, compute, balanced, latency, small_grid };
constexpr auto enum_names(PrintedVerdict /*tag*/) {
  return name_list("high", "memory", "compute", "balanced", "latency", "small_grid");
}

// Everything about a launch but its name, geometry and time.
struct Counters {
  Metrics metrics;
  EnumArray<OccupancyCap, std::optional<double>> block_limits;  // Blocks an SM, by each resource alone.
  std::optional<PrintedVerdict> printed;
  bool failed = false;  // The profiler ran and measured nothing: NaN throughout, or no cycles and no waves.

  bool operator==(const Counters&) const = default;
};

}  // namespace rooftile
