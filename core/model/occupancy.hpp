// Occupancy: how many blocks an SM holds, and how many SMs a launch can use. Nothing here is fitted.
#pragma once

#include "core/model/work.hpp"

namespace rooftile {

ROOFTILE_INLINE Lanes resident_blocks(const Machine& gpu, const ThreadBlock& block) {
  constexpr float kRegisterGranule = 8;
  const Lanes registers =
      ceil(min(block.registers, block.register_limit) * (1 / kRegisterGranule)) * kRegisterGranule;
  const Lanes by_warps =
      min(gpu.warps_per_sm, gpu.registers_per_sm / gpu.warp_size / registers) / block.warps;
  const Lanes by_shared = gpu.shared_bytes_per_sm / (block.shared_bytes + gpu.shared_overhead_bytes);
  const Lanes by_tensor_memory = gpu.tensor_memory_columns / block.tensor_memory_columns;
  // A config that cannot launch is timed as if one block could.
  return max(floor(min(min(by_warps, by_shared), min(by_tensor_memory, gpu.max_blocks_per_sm))), 1);
}

// A cluster stays inside one GPC. GPCs are built of pairs of SMs, and their sizes differ, so larger clusters
// strand about one and a half SMs in each: an H100 runs clusters of 4 or 8 on 120 of its 132.
ROOFTILE_INLINE Lanes usable_sms(const Machine& gpu, const ThreadBlock& block) {
  const Lanes stranded = select(block.cluster_size > 2, 1.5F * gpu.cluster_groups, 0);
  return min(max(floor((gpu.sms - stranded) / block.cluster_size), 1) * block.cluster_size, gpu.sms);
}

ROOFTILE_INLINE Occupancy occupancy_of(const Machine& gpu, const ThreadBlock& block, const Grid& grid) {
  const Lanes sms = usable_sms(gpu, block);
  return {
      .usable_sms = sms, .resident_blocks = resident_blocks(gpu, block), .blocks_per_sm = grid.blocks / sms};
}

}  // namespace rooftile
