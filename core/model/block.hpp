// The physical model, part 2: the cycles of one thread block.
//
// Cycles are of two kinds. Busy cycles use a part of the SM, so they add up over the blocks that share it.
// Idle cycles are waits, which other blocks can fill.
#pragma once

#include <algorithm>

#include "core/model/grid.hpp"

namespace rooftile {

// One step along k.
struct Step {
  Lanes matrix, shared, l2, spills;  // Each alone.
  Lanes overflow_per_k;              // Of the spills, those past the register limit.
  Lanes busy, idle;
};

inline constexpr float kSchedulersPerSm = 4;

ROOFTILE_INLINE Lanes matrix_cycles(const Constants& c, const Situation& s, const KernelBatch& kernel) {
  using enum Constant;
  const float best = 2 / (s.matrix_ops_per_cycle * c[matrix_efficiency]);
  Lanes per_product = select(kernel.has(Trait::wide_instruction), best * c[wide_instruction_cost], best);
  per_product = select(kernel.has(Trait::legacy_unit), 2 / (s.matrix_ops_per_cycle * c[legacy_efficiency]),
                       per_product);
  per_product = select(kernel.has(Trait::vector_unit), 2 / (s.vector_ops_per_cycle * c[vector_efficiency]),
                       per_product);
  return kernel.math_area * kernel.block_k * per_product;
}

// Passes that an operand's tile makes through shared memory.
ROOFTILE_INLINE Lanes shared_passes(const Constants& c, const Operand& operand, const KernelBatch& kernel,
                                    const Lanes& reads) {
  using enum Constant;
  const Mask vector_unit = kernel.has(Trait::vector_unit);
  const Lanes read =
      reads * select(vector_unit, c[shared_read_cost] * c[vector_read_cost], c[shared_read_cost]);
  // Matrix units want k contiguous; threads that multiply for themselves want the opposite.
  Lanes transposing = 0;
  if (operand.k_major) {
    transposing = select(vector_unit, c[vector_transpose_cost] * reads, 0);
  } else if (operand.bytes == 2) {
    transposing = c[half_transpose_cost] * reads;
  } else {
    transposing = select(kernel.has(Trait::async_unit), c[async_transpose_cost],
                         select(vector_unit, 0, c[transpose_cost]));
  }
  return c[shared_write_cost] + read + transposing;
}

// Bytes that an operand's tile costs to load from L2, for each element along k.
ROOFTILE_INLINE Lanes l2_bytes(const Constants& c, const Operand& operand, const Lanes& extent,
                               const Lanes& inside, const Lanes& run_per_byte, const Lanes& sharers) {
  using enum Constant;
  const float bytes = operand.bytes * (operand.k_major ? c[strided_l2_cost] : 1);
  const Lanes loaded = (inside + c[padding_load_share] * (extent - inside)) * bytes;
  const float waste = c[short_run_bytes] + (c[misaligned_run_bytes] * operand.misalignment);
  return loaded * (1 + waste * run_per_byte) * ((1 - c[multicast_share]) + c[multicast_share] / sharers);
}

// Cycles that the schedulers spend on everything but multiplying.
ROOFTILE_INLINE Lanes issue_cycles(const Constants& c, const Situation& s, const KernelBatch& kernel,
                                   const Lanes& a_bytes, const Lanes& b_bytes) {
  using enum Constant;
  constexpr float kVectorBytes = 16;
  const Lanes loads = a_bytes * (1 + (c[narrow_load_cost] * s.a.extra_loads)) +
                      b_bytes * (1 + (c[narrow_load_cost] * s.b.extra_loads));
  const Lanes issuer = select(kernel.has(Trait::tma_loads), 0,
                              select(kernel.has(Trait::specialised), c[producer_load_cost], 1));
  const Lanes loading = issuer * loads * (c[load_issue_cycles] / (kVectorBytes * s.warp_size));
  // A vector operation for each accumulator rescaled, and two for each element converted.
  Lanes vector_work = kernel.math_area * s.scalings_per_k;
  if (s.a.converted) vector_work = vector_work + 2 * kernel.block_m * kernel.a_reads;
  if (s.b.converted) vector_work = vector_work + 2 * kernel.block_n * kernel.b_reads;
  return loading + c[warp_step_cycles] * kernel.warps +
         vector_work * kernel.block_k * (2 / s.vector_ops_per_cycle);
}

// Near the register limit a compiler has no room to fetch ahead. This is the share of the arithmetic lost.
ROOFTILE_INLINE Lanes pressure_loss(const Constants& c, const Lanes& register_use) {
  constexpr float kPressureFrom = 0.8F;
  return max(min(register_use, 1) - kPressureFrom, 0) * (c[Constant::pressure_cost] / (1 - kPressureFrom));
}

// Past the limit, registers go to L1 and back for each instruction's depth of k. In cycles an element of k.
ROOFTILE_INLINE Lanes overflow_cycles(const Constants& c, const Situation& s, const KernelBatch& kernel,
                                      const Lanes& register_use) {
  using enum Constant;
  constexpr float kInstructionBytes = 32;
  const Lanes excess = max(register_use - 1, 0);
  const Lanes spilled = kernel.register_limit * excess / (1 + excess * (1 / c[spill_saturation]));
  return spilled * kernel.math_warps *
         (c[spill_cost] * 4 * s.warp_size * s.a.bytes / (kInstructionBytes * s.l1_bytes_per_cycle));
}

// From 0 to 1: how far loads run ahead of the arithmetic. Asynchronous copies move 4 bytes at the least.
ROOFTILE_INLINE Lanes pipelining(const Constants& c, const Situation& s, const KernelBatch& kernel) {
  const float unaligned =
      std::max(s.a.extra_loads, s.b.extra_loads) < 4 ? c[Constant::partial_pipeline_share] : 0;
  return select(kernel.stages > 1, select(kernel.has(Trait::unpipelined), unaligned, 1), 0);
}

ROOFTILE_INLINE Step cost_step(const Constants& c, const Situation& s, const KernelBatch& kernel,
                               const Grid& grid, const Traffic& traffic) {
  using enum Constant;
  const Lanes a_bytes = kernel.block_m * kernel.block_k * s.a.bytes;
  const Lanes b_bytes =
      kernel.block_n * kernel.block_k * select(kernel.has(Trait::paired), s.b.bytes / 2, s.b.bytes);

  const Lanes matrix = matrix_cycles(c, s, kernel);
  const Lanes shared = (a_bytes * shared_passes(c, s.a, kernel, kernel.a_reads) +
                        b_bytes * shared_passes(c, s.b, kernel, kernel.b_reads)) *
                       (1 / s.l1_bytes_per_cycle);
  const Lanes loaded =
      l2_bytes(c, s.a, kernel.block_m, grid.rows, grid.a_runs_per_byte, grid.a_sharers) +
      c[b_load_cost] * l2_bytes(c, s.b, kernel.block_n, grid.columns, grid.b_runs_per_byte, grid.b_sharers);
  const Lanes l2 = loaded * kernel.block_k * (c[l2_cost] / s.l2_bytes_per_cycle) *
                   (1 + c[l2_contention] * min(grid.blocks_per_sm, 1));
  const Lanes issue = issue_cycles(c, s, kernel, a_bytes, b_bytes);
  const Lanes register_use = kernel.registers / kernel.register_limit;
  const Lanes overflow = overflow_cycles(c, s, kernel, register_use);
  const Lanes spills = pressure_loss(c, register_use) * matrix + overflow * kernel.block_k;
  const Lanes warp_reads = select(kernel.has(Trait::async_unit), 0, shared);
  const Lanes pipes = smooth_max(matrix + c[issue_exposure] * issue + c[shared_exposure_share] * warp_reads,
                                 max(shared, issue), c[pipe_softness]);
  const Lanes oddity = select(kernel.has(Trait::uneven_tile), c[uneven_tile_cost], 1) *
                       select(kernel.has(Trait::other_order), c[other_order_cost], 1);
  const Lanes gain = pipelining(c, s, kernel);
  const Lanes busy =
      smooth_max(pipes, l2, c[load_softness]) * oddity + (1 - gain) * c[unpipelined_load_share] * l2 + spills;

  // Alone on its SM, a block leaves schedulers empty, and a scheduler's only warp waits for its own reads.
  const Lanes schedulers_per_warp = kSchedulersPerSm / kernel.math_warps;
  const Lanes unscheduled = c[few_warps_share] * max(schedulers_per_warp - 1, 0) * (matrix + issue);
  const Lanes reading = c[read_stall_share] * schedulers_per_warp * (warp_reads + issue);
  const Lanes barrier =
      select(kernel.has(Trait::specialised), c[specialised_barrier_cycles], c[barrier_cycles]);
  const Lanes alone = busy + unscheduled + reading + barrier;

  // A step waits for the slowest of its loads, so a few misses cost most of DRAM's latency.
  const Lanes latency = c[l2_latency_cycles] + c[dram_latency_cycles] * sqrt(traffic.miss_share);
  const Lanes in_flight = max(kernel.stages, 2) - 2 * c[stages_in_use];
  const Lanes pipelined = smooth_max(alone, (latency + l2) / in_flight, c[latency_softness]);
  const Lanes unpipelined = alone + c[unpipelined_cost] * (latency + l2);

  const Lanes step = unpipelined + gain * (pipelined - unpipelined);
  return {.matrix = matrix,
          .shared = shared,
          .l2 = l2,
          .spills = spills,
          .overflow_per_k = overflow,
          .busy = busy,
          .idle = step - busy};
}

// What a block does before its first step and after its last.
struct Ends {
  Lanes busy, idle;
  Lanes later_busy, later_idle;  // For a persistent block's later tiles.
};

ROOFTILE_INLINE Ends cost_ends(const Constants& c, const Situation& s, const KernelBatch& kernel,
                               const Grid& grid, const Step& step) {
  using enum Constant;
  const Lanes inside = grid.rows * grid.columns;
  const Lanes outputs = inside + c[padding_load_share] * (kernel.block_m * kernel.block_n - inside);
  const Lanes output_bytes = select(kernel.split_k > 1, c[split_cost] * 2 * s.accumulator_bytes,
                                    s.c.bytes * s.c_passes * (1 + (c[narrow_store_cost] * s.c.extra_loads)));
  const Lanes store = outputs * output_bytes * (1 / s.l2_bytes_per_cycle) *
                      select(kernel.has(Trait::staged_epilogue), c[staged_store_cost], c[direct_store_cost]);
  const Lanes start = c[block_start_cycles] + c[stage_fill_share] * kernel.stages * step.l2 +
                      c[cluster_cycles] * (kernel.cluster_m * kernel.cluster_n - 1);

  const Lanes busy = (1 - c[store_stall_share]) * store + c[block_issue_cycles] * kernel.warps +
                     c[spill_end_depth] * step.overflow_per_k;
  const Lanes waiting = c[store_stall_share] * store;
  const Lanes later_start = select(kernel.has(Trait::persistent), c[persistent_start_share] * start, start);
  const Lanes shown = select(kernel.has(Trait::overlapped_end), c[overlapped_end_share], 1);
  return {.busy = busy,
          .idle = start + waiting,
          .later_busy = shown * busy,
          .later_idle = shown * (later_start + waiting)};
}

}  // namespace rooftile
