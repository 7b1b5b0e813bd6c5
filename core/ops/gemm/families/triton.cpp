// Triton's tiled matmul: the configs that people autotune over.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/base/arithmetic.hpp"
#include "core/ops/gemm/families/blocks.hpp"
#include "core/ops/gemm/families/families.hpp"
#include "core/ops/gemm/families/triton_memory.hpp"
#include "core/ops/gemm/families/triton_resources.hpp"

namespace rooftile {
namespace {

constexpr int kLeastSide = 16;
constexpr int kLargestSide = 256;
constexpr std::int16_t kMostStages = 6;

bool is_amd(const GemmDesc& desc) { return desc.gpu.arch.vendor == Vendor::amd; }

// The least power of two that covers `size`, within the bounds.
std::int16_t covering(std::int64_t size, int least, int most) {
  return static_cast<std::int16_t>(
      std::bit_ceil(static_cast<unsigned>(std::clamp<std::int64_t>(size, least, most))));
}

std::int16_t tallest_tile(const GemmDesc& desc) {
  // Hopper's and Blackwell's faster instructions start at 64 rows, so padding up to that can pay.
  const bool warp_groups = blocks::reads_shared(desc.gpu.arch.best_unit);
  return covering(desc.problem.rows(), std::max(warp_groups ? 64 : kLeastSide, triton::least_block_m(desc)),
                  kLargestSide);
}

int shallowest_tile(const GemmDesc& desc, std::int64_t k) {
  // A step of one instruction leaves nothing to overlap, so it suits only a short k.
  const int worthwhile = k > 128 && bits_of(desc.problem.math_dtype()) <= 16 ? 32 : 16;
  return std::max(triton::least_block_k(desc),
                  std::min(worthwhile, desc.problem.scales.deepest_step().value_or(worthwhile)));
}

bool suits_decode(const Config& tile) { return tile.block_m * tile.block_n <= 64 * 64; }

std::int16_t deepest_tile(const GemmDesc& desc, std::int64_t k, bool decode) {
  const int unscaled_most = decode ? 1024 : 256;
  // A step along k applies one scale, so it must stay inside a scale's group.
  const int least = triton::least_block_k(desc);
  return covering(
      k, least, std::clamp(desc.problem.scales.deepest_step().value_or(unscaled_most), least, unscaled_most));
}

// Each warp needs an instruction's worth of the tile, and no thread holds over 256 accumulators.
bool suits_warps(const GemmDesc& desc, int area, int warps) {
  const int accumulators = area / (warps * desc.gpu.warp_size);
  if (warps == 1) return area <= 32 * 32;
  if (warps == 16) return accumulators >= (is_amd(desc) ? 16 : 64);
  return accumulators >= (warps <= 4 ? 1 : 4) && accumulators <= 256;
}

// Tables of configs often have no column for the instruction, so a listed config must launch without it too.
LaunchSet launches_without_instruction(const GemmDesc& desc, Config config) {
  const auto fits = [&](std::int16_t split_k) {
    config.split_k = split_k;
    return triton::resources(desc, config).shared_bytes + desc.kernel.reserved_shared_bytes <=
           desc.gpu.shared_bytes_per_block;
  };
  return (fits(1) ? kUnsplit : 0) | (fits(2) ? kAllLaunches & ~kUnsplit : 0);
}

void list_instructions(const GemmDesc& desc, Config config, std::vector<FamilyKernel>& kernels) {
  // A split already supplies the parallelism that the extremes of warps are for.
  const LaunchSet allowed = config.warps == 1 || config.warps > 8 ? kUnsplit : kAllLaunches;
  kernels.push_back({.config = config, .allowed = allowed});
  // Left alone, Triton takes the 32x32 instruction wherever the tile allows.
  if (desc.gpu.arch.best_unit != MathUnit::mfma || std::min(config.block_m, config.block_n) < 32 ||
      desc.problem.math_dtype() == DType::fp64)
    return;
  const LaunchSet also_without = launches_without_instruction(desc, config);
  config.instruction = {.m = 16, .n = 16, .k = 0};
  kernels.push_back({.config = config, .allowed = allowed & also_without});
}

// Where the compiler does not pipeline, further stages are the same kernel again.
bool is_pipelined(const triton::Kernel& kernel) { return kernel.a.prefetched || kernel.b.prefetched; }

void list_tile(const GemmDesc& desc, Config config, std::vector<FamilyKernel>& kernels) {
  const std::int16_t most_stages = is_amd(desc) ? 4 : kMostStages;
  for (config.warps = 1; config.warps <= 16; config.warps *= 2) {
    if (!suits_warps(desc, config.block_m * config.block_n, config.warps) ||
        triton::broken_rule(desc, config) != nullptr)
      continue;
    for (config.stages = 1; config.stages <= most_stages; ++config.stages) {
      const triton::Kernel kernel = triton::plan_kernel(desc, config);
      // The model favours one warp on the vector units, for its few reads of shared memory. No timing does.
      if (config.warps == 1 && kernel.unit == MathUnit::vector) break;
      if (config.stages > 1 && !is_pipelined(kernel)) break;
      const triton::SharedMemory memory = triton::shared_memory(kernel);
      if (memory.bytes <= desc.gpu.shared_bytes_per_block) list_instructions(desc, config, kernels);
      // One that probably cannot fit would be offered, so it is not listed.
      if (memory.least_bytes > desc.gpu.shared_bytes_per_block)
        kernels.push_back({.config = config, .allowed = kUsualLaunch, .only_counted = true});
    }
  }
}

void list_kernels(const GemmDesc& desc, std::vector<FamilyKernel>& kernels) {
  Config tile;
  blocks::fill_launch(tile);
  const auto shallowest = static_cast<std::int16_t>(shallowest_tile(desc, 1));
  for (tile.block_m = kLeastSide; tile.block_m <= kLargestSide; tile.block_m *= 2) {
    for (tile.block_n = kLeastSide; tile.block_n <= kLargestSide; tile.block_n *= 2) {
      const std::int16_t deepest = deepest_tile(desc, kMaxDimension, suits_decode(tile));
      for (tile.block_k = shallowest; tile.block_k <= deepest; tile.block_k *= 2)
        list_tile(desc, tile, kernels);
    }
  }
}

// A tile's launches that are worth weighing, for each count of stages.
std::array<LaunchSet, kMostStages + 1> tile_launches(const GemmDesc& desc, const Config& tile,
                                                     bool overflows_l2) {
  const Problem& problem = desc.problem;
  const std::int64_t tile_rows = ceil_div(problem.rows(), tile.block_m);
  const std::int64_t tiles = blocks::count_tiles(problem, tile);
  const std::int64_t steps = ceil_div(problem.k, tile.block_k);

  // Splitting pays while SMs would idle, and each part still has a loop to pipeline. Of the splits that leave
  // most of the GPU idle, only the largest can win.
  constexpr int kLargestSplit = 64;
  const std::int64_t sms = desc.gpu.sms;
  LaunchSet splits = kUnsplit;
  for (std::int64_t split = 2; split <= kLargestSplit && tiles < 2 * sms; split *= 2) {
    if (steps < 2 * split || problem.k < 128 * split || tiles * split > 4 * sms) break;
    if (tiles * split * 2 <= sms) splits = kUnsplit;
    splits |= at_split_k(static_cast<unsigned>(split));
  }

  // Tile order matters once the operands overflow L2, and small tiles never win on such problems.
  LaunchSet orders = at_group_m(kDefaultGroupM);
  if (tile_rows > 4 && tiles > sms && tile.block_m * tile.block_n >= 128 * 128 && overflows_l2)
    orders |= at_group_m(4) | (tile_rows > 8 ? at_group_m(16) : 0) | (tile_rows > 16 ? at_group_m(32) : 0);

  // More stages than a part has steps, and one, would hold nothing.
  std::array<LaunchSet, kMostStages + 1> by_stages{};
  unsigned most = kLargestSplit;
  for (std::int64_t stages = 1; stages <= kMostStages; ++stages) {
    while (most > 0 && steps <= (stages - 2) * most) most /= 2;
    by_stages[static_cast<std::size_t>(stages)] = splits & orders & splits_up_to(most);
  }
  return by_stages;
}

void list_launches(const GemmDesc& desc, std::span<const FamilyKernel> kernels,
                   std::span<LaunchSet> launches) {
  const Problem& problem = desc.problem;
  const std::int16_t tallest = tallest_tile(desc);
  const std::int16_t widest = covering(problem.n, kLeastSide, kLargestSide);
  const int shallowest = shallowest_tile(desc, problem.k);
  const std::int16_t deepest = deepest_tile(desc, problem.k, false);
  const std::int16_t deepest_small = deepest_tile(desc, problem.k, problem.rows() <= 64);
  const bool overflows_l2 = problem.compulsory_bytes() > desc.gpu.l2_bytes;
  for (std::size_t i = 0; i < kernels.size();) {
    const Config& tile = kernels[i].config;
    const bool suits = tile.block_m <= tallest && tile.block_n <= widest && tile.block_k >= shallowest &&
                       tile.block_k <= (suits_decode(tile) ? deepest_small : deepest);
    const auto by_stages =
        suits ? tile_launches(desc, tile, overflows_l2) : std::array<LaunchSet, kMostStages + 1>{};
    const LaunchSet counted = suits ? kUsualLaunch : 0;
    for (; i < kernels.size(); ++i) {
      const auto& [config, allowed, only_counted] = kernels[i];
      if (config.block_k != tile.block_k || config.block_n != tile.block_n || config.block_m != tile.block_m)
        break;
      launches[i] = only_counted ? counted : allowed & by_stages[static_cast<std::size_t>(config.stages)];
    }
  }
}

constexpr KernelLister kTritonLister{.kernels = list_kernels, .launches = list_launches};

// Triton's own default, or as many fewer as it takes to fit.
Config with_stages(const GemmDesc& desc, Config config) {
  if (config.stages != 0) return config;
  const std::int64_t room = desc.gpu.shared_bytes_per_block - desc.kernel.reserved_shared_bytes;
  config.stages = is_amd(desc) ? 2 : 3;
  if (!is_pipelined(triton::plan_kernel(desc, config))) config.stages = 1;
  while (config.stages > 1 && triton::resources(desc, config).shared_bytes > room) --config.stages;
  return config;
}

// Triton's own default is four. People give eight to a large tile, and wherever four would spill.
int usual_warps(const GemmDesc& desc, Config config) {
  if (config.block_m * config.block_n > 128 * 128) return 8;
  const auto spilled = [&](std::int16_t warps) {
    config.warps = warps;
    const Resources needs = triton::resources(desc, with_stages(desc, config));
    return std::max(0, needs.registers - needs.register_limit) * warps;
  };
  return spilled(8) < spilled(4) ? 8 : 4;
}

Config complete(const GemmDesc& desc, Config config) {
  const Problem& problem = desc.problem;
  using blocks::fill;
  fill(config.block_m, covering(problem.rows(), std::max(kLeastSide, triton::least_block_m(desc)), 128));
  fill(config.block_n, covering(problem.n, kLeastSide, 128));
  const int least_k = triton::least_block_k(desc);
  const int usual_k = 512 / bits_of(problem.math_dtype());
  const int most_k = std::min(usual_k, problem.scales.deepest_step().value_or(usual_k));
  fill(config.block_k, covering(problem.k, least_k, std::max(least_k, most_k)));
  blocks::fill_launch(config);
  if (config.warps == 0) config.warps = blocks::saturate(usual_warps(desc, config));
  return with_stages(desc, config);
}

void list(const GemmDesc& desc, std::vector<Config>& configs) { kTritonLister.list(desc, configs); }

// tl.dot_scaled takes e4m3 scales only where the matrix instruction does.
Result<void> check_nvfp4(const GemmDesc& desc) {
  const Architecture& arch = desc.gpu.arch;
  if (desc.problem.dtype != DType::fp4) {
    return fail(ErrorCode::unsupported_type, "scales",
                fmt::format("Triton applies nvfp4 scales only to fp4 by fp4, and A is {}.",
                            name_of(desc.problem.dtype)));
  }
  if (!arch.is_sm(100, 129))
    return blocks::refuse_problem(desc, Family::triton, "scales", "nvfp4 scales", "Use mxfp4.");
  if (arch.is_sm(120, 129) && desc.kernel.triton_release < Release{.major_number = 3, .minor_number = 6}) {
    return fail(ErrorCode::unsupported_type, "triton_release",
                fmt::format("Triton {} cannot compile nvfp4 scales for the {}. Use release 3.6 or later.",
                            release_text(desc.kernel.triton_release), desc.gpu.name));
  }
  return {};
}

Result<void> check_types(const GemmDesc& desc) {
  const Problem& problem = desc.problem;
  const DType math = problem.math_dtype();
  const Release release = desc.kernel.triton_release;
  if (math == DType::int4) {
    return fail(ErrorCode::unsupported_type, "dtype",
                "Triton has no int4 product. For 4-bit weights under 16-bit activations, use w4a16 or awq.");
  }
  if (math == DType::fp64 && release <= triton::kOldestCompiled) {
    return fail(
        ErrorCode::unsupported_type, "dtype",
        fmt::format("Triton {} has no fp64 product. Use release 3.5 or later.", release_text(release)));
  }
  if (math == DType::int8 && triton::ignores_tensor_cores(desc.gpu.arch, release)) {
    return fail(ErrorCode::unsupported_type, "dtype",
                fmt::format("Triton {} cannot compile an int8 product for the {}. Use fp16.",
                            release_text(release), desc.gpu.name));
  }
  if (problem.scales.is_mx() &&
      (is_integer(problem.dtype) || is_integer(problem.b_dtype) || bits_of(math) > 16)) {
    return fail(
        ErrorCode::unsupported_type, "scales",
        "Triton applies mx scales to fp4, fp8, bf16 and fp16 operands only. Use block or group scales.");
  }
  if (const auto step = problem.scales.deepest_step(); step && *step < triton::least_block_k(desc)) {
    return fail(ErrorCode::unsupported_type, "group_size",
                fmt::format("Triton steps through these types {} elements at a time or more, so group_size "
                            "must be a multiple of that.",
                            triton::least_block_k(desc)));
  }
  return problem.scales.is_nvfp4() ? check_nvfp4(desc) : Result<void>();
}

Result<void> check_support(const GemmDesc& desc) {
  if (desc.kernel.uses_tma() && !desc.gpu.arch.has_tma) {
    return fail(
        ErrorCode::unsupported_family, "form",
        fmt::format("The {} has no TMA unit, which needs sm_90 or later. Use the plain or persistent form.",
                    desc.gpu.name));
  }
  return check_types(desc);
}

}  // namespace

const FamilyRules kTritonRules{.supports = check_support,
                               .list = list,
                               .complete = complete,
                               .resources = triton::resources,
                               .widest_alignment = 32,
                               .lister = &kTritonLister};

}  // namespace rooftile
