// The last-level cache and DRAM. The separate L2s of a GPU of several dies are left out.
#pragma once

#include "core/model/parameters.hpp"
#include "core/model/work.hpp"

namespace rooftile {

// The miss rate at a reuse distance measured in cache sizes: a step at 1, smoothed.
ROOFTILE_INLINE Lanes miss_rate(const Lanes& reuse_distance) {
  const Lanes capped = min(reuse_distance, 1e3F);
  const Lanes power = (capped * capped) * (capped * capped);
  return power / (1 + power);
}

struct DramTraffic {
  Lanes bytes;
  Lanes effective_bytes;  // What would move at the peak bandwidth in the same time.
  Lanes miss_rate;        // Of the blocks' loads, those that go to DRAM.
};

ROOFTILE_INLINE DramTraffic dram_traffic(const SharedParameters& p, const ModelInputs& inputs,
                                         const DramWork& work) {
  // Penalty: a timing loop leaves some of a small problem's operands in the cache.
  const float footprint = inputs.compulsory_bytes / (p["warm_footprint"] * inputs.machine.cache_bytes);
  const Lanes cold = 1 - p["warm_share"] * (1 - miss_rate(footprint));
  // Physics: reads and writes each reach a share of the peak.
  const Lanes effective_bytes = work.effective_read_bytes * (1 / p["dram_read_efficiency"]) +
                                work.write_bytes * (1 / p["dram_write_efficiency"]);
  return {.bytes = (work.read_bytes + work.write_bytes) * cold,
          .effective_bytes = effective_bytes * cold,
          .miss_rate = work.read_bytes * cold / work.requested_bytes};
}

}  // namespace rooftile
