#include "core/model/batch.hpp"

#include <algorithm>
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

constexpr std::int32_t bit(Trait trait, bool set = true) {
  return static_cast<int>(set) << static_cast<int>(trait);
}

constexpr std::int32_t traits_of(Mainloop loop) {
  const bool overlapped = loop == Mainloop::pingpong || loop == Mainloop::one_sm || loop == Mainloop::two_sm;
  const bool persistent = overlapped || loop == Mainloop::cooperative;
  const bool specialised = persistent || loop == Mainloop::warpspecialized;
  return bit(Trait::overlapped_end, overlapped) | bit(Trait::persistent, persistent) |
         bit(Trait::specialised, specialised) | bit(Trait::tma_loads, specialised) |
         bit(Trait::paired, loop == Mainloop::two_sm);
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
      return bit(Trait::vector_unit);
    case MathUnit::mma:
      return bit(Trait::legacy_unit, desc.gpu.arch.best_unit != MathUnit::mma);
    case MathUnit::wgmma:
    case MathUnit::tcgen05:
      return bit(Trait::async_unit);
    case MathUnit::mfma:
      // Left to itself, a compiler takes the widest instruction that the tile allows.
      return bit(
          Trait::wide_instruction,
          (config.instruction.m > 0 ? config.instruction.m : std::min(config.block_m, config.block_n)) >= 32);
    case MathUnit::wmma:
      break;
  }
  return 0;
}

std::int32_t traits_of(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const Schedule& schedule = config.schedule;
  const bool uneven =
      ((config.block_m & (config.block_m - 1)) | (config.block_n & (config.block_n - 1))) != 0;
  return (kMainloopTraits[static_cast<std::size_t>(schedule.mainloop)] &
          ~bit(Trait::tma_loads, schedule.cp_async)) |
         unit_traits(desc, config, resources.unit) | bit(Trait::persistent, schedule.persistent) |
         bit(Trait::staged_epilogue, schedule.staged_epilogue) | bit(Trait::stream_k, schedule.stream_k) |
         bit(Trait::other_order, config.group_m != kDefaultGroupM) | bit(Trait::uneven_tile, uneven) |
         bit(Trait::unpipelined, resources.pipeline_stages == 1);
}

}  // namespace

KernelPacker::KernelPacker(const GemmDesc& desc, std::size_t expected_count) : desc_(&desc) {
  kernels_.batches.reserve(ceil_div(expected_count, kLanes));
}

void KernelPacker::add(const Config& config, const Resources& resources) {
  constexpr std::int64_t kMostBytes = 1 << 30;
  const std::size_t lane = kernels_.count++ % kLanes;
  const Mapping mapping = map_tile(config, resources);
  const auto put = [&](auto... values) {
    static_assert(sizeof...(values) == kProperties);
    std::size_t property = 0;
    ((properties_[property++][lane] = values), ...);
  };
  put(config.block_m, config.block_n, config.block_k, config.cluster_m, config.cluster_n, config.split_k,
      config.group_m, std::max(config.stages, resources.pipeline_stages), config.warps,
      resources.warps_m * resources.warps_n, mapping.area, mapping.a_reads, mapping.b_reads,
      static_cast<std::int32_t>(std::min(resources.shared_bytes, kMostBytes)) +
          desc_->kernel.reserved_shared_bytes,
      resources.tensor_memory_columns, resources.registers, resources.register_limit);
  traits_[lane] = traits_of(*desc_, config, resources);
  if (lane + 1 == kLanes) flush();
}

void KernelPacker::flush() {
  KernelBatch batch;
  // No property may be zero, as the model divides by most.
  std::array<std::array<float, kLanes>, kProperties> converted;
  for (std::size_t property = 0; property < kProperties; ++property) {
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      converted[property][lane] = std::max(static_cast<float>(properties_[property][lane]), 1.0F);
  }
  const KernelOptions& options = desc_->kernel;
  const bool persistent =
      options.form == KernelForm::persistent || options.form == KernelForm::persistent_tma;
  for (std::int32_t& traits : traits_)
    traits |= bit(Trait::tma_loads, options.uses_tma()) | bit(Trait::persistent, persistent);
  static_assert(offsetof(KernelBatch, traits) == sizeof converted);
  std::memcpy(static_cast<void*>(&batch), &converted, sizeof converted);
  std::memcpy(&batch.traits, &traits_, sizeof traits_);
  kernels_.batches.push_back(batch);
}

Kernels KernelPacker::finish() && {
  if (const std::size_t used = kernels_.count % kLanes; used > 0) {
    const auto repeat_last = [used](auto& lanes) {
      std::fill(lanes.begin() + used, lanes.end(), lanes[used - 1]);
    };
    std::ranges::for_each(properties_, repeat_last);
    repeat_last(traits_);
    flush();
  }
  return std::move(kernels_);
}

}  // namespace rooftile
