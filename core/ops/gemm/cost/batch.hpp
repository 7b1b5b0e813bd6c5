// Configs laid out for vector instructions: each field holds one property of eight kernels.
#pragma once

#include <cstdint>
#include <vector>

#include "core/model/work.hpp"
#include "core/ops/gemm/family.hpp"

namespace rooftile {

enum class TileTrait : std::uint8_t {
  irregular,      // A side is not a power of two.
  other_swizzle,  // group_m is not the default.
  two_sm,         // Two blocks share one instruction, and hold half of B's tile each.
  whole_tiles,    // The tile is the kernel's real one, and no SM takes a part of one.
  // An operand that is not k-major is rewritten in shared memory, as wgmma and tcgen05 cannot transpose it.
  transposes_in_memory,
};

constexpr std::int32_t swizzle_trait(int group_m) {
  return flag_bit(TileTrait::other_swizzle, group_m != kDefaultGroupM);
}

struct GemmBatch {
  ThreadBlock block;
  Lanes block_m, block_n, block_k;
  Lanes cluster_m, cluster_n, split_k, group_m;
  Lanes math_area;  // Outputs computed for a tile: more than it has, if it is smaller than the instructions.
  Lanes a_reads, b_reads;  // Times that each tile is read from shared memory.
  Flags<TileTrait> traits;
};

// A packed batch, at the split and tile order that it has or at others.
struct LaunchedBatch {
  const GemmBatch* kernels = nullptr;
  std::int16_t split_k = 0;  // 0 leaves each kernel its own launch.
  std::int16_t group_m = 0;

  [[nodiscard]] ROOFTILE_INLINE GemmBatch get() const {
    GemmBatch batch = *kernels;
    if (split_k == 0) return batch;
    batch.split_k = split_k;
    batch.group_m = group_m;
    batch.traits.v = (batch.traits.v & ~flag_bit(TileTrait::other_swizzle)) | swizzle_trait(group_m);
    return batch;
  }

  // Puts one of these kernels in a lane of another batch.
  void copy_lane(std::size_t lane, GemmBatch& target, std::size_t target_lane) const;
};

// They serve any problem of the same types, layout and alignment.
struct GemmBatches {
  std::vector<GemmBatch> batches;
  std::size_t count = 0;

  void reserve(std::size_t configs) { batches.reserve((configs / kLanes) + 1); }
  void add(const GemmDesc& desc, const Config& config, const Resources& resources);
};

}  // namespace rooftile
