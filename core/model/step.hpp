// The cycles of one step of a block's main loop: throughput, then stalls, then pipelining.
#pragma once

#include "core/model/memory.hpp"

namespace rooftile {

struct Cycles {
  Lanes busy;  // They use a part of the SM, so they add up over the blocks that share it.
  Lanes idle;  // Stalls, which other blocks can fill.
};

// ---- Throughput: the cycles that each unit would need alone

struct Throughput {
  Lanes math;  // Tensor cores, or the special-function units if those are slower.
  Lanes shared;
  Lanes l2;
  Lanes issue;       // The warp schedulers.
  Lanes spills;      // All that register pressure costs.
  Lanes spill_pass;  // One trip of the spilled registers through L1.
};

ROOFTILE_INLINE Lanes math_cycles(const SharedParameters& p, const Machine& gpu, const Work& work) {
  // Physics: each kind of instruction reaches its own share of a peak.
  const float tensor_core = 1 / (gpu.matrix_flops_per_cycle * p["matrix_efficiency"]);
  const float legacy = 1 / (gpu.matrix_flops_per_cycle * p["legacy_efficiency"]);
  const float vector = 1 / (gpu.vector_flops_per_cycle * p["vector_efficiency"]);
  // Penalty: AMD's 32x32 instructions against its 16x16.
  const float wide = tensor_core * p["wide_instruction_cost"];

  const Flags<Trait>& traits = work.block->traits;
  Lanes per_flop = select(traits.has(Trait::wide_mfma), wide, tensor_core);
  per_flop = select(traits.has(Trait::legacy_mma), legacy, per_flop);
  per_flop = select(traits.has(Trait::no_tensor_cores), vector, per_flop);
  return max(work.step.matrix_flops * per_flop, work.step.special_ops * (1 / gpu.special_ops_per_cycle));
}

// Physics: an SM's share of L2 bandwidth, which falls as more SMs load.
ROOFTILE_INLINE Lanes l2_cycles(const SharedParameters& p, const Machine& gpu, const Work& work) {
  const Lanes active_sm_share = min(work.occupancy.blocks_per_sm, 1);
  return work.step.l2_bytes * (p["l2_cost"] / gpu.l2_bytes_per_cycle) *
         (1 + p["l2_contention"] * active_sm_share);
}

// Physics: load instructions, each warp's loop overhead, and vector arithmetic.
ROOFTILE_INLINE Lanes issue_cycles(const SharedParameters& p, const Machine& gpu, const Work& work) {
  constexpr float kLoadBytes = 16;
  const ThreadBlock& block = *work.block;
  // TMA needs no loads issued. Penalty: one producer warp group issues them all.
  const Lanes issuer = select(block.traits.has(Trait::tma_loads), 0,
                              select(block.traits.has(Trait::warp_specialised), p["producer_load_cost"], 1));
  const Lanes loads =
      issuer * work.step.issued_bytes * (p["load_issue_cycles"] / (kLoadBytes * gpu.warp_size));
  return loads + p["warp_step_cycles"] * block.warps +
         work.step.vector_flops * (1 / gpu.vector_flops_per_cycle);
}

// Penalty: near the register limit a compiler has no room to prefetch. This is the share of the math lost.
ROOFTILE_INLINE Lanes register_pressure(const SharedParameters& p, const Lanes& register_use) {
  constexpr float kPressureFrom = 0.8F;
  return max(min(register_use, 1) - kPressureFrom, 0) * (p["pressure_cost"] / (1 - kPressureFrom));
}

// Penalty: registers past the limit go to L1 and back, and each further one costs less than the last.
ROOFTILE_INLINE Lanes spill_pass_cycles(const SharedParameters& p, const Machine& gpu,
                                        const ThreadBlock& block, const Lanes& register_use) {
  constexpr float kRegisterBytes = 4;
  const Lanes excess = max(register_use - 1, 0);
  const Lanes spilled = block.register_limit * excess / (1 + excess * (1 / p["spill_saturation"]));
  return spilled * block.math_warps *
         (p["spill_cost"] * kRegisterBytes * gpu.warp_size / gpu.l1_bytes_per_cycle);
}

ROOFTILE_INLINE Throughput throughput_cycles(const SharedParameters& p, const Machine& gpu,
                                             const Work& work) {
  const Lanes math = math_cycles(p, gpu, work);
  const Lanes register_use = work.block->registers / work.block->register_limit;
  const Lanes spill_pass = spill_pass_cycles(p, gpu, *work.block, register_use);
  return {.math = math,
          .shared = work.step.shared_bytes * (1 / gpu.l1_bytes_per_cycle),
          .l2 = l2_cycles(p, gpu, work),
          .issue = issue_cycles(p, gpu, work),
          .spills = register_pressure(p, register_use) * math + spill_pass * work.step.spill_passes,
          .spill_pass = spill_pass};
}

// The shared-memory cycles that warps wait for. Asynchronous tensor cores fetch their own operands.
ROOFTILE_INLINE Lanes warp_read_cycles(const ThreadBlock& block, const Throughput& alone) {
  return select(block.traits.has(Trait::async_mma), 0, alone.shared);
}

// Physics: the slowest unit sets the pace. Penalties: the units overlap imperfectly (each `softness`), some
// issuing and reading holds up the math, and so do loads that are not pipelined.
ROOFTILE_INLINE Lanes busy_cycles(const SharedParameters& p, const Work& work, const Throughput& alone,
                                  const Lanes& pipelining) {
  const Lanes math = alone.math + p["issue_exposure"] * alone.issue +
                     p["shared_exposure_share"] * warp_read_cycles(*work.block, alone);
  const Lanes in_sm = smooth_max(math, max(alone.shared, alone.issue), p["pipe_softness"]);
  return smooth_max(in_sm, alone.l2, p["load_softness"]) * (1 + work.step.penalty) +
         (1 - pipelining) * p["unpipelined_load_share"] * alone.l2 + alone.spills;
}

// ---- Stalls: what a block that is alone on its SM waits for, global loads apart

struct Stalls {
  Lanes empty_schedulers;  // Physics: fewer warps than schedulers cannot use the whole SM.
  Lanes operand_reads;     // Penalty: a scheduler with few warps has none to run while one reads.
  Lanes barrier;           // Physics.
};

ROOFTILE_INLINE Stalls stall_cycles(const SharedParameters& p, const ThreadBlock& block,
                                    const Throughput& alone) {
  constexpr float kSchedulersPerSm = 4;
  const Lanes schedulers_per_warp = kSchedulersPerSm / block.math_warps;
  return {
      .empty_schedulers = p["few_warps_share"] * max(schedulers_per_warp - 1, 0) * (alone.math + alone.issue),
      .operand_reads =
          p["read_stall_share"] * schedulers_per_warp * (warp_read_cycles(block, alone) + alone.issue),
      .barrier = select(block.traits.has(Trait::warp_specialised), p["specialised_barrier_cycles"],
                        p["barrier_cycles"])};
}

// ---- Pipelining: how much of the global loads' latency shows

// 1 if loads run ahead of the math, and 0 if not. Penalty: a compiler that reports no pipeline still keeps a
// part of the gain where it can copy asynchronously.
ROOFTILE_INLINE Lanes pipelining_of(const SharedParameters& p, const ModelInputs& inputs,
                                    const ThreadBlock& block) {
  const float partial = inputs.async_copy_aligned ? p["partial_pipeline_share"] : 0;
  return select(block.stages > 1, select(block.traits.has(Trait::unpipelined), partial, 1), 0);
}

// Physics: a step waits for the slowest of its loads, so a few misses cost most of DRAM's latency.
ROOFTILE_INLINE Lanes load_cycles(const SharedParameters& p, const Throughput& alone,
                                  const DramTraffic& dram) {
  return p["l2_latency_cycles"] + p["dram_latency_cycles"] * sqrt(dram.miss_rate) + alone.l2;
}

// Physics: by Little's law, a pipeline completes a load every latency / loads in flight. Without one, each
// step waits for its own.
ROOFTILE_INLINE Lanes pipelined_cycles(const SharedParameters& p, const ThreadBlock& block,
                                       const Lanes& compute, const Lanes& load, const Lanes& pipelining) {
  const Lanes in_flight = max(block.stages, 2) - 2 * p["stages_in_use"];
  const Lanes overlapped = smooth_max(compute, load / in_flight, p["latency_softness"]);
  const Lanes serial = compute + p["unpipelined_cost"] * load;
  return serial + pipelining * (overlapped - serial);
}

// ---- The three together

ROOFTILE_INLINE Cycles step_cycles(const SharedParameters& p, const ModelInputs& inputs, const Work& work,
                                   const Throughput& alone, const DramTraffic& dram) {
  const ThreadBlock& block = *work.block;
  const Lanes pipelining = pipelining_of(p, inputs, block);
  const Lanes busy = busy_cycles(p, work, alone, pipelining);
  const Stalls stalls = stall_cycles(p, block, alone);
  const Lanes compute = busy + stalls.empty_schedulers + stalls.operand_reads + stalls.barrier;
  const Lanes total = pipelined_cycles(p, block, compute, load_cycles(p, alone, dram), pipelining);
  return {.busy = busy, .idle = total - busy};
}

}  // namespace rooftile
