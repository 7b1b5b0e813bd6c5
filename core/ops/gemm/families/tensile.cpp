// Tensile, the assembly generator behind hipBLASLt. In its terms the tile is MacroTile and DepthU, `stages`
// counts LDS buffers, split_k is GlobalSplitU, and group_m is WorkGroupMapping.
#include <array>
#include <bit>
#include <span>

#include "core/ops/gemm/families/amd_instructions.hpp"
#include "core/ops/gemm/families/blocks.hpp"
#include "core/ops/gemm/families/completion.hpp"
#include "core/ops/gemm/families/families.hpp"

namespace rooftile::tensile {
namespace {

constexpr int kMostSplits = 16;
constexpr std::array kSides{16, 32, 48, 64, 96, 128, 160, 176, 192, 208, 224, 240, 256, 320, 384, 512};
constexpr std::array kDepthsBytes{64, 128, 256, 512};
constexpr int kAddressRegisters = 32;

// Rows are padded against bank conflicts, typically by 16 bytes in 256. A kernel may have none, or twice
// that.
constexpr std::int64_t padding_of(std::int64_t bytes) { return bytes / 16; }

// A narrower operand is converted before it is written to LDS.
std::int64_t buffer_bytes(const Problem& problem, const Config& config) {
  const std::int64_t rows = config.block_m + config.block_n;
  const std::int64_t scales = problem.scales.is_mx() ? rows * config.block_k / problem.scales.b.group_k : 0;
  return blocks::tile_bytes(rows, config.block_k, problem.math_dtype()) + scales;
}

bool has_room(const GemmDesc& desc, const Config& config, int buffers) {
  const std::int64_t bytes = buffers * buffer_bytes(desc.problem, config);
  return bytes + 2 * padding_of(bytes) + desc.kernel.reserved_shared_bytes <= desc.gpu.shared_bytes_per_block;
}

// Two buffers are swapped with an exclusive or, so the second starts at a power of two if there is room.
std::int64_t usual_bytes(const GemmDesc& desc, const Config& config, int buffers) {
  const std::int64_t plain = buffer_bytes(desc.problem, config);
  const std::int64_t padded = plain + padding_of(plain);
  const std::int64_t spaced =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(padded))) + padded;
  const bool is_spaced =
      buffers == 2 && spaced + desc.kernel.reserved_shared_bytes <= desc.gpu.shared_bytes_per_block;
  return is_spaced ? spaced : buffers * padded;
}

// Loads that go straight to LDS need a second buffer. Otherwise it is worth having only if it keeps few other
// blocks off the compute unit.
int usual_buffers(const GemmDesc& desc, const Config& config) {
  if (desc.gpu.arch.has_async_copy) return has_room(desc, config, 2) ? 2 : 1;
  return 4 * usual_bytes(desc, config, 2) <= desc.gpu.shared_bytes_per_block ? 2 : 1;
}

Result<void> check_support(const GemmDesc& desc) {
  const Problem& problem = desc.problem;
  if (desc.gpu.arch.vendor != Vendor::amd) {
    return blocks::refuse_gpu(desc, Family::tensile, "It is for AMD GPUs.");
  }
  const bool half_by_fp8 =
      bits_of(problem.math_dtype()) == 16 && (problem.dtype == DType::fp8 || problem.b_dtype == DType::fp8);
  if ((problem.dtype != problem.b_dtype && !half_by_fp8) || problem.dtype == DType::int4 ||
      amd_instructions(desc.gpu.arch, problem.math_dtype()).empty()) {
    return blocks::refuse_types(desc, Family::tensile, "Use fp16 or bf16 for both.");
  }
  const bool has_mx = desc.gpu.supports(DType::fp4) && bits_of(problem.math_dtype()) <= 8;
  if (problem.scales.any() && (!problem.scales.is_mx() || !has_mx)) {
    return blocks::refuse_problem(desc, Family::tensile, "scales", "these scales", "");
  }
  return {};
}

Config fill_in(const GemmDesc& desc, Config config) {
  const DType math = desc.problem.math_dtype();
  blocks::fill(config.block_m, 128);
  blocks::fill(config.block_n, 128);
  if (config.instruction == Instruction{}) config.instruction = usual_amd_instruction(desc.gpu.arch, math);
  blocks::fill(config.block_k, 128 * 8 / bits_of(math));
  blocks::fill(config.stages, usual_buffers(desc, config));
  blocks::fill(config.warps, amd_warps(config, 4));  // One for each SIMD.
  blocks::fill_launch(config);
  return config;
}

Config complete(const GemmDesc& desc, Config config) {
  return complete_with_instruction(desc, Family::tensile, fill_in, config);
}

const char* broken_rule(const GemmDesc& desc, const Config& config, bool divides) {
  if (!has_amd_instruction(desc.gpu.arch, desc.problem.math_dtype(), config.instruction)) {
    return "the GPU has no such matrix instruction for this type; leave the instruction out";
  }
  if (!divides)
    return "each wave's part of the tile must be whole instructions; change the tile or the warps";
  if (config.block_k % config.instruction.k != 0) return "block_k must be a multiple of the instruction's k";
  if (config.stages > 2 && !desc.gpu.arch.has_async_copy)
    return "on this GPU Tensile keeps 1 or 2 stages in LDS";
  if (config.cluster_m * config.cluster_n > 1) return "Tensile has no clusters, so the cluster must be 1x1";
  if (config.schedule.mainloop != Mainloop::plain) return "that schedule is another family's; leave it out";
  return nullptr;
}

Resources resources(const GemmDesc& desc, const Config& config) {
  const Problem& problem = desc.problem;
  const auto grid = amd_warp_grid(config, config.warps);
  const std::int64_t bytes = config.stages * buffer_bytes(problem, config);

  Resources resources;
  resources.shared_bytes = usual_bytes(desc, config, config.stages);
  resources.shared_error_below = blocks::saturate<std::int32_t>(resources.shared_bytes - bytes);
  resources.shared_error_above = blocks::saturate<std::int32_t>(
      std::max<std::int64_t>(0, bytes + 2 * padding_of(bytes) - resources.shared_bytes));
  resources.threads = config.warps * desc.gpu.warp_size;
  resources.warps_m = grid ? grid->m : config.warps;
  resources.warps_n = grid ? grid->n : std::int16_t{1};
  resources.registers = amd_tile_registers(desc, config, resources) + kAddressRegisters;
  resources.register_limit = blocks::register_limit(desc.gpu, resources.threads);
  // With one buffer, the next tiles are still fetched ahead, into registers.
  resources.pipeline_stages = std::max<std::int16_t>(2, config.stages);
  resources.unit = desc.gpu.arch.best_unit;
  resources.broken_rule = broken_rule(desc, config, grid.has_value());
  return resources;
}

void list_depths(const GemmDesc& desc, Config tile, std::vector<FamilyKernel>& kernels) {
  for (const int depth_bytes : kDepthsBytes) {
    tile.block_k = blocks::saturate(depth_bytes * 8 / bits_of(desc.problem.math_dtype()));
    const Config config = complete(desc, tile);
    if (!has_room(desc, config, config.stages)) break;
    const Resources needs = resources(desc, config);
    // The generator rejects a kernel that runs out of registers; it cannot spill.
    if (needs.broken_rule != nullptr || needs.registers > needs.register_limit) continue;
    // Tuned libraries leave SIMDs idle only on tiny tiles.
    if (config.warps < 4 && config.block_m * config.block_n > 32 * 64) continue;
    kernels.push_back({.config = config});
  }
}

void list_kernels(const GemmDesc& desc, std::vector<FamilyKernel>& kernels) {
  for (const Instruction instruction : deepest_amd_instructions(desc.gpu.arch, desc.problem.math_dtype())) {
    for (const int block_m : kSides) {
      for (const int block_n : kSides) {
        if (block_m % instruction.m != 0 || block_n % instruction.n != 0) continue;
        Config tile = blocks::tile_config(block_m, block_n, 0);
        tile.instruction = instruction;
        list_depths(desc, tile, kernels);
      }
    }
  }
}

void list_launches(const GemmDesc& desc, std::span<const FamilyKernel> kernels,
                   std::span<LaunchSet> launches) {
  const Problem& problem = desc.problem;
  const int usual_depth = 128 * 8 / bits_of(problem.math_dtype());
  const blocks::LaunchRules rules(desc, kMostSplits);
  for (std::size_t first = 0, end = 0; first < kernels.size(); first = end) {
    const Config& tile = kernels[first].config;
    while (end < kernels.size() && kernels[end].config.block_m == tile.block_m &&
           kernels[end].config.block_n == tile.block_n)
      ++end;
    if (!blocks::suits(tile.block_m, problem.rows(), 32) || !blocks::suits(tile.block_n, problem.n, 32))
      continue;
    const blocks::LaunchRules::Grid grid = rules.grid_of(tile);
    const LaunchSet orders = (grid.orders_differ(4, kDefaultGroupM) ? at_group_m(4) : 0) |
                             (grid.orders_differ(16, kDefaultGroupM) ? at_group_m(16) : 0);
    for (std::size_t i = first; i < end; ++i) {
      const int block_k = kernels[i].config.block_k;
      if (!blocks::suits(block_k, problem.k, usual_depth)) continue;
      launches[i] =
          (splits_up_to(rules.most_splits(grid, block_k)) & at_group_m(kDefaultGroupM)) | (kUnsplit & orders);
    }
  }
}

constexpr KernelLister kLister{.kernels = list_kernels, .launches = list_launches};

void list(const GemmDesc& desc, std::vector<Config>& configs) { kLister.list(desc, configs); }

}  // namespace
}  // namespace rooftile::tensile

namespace rooftile {

const FamilyRules kTensileRules{.supports = tensile::check_support,
                                .list = tensile::list,
                                .complete = tensile::complete,
                                .resources = tensile::resources,
                                .widest_alignment = 1,
                                .lister = &tensile::kLister};

}  // namespace rooftile
