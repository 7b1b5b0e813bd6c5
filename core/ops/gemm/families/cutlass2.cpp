#include "core/ops/gemm/families/cutlass2.hpp"

#include <array>

#include "core/ops/gemm/families/blocks.hpp"
#include "core/ops/gemm/families/families.hpp"

namespace rooftile::cutlass2 {
namespace {

constexpr Instruction kSimt{.m = 1, .n = 1, .k = 1};
constexpr int kMostSplits = 16;
// Widths of GemmIdentityThreadblockSwizzle. Its bands are columns of tiles, which the model treats as rows.
constexpr std::array<std::int16_t, 2> kOrders{8, 4};
constexpr std::array kSides{16, 32, 64, 128, 256};
constexpr std::array<std::int16_t, 7> kStages{2, 3, 4, 5, 6, 8, 10};
constexpr int kAddressRegisters = 40;

bool is_simt(const GemmDesc& desc) { return instruction_of(desc) == kSimt; }
bool is_mixed(const Problem& problem) { return problem.dtype != problem.b_dtype; }

// Two stages go through registers, so they take any alignment; more use cp.async.
constexpr bool is_multistage(const Config& config) { return config.stages > 2; }

bool is_volta(const GemmDesc& desc) { return desc.gpu.arch.version < 75; }

// What a warp's tile must be a multiple of, along the side that one operand spans.
int warp_step(const GemmDesc& desc, bool k_major) {
  if (desc.problem.dtype == DType::fp64 && !is_simt(desc)) return 16;
  return is_simt(desc) || is_volta(desc) || !k_major ? 32 : 16;
}

int usual_block_k(const GemmDesc& desc) {
  const DType math = desc.problem.math_dtype();
  if (is_simt(desc)) return 8;
  return (math == DType::fp64 || is_mixed(desc.problem) ? 128 : 64) * 8 / bits_of(math);
}

// The widest access that the problem allows, but no narrower than the kernel can make.
std::int16_t alignment_for(const GemmDesc& desc, const Config& config, std::int64_t contiguous, DType type) {
  if (is_simt(desc) || type == DType::fp64) return 1;
  return is_multistage(config) || bits_of(type) < 16 ? blocks::cp_async_elements(contiguous, type)
                                                     : blocks::widest_vector(contiguous, type);
}

std::int64_t mainloop_bytes(const GemmDesc& desc, const Config& config) {
  const Problem& problem = desc.problem;
  std::int64_t stage = blocks::operand_bytes(problem, config);
  if (is_simt(desc) && !is_multistage(config)) {
    // A k-major tile is transposed on its way in, and skewed by one row of banks.
    constexpr std::int64_t kSkewBytes = 128;
    stage += (problem.a_is_k_major() ? kSkewBytes : 0) + (problem.b_is_k_major() ? kSkewBytes : 0);
  }
  return config.stages * stage;
}

// The epilogue passes a few padded rows from each row of warps at a time through the main loop's memory.
std::int64_t epilogue_bytes(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const DType accumulator = desc.problem.acc_dtype;
  int rows = 8;
  int padding = 256 / bits_of(accumulator);
  if (is_simt(desc)) {
    rows = config.block_m / resources.warps_m > config.block_n / resources.warps_n ? 8 : 4;
    padding = 4 * blocks::vector_elements(accumulator) + 1;
  } else if (is_volta(desc)) {
    rows = 16;
    padding = 64 / bits_of(accumulator);
  } else if (bits_of(desc.problem.out_dtype) * out_elements(desc, config, resources) == blocks::kVectorBits &&
             bits_of(desc.problem.out_dtype) >= 16 && bits_of(accumulator) == 32 &&
             (accumulator == DType::fp32 || desc.problem.out_dtype == DType::fp16)) {
    rows = 16;  // Whole vectors of floats go two fragments at a time.
  }
  return blocks::tile_bytes(std::int64_t{rows} * resources.warps_m, config.block_n + padding, accumulator);
}

const char* broken_tile_rule(const GemmDesc& desc, const Config& config) {
  const Problem& problem = desc.problem;
  const DType math = problem.math_dtype();
  // A thread keeps a bounds predicate for each of its accesses, in four words of sixteen.
  const auto too_many_accesses = [&](std::int64_t side, std::int64_t contiguous, DType type) {
    return side * config.block_k >
           std::int64_t{64} * 32 * config.warps * alignment_for(desc, config, contiguous, type);
  };
  if (too_many_accesses(config.block_m, problem.a_contiguous(), problem.dtype) ||
      too_many_accesses(config.block_n, problem.b_contiguous(), problem.b_dtype)) {
    return "a thread can make 64 loads for a tile at most; use more warps or a smaller tile";
  }
  if (is_simt(desc)) return config.block_k == 8 ? nullptr : "without matrix units, block_k must be 8";
  const std::int64_t row_bytes = blocks::tile_bytes(1, config.block_k, math);
  if (math == DType::fp64 || is_mixed(problem)) {
    if (row_bytes != 128) return "for fp64 and mixed types, block_k must span 128 bytes";
  } else if (row_bytes != 64 && (row_bytes != 128 || is_volta(desc))) {
    return "block_k must span 64 bytes, or from sm_75 on 128";
  }
  if (math == DType::fp64 && config.warps < 2) return "fp64 needs at least 2 warps";
  const std::int64_t least = std::min(blocks::tile_bytes(config.block_m, config.block_k, problem.dtype),
                                      blocks::tile_bytes(config.block_n, config.block_k, problem.b_dtype));
  if (least < std::int64_t{config.warps} * 32 * 16) {
    return "every thread must load 16 bytes of each tile; use fewer warps or a larger tile";
  }
  const auto too_short = [&](bool k_major, int side) {
    return !k_major && blocks::tile_bytes(1, side, math) < 128;
  };
  if (too_short(problem.a_is_k_major(), config.block_m) ||
      too_short(problem.b_is_k_major(), config.block_n)) {
    return "an operand that is not k-major needs a tile side of 128 bytes or more";
  }
  return nullptr;
}

const char* broken_rule(const GemmDesc& desc, const Config& config, bool divides) {
  const Problem& problem = desc.problem;
  if (config.cluster_m * config.cluster_n > 1) return "2.x kernels have no clusters, so it must be 1x1";
  if (config.schedule != Schedule{}) return "2.x kernels have no schedules; leave it out, or use cutlass3";
  if (config.instruction != Instruction{} && config.instruction != instruction_of(desc)) {
    return "the GPU and the types decide the instruction; leave it out";
  }
  if (config.stages < 2) return "there must be at least 2 stages";
  if (is_multistage(config) && !desc.gpu.arch.has_async_copy) return "before sm_80 there must be 2 stages";
  const bool has_two_stages =
      is_simt(desc) || (!is_mixed(problem) && (bits_of(problem.dtype) == 16 || is_integer(problem.dtype)));
  if (!is_multistage(config) && !has_two_stages) return "these types need at least 3 stages";
  if (!is_power_of_two(config.block_m) || !is_power_of_two(config.block_n)) {
    return "tile sides must be powers of two";
  }
  if (!divides)
    return "each warp's part of the tile would be too small or uneven; use fewer warps, in a power of two";
  if (config.split_k > 1 && problem.matrices() > 1) return "batched and grouped kernels cannot split k";
  return broken_tile_rule(desc, config);
}

Resources resources(const GemmDesc& desc, const Config& config) {
  const Problem& problem = desc.problem;
  const DType math = problem.math_dtype();
  const auto grid = blocks::divide_tile(config, config.warps, warp_step(desc, problem.a_is_k_major()),
                                        warp_step(desc, problem.b_is_k_major()));
  Resources resources;
  resources.threads = config.warps * 32;
  resources.warps_m = grid ? grid->m : config.warps;
  resources.warps_n = grid ? grid->n : std::int16_t{1};
  resources.shared_bytes = std::max(mainloop_bytes(desc, config), epilogue_bytes(desc, config, resources));
  if (problem.groups > 1) resources.shared_bytes += 16;  // The problem visitor's empty struct, aligned.

  // Accumulators, two instructions' operands, and without cp.async the next tiles.
  const std::int64_t warp_sides = config.block_m / resources.warps_m + config.block_n / resources.warps_n;
  const std::int64_t staged =
      is_multistage(config) ? 0 : std::int64_t{config.block_m + config.block_n} * config.block_k;
  const int depth = is_simt(desc) ? 6 : instruction_of(desc).k;
  resources.registers = blocks::fragment_registers(std::int64_t{config.block_m} * config.block_n,
                                                   problem.acc_dtype, resources.threads) +
                        blocks::fragment_registers(2 * warp_sides * depth, math, 32) +
                        blocks::fragment_registers(staged, math, resources.threads) + kAddressRegisters;
  resources.register_limit = blocks::register_limit(desc.gpu, resources.threads);
  resources.pipeline_stages = config.stages;
  resources.a_alignment = alignment_for(desc, config, problem.a_contiguous(), problem.dtype);
  resources.b_alignment = alignment_for(desc, config, problem.b_contiguous(), problem.b_dtype);
  resources.unit = is_simt(desc) ? MathUnit::vector : MathUnit::mma;
  resources.broken_rule = broken_rule(desc, config, grid.has_value());
  return resources;
}

Result<void> check_support(const GemmDesc& desc) {
  const Problem& problem = desc.problem;
  const Architecture& arch = desc.gpu.arch;
  if (arch.vendor != Vendor::nvidia) {
    return blocks::refuse_gpu(desc, Family::cutlass2, "It is for NVIDIA GPUs.");
  }
  const DType math = problem.math_dtype();
  const DType narrow = math == problem.dtype ? problem.b_dtype : problem.dtype;
  const bool upcasts = arch.has_async_copy && ((bits_of(math) == 16 && narrow == DType::int8) ||
                                               (math == DType::int8 && narrow == DType::int4));
  if (math == DType::fp4 || (is_mixed(problem) && !upcasts)) {
    return blocks::refuse_types(desc, Family::cutlass2, "");
  }
  if (problem.scales.any()) {
    return blocks::refuse_problem(desc, Family::cutlass2, "scales", "scales in the main loop", "");
  }
  if (bits_of(narrow) <= 8 && problem.layout != Layout::rc) {
    return blocks::refuse_problem(desc, Family::cutlass2, "layout", "8-bit or 4-bit operands in this layout",
                                  "Use layout rc, with k contiguous in both operands.");
  }
  return {};
}

Config complete(const GemmDesc& desc, Config config) {
  blocks::fill(config.block_m, 128);
  blocks::fill(config.block_n, 128);
  blocks::fill(config.block_k, usual_block_k(desc));
  blocks::fill(config.stages, desc.gpu.arch.has_async_copy ? 3 : 2);
  blocks::fill_launch(config);
  if (config.warps != 0) return config;
  // CUTLASS's own kernels give a warp 64x64 at most, and have four warps if they can.
  const std::int64_t area =
      std::int64_t{config.block_m} * config.block_n * bits_of(desc.problem.acc_dtype) / 32;
  config.warps = area > (is_simt(desc) ? 64 * 128 : 128 * 128) ? 8 : 4;
  while (config.warps > 1 && resources(desc, config).broken_rule != nullptr) config.warps /= 2;
  return config;
}

void list_tile(const GemmDesc& desc, Config config, std::vector<Config>& configs) {
  const int most_splits = desc.problem.matrices() > 1 ? 1 : kMostSplits;
  const int area = config.block_m * config.block_n;
  for (config.warps = 1; config.warps <= 8; config.warps *= 2) {
    // Under four warps leave schedulers idle, and a warp's tile under 16x32 starves the matrix unit.
    if ((config.warps < 4 && area > config.warps * 32 * 64) || area < config.warps * 16 * 32) continue;
    for (const std::int16_t stages : kStages) {
      config.stages = stages;
      const Resources needs = resources(desc, config);
      if (needs.shared_bytes > desc.gpu.shared_bytes_per_block) break;
      if (needs.broken_rule != nullptr || 4 * needs.registers > 5 * needs.register_limit) continue;
      blocks::append_launches(desc, config, most_splits, kOrders, configs);
    }
  }
}

void list(const GemmDesc& desc, std::vector<Config>& configs) {
  const Problem& problem = desc.problem;
  for (const int block_m : kSides) {
    for (const int block_n : kSides) {
      if (!blocks::suits(block_m, problem.rows(), 64) || !blocks::suits(block_n, problem.n, 64)) continue;
      for (const int depth : {1, 2}) {
        Config tile = blocks::tile_config(block_m, block_n, depth * usual_block_k(desc));
        blocks::fill_launch(tile);
        list_tile(desc, tile, configs);
      }
    }
  }
}

}  // namespace

Instruction instruction_of(const GemmDesc& desc) {
  const DType math = desc.problem.math_dtype();
  const int version = desc.gpu.arch.version;
  if (math == DType::fp32 || !desc.gpu.matrix_ops_per_cycle[math]) return kSimt;
  if (math == DType::fp64 || version < 75) return {.m = 8, .n = 8, .k = 4};
  const auto k = static_cast<std::uint8_t>((version < 80 ? 128 : 256) / bits_of(math));
  return {.m = static_cast<std::uint8_t>(version < 80 && is_integer(math) ? 8 : 16), .n = 8, .k = k};
}

int out_elements(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const Problem& problem = desc.problem;
  if (is_simt(desc) || problem.acc_dtype == DType::fp64) return 1;
  // Four threads share each row of a warp's tile.
  const int share = std::clamp(config.block_n / resources.warps_n / 4, 1, 8);
  return std::min<int>(share, blocks::widest_vector(problem.n, problem.out_dtype));
}

}  // namespace rooftile::cutlass2

namespace rooftile {

const FamilyRules kCutlass2Rules{.supports = cutlass2::check_support,
                                 .list = cutlass2::list,
                                 .complete = cutlass2::complete,
                                 .resources = cutlass2::resources,
                                 .widest_alignment = 32};

}  // namespace rooftile
