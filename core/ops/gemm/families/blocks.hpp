// Arithmetic on a thread block's tile, warps and registers, which the library families share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/arithmetic.hpp"
#include "core/ops/gemm/family.hpp"

namespace rooftile::blocks {

inline constexpr int kVectorBits = 128;  // The widest load that a thread can make.
inline constexpr int kRegisterBits = 32;

// Whether the matrix unit reads its operands straight from shared memory. Those that do take 64 rows or more.
constexpr bool reads_shared(MathUnit unit) { return unit == MathUnit::wgmma || unit == MathUnit::tcgen05; }

// Absurd configs saturate instead of wrapping round.
template <class Narrow = std::int16_t>
constexpr Narrow saturate(std::int64_t value) {
  return static_cast<Narrow>(std::min<std::int64_t>(value, std::numeric_limits<Narrow>::max()));
}

constexpr void fill(std::int16_t& parameter, std::int64_t choice) {
  if (parameter == 0) parameter = saturate(choice);
}

// No cluster, no split and the usual tile order, wherever the config is silent.
constexpr void fill_launch(Config& config) {
  fill(config.cluster_m, 1);
  fill(config.cluster_n, 1);
  fill(config.split_k, 1);
  fill(config.group_m, kDefaultGroupM);
}

constexpr Config tile_config(int block_m, int block_n, int block_k) {
  Config config;
  config.block_m = saturate(block_m);
  config.block_n = saturate(block_n);
  config.block_k = saturate(block_k);
  return config;
}

constexpr std::int64_t tile_bytes(std::int64_t rows, std::int64_t columns, DType type) {
  return rows * columns * bits_of(type) / 8;
}

// One A tile and one B tile.
constexpr std::int64_t operand_bytes(const Problem& problem, const Config& config) {
  return tile_bytes(config.block_m, config.block_k, problem.dtype) +
         tile_bytes(config.block_n, config.block_k, problem.b_dtype);
}

// A table, because every candidate asks.
inline constexpr auto kVectorElements = [] {
  EnumArray<DType, std::int16_t> elements;
  for (const DType type : all_of<DType>()) elements[type] = saturate(kVectorBits / bits_of(type));
  return elements;
}();

// Elements in 16 bytes.
constexpr std::int16_t vector_elements(DType type) { return kVectorElements[type]; }

// The widest vector, up to 16 bytes, into which a contiguous dimension divides.
constexpr std::int16_t widest_vector(std::int64_t contiguous, DType type) {
  return saturate(std::min<std::int64_t>(alignment_of(contiguous), vector_elements(type)));
}

// As `widest_vector`, but no less than the four bytes that cp.async copies at least.
constexpr std::int16_t cp_async_elements(std::int64_t contiguous, DType type) {
  return std::max(widest_vector(contiguous, type), saturate(32 / bits_of(type)));
}

// The registers of one thread, when `threads` threads hold `elements` elements between them.
constexpr std::int32_t fragment_registers(std::int64_t elements, DType type, std::int64_t threads) {
  constexpr std::int64_t kMost = 1 << 20;
  return saturate<std::int32_t>(std::min(kMost, ceil_div(elements * bits_of(type), threads * kRegisterBits)));
}

// What each thread may have when one block takes the whole register file.
std::int32_t register_limit(const Gpu& gpu, std::int64_t threads);

struct WarpGrid {
  std::int16_t m = 1;
  std::int16_t n = 1;
};

// Divides the tile so that each warp's part is made of whole steps and is as square as can be, which
// minimises reads of shared memory. Empty if no division does.
std::optional<WarpGrid> divide_tile(const Config& config, int warps, int step_m, int step_n);

// Whether a tile side is worth listing: not if half of it would cover the extent, unless it is small anyway.
constexpr bool suits(std::int64_t side, std::int64_t extent, std::int64_t small_side) {
  return side <= small_side || side < 2 * extent;
}

std::int64_t count_tiles(const Problem& problem, const Config& config);

// Which launches of a tile are worth weighing for a problem.
class LaunchRules {
 public:
  // What follows from block_m and block_n.
  struct Grid {
    std::int64_t tile_rows = 0;
    int most_splits = 1;
    bool order_matters = false;

    // They do not if both walk every row together.
    [[nodiscard]] bool orders_differ(int group_m, int usual) const {
      return order_matters && std::min(group_m, usual) < tile_rows;
    }
  };

  LaunchRules(const GemmDesc& desc, int most_splits);

  [[nodiscard]] Grid grid_of(const Config& tile) const {
    const std::int64_t tile_rows = ceil_div<std::uint32_t>(rows_, tile.block_m);
    const std::int64_t tiles = matrices_ * tile_rows * ceil_div<std::uint32_t>(columns_, tile.block_n);
    Grid grid{.tile_rows = tile_rows, .order_matters = overflows_l2_ && tiles > sms_};
    // Up to two waves: the second may still be better filled than the first was.
    while (2 * grid.most_splits <= most_splits_ && tiles * grid.most_splits <= sms_) grid.most_splits *= 2;
    return grid;
  }

  // The largest split of k that could fill idle SMs. It is a power of two.
  [[nodiscard]] int most_splits(const Grid& grid, int block_k) const {
    // A part of k must be long enough to pay for filling the pipeline and for the reduction.
    constexpr std::int64_t kMinStepsPerSplit = 4;
    int splits = grid.most_splits;
    while (splits > 1 && k_ <= ((splits * kMinStepsPerSplit) - 1) * block_k) splits /= 2;
    return splits;
  }

 private:
  std::uint32_t rows_, columns_;
  std::int64_t k_, matrices_;
  int sms_, most_splits_;
  bool overflows_l2_;
};

// Appends `config` at each of those splits, and in each of `orders` that differs from the first, usual one.
void append_launches(const GemmDesc& desc, Config config, int most_splits,
                     std::span<const std::int16_t> orders, std::vector<Config>& configs);

// "FAMILY has no kernels for the GPU (ARCH). WAY_OUT"
tl::unexpected<Error> refuse_gpu(const GemmDesc& desc, Family family, std::string_view way_out);

// "FAMILY has no kernels for WHAT on the GPU. WAY_OUT", as an error on `field`.
tl::unexpected<Error> refuse_problem(const GemmDesc& desc, Family family, std::string field,
                                     std::string_view what, std::string_view way_out);

// Refuses the problem's operand types: "bf16", or "bf16 by int4".
tl::unexpected<Error> refuse_types(const GemmDesc& desc, Family family, std::string_view way_out);

}  // namespace rooftile::blocks
