// A well-tuned vendor library. Its kernels are not public, so these are typical ones: the model times the
// best of them, with constants fitted to library timings. The list does not depend on the problem's sizes.
#include <array>

#include "core/ops/gemm/families/blocks.hpp"
#include "core/ops/gemm/families/families.hpp"

namespace rooftile::library {
namespace {

struct Tile {
  int m;
  int n;
  int most_splits;
};
constexpr std::array<Tile, 31> kTiles{{
    {16, 16, 32},  {16, 32, 32},  {16, 64, 32},  {16, 128, 16}, {16, 256, 4},  {32, 32, 32},  {32, 64, 16},
    {32, 128, 16}, {32, 256, 4},  {64, 16, 8},   {64, 32, 16},  {64, 64, 16},  {64, 96, 4},   {64, 128, 8},
    {64, 256, 4},  {96, 128, 4},  {128, 32, 4},  {128, 64, 8},  {128, 96, 2},  {128, 128, 8}, {128, 160, 2},
    {128, 192, 2}, {128, 256, 4}, {160, 128, 2}, {192, 128, 2}, {192, 192, 1}, {256, 64, 2},  {256, 128, 4},
    {192, 256, 1}, {256, 192, 1}, {256, 256, 2},
}};
constexpr int kMostStages = 8;
constexpr int kOtherRegisters = 48;

MathUnit unit_of(const GemmDesc& desc) {
  return desc.gpu.matrix_ops_per_cycle[desc.problem.math_dtype()] ? desc.gpu.arch.best_unit
                                                                  : MathUnit::vector;
}

std::int64_t stage_bytes(const Problem& problem, const Config& config) {
  const int b_holders = config.schedule.mainloop == Mainloop::two_sm ? 2 : 1;
  return blocks::tile_bytes(config.block_m, config.block_k, problem.dtype) +
         (blocks::tile_bytes(config.block_n, config.block_k, problem.b_dtype) / b_holders);
}

Result<void> check_support(const GemmDesc& /*desc*/) { return {}; }

Config complete(const GemmDesc& desc, Config config) {
  blocks::fill(config.block_m, 128);
  blocks::fill(config.block_n, 128);
  const int area = config.block_m * config.block_n;
  const bool roomy = desc.gpu.shared_bytes_per_block >= 128 * 1024;
  const int depth_bytes = area <= 32 * 64 ? 256 : (roomy || area <= 128 * 128 ? 128 : 64);
  blocks::fill(config.block_k, depth_bytes * 8 / bits_of(desc.problem.math_dtype()));
  blocks::fill(config.warps, area * 32 > 128 * 128 * desc.gpu.warp_size && desc.gpu.warp_size == 32 ? 8 : 4);
  const std::int64_t room = desc.gpu.shared_bytes_per_block - desc.kernel.reserved_shared_bytes;
  const int most_stages = desc.gpu.arch.has_async_copy ? kMostStages : 2;
  blocks::fill(config.stages,
               std::clamp<std::int64_t>(room / stage_bytes(desc.problem, config), 1, most_stages));
  blocks::fill_launch(config);
  return config;
}

Resources resources(const GemmDesc& desc, const Config& config) {
  Resources resources;
  resources.unit = unit_of(desc);
  resources.stands_in = true;
  resources.shared_bytes = config.stages * stage_bytes(desc.problem, config);
  resources.threads = config.warps * desc.gpu.warp_size;
  resources.pipeline_stages = std::max<std::int16_t>(config.stages, 2);
  const auto grid = blocks::divide_tile(config, config.warps, 16, 8).value_or(blocks::WarpGrid{});
  resources.warps_m = blocks::reads_shared(resources.unit) ? config.warps : grid.m;
  resources.warps_n = blocks::reads_shared(resources.unit) ? std::int16_t{1} : grid.n;
  resources.register_limit = blocks::register_limit(desc.gpu, resources.threads);
  resources.registers =
      kOtherRegisters + blocks::fragment_registers(std::int64_t{config.block_m} * config.block_n,
                                                   desc.problem.acc_dtype, resources.threads);
  return resources;
}

void list(const GemmDesc& desc, std::vector<Config>& configs) {
  const MathUnit unit = unit_of(desc);
  for (const Tile& tile : kTiles) {
    Config config = blocks::tile_config(tile.m, tile.n, 0);
    config.schedule.staged_epilogue = true;
    if (unit == MathUnit::mfma) config.instruction = {.m = 16, .n = 16, .k = 0};
    if (blocks::reads_shared(unit)) {
      const bool large = tile.m * tile.n >= 128 * 128;
      const bool paired = large && unit == MathUnit::tcgen05;
      config.schedule.mainloop = paired ? Mainloop::two_sm : Mainloop::pingpong;
      config.schedule.swap_ab = tile.m < 64 || tile.m % 64 != 0;
      config.cluster_m = static_cast<std::int16_t>(paired || (large && tile.m > tile.n / 2) ? 2 : 1);
      if (large && config.cluster_m == 1) config.cluster_n = 2;
    }
    config = complete(desc, config);
    const Resources needs = resources(desc, config);
    if (needs.registers > needs.register_limit) continue;
    for (int split = 1; split <= tile.most_splits; split *= 2) {
      config.split_k = static_cast<std::int16_t>(split);
      configs.push_back(config);
    }
  }
}

}  // namespace
}  // namespace rooftile::library

namespace rooftile {

const FamilyRules kLibraryRules{.supports = library::check_support,
                                .list = library::list,
                                .complete = library::complete,
                                .resources = library::resources,
                                .chooses_own_tile = true};

}  // namespace rooftile
