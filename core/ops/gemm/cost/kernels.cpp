#include "core/ops/gemm/cost/kernels.hpp"

#include <algorithm>
#include <bit>

#include "core/base/arithmetic.hpp"
#include "core/model/avx512.hpp"
#include "core/model/correction.hpp"
#include "core/model/occupancy.hpp"
#include "core/ops/gemm/cost/work.hpp"

namespace rooftile {
namespace {

constexpr double kWidestAccessBytes = 16;
constexpr double kCacheLineBytes = 128;

// Up to this many rows a GEMM mostly streams its weights, as in decoding, and other kinds of kernel are fast.
constexpr std::int64_t kFewRows = 64;

// `rows` is the side that is not k.
MatrixAccess matrix_access(const GemmDesc& desc, const OperandFormat& format, std::int64_t rows,
                           std::int64_t contiguous, bool k_major) {
  const DType type = format.dtype;
  const Quantisation& scales = format.quantisation;
  const bool converted = bits_of(type) < bits_of(desc.problem.math_dtype());
  // A scale and a zero point take one instruction for two 16-bit values.
  const float conversions = scales.is_scaled() ? 1.5F : 1;
  const double bytes = bytes_of(type);
  const double row_alignment = static_cast<double>(alignment_of(contiguous)) * bytes;
  // Told nothing of its sizes, a compiler loads element by element.
  const double known_alignment = desc.kernel.divisible_by_16.value_or(true) ? row_alignment : bytes;
  return {
      .bytes = static_cast<float>(bytes),
      .stored_bytes = static_cast<float>(format.bytes(rows, desc.problem.k) /
                                         (static_cast<double>(rows) * static_cast<double>(desc.problem.k))),
      .k_major = k_major,
      .extra_instructions =
          static_cast<float>((kWidestAccessBytes / std::clamp(known_alignment, 1.0, kWidestAccessBytes)) - 1),
      .misalignment = static_cast<float>(1 - std::min(row_alignment / kCacheLineBytes, 1.0)),
      .conversions = converted ? conversions : 0};
}

ROOFTILE_INLINE auto shape_features(const GemmInputs& gemm) {
  const auto log2 = [](float value) { return rough_log2(value)[0]; };
  const auto up = [](float value) { return ceil(Lanes(value))[0]; };
  const auto fill = [&](float count) { return count / up(count); };
  const auto flag = [](bool set) { return set ? 1.0F : 0.0F; };
  const float last_rows = gemm.m - (64 * (up(gemm.m / 64) - 1));
  const auto waves = [&](float block_m, float block_n) {
    return up(gemm.m / block_m) * up(gemm.n / block_n) * gemm.matrices / gemm.machine.sms;
  };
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
      {"log_b_bytes", log2(gemm.b.bytes)},
      {"rescales", flag(gemm.scalings_per_k > 0)},
      // The first kWorkFeatures end here.
      {"rows_over_4", flag(gemm.m > 4)},
      {"rows_over_16", flag(gemm.m > 16)},
      {"rows_over_32", flag(gemm.m > 32)},
      {"rows_over_64", flag(gemm.m > 64)},
      {"rows_over_128", flag(gemm.m > 128)},
      {"rows_over_256", flag(gemm.m > 256)},
      {"rows_over_512", flag(gemm.m > 512)},
      {"columns_over_8192", flag(gemm.n > 8192)},
      {"log_n_alignment", gemm.log_n_alignment},
      {"log_k_alignment", gemm.log_k_alignment},
      {"log_m_bucket", up(log2(gemm.m))},
      {"rows_in_fours", flag(fill(gemm.m / 4) == 1)},
      {"row_fill_16", fill(gemm.m / 16)},
      {"row_fill_128", 2 * fill(gemm.m / 128)},
      {"row_fill_256", 2 * fill(gemm.m / 256)},
      {"log_waves_128x128", log2(waves(128, 128))},
      {"wave_fill_64x64", 2 * fill(waves(64, 64))},
      {"wave_fill_64x128", 2 * fill(waves(64, 128))},
      {"wave_fill_128x128", 2 * fill(waves(128, 128))},
      {"wave_fill_128x256", 2 * fill(waves(128, 256))},
      {"wave_fill_256x128", 2 * fill(waves(256, 128))},
      {"wave_fill_256x256", 2 * fill(waves(256, 256))},
  });
}

// In doublings. Stages say nothing where the compiler cannot pipeline, or where there is a single step.
ROOFTILE_INLINE auto kind_axes(const GemmInputs& gemm, const GemmBatch& kernel) {
  constexpr float kSureSpill = 1.1F;  // Of the register limit, as in the launch check.
  constexpr float kSpillDoublings = 3;
  const ThreadBlock& block = kernel.block;
  const Lanes stages = select(Lanes(gemm.can_pipeline ? gemm.k : 0) > kernel.block_k, block.stages, 2);
  return std::array<Named<Lanes>, 6>{{
      {"warps", rough_log2(block.warps)},
      {"stages", rough_log2(stages)},
      {"spills", select(block.registers > kSureSpill * block.register_limit, kSpillDoublings, 0)},
      {"a block_m", rough_log2(kernel.block_m)},
      {"a block_n", rough_log2(kernel.block_n)},
      {"a block_k", rough_log2(max(kernel.block_k * gemm.a.bytes, 32))},
  }};
}

}  // namespace

const Operation& gemm_operation() {
  static const Operation operation{.name = "gemm",
                                   .parameters = kGemmParameters,
                                   .problem_features = names_in(shape_features({})),
                                   .kernel_features = names_in(tile_features({}, GemmBatch(), {})),
                                   .kind_axes = names_in(kind_axes({}, GemmBatch())),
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
                                          .compulsory_bytes = problem.compulsory_bytes(),
                                          .weight_bytes = static_cast<double>(problem.matrices()) *
                                                          problem.b().element_bytes(problem.n, problem.k),
                                          .copies = problem.copies})};
  gemm.regime = problem.rows() <= kFewRows ? 0 : 1;
  gemm.m = static_cast<float>(problem.rows());
  gemm.n = static_cast<float>(problem.n);
  gemm.k = static_cast<float>(problem.k);
  gemm.matrices = static_cast<float>(problem.matrices());
  gemm.a = matrix_access(desc, problem.a(), problem.rows(), problem.a_contiguous(), problem.a_is_k_major());
  gemm.b = matrix_access(desc, problem.b(), problem.n, problem.b_contiguous(), problem.b_is_k_major());
  gemm.c = matrix_access(desc, {.dtype = problem.out_dtype}, problem.n, problem.n, false);
  const auto log_alignment = [](std::int64_t size) {
    constexpr int kPage = 12;
    return static_cast<float>(std::min(std::countr_zero(static_cast<std::uint64_t>(size)), kPage));
  };
  gemm.log_n_alignment = log_alignment(problem.n);
  gemm.log_k_alignment = log_alignment(problem.k);
  gemm.c_passes = problem.accumulate ? 2 : 1;
  gemm.accumulator_bytes = static_cast<float>(bytes_of(problem.acc_dtype));
  if (const auto depth = problem.scales.rescale_k()) gemm.scalings_per_k = 1.0F / static_cast<float>(*depth);
  gemm.quantises_a = problem.quantises_a;
  gemm.scales_whole_rows = !problem.scales.a.is_scaled();
  gemm.async_copy_aligned = std::max(gemm.a.extra_instructions, gemm.b.extra_instructions) < 4;
  gemm.can_pipeline = gemm.a.extra_instructions + gemm.b.extra_instructions == 0 &&
                      (desc.gpu.arch.vendor == Vendor::amd || desc.gpu.arch.has_async_copy);
  return gemm;
}

void GemmKernels::describe(std::span<const float> parameters, std::span<Work> work) const {
  with_most_registers([&, work]() ROOFTILE_INLINE_LAMBDA {
    const GemmParameters p(parameters);
    const GemmInputs gemm = inputs_;
    for (std::size_t i = 0; i < work.size(); ++i) {
      const LaunchedBatch launched = at(i);
      const GemmBatch kernel = launched.get();
      const Tiling tiling = tiling_of(gemm, kernel);
      work[i].block = &launched.kernels->block;
      work[i].grid = grid_of(gemm, kernel, tiling);
      work[i].occupancy = occupancy_of(gemm.machine, kernel.block, work[i].grid);
      work[i].step = step_work(p, gemm, kernel, tiling);
      work[i].outside_loop = epilogue_work(p, gemm, kernel, tiling);
      work[i].least_flops = least_flops(gemm, kernel, tiling);
      work[i].overhead_us = select(kernel.split_k > 1, p["split_launch_us"], 0);
      work[i].helper = quantising_work(p, gemm);
    }
    // A loop of its own, so that several batches' chains of divisions overlap.
    for (std::size_t i = 0; i < work.size(); ++i) {
      const GemmBatch kernel = at(i).get();
      work[i].dram = dram_work(p, gemm, kernel, tiling_of(gemm, kernel), work[i].grid, work[i].occupancy);
    }
  });
}

void GemmKernels::problem_features(std::span<float> values) const {
  copy_values(shape_features(inputs_), values);
}

void GemmKernels::kernel_features(std::size_t batch, std::span<Lanes> values) const {
  with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
    const GemmBatch kernel = at(batch).get();
    copy_values(tile_features(inputs_, kernel, tiling_of(inputs_, kernel)), values);
  });
}

void GemmKernels::kind(std::size_t batch, std::span<Lanes> values) const {
  with_widest_vectors(
      [&]() ROOFTILE_INLINE_LAMBDA { copy_values(kind_axes(inputs_, *at(batch).kernels), values); });
}

}  // namespace rooftile
