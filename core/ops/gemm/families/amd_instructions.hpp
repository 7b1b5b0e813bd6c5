// AMD's MFMA and WMMA shapes, and the registers that feeding them takes. For CK and Tensile.
#pragma once

#include <optional>
#include <span>

#include "core/ops/gemm/families/blocks.hpp"

namespace rooftile {

// The square shapes that multiply this type, deepest first; empty if there are none.
std::span<const Instruction> amd_instructions(const Architecture& arch, DType type);

// The 16x16 and 32x32 shapes that run at the full rate.
std::span<const Instruction> deepest_amd_instructions(const Architecture& arch, DType type);

// The deepest 16x16 shape, which divides the most tiles; 16x16x16 where there is none.
Instruction usual_amd_instruction(const Architecture& arch, DType type);

bool has_amd_instruction(const Architecture& arch, DType type, Instruction instruction);

// Divides the tile among the warps in whole instructions. Empty if no division does.
std::optional<blocks::WarpGrid> amd_warp_grid(const Config& config, int warps);

// `usual`, halved until the tile has whole instructions for each warp.
int amd_warps(const Config& config, int usual);

// A thread's accumulators, two instructions' worth of operands, and its part of the next tiles on their way
// to LDS. Reads the threads and the warp grid from `resources`.
std::int32_t amd_tile_registers(const GemmDesc& desc, const Config& config, const Resources& resources);

}  // namespace rooftile
