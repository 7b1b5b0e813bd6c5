// The parts of the CUTLASS export: types for each API, and the profiler's commands.
#pragma once

#include <string>
#include <string_view>

#include "core/ops/gemm/exports/writers.hpp"

namespace rooftile::cutlass_export {

// "cutlass::bfloat16_t"
std::string_view element_type(DType type);

// "cutlass::layout::RowMajor"
std::string_view layout_type(bool row_major);

// Each gives the body of one config's namespace, ending in `Kernel` and `Gemm`.
std::string types_2x(const GemmDesc& desc, const Config& config, const Resources& resources);
std::string types_3x(const GemmDesc& desc, const Config& config);

// The persistent scheduler's max_swizzle_size, which counts clusters.
int swizzle_size(const Config& config);

// The compiler's target as CUTLASS_NVCC_ARCHS takes it: "80", "90a".
std::string target_of(const ExportInput& input);

// A block comment with the commands that build the profiler with these kernels alone, and time each.
std::string profiler_comment(const ExportInput& input);

}  // namespace rooftile::cutlass_export
