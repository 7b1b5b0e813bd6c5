#include <fmt/format.h>

#include "core/ops/gemm/exports/cutlass.hpp"
#include "core/ops/gemm/families/cutlass2.hpp"

namespace rooftile::cutlass_export {
namespace {

// The oldest architecture with the instruction and the pipeline: the templates know no later ones.
int arch_tag(const GemmDesc& desc, const Config& config, const Resources& resources) {
  if (resources.unit == MathUnit::vector) return config.stages > 2 ? 80 : 50;
  if (desc.problem.math_dtype() == DType::fp8) return 89;
  const int version = desc.gpu.arch.version;
  return version < 75 ? 70 : std::min(version, 80);
}

std::string_view operator_tag(const Problem& problem) {
  if (problem.dtype != problem.b_dtype) return "OpMultiplyAddMixedInputUpcast";
  return is_integer(problem.dtype) ? "OpMultiplyAddSaturate" : "OpMultiplyAdd";
}

}  // namespace

std::string types_2x(const GemmDesc& desc, const Config& config, const Resources& resources) {
  const Problem& problem = desc.problem;
  const Instruction instruction = cutlass2::instruction_of(desc);
  // Integer sums are scaled as floats, unless they leave as they are.
  const DType compute =
      is_integer(problem.acc_dtype) && problem.out_dtype != DType::int32 ? DType::fp32 : problem.acc_dtype;
  std::string text = fmt::format(
      R"(using ThreadblockShape = cutlass::gemm::GemmShape<{block_m}, {block_n}, {block_k}>;
using WarpShape = cutlass::gemm::GemmShape<{warp_m}, {warp_n}, {block_k}>;
using InstructionShape = cutlass::gemm::GemmShape<{mma_m}, {mma_n}, {mma_k}>;
constexpr int kStages = {stages};
using Swizzle = cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<{group_m}>;
using Epilogue = cutlass::epilogue::thread::LinearCombination<{out}, {out_elements}, {acc}, {compute}>;
)",
      fmt::arg("block_m", config.block_m), fmt::arg("block_n", config.block_n),
      fmt::arg("block_k", config.block_k), fmt::arg("warp_m", config.block_m / resources.warps_m),
      fmt::arg("warp_n", config.block_n / resources.warps_n), fmt::arg("mma_m", instruction.m),
      fmt::arg("mma_n", instruction.n), fmt::arg("mma_k", instruction.k), fmt::arg("stages", config.stages),
      fmt::arg("group_m", config.group_m), fmt::arg("out", element_type(problem.out_dtype)),
      fmt::arg("out_elements", cutlass2::out_elements(desc, config, resources)),
      fmt::arg("acc", element_type(problem.acc_dtype)), fmt::arg("compute", element_type(compute)));
  if (config.split_k > 1) {
    text += fmt::format(
        "constexpr int kSplitK = {};  // Pass it as batch_count, with GemmUniversalMode::kGemm.\n",
        config.split_k);
  }

  const std::string a =
      fmt::format("{}, {}", element_type(problem.dtype), layout_type(problem.a_is_k_major()));
  const std::string b =
      fmt::format("{}, {}", element_type(problem.b_dtype), layout_type(!problem.b_is_k_major()));
  const std::string rest = fmt::format(
      R"({}, {}, {},
    cutlass::arch::OpClass{}, cutlass::arch::Sm{},
    ThreadblockShape, WarpShape, InstructionShape, Epilogue, Swizzle, kStages)",
      element_type(problem.out_dtype), layout_type(true), element_type(problem.acc_dtype),
      resources.unit == MathUnit::vector ? "Simt" : "TensorOp", arch_tag(desc, config, resources));
  if (problem.groups > 1) {
    return text + fmt::format(R"(using Kernel = cutlass::gemm::kernel::DefaultGemmGrouped<
    {}, cutlass::ComplexTransform::kNone, {},
    {}, cutlass::ComplexTransform::kNone, {},
    {},
    cutlass::gemm::kernel::GroupScheduleMode::kDeviceOnly, cutlass::arch::{}>::GemmKernel;
using Gemm = cutlass::gemm::device::GemmGrouped<Kernel>;
)",
                              a, resources.a_alignment, b, resources.b_alignment, rest,
                              operator_tag(problem));
  }
  return text + fmt::format(R"(using Gemm = cutlass::gemm::device::GemmUniversal<
    {},
    {},
    {},
    /*AlignmentA=*/{}, /*AlignmentB=*/{}, cutlass::arch::{}>;
using Kernel = Gemm::GemmKernel;
)",
                            a, b, rest, resources.a_alignment, resources.b_alignment, operator_tag(problem));
}

}  // namespace rooftile::cutlass_export
