// The physical model's fitted constants.
#pragma once

#include <cstdint>

#include "core/base/names.hpp"

namespace rooftile {

enum class Constant : std::uint8_t {
  // One step along k
  matrix_efficiency,      // Of the matrix units' peak, with nothing else in the way.
  legacy_efficiency,      // Of that peak, for mma.sync on a GPU that has a newer instruction.
  vector_efficiency,      // Of the vector units' peak.
  wide_instruction_cost,  // AMD's 32x32 instructions against its 16x16.
  uneven_tile_cost,       // Of a tile with a side that is not a power of two.
  other_order_cost,       // Of a tile order other than the usual one, which must earn its place.
  shared_read_cost,       // Cycles of reading shared memory, over the ideal.
  shared_write_cost,
  vector_read_cost,       // Extra reads when threads, not matrix units, fetch their operands.
  transpose_cost,         // Extra passes over a tile that is not k-major and not 16 bits wide.
  async_transpose_cost,   // The same where the unit reads shared memory itself.
  vector_transpose_cost,  // Extra reads of a k-major tile by threads that multiply for themselves.
  half_transpose_cost,    // The same for 16-bit types, which hardware can transpose.
  l2_cost,                // Cycles of loading from L2, over the ideal.
  l2_contention,          // What that grows by when every SM loads.
  strided_l2_cost,        // Of a k-major tile, whose rows lie far apart, against another.
  b_load_cost,            // Of B's tile against A's: neighbouring blocks share one of them.
  multicast_share,        // Of the loads that a cluster could share, those saved.
  padding_load_share,     // Of a load's cost, what rows past the matrix's edge still pay.
  short_run_bytes,        // Bytes wasted for each contiguous run of a tile.
  misaligned_run_bytes,   // More, when rows do not start on a cache line.
  load_issue_cycles,      // For one load instruction of a warp.
  narrow_load_cost,       // For each further instruction that a misaligned vector takes.
  producer_load_cost,     // When one producer warp group issues them all.
  warp_step_cycles,       // A warp's own bookkeeping in each step.
  shared_exposure_share,  // Of a warp's reads, what holds up the arithmetic.
  issue_exposure,         // Of issue cycles, those that hold up the arithmetic.
  pipe_softness,          // See smooth_max: matrix units against shared memory.
  load_softness,          // Those against L2.
  pressure_cost,          // Of the arithmetic, what a kernel at its register limit loses.
  spill_cost,             // Cycles for spilled registers, over one pass through L1.
  spill_saturation,       // The registers spilled, in limits, at which each costs half as much.
  spill_end_depth,        // The depth of k that spills as much as starting and storing a tile does.

  // Stalls, which other blocks on the SM can hide
  barrier_cycles,              // In each step.
  specialised_barrier_cycles,  // The same with producer warps.
  read_stall_share,            // Of shared-memory time, what a scheduler's only warp cannot hide.
  few_warps_share,             // Of the arithmetic of schedulers without a warp, what is lost.
  l2_latency_cycles,
  dram_latency_cycles,     // On top of that.
  unpipelined_cost,        // Latencies waited in each step, with one stage.
  unpipelined_load_share,  // Of its loads' time, what one stage keeps from the arithmetic altogether.
  partial_pipeline_share,  // Of pipelining's gain, what rows aligned to only 4 bytes keep.
  stages_in_use,           // Of two stages, those being read rather than filled.
  latency_softness,
  stall_hiding,  // How well another block's work fills a stall.

  // A block's start and end
  block_start_cycles,      // Waited before the first step.
  block_issue_cycles,      // Spent by each warp on addresses.
  stage_fill_share,        // Of a step's loads, what each further stage adds before work starts.
  staged_store_cost,       // Cycles of storing C through shared memory, over the ideal for L2.
  direct_store_cost,       // The same straight from registers.
  narrow_store_cost,       // For each further instruction that a misaligned store takes.
  store_stall_share,       // Of the store's time, what is waiting rather than work.
  persistent_start_share,  // Of the start, what a persistent block pays for later tiles.
  overlapped_end_share,    // Of start and store, what shows when they run beside the next tile.
  cluster_cycles,          // For each further block that a cluster waits for.
  split_cost,              // Writing and summing a split's partial tile, over storing it.
  stream_k_cycles,         // Summing the tiles that stream-K shares.
  tail_discount,           // Of the last wave's idle time, what blocks out of step win back.

  // DRAM
  dram_read_efficiency,
  dram_write_efficiency,
  dram_run_bytes,     // As short_run_bytes.
  reread_run_bytes,   // More for what drift reads again, whose lines are gone before the next step.
  strided_dram_cost,  // As strided_l2_cost.
  cache_share,        // Of the last cache, what holds operands.
  drift_share,        // Of the loads that a wave could share, those missed as blocks drift apart.
  drift_footprint,    // A wave's operands, in caches, at which half of that is lost.
  warm_share,         // Of operands that fit the cache, those still there from the last call.
  warm_footprint,     // The operands, in caches, at which half of them are.
  dram_softness,

  // Power and launch
  throttled_mhz,            // The clock under full load, at a watt for 1,000 fp16 operations a cycle.
  cycle_cost,               // The nominal clock over the real one. Only a user's calibration moves it.
  traffic_energy,           // A cycle of moving data against one of multiplying.
  wide_instruction_energy,  // AMD's 32x32 instructions against its 16x16.
  throttle_onset_cycles,    // The length of kernel that feels half the throttling.
  launch_us,
  split_launch_us,  // Clearing or summing for split-K.
};
constexpr auto enum_names(Constant /*tag*/) {
  return name_list(
      "matrix_efficiency", "legacy_efficiency", "vector_efficiency", "wide_instruction_cost",
      "uneven_tile_cost", "other_order_cost", "shared_read_cost", "shared_write_cost", "vector_read_cost",
      "transpose_cost", "async_transpose_cost", "vector_transpose_cost", "half_transpose_cost", "l2_cost",
      "l2_contention", "strided_l2_cost", "b_load_cost", "multicast_share", "padding_load_share",
      "short_run_bytes", "misaligned_run_bytes", "load_issue_cycles", "narrow_load_cost",
      "producer_load_cost", "warp_step_cycles", "shared_exposure_share", "issue_exposure", "pipe_softness",
      "load_softness", "pressure_cost", "spill_cost", "spill_saturation", "spill_end_depth", "barrier_cycles",
      "specialised_barrier_cycles", "read_stall_share", "few_warps_share", "l2_latency_cycles",
      "dram_latency_cycles", "unpipelined_cost", "unpipelined_load_share", "partial_pipeline_share",
      "stages_in_use", "latency_softness", "stall_hiding", "block_start_cycles", "block_issue_cycles",
      "stage_fill_share", "staged_store_cost", "direct_store_cost", "narrow_store_cost", "store_stall_share",
      "persistent_start_share", "overlapped_end_share", "cluster_cycles", "split_cost", "stream_k_cycles",
      "tail_discount", "dram_read_efficiency", "dram_write_efficiency", "dram_run_bytes", "reread_run_bytes",
      "strided_dram_cost", "cache_share", "drift_share", "drift_footprint", "warm_share", "warm_footprint",
      "dram_softness", "throttled_mhz", "cycle_cost", "traffic_energy", "wide_instruction_energy",
      "throttle_onset_cycles", "launch_us", "split_launch_us");
}

// A fraction. It is stored and fitted as odds, so that no product of factors takes it past 1.
constexpr bool is_fraction(Constant constant) {
  const std::string_view name = name_of(constant);
  return name.ends_with("_efficiency") || name.ends_with("_share") || name.ends_with("_softness") ||
         constant == Constant::issue_exposure || constant == Constant::stages_in_use ||
         constant == Constant::tail_discount;
}

// The values that the model reads.
using Constants = EnumArray<Constant, float>;

// Positive numbers whose product, over the levels that apply, gives the constants.
using Factors = EnumArray<Constant, double>;

Factors unit_factors();
Factors operator*(Factors left, const Factors& right);
Constants to_constants(const Factors& product);

}  // namespace rooftile
