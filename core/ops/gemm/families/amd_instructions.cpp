#include "core/ops/gemm/families/amd_instructions.hpp"

#include <array>

#include "core/ops/gemm/families/blocks.hpp"

namespace rooftile {
namespace {

constexpr Instruction square(std::uint8_t side, std::uint8_t k) { return {.m = side, .n = side, .k = k}; }

// Each generation of MFMA doubled the depth and kept the older shapes, so every list is a run of this one.
constexpr std::array kMfma{square(16, 128), square(32, 64), square(16, 64), square(32, 32),
                           square(16, 32),  square(32, 16), square(16, 16), square(32, 8),
                           square(16, 8),   square(32, 4),  square(16, 4),  square(32, 2)};
constexpr std::array kWmma{square(16, 128), square(16, 64), square(16, 32), square(16, 16), square(16, 4)};

// The shapes from one 16x16 depth down to another, each with the 32x32 shape of half its depth.
std::span<const Instruction> run(std::span<const Instruction> shapes, std::uint8_t deepest,
                                 std::uint8_t shallowest) {
  const auto first = std::ranges::find(shapes, square(16, deepest));
  auto last = std::ranges::find(shapes, square(16, shallowest)) + 1;
  if (last != shapes.end() && last->m == 32) ++last;
  return {first, last};
}

std::span<const Instruction> mfma_instructions(int version, DType type) {
  const bool cdna4 = version >= 0x950;
  const bool cdna3 = version >= 0x940;
  switch (type) {
    case DType::fp64:
      return run(kMfma, 4, 4).first(version >= 0x90a ? 1 : 0);
    case DType::fp32:
      return run(kMfma, 4, 4);
    case DType::tf32:
      return cdna3 ? run(kMfma, 8, 8) : run(kMfma, 4, 4);
    case DType::bf16:
    case DType::fp16:
      return run(kMfma, cdna4 ? 32 : 16, 16);
    case DType::int8:
      return cdna3 ? run(kMfma, cdna4 ? 64 : 32, 32) : run(kMfma, 16, 16);
    case DType::fp8:
      if (cdna3) return run(kMfma, cdna4 ? 128 : 32, 32);
      return {};
    case DType::fp4:
      if (cdna4) return run(kMfma, 128, 128);
      return {};
    default:
      return {};
  }
}

std::span<const Instruction> wmma_instructions(int version, DType type) {
  if (version < 0x1250) {
    const bool has_type =
        bits_of(type) == 16 || type == DType::int8 || (type == DType::fp8 && version >= 0x1200);
    return run(kWmma, 16, 16).first(has_type ? 1 : 0);
  }
  switch (type) {
    case DType::fp32:
      return run(kWmma, 4, 4);
    case DType::bf16:
    case DType::fp16:
      return run(kWmma, 32, 32);
    case DType::int8:
      return run(kWmma, 64, 64);
    case DType::fp8:
      return run(kWmma, 128, 64);
    case DType::fp4:
      return run(kWmma, 128, 128);
    default:
      return {};
  }
}

}  // namespace

std::span<const Instruction> amd_instructions(const Architecture& arch, DType type) {
  if (arch.vendor != Vendor::amd) return {};
  return arch.best_unit == MathUnit::mfma ? mfma_instructions(arch.version, type)
                                          : wmma_instructions(arch.version, type);
}

std::span<const Instruction> deepest_amd_instructions(const Architecture& arch, DType type) {
  const auto shapes = amd_instructions(arch, type);
  return shapes.first(std::min<std::size_t>(shapes.size(), arch.best_unit == MathUnit::mfma ? 2 : 1));
}

Instruction usual_amd_instruction(const Architecture& arch, DType type) {
  const auto shapes = amd_instructions(arch, type);
  return shapes.empty() ? square(16, 16) : shapes.front();
}

bool has_amd_instruction(const Architecture& arch, DType type, Instruction instruction) {
  const auto shapes = amd_instructions(arch, type);
  return std::ranges::find(shapes, instruction) != shapes.end();
}

std::optional<blocks::WarpGrid> amd_warp_grid(const Config& config, int warps) {
  return blocks::divide_tile(config, warps, std::max<int>(1, config.instruction.m),
                             std::max<int>(1, config.instruction.n));
}

int amd_warps(const Config& config, int usual) {
  int warps = usual;
  while (warps > 1 && !amd_warp_grid(config, warps)) warps /= 2;
  return warps;
}

std::int32_t amd_tile_registers(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const Problem& problem = desc.problem;
  const DType math = problem.math_dtype();
  const std::int64_t wave_sides = config.block_m / resources.warps_m + config.block_n / resources.warps_n;
  const std::int64_t depth = std::min<std::int64_t>(config.block_k, std::int64_t{2} * config.instruction.k);
  const std::int64_t staged = std::int64_t{config.block_m + config.block_n} * config.block_k;
  return blocks::fragment_registers(std::int64_t{config.block_m} * config.block_n, problem.acc_dtype,
                                    resources.threads) +
         blocks::fragment_registers(wave_sides * depth, math, desc.gpu.warp_size) +
         (desc.gpu.arch.has_async_copy ? 0 : blocks::fragment_registers(staged, math, resources.threads));
}

}  // namespace rooftile
