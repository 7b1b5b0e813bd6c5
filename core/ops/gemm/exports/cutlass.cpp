// A header with one namespace of CUTLASS types for each config, so that each can be pasted alone.
#include "core/ops/gemm/exports/cutlass.hpp"

#include <fmt/format.h>

namespace rooftile {
namespace cutlass_export {

std::string_view element_type(DType type) {
  constexpr EnumArray<DType, std::string_view> kTypes{
      {"double", "float", "cutlass::tfloat32_t", "cutlass::bfloat16_t", "cutlass::half_t",
       "cutlass::float_e4m3_t", "int8_t", "cutlass::float_e2m1_t", "cutlass::int4b_t", "int32_t"}};
  return kTypes[type];
}

std::string_view layout_type(bool row_major) {
  return row_major ? "cutlass::layout::RowMajor" : "cutlass::layout::ColumnMajor";
}

std::string target_of(const ExportInput& input) {
  return fmt::format("{}{}", input.desc.gpu.arch.version, input.family == Family::cutlass3 ? "a" : "");
}

}  // namespace cutlass_export

namespace {

constexpr std::string_view kIncludes2x = R"(#include <cutlass/epilogue/thread/linear_combination.h>
#include <cutlass/gemm/device/gemm_universal.h>
)";

constexpr std::string_view kIncludesGrouped2x = R"(#include <cutlass/gemm/device/gemm_grouped.h>
#include <cutlass/gemm/kernel/default_gemm_grouped.h>
)";

constexpr std::string_view kIncludes3x = R"(#include <cute/tensor.hpp>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
)";

std::string config_namespace(const ExportInput& input, const ChosenConfig& chosen, int number) {
  const Resources resources = rules_of(input.family).resources(input.desc, chosen.config);
  const std::string types = input.family == Family::cutlass2
                                ? cutlass_export::types_2x(input.desc, chosen.config, resources)
                                : cutlass_export::types_3x(input.desc, chosen.config);
  return fmt::format(R"(
// {config}: {remark}
namespace config{number} {{
{types}// Predicted for CUTLASS 4.3.
constexpr int kSharedBytes = {shared_bytes};
constexpr int kThreads = {threads};
}}  // namespace config{number}
)",
                     fmt::arg("config", config_text(chosen.config)), fmt::arg("remark", chosen.remark),
                     fmt::arg("number", number), fmt::arg("types", types),
                     fmt::arg("shared_bytes", resources.shared_bytes),
                     fmt::arg("threads", resources.threads));
}

}  // namespace

Result<ExportFiles> write_cutlass(const ExportInput& input) {
  std::string text = provenance_comment(input, "//");
  text += fmt::format("// nvcc -std=c++17 --expt-relaxed-constexpr -gencode arch=compute_{0},code=sm_{0}\n",
                      cutlass_export::target_of(input));
  text += input.family == Family::cutlass2 ? kIncludes2x : kIncludes3x;
  if (input.family == Family::cutlass2 && input.desc.problem.groups > 1) text += kIncludesGrouped2x;
  int number = 0;
  for (const ChosenConfig& chosen : input.configs) text += config_namespace(input, chosen, ++number);
  text += '\n' + cutlass_export::profiler_comment(input);

  ExportFiles result;
  result.files.push_back({.name = "gemm_configs.cuh", .text = std::move(text)});
  result.notes.emplace_back(
      "Each namespace ends in a Gemm type. The closing comment has the cutlass_profiler commands.");
  return result;
}

}  // namespace rooftile
