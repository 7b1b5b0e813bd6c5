// The physical model, part 3: from one block's cycles to the kernel's seconds.
#pragma once

#include "core/model/block.hpp"

namespace rooftile {

// What a kernel asks of the GPU. None of it depends on the clock or the bandwidth.
struct Demand {
  Lanes full_cycles;  // Of the busiest SM, in all waves but the last.
  Lanes tail_cycles;  // In the last.
  Lanes tail_share;   // Of the blocks, those in the last.
  Lanes dram_bytes;   // Traffic::cost_bytes.
  Lanes throttled_s;  // A cycle's length at the clock that the power limit allows.
  Lanes launch_s;
};

struct Analysis {
  Grid grid;
  Traffic traffic;
  Step step;
  Ends ends;
  Demand demand;
};

// The cycles for `blocks` that share an SM. A lone block's waits all show; more blocks fill them.
ROOFTILE_INLINE Lanes wave_cycles(const Constants& c, const Lanes& blocks, const Lanes& busy,
                                  const Lanes& idle) {
  const Lanes others = c[Constant::stall_hiding] * max(blocks - 1, 0) * busy;
  return blocks * busy + min(blocks, 1) * idle * (idle / (idle + others));
}

ROOFTILE_INLINE Demand sum_waves(const Constants& c, const Situation& s, const KernelBatch& kernel,
                                 const Grid& grid, const Traffic& traffic, const Step& step,
                                 const Ends& ends) {
  using enum Constant;
  const Lanes busy = grid.steps * step.busy;
  const Lanes idle = grid.steps * step.idle;
  const Lanes most_blocks = ceil(grid.blocks_per_sm);
  const Lanes full_waves = ceil(most_blocks / grid.resident) - 1;
  const Lanes full_cycles =
      full_waves * wave_cycles(c, grid.resident, busy + ends.later_busy, idle + ends.later_idle);

  // The last wave lasts as long as its busiest SM, unless stream-K evens it out.
  const Lanes even_tail = min(max(grid.blocks_per_sm - full_waves * grid.resident, 1e-6F), grid.resident);
  const Lanes uneven = ceil(even_tail) - even_tail;
  const Mask stream_k = kernel.has(Trait::stream_k);
  const Lanes evened = select(stream_k, 1, select(full_waves > 0, c[tail_discount], 0));
  const Lanes tail_blocks = even_tail + (1 - evened) * uneven;
  const Lanes tail_cycles = wave_cycles(c, tail_blocks, busy + ends.busy, idle + ends.idle) +
                            select(stream_k, c[stream_k_cycles] + ends.busy + ends.idle, 0);

  // Power goes with the work done in a cycle, and with about the square of the clock.
  const Lanes energy =
      grid.blocks_per_sm * grid.steps *
      (step.matrix * select(kernel.has(Trait::wide_instruction), c[wide_instruction_energy], 1) +
       c[traffic_energy] * (step.shared + step.l2));
  const Lanes activity = energy / (full_cycles + tail_cycles + c[throttle_onset_cycles]);
  return {.full_cycles = full_cycles,
          .tail_cycles = tail_cycles,
          .tail_share = min(even_tail / grid.blocks_per_sm, 1),
          .dram_bytes = traffic.cost_bytes,
          .throttled_s = sqrt(activity) * (s.power_draw * 1e-6F / c[throttled_mhz]),
          .launch_s = (c[launch_us] + select(kernel.split_k > 1, c[split_launch_us], 0)) * 1e-6F};
}

// The learned correction: a factor on each of the three kinds of time.
struct Multipliers {
  Lanes sm = 1;
  Lanes dram = 1;
  Lanes launch = 1;
};

ROOFTILE_INLINE Lanes cycle_seconds(const Constants& c, const Situation& s, const Demand& demand) {
  constexpr float kThrottleSoftness = 0.125F;
  return c[Constant::cycle_cost] * smooth_max(s.seconds_per_cycle, demand.throttled_s, kThrottleSoftness);
}

// The clock and the bandwidth enter here alone, through steps that each keep order. So more of either never
// raises a time, whatever the constants and the correction are.
ROOFTILE_INLINE Lanes to_seconds(const Constants& c, const Situation& s, const Demand& demand,
                                 const Multipliers& scale = {}) {
  const Lanes cycle_s = cycle_seconds(c, s, demand) * scale.sm;
  const Lanes dram_s = demand.dram_bytes * s.seconds_per_dram_byte * scale.dram;
  const float softness = c[Constant::dram_softness];
  const Lanes running_s =
      smooth_max(demand.full_cycles * cycle_s, dram_s * (1 - demand.tail_share), softness) +
      smooth_max(demand.tail_cycles * cycle_s, dram_s * demand.tail_share, softness);
  const Lanes total_s = running_s + demand.launch_s * scale.launch;
  // Times that would beat the roofline stay just above it, in their own order.
  constexpr float kAboveFloor = 1.0F / 128;
  return max(total_s, s.floor_s + kAboveFloor * total_s);
}

}  // namespace rooftile
