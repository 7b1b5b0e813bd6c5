#include "core/ops/gemm/cost/batch.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <utility>

#include "core/base/arithmetic.hpp"

namespace rooftile {
namespace {

constexpr int kWarpGroupRows = 64;  // wgmma's m, and the least of tcgen05's.

constexpr int kMostSide = 1 << 15;  // Keeps an absurd config's area in range.

// How a tile maps onto the unit's instructions.
struct Mapping {
  int area = 0;
  int a_reads = 1;
  int b_reads = 1;
};

Mapping map_tile(const Config& config, const Resources& resources) {
  int rows = config.block_m;
  int columns = config.block_n;
  if (resources.unit == MathUnit::wgmma || resources.unit == MathUnit::tcgen05) {
    if (config.schedule.swap_ab) std::swap(rows, columns);
    // A lone tcgen05 instruction of 64 rows takes as long as one of 128.
    const bool tall = resources.unit == MathUnit::tcgen05 && config.schedule.mainloop != Mainloop::two_sm;

    Mapping mapping{.area = std::max(rows, tall ? 2 * kWarpGroupRows : kWarpGroupRows) * columns,
                    .a_reads = resources.unit == MathUnit::wgmma ? std::max<int>(resources.warps_n, 1) : 1,
                    .b_reads = resources.unit == MathUnit::tcgen05 ? ceil_div(rows, 2 * kWarpGroupRows)
                                                                   : ceil_div(rows, kWarpGroupRows)};
    if (config.schedule.swap_ab) std::swap(mapping.a_reads, mapping.b_reads);
    return mapping;
  }
  // Warps with less than an instruction each repeat one another's work.
  if (resources.unit != MathUnit::vector) {
    const int least_columns = resources.unit == MathUnit::mma ? 8 : 16;
    rows = std::clamp(resources.warps_m * (config.instruction.m > 0 ? config.instruction.m : 16), rows,
                      kMostSide);
    columns =
        std::clamp(resources.warps_n * (config.instruction.n > 0 ? config.instruction.n : least_columns),
                   columns, kMostSide);
  }
  return {.area = rows * columns, .a_reads = resources.warps_n, .b_reads = resources.warps_m};
}

constexpr std::int32_t traits_of(Mainloop loop) {
  const bool overlapped = loop == Mainloop::pingpong || loop == Mainloop::one_sm || loop == Mainloop::two_sm;
  const bool persistent = overlapped || loop == Mainloop::cooperative;
  const bool specialised = persistent || loop == Mainloop::warpspecialized;
  return flag_bit(Trait::overlapped_epilogue, overlapped) | flag_bit(Trait::persistent, persistent) |
         flag_bit(Trait::warp_specialised, specialised) | flag_bit(Trait::tma_loads, specialised);
}

constexpr auto kMainloopTraits = [] {
  std::array<std::int32_t, static_cast<std::size_t>(Mainloop::mem) + 1> traits{};
  for (std::size_t loop = 0; loop < traits.size(); ++loop)
    traits[loop] = traits_of(static_cast<Mainloop>(loop));
  return traits;
}();

std::int32_t unit_traits(const GemmDesc& desc, const Config& config, MathUnit unit) {
  switch (unit) {
    case MathUnit::vector:
      return flag_bit(Trait::no_tensor_cores);
    case MathUnit::mma:
      return flag_bit(Trait::legacy_mma, desc.gpu.arch.best_unit != MathUnit::mma);
    case MathUnit::wgmma:
    case MathUnit::tcgen05:
      return flag_bit(Trait::async_mma);
    case MathUnit::mfma:
      // Left to itself, a compiler takes the widest instruction that the tile allows.
      return flag_bit(
          Trait::wide_mfma,
          (config.instruction.m > 0 ? config.instruction.m : std::min(config.block_m, config.block_n)) >= 32);
    case MathUnit::wmma:
      break;
  }
  return 0;
}

std::int32_t traits_of(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const Schedule& schedule = config.schedule;
  const std::int32_t of_loop = kMainloopTraits[static_cast<std::size_t>(schedule.mainloop)] &
                               ~flag_bit(Trait::tma_loads, schedule.cp_async);
  return of_loop | unit_traits(desc, config, resources.unit) |
         flag_bit(Trait::tma_loads, desc.kernel.uses_tma()) |
         flag_bit(Trait::persistent, schedule.persistent || desc.kernel.is_persistent()) |
         flag_bit(Trait::staged_epilogue, schedule.staged_epilogue) |
         flag_bit(Trait::stream_k, schedule.stream_k) |
         flag_bit(Trait::unpipelined, resources.pipeline_stages == 1);
}

std::int32_t tile_traits_of(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const bool irregular =
      ((config.block_m & (config.block_m - 1)) | (config.block_n & (config.block_n - 1))) != 0;
  // A library swaps the operands, so that the one to transpose is the one that registers can supply.
  const bool in_registers =
      resources.stands_in && (desc.problem.a_is_k_major() || desc.problem.b_is_k_major());
  const bool asynchronous = resources.unit == MathUnit::wgmma || resources.unit == MathUnit::tcgen05;
  return flag_bit(TileTrait::irregular, irregular) |
         flag_bit(TileTrait::whole_tiles, !resources.stands_in && !config.schedule.stream_k) |
         flag_bit(TileTrait::transposes_in_memory, asynchronous && !in_registers) |
         swizzle_trait(config.group_m) |
         flag_bit(TileTrait::two_sm, config.schedule.mainloop == Mainloop::two_sm);
}

}  // namespace

void GemmBatches::add(const GemmDesc& desc, const Config& config, const Resources& resources) {
  constexpr std::int64_t kMostBytes = 1 << 30;
  const std::size_t lane = count++ % kLanes;
  const Mapping mapping = map_tile(config, resources);
  GemmBatch& batch = lane == 0 ? batches.emplace_back() : batches.back();
  const auto fill = [&](auto store) ROOFTILE_INLINE_LAMBDA {
    const auto set = [&](Lanes& field, int value)
                         ROOFTILE_INLINE_LAMBDA { store(field.v, static_cast<float>(std::max(value, 1))); };
    ThreadBlock& block = batch.block;
    set(block.cluster_size, config.cluster_m * config.cluster_n);
    set(block.stages, std::max(config.stages, resources.pipeline_stages));
    set(block.warps, config.warps);
    set(block.math_warps, resources.warps_m * resources.warps_n);
    set(block.shared_bytes,
        static_cast<int>(std::min(resources.shared_bytes, kMostBytes)) + desc.kernel.reserved_shared_bytes);
    set(block.tensor_memory_columns, resources.tensor_memory_columns);
    set(block.registers, resources.registers);
    set(block.register_limit, resources.register_limit);
    store(block.traits.v, traits_of(desc, config, resources));
    set(batch.block_m, config.block_m);
    set(batch.block_n, config.block_n);
    set(batch.block_k, config.block_k);
    set(batch.cluster_m, config.cluster_m);
    set(batch.cluster_n, config.cluster_n);
    set(batch.split_k, config.split_k);
    set(batch.group_m, config.group_m);
    set(batch.math_area, mapping.area);
    set(batch.a_reads, mapping.a_reads);
    set(batch.b_reads, mapping.b_reads);
    store(batch.traits.v, tile_traits_of(desc, config, resources));
  };
  // A batch's first kernel fills every lane, so that all are safe to compute.
  if (lane == 0) {
    fill([](auto& zeros, auto value) ROOFTILE_INLINE_LAMBDA { zeros += value; });
  } else {
    fill([lane](auto& field, auto value) ROOFTILE_INLINE_LAMBDA { field[lane] = value; });
  }
}

void LaunchedBatch::copy_lane(std::size_t lane, GemmBatch& target, std::size_t target_lane) const {
  // Every field is a vector of four-byte values.
  const auto* from = reinterpret_cast<const std::byte*>(kernels) + (lane * sizeof(float));
  auto* to = reinterpret_cast<std::byte*>(&target) + (target_lane * sizeof(float));
  for (std::size_t field = 0; field < sizeof(GemmBatch); field += sizeof(Lanes))
    std::memcpy(to + field, from + field, sizeof(float));
  if (split_k == 0) return;
  target.split_k.v[target_lane] = split_k;
  target.group_m.v[target_lane] = group_m;
  target.traits.v[target_lane] =
      (kernels->traits.v[lane] & ~flag_bit(TileTrait::other_swizzle)) | swizzle_trait(group_m);
}

}  // namespace rooftile
