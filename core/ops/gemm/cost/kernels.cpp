#include "core/ops/gemm/cost/kernels.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/model/correction.hpp"
#include "core/model/occupancy.hpp"
#include "core/ops/gemm/cost/work.hpp"

namespace rooftile {
namespace {

constexpr double kWidestAccessBytes = 16;
constexpr double kCacheLineBytes = 128;

MatrixAccess matrix_access(const GemmDesc& desc, DType type, std::int64_t contiguous, bool k_major) {
  const double bytes = bytes_of(type);
  const double row_alignment = static_cast<double>(alignment_of(contiguous)) * bytes;
  // Told nothing of its sizes, a compiler loads element by element.
  const double known_alignment = desc.kernel.divisible_by_16.value_or(true) ? row_alignment : bytes;
  return {.bytes = static_cast<float>(bytes),
          .k_major = k_major,
          .extra_instructions = static_cast<float>(
              (kWidestAccessBytes / std::clamp(known_alignment, 1.0, kWidestAccessBytes)) - 1),
          .misalignment = static_cast<float>(1 - std::min(row_alignment / kCacheLineBytes, 1.0)),
          .converted = bits_of(type) < bits_of(desc.problem.math_dtype())};
}

ROOFTILE_INLINE auto shape_features(const GemmInputs& gemm) {
  const auto log2 = [](float value) { return rough_log2(value)[0]; };
  // Libraries choose their kernels by how much of the last 64 rows a problem fills.
  const float last_rows = gemm.m - (64 * (ceil(Lanes(gemm.m / 64))[0] - 1));
  return std::to_array<Named<float>>({
      {"log_m", log2(gemm.m)},
      {"log_n", log2(gemm.n)},
      {"log_k", log2(gemm.k)},
      {"log_footprint", log2(gemm.compulsory_bytes / gemm.machine.cache_bytes)},
      {"log_a_bytes", log2(gemm.a.bytes)},
      {"log_c_bytes", log2(gemm.c.bytes)},
      {"a_k_major", gemm.a.k_major ? 1.0F : 0.0F},
      {"b_k_major", gemm.b.k_major ? 1.0F : 0.0F},
      {"log_a_instructions", log2(1 + gemm.a.extra_instructions)},
      {"log_b_instructions", log2(1 + gemm.b.extra_instructions)},
      {"log_c_instructions", log2(1 + gemm.c.extra_instructions)},
      {"a_misalignment", gemm.a.misalignment},
      {"b_misalignment", gemm.b.misalignment},
      {"c_misalignment", gemm.c.misalignment},
      {"last_rows_fill", std::clamp(last_rows / 64, 0.0F, 1.0F)},
      {"log_small_m", std::min(log2(gemm.m), 5.0F)},
  });
}

ROOFTILE_INLINE auto tile_features(const GemmInputs& gemm, const GemmBatch& kernel) {
  const Tiling tiling = tiling_of(gemm, kernel);
  return std::array<Named<Lanes>, 8>{{
      {"log_block_m", rough_log2(kernel.block_m)},
      {"log_block_n", rough_log2(kernel.block_n)},
      {"log_block_k", rough_log2(kernel.block_k)},
      {"log_cluster_m", rough_log2(kernel.cluster_m)},
      {"log_cluster_n", rough_log2(kernel.cluster_n)},
      {"log_split_k", rough_log2(kernel.split_k)},
      {"row_fill", 2 * tiling.a.inside / kernel.block_m},
      {"column_fill", 2 * tiling.b.inside / kernel.block_n},
  }};
}

}  // namespace

const Operation& gemm_operation() {
  static const Operation operation{.parameters = kGemmParameters,
                                   .problem_features = names_in(shape_features({})),
                                   .kernel_features = names_in(tile_features({}, GemmBatch())),
                                   .axes = names_in(position_of({}, {}))};
  return operation;
}

std::array<Named<double>, 6> position_of(const Problem& problem, const Config& config) {
  const auto real = [](std::int64_t size) { return static_cast<double>(size); };
  return {{{"m", real(problem.m)},
           {"n", real(problem.n)},
           {"k", real(problem.k)},
           {"matrices", real(problem.matrices())},
           {"bits", real(bits_of(problem.math_dtype()))},
           {"tile_area", real(config.block_m) * config.block_n}}};
}

GemmInputs gemm_inputs(const GemmDesc& desc) {
  const Problem& problem = desc.problem;
  GemmInputs gemm{model_inputs(desc.gpu, {.math_dtype = problem.math_dtype(),
                                          .acc_dtype = problem.acc_dtype,
                                          .flops = problem.operations(),
                                          .compulsory_bytes = problem.compulsory_bytes()})};
  gemm.m = static_cast<float>(problem.rows());
  gemm.n = static_cast<float>(problem.n);
  gemm.k = static_cast<float>(problem.k);
  gemm.matrices = static_cast<float>(problem.matrices());
  gemm.a = matrix_access(desc, problem.dtype, problem.a_contiguous(), problem.a_is_k_major());
  gemm.b = matrix_access(desc, problem.b_dtype, problem.b_contiguous(), problem.b_is_k_major());
  gemm.c = matrix_access(desc, problem.out_dtype, problem.n, false);
  gemm.c_passes = problem.accumulate ? 2 : 1;
  gemm.accumulator_bytes = static_cast<float>(bytes_of(problem.acc_dtype));
  // Tensor cores apply the narrow scales themselves.
  if (const Quantisation& scales = problem.scales.b;
      scales.is_scaled() && scales.scale_type == ScaleType::fp32)
    gemm.scalings_per_k = 1.0F / static_cast<float>(scales.group_k);
  gemm.async_copy_aligned = std::max(gemm.a.extra_instructions, gemm.b.extra_instructions) < 4;
  // No timing has mixed operands, and no feature would show them as new.
  if (gemm.a.converted || gemm.b.converted) gemm.untimed_distance = 3 * kHalfStrengthDistance;
  return gemm;
}

void GemmKernels::describe(std::span<const float> parameters, std::span<Work> work) const {
  with_widest_vectors([&, work]() ROOFTILE_INLINE_LAMBDA {
    const GemmParameters p(parameters);
    const GemmInputs gemm = inputs_;
    const GemmBatch* kernels = packed_->batches.data();
    for (std::size_t i = 0; i < work.size(); ++i) {
      const GemmBatch& kernel = kernels[i];
      const Tiling tiling = tiling_of(gemm, kernel);
      work[i].block = &kernel.block;
      work[i].grid = grid_of(gemm, kernel, tiling);
      work[i].occupancy = occupancy_of(gemm.machine, kernel.block, work[i].grid);
      work[i].step = step_work(p, gemm, kernel, tiling);
      work[i].outside_loop = epilogue_work(p, gemm, kernel, tiling);
      work[i].extra_launch_us = select(kernel.split_k > 1, p["split_launch_us"], 0);
    }
    // A loop of its own, so that several batches' chains of divisions overlap.
    for (std::size_t i = 0; i < work.size(); ++i)
      work[i].dram =
          dram_work(p, gemm, kernels[i], tiling_of(gemm, kernels[i]), work[i].grid, work[i].occupancy);
  });
}

void GemmKernels::problem_features(std::span<float> values) const {
  copy_values(shape_features(inputs_), values);
}

void GemmKernels::kernel_features(std::size_t batch, std::span<Lanes> values) const {
  with_widest_vectors(
      [&]() ROOFTILE_INLINE_LAMBDA { copy_values(tile_features(inputs_, packed_->batches[batch]), values); });
}

}  // namespace rooftile
