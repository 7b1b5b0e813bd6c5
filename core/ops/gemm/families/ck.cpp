// CK-Tile's universal GEMM, as TileEngine instantiates it. `instruction` is the warp tile, `stages` counts
// LDS buffers, and split_k is k_batch.
#include <array>

#include "core/ops/gemm/families/amd_instructions.hpp"
#include "core/ops/gemm/families/blocks.hpp"
#include "core/ops/gemm/families/completion.hpp"
#include "core/ops/gemm/families/families.hpp"

namespace rooftile::ck {
namespace {

constexpr int kMostSplits = 8;
constexpr std::array<std::int16_t, 1> kOrders{kDefaultGroupM};
constexpr std::array kSides{16, 32, 64, 128, 192, 256};
constexpr std::array kDepthsBytes{64, 128, 256, 512};
constexpr int kAddressRegisters = 40;
constexpr std::array kPipelines{Schedule{.mainloop = Mainloop::compv3},
                                Schedule{.mainloop = Mainloop::compv4}, Schedule{.mainloop = Mainloop::mem},
                                Schedule{.mainloop = Mainloop::mem, .interwave = true}};

constexpr int buffers_of(const Schedule& schedule) { return schedule.mainloop == Mainloop::compv4 ? 2 : 1; }

// CK makes deeper warp tiles by repeating an instruction along k.
bool has_warp_tile(const GemmDesc& desc, Instruction tile) {
  const Architecture& arch = desc.gpu.arch;
  const DType math = desc.problem.math_dtype();
  if (has_amd_instruction(arch, math, tile)) return true;
  if (arch.best_unit != MathUnit::mfma) return false;
  const bool is_thin =
      tile == Instruction{.m = 4, .n = 64, .k = 16} || tile == Instruction{.m = 64, .n = 4, .k = 16};
  if (is_thin) return bits_of(math) == 16;
  const bool is_even = tile.k % 2 == 0;
  tile.k /= 2;
  return is_even && has_amd_instruction(arch, math, tile);
}

// The widest load that divides both a thread's share of the tile and the tile's contiguous side.
std::int16_t load_width(const Config& config, int side, bool k_major, DType type, int threads) {
  const int share = side * config.block_k / threads;
  const int contiguous = k_major ? config.block_k : side;
  for (const int width : {blocks::vector_elements(type) * 1, blocks::vector_elements(type) / 2}) {
    if (share % width == 0 && contiguous % width == 0) return blocks::saturate(width);
  }
  return 1;
}

// A wave moves whole rows of a tile at a time, a vector to each lane. So a row cannot need more lanes than a
// wave has.
bool wave_covers(const GemmDesc& desc, int row, int width) {
  return desc.gpu.warp_size % std::max(row / width, 1) == 0;
}

bool waves_cover_tiles(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const Problem& problem = desc.problem;
  const int out_share = config.block_m / resources.warps_m * config.block_n / resources.threads;
  const int out_width = std::clamp<int>(out_share, 1, blocks::vector_elements(problem.out_dtype));
  // The epilogue alone takes a longer row in several passes.
  const int out_row = std::min<int>(config.block_n, desc.gpu.warp_size * out_width);
  return wave_covers(desc, config.block_k, resources.a_alignment) &&
         wave_covers(desc, config.block_k, resources.b_alignment) &&
         (problem.a_is_k_major() || wave_covers(desc, config.block_m, resources.a_alignment)) &&
         (problem.b_is_k_major() || wave_covers(desc, config.block_n, resources.b_alignment)) &&
         wave_covers(desc, out_row, out_width);
}

// The warp grids that TileEngine builds have four waves on CDNA, eight on RDNA 4, and either on gfx1250.
int least_warps(const GemmDesc& desc) {
  return desc.gpu.arch.version >= 0x1200 && desc.gpu.arch.version < 0x1250 ? 8 : 4;
}
int most_warps(const GemmDesc& desc) { return desc.gpu.arch.version >= 0x1200 ? 8 : 4; }

Result<void> check_support(const GemmDesc& desc) {
  const Problem& problem = desc.problem;
  if (desc.gpu.arch.vendor != Vendor::amd) {
    return blocks::refuse_gpu(desc, Family::ck, "It is for AMD GPUs.");
  }
  const bool takes_a = bits_of(problem.dtype) == 16 || bits_of(problem.dtype) == 8;
  const bool takes_b = problem.b_dtype == problem.dtype || problem.b_dtype == DType::int4;
  if (!takes_a || !takes_b || amd_instructions(desc.gpu.arch, problem.dtype).empty()) {
    return blocks::refuse_types(desc, Family::ck, "Use fp16 or bf16, with B the same or int4.");
  }
  if (problem.scales.any()) {
    return blocks::refuse_problem(desc, Family::ck, "scales", "scales in the main loop", "");
  }
  return {};
}

// The direct epilogue stores an element at a time, so it is only for an n that cshuffle refuses.
bool suits_cshuffle(const Problem& problem) {
  return problem.n % blocks::vector_elements(problem.out_dtype) == 0;
}

Config fill_in(const GemmDesc& desc, Config config) {
  const DType math = desc.problem.math_dtype();
  blocks::fill(config.block_m, 128);
  blocks::fill(config.block_n, 128);
  blocks::fill(config.block_k, 128 * 8 / bits_of(math));
  if (config.instruction == Instruction{}) config.instruction = usual_amd_instruction(desc.gpu.arch, math);
  if (config.schedule.mainloop == Mainloop::plain) {
    config.schedule.mainloop = config.stages == 2 ? Mainloop::compv4 : Mainloop::compv3;
    config.schedule.staged_epilogue |= suits_cshuffle(desc.problem);
  }
  blocks::fill(config.stages, buffers_of(config.schedule));
  blocks::fill(config.warps, amd_warps(config, least_warps(desc)));
  blocks::fill_launch(config);
  return config;
}

Config complete(const GemmDesc& desc, Config config) {
  return complete_with_instruction(desc, Family::ck, fill_in, config);
}

const char* broken_rule(const GemmDesc& desc, const Config& config, const Resources& resources,
                        bool divides) {
  const Schedule& schedule = config.schedule;
  if (schedule.mainloop < Mainloop::compv3 || schedule.stream_k || schedule.cp_async || schedule.swap_ab) {
    return "the pipeline must be compv3, compv4 or mem";
  }
  if (schedule.interwave && schedule.mainloop != Mainloop::mem) return "only the mem pipeline runs interwave";
  if (config.stages != buffers_of(schedule)) return "compv4 has 2 stages in LDS, and the other pipelines 1";
  if (!has_warp_tile(desc, config.instruction)) {
    return "CK has no such warp tile for this GPU and type; leave the instruction out";
  }
  if (!divides) return "each wave's part of the tile must be whole warp tiles; change the tile or the warps";
  if (config.block_k % config.instruction.k != 0) return "block_k must be a multiple of the warp tile's k";
  if (std::min(config.block_m, config.block_n) * config.block_k < config.warps * desc.gpu.warp_size) {
    return "every thread must load part of each tile; use fewer warps or a deeper block_k";
  }
  if (!waves_cover_tiles(desc, config, resources)) {
    return "a wave must cover whole rows of each tile, a vector to a lane; make the contiguous sides "
           "powers of two, and give each thread 8 bytes or more of each tile";
  }
  if (config.cluster_m * config.cluster_n > 1) return "these pipelines have no clusters, so it must be 1x1";
  return nullptr;
}

Resources resources(const GemmDesc& desc, const Config& config) {
  const Problem& problem = desc.problem;
  const auto grid = amd_warp_grid(config, config.warps);
  Resources resources;
  resources.threads = config.warps * desc.gpu.warp_size;
  resources.warps_m = grid ? grid->m : config.warps;
  resources.warps_n = grid ? grid->n : std::int16_t{1};

  // The cshuffle epilogue passes one warp tile of every wave at a time through the first buffer.
  const int shuffle_n = std::max(1, config.instruction.n * resources.warps_n);
  const std::int64_t shuffle_bytes =
      config.schedule.staged_epilogue
          ? blocks::tile_bytes(std::int64_t{config.instruction.m} * resources.warps_m, shuffle_n,
                               problem.out_dtype)
          : 0;
  const std::int64_t buffer = blocks::operand_bytes(problem, config);
  resources.shared_bytes = std::max(buffer, shuffle_bytes) + (config.stages - 1) * buffer;

  // On gfx1250 rows may be padded, by 16 bytes in 256, instead of swizzled.
  if (desc.gpu.arch.version >= 0x1250)
    resources.shared_error_above = blocks::saturate<std::int32_t>(resources.shared_bytes / 16);

  resources.registers = amd_tile_registers(desc, config, resources) + kAddressRegisters;
  resources.register_limit = blocks::register_limit(desc.gpu, resources.threads);
  resources.pipeline_stages = blocks::saturate(config.stages + 1);  // One more tile waits in registers.
  resources.a_alignment =
      load_width(config, config.block_m, problem.a_is_k_major(), problem.dtype, resources.threads);
  resources.b_alignment =
      load_width(config, config.block_n, problem.b_is_k_major(), problem.b_dtype, resources.threads);
  if (config.schedule.staged_epilogue) {
    resources.c_alignment =
        blocks::saturate(std::min<int>(shuffle_n, blocks::vector_elements(problem.out_dtype)));
  }
  resources.unit = desc.gpu.arch.best_unit;
  resources.broken_rule = broken_rule(desc, config, resources, grid.has_value());
  return resources;
}

void list_tile(const GemmDesc& desc, Config tile, std::vector<Config>& configs) {
  const Problem& problem = desc.problem;

  for (const Schedule& pipeline : kPipelines) {
    tile.schedule = pipeline;
    tile.schedule.staged_epilogue = suits_cshuffle(problem);
    Config config = complete(desc, tile);
    const Resources needs = resources(desc, config);
    if (needs.broken_rule != nullptr || needs.shared_bytes > desc.gpu.shared_bytes_per_block) continue;
    blocks::append_launches(desc, config, kMostSplits, kOrders, configs);
    if (problem.batch > 1 || blocks::count_tiles(problem, config) <= desc.gpu.sms) continue;
    config.schedule.persistent = true;
    configs.push_back(config);
  }
}

void list(const GemmDesc& desc, std::vector<Config>& configs) {
  const Problem& problem = desc.problem;
  for (const Instruction instruction : deepest_amd_instructions(desc.gpu.arch, problem.math_dtype())) {
    for (const int block_m : kSides) {
      for (const int block_n : kSides) {
        if (!blocks::suits(block_m, problem.rows(), 64) || !blocks::suits(block_n, problem.n, 64)) continue;
        for (const int depth_bytes : kDepthsBytes) {
          Config tile =
              blocks::tile_config(block_m, block_n, depth_bytes * 8 / bits_of(problem.math_dtype()));
          if (depth_bytes > 128 && !blocks::suits(tile.block_k, problem.k, 0)) break;
          tile.instruction = instruction;
          for (int warps = least_warps(desc); warps <= most_warps(desc); warps *= 2) {
            tile.warps = blocks::saturate(warps);
            list_tile(desc, tile, configs);
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace rooftile::ck

namespace rooftile {

const FamilyRules kCkRules{.supports = ck::check_support,
                           .list = ck::list,
                           .complete = ck::complete,
                           .resources = ck::resources,
                           .widest_alignment = 32};

}  // namespace rooftile
