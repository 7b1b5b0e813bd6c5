// The physical model, part 1: how a launch's blocks fall on the SMs, and what they ask of DRAM.
#pragma once

#include "core/model/batch.hpp"
#include "core/model/constants.hpp"
#include "core/model/situation.hpp"

namespace rooftile {

struct Grid {
  Lanes tiles_m, tiles_n;  // Of one matrix, padded to whole clusters.
  Lanes blocks;
  Lanes steps;  // Along k, for each block.
  Lanes usable_sms;
  Lanes resident;              // Blocks that an SM holds at once.
  Lanes blocks_per_sm;         // On average, over the whole launch.
  Lanes rows, columns;         // Of an average tile, those inside the matrix.
  Lanes a_sharers, b_sharers;  // Blocks of a cluster that want the same tile.
                               // One over the bytes of a tile's contiguous runs. Memory moves whole sectors,
                               // so short runs waste some.
  Lanes a_runs_per_byte, b_runs_per_byte;
};

ROOFTILE_INLINE Lanes resident_blocks(const Situation& s, const KernelBatch& kernel) {
  constexpr float kRegisterGranule = 8;
  const Lanes registers =
      ceil(min(kernel.registers, kernel.register_limit) * (1 / kRegisterGranule)) * kRegisterGranule;
  const Lanes by_warps = min(s.warps_per_sm, s.registers_per_sm / s.warp_size / registers) / kernel.warps;
  const Lanes by_shared = s.shared_bytes_per_sm / (kernel.shared_bytes + s.shared_overhead_bytes);
  const Lanes by_tensor_memory = s.tensor_memory_columns / kernel.tensor_memory_columns;
  // A config that cannot launch is timed as if one block could.
  return max(floor(min(min(by_warps, by_shared), min(by_tensor_memory, s.blocks_per_sm))), 1);
}

ROOFTILE_INLINE Grid lay_out(const Situation& s, const KernelBatch& kernel) {
  const Lanes needed_m = ceil(s.m / kernel.block_m);
  const Lanes needed_n = ceil(s.n / kernel.block_n);
  const Lanes tiles_m = ceil(needed_m / kernel.cluster_m) * kernel.cluster_m;
  const Lanes tiles_n = ceil(needed_n / kernel.cluster_n) * kernel.cluster_n;
  const Lanes blocks = tiles_m * tiles_n * s.matrices * kernel.split_k;
  // A cluster stays inside one group of SMs. Groups are built of pairs, and their sizes differ, so larger
  // clusters strand about one and a half SMs in each: an H100 runs clusters of 4 or 8 on 120 of its 132.
  const Lanes cluster = kernel.cluster_m * kernel.cluster_n;
  const Lanes stranded = select(cluster > 2, 1.5F * s.cluster_groups, 0);
  const Lanes usable_sms = min(max(floor((s.sms - stranded) / cluster), 1) * cluster, s.sms);
  return {.tiles_m = tiles_m,
          .tiles_n = tiles_n,
          .blocks = blocks,
          .steps = ceil(s.k / (kernel.block_k * kernel.split_k)),
          .usable_sms = usable_sms,
          .resident = resident_blocks(s, kernel),
          .blocks_per_sm = blocks / usable_sms,
          .rows = s.m / needed_m,
          .columns = s.n / needed_n,
          .a_sharers = min(kernel.cluster_n, needed_n),
          .b_sharers = min(kernel.cluster_m, needed_m),
          .a_runs_per_byte = (1 / s.a.bytes) / (s.a.k_major ? kernel.block_k : kernel.block_m),
          .b_runs_per_byte = (1 / s.b.bytes) / (s.b.k_major ? kernel.block_k : kernel.block_n)};
}

// The share of reuses that miss, when this many caches' worth of data pass between them.
ROOFTILE_INLINE Lanes miss_share(const Lanes& caches) {
  const Lanes capped = min(caches, 1e3F);
  const Lanes power = (capped * capped) * (capped * capped);
  return power / (1 + power);
}

struct Traffic {
  Lanes bytes;       // To and from DRAM.
  Lanes cost_bytes;  // What would move at the peak rate in the same time.
  Lanes miss_share;  // Of the blocks' loads, those that go to DRAM.
};

// Blocks walk bands of group_m rows of tiles. Those that run together share their loads through the cache; a
// later wave finds A's band there, and a later band finds B, only if little enough has passed through since.
// Leaves out the separate L2s of a GPU of several dies: only the last cache counts.
ROOFTILE_INLINE Traffic dram_traffic(const Constants& c, const Situation& s, const KernelBatch& kernel,
                                     const Grid& grid) {
  using enum Constant;
  const float per_cache = 1 / (c[cache_share] * s.cache_bytes);
  const float a_bytes = s.m * s.k * s.a.bytes;
  const float b_bytes = s.n * s.k * s.b.bytes;
  const float c_bytes = s.m * s.n * s.c.bytes * s.c_passes;

  const Lanes wave_tiles = max(grid.usable_sms * grid.resident / kernel.split_k, 1);
  const Lanes band_rows = min(max(min(kernel.group_m, wave_tiles), wave_tiles / grid.tiles_n), grid.tiles_m);
  const Lanes band_share = band_rows / grid.tiles_m;
  const Lanes waves_per_band = max(band_rows * grid.tiles_n / wave_tiles, 1);
  const Lanes wave_caches = (a_bytes * band_share + b_bytes / waves_per_band) * per_cache;
  const Lanes band_caches = ((a_bytes + c_bytes) * band_share + b_bytes) * per_cache;

  // Blocks start in step, and drift apart over the first few waves.
  constexpr float kWavesToDrift = 4;
  const Lanes spread = min(wave_caches * (1 / c[drift_footprint]), 1e3F);
  const Lanes apart = spread * spread * min(grid.blocks_per_sm / (grid.resident * kWavesToDrift), 1);
  const Lanes drift = c[drift_share] * apart / (apart + 1);
  const Lanes a_reads = 1 + (waves_per_band - 1) * miss_share(wave_caches) +
                        (grid.tiles_n - 1) * drift * (1 + c[reread_run_bytes] * grid.a_runs_per_byte);
  const Lanes b_reads = 1 + (1 / band_share - 1) * miss_share(band_caches) +
                        (grid.tiles_m - 1) * drift * (1 + c[reread_run_bytes] * grid.b_runs_per_byte);
  const Lanes partial_bytes = (kernel.split_k - 1) * (2 * s.m * s.n * s.accumulator_bytes);
  const Lanes written = c_bytes + partial_bytes * miss_share(partial_bytes * per_cache);

  const Lanes warm =
      c[warm_share] * (1 - miss_share(s.compulsory_bytes / (c[warm_footprint] * s.cache_bytes)));
  const Lanes cold_matrices = (1 - warm) * s.matrices;
  const Lanes a_read = a_bytes * a_reads;
  const Lanes b_read = b_bytes * b_reads;
  const Lanes read_cost =
      a_read * (1 + c[dram_run_bytes] * grid.a_runs_per_byte) * (s.a.k_major ? c[strided_dram_cost] : 1) +
      b_read * (1 + c[dram_run_bytes] * grid.b_runs_per_byte) * (s.b.k_major ? c[strided_dram_cost] : 1);
  return {
      .bytes = (a_read + b_read + written) * cold_matrices,
      .cost_bytes = (read_cost * (1 / c[dram_read_efficiency]) + written * (1 / c[dram_write_efficiency])) *
                    cold_matrices,
      .miss_share = (a_read + b_read) * (1 - warm) / (a_bytes * grid.tiles_n + b_bytes * grid.tiles_m)};
}

}  // namespace rooftile
