// What the learned correction sees. Each feature is a logarithm to base 2, or a flag or fraction of like
// size. None depends on the clock or the bandwidth, so the correction cannot undo the physical model's
// response to those.
#pragma once

#include <array>

#include "core/model/physical.hpp"

namespace rooftile {

inline constexpr std::size_t kProblemFeatures = 16;
inline constexpr std::size_t kKernelFeatures = 24;
inline constexpr std::size_t kFeatures = kProblemFeatures + kKernelFeatures;

using ProblemFeatures = std::array<float, kProblemFeatures>;
using KernelFeatures = std::array<Lanes, kKernelFeatures>;

ROOFTILE_INLINE ProblemFeatures problem_features(const Situation& s) {
  const auto log2 = [](float value) { return rough_log2(value)[0]; };
  // How much of the last 64 rows a problem fills: libraries choose their kernels by it.
  const float last_rows = s.m - (64 * (ceil(Lanes(s.m / 64))[0] - 1));
  return {log2(s.m),
          log2(s.n),
          log2(s.k),
          log2(s.compulsory_bytes / s.cache_bytes),
          log2(s.a.bytes),
          log2(s.c.bytes),
          s.a.k_major ? 1.0F : 0.0F,
          s.b.k_major ? 1.0F : 0.0F,
          log2(1 + s.a.extra_loads),
          log2(1 + s.b.extra_loads),
          log2(1 + s.c.extra_loads),
          s.a.misalignment,
          s.b.misalignment,
          s.c.misalignment,
          min(max(last_rows / 64, 0), 1)[0],
          min(log2(s.m), 5)[0]};
}

ROOFTILE_INLINE KernelFeatures kernel_features(const KernelBatch& kernel, const Analysis& analysis) {
  const Grid& grid = analysis.grid;
  const Step& step = analysis.step;
  const Lanes cycles = rough_log2(analysis.demand.full_cycles + analysis.demand.tail_cycles);
  const Lanes busy = rough_log2(step.busy);
  const Lanes waves = grid.blocks_per_sm / grid.resident;
  const auto flag = [&](Trait trait, float weight)
                        __attribute__((always_inline)) { return select(kernel.has(trait), weight, 0); };
  return {rough_log2(kernel.block_m),
          rough_log2(kernel.block_n),
          rough_log2(kernel.block_k),
          rough_log2(kernel.stages),
          rough_log2(kernel.warps),
          rough_log2(kernel.cluster_m),
          rough_log2(kernel.cluster_n),
          rough_log2(kernel.split_k),
          rough_log2(grid.resident),
          rough_log2(kernel.registers) - rough_log2(kernel.register_limit),
          flag(Trait::vector_unit, 2) + flag(Trait::legacy_unit, -1) + flag(Trait::wide_instruction, 1),
          flag(Trait::specialised, 1) + flag(Trait::persistent, 1) + flag(Trait::overlapped_end, 1),
          flag(Trait::staged_epilogue, 1) + flag(Trait::stream_k, -0.5F) + flag(Trait::unpipelined, -1),
          rough_log2(grid.blocks_per_sm),
          rough_log2(grid.steps),
          2 * grid.blocks_per_sm / ceil(grid.blocks_per_sm),
          2 * waves / ceil(waves),
          2 * grid.rows / kernel.block_m,
          2 * grid.columns / kernel.block_n,
          rough_log2(step.matrix) - busy,
          rough_log2(step.l2) - busy,
          rough_log2(step.busy + step.idle) - busy,
          cycles,
          rough_log2(analysis.demand.dram_bytes / grid.usable_sms) - cycles};
}

}  // namespace rooftile
