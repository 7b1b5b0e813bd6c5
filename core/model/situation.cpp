#include "core/model/situation.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.hpp"

namespace rooftile {
namespace {

constexpr double kVectorBytes = 16;
constexpr double kLineBytes = 128;

// Operands left in the cache by an earlier call can beat the DRAM roofline. It binds not at all up to the
// first of these footprints, in caches, and in full from the second.
constexpr double kWarmFootprint = 1;
constexpr double kColdFootprint = 2;

template <class Number>
float real(Number value) {
  return static_cast<float>(value);
}

Operand describe_operand(const GemmDesc& desc, DType type, std::int64_t contiguous, bool k_major) {
  const double bytes = bytes_of(type);
  const double row_alignment = static_cast<double>(alignment_of(contiguous)) * bytes;
  // Told nothing of its sizes, a compiler loads element by element.
  const double known_alignment = desc.kernel.divisible_by_16.value_or(true) ? row_alignment : bytes;
  return {.bytes = real(bytes),
          .k_major = k_major,
          .extra_loads = real((kVectorBytes / std::clamp(known_alignment, 1.0, kVectorBytes)) - 1),
          .misalignment = real(1 - std::min(row_alignment / kLineBytes, 1.0)),
          .converted = bits_of(type) < bits_of(desc.problem.math_dtype())};
}

}  // namespace

Situation make_situation(const GemmDesc& desc) {
  const Gpu& gpu = desc.gpu;
  const Problem& problem = desc.problem;
  const double ops_per_cycle = gpu.ops_per_cycle(problem.math_dtype(), problem.acc_dtype);
  const double cache_bytes = gpu.llc ? std::max(gpu.llc->bytes, gpu.l2_bytes) : gpu.l2_bytes;
  const double bytes = problem.compulsory_bytes();
  const double cold_share =
      std::clamp(((bytes / cache_bytes) - kWarmFootprint) / (kColdFootprint - kWarmFootprint), 0.0, 1.0);
  const double half_ops_per_cycle = gpu.ops_per_cycle(DType::fp16, DType::fp32) * gpu.sms;
  const bool rescales = problem.scales == Scales::block || problem.scales == Scales::group;
  return {
      .m = real(problem.rows()),
      .n = real(problem.n),
      .k = real(problem.k),
      .matrices = real(problem.matrices()),
      .a = describe_operand(desc, problem.dtype, problem.a_contiguous(), problem.a_is_k_major()),
      .b = describe_operand(desc, problem.b_dtype, problem.b_contiguous(), problem.b_is_k_major()),
      .c = describe_operand(desc, problem.out_dtype, problem.n, false),
      .c_passes = problem.accumulate ? 2.0F : 1.0F,
      .accumulator_bytes = real(bytes_of(problem.acc_dtype)),
      .scalings_per_k = rescales ? 1.0F / kScaleBlock : 0.0F,
      .compulsory_bytes = real(bytes),
      .sms = real(gpu.sms),
      .cluster_groups = real(gpu.cluster_groups),
      .warp_size = real(gpu.warp_size),
      .matrix_ops_per_cycle = real(ops_per_cycle),
      .vector_ops_per_cycle =
          real(problem.math_dtype() == DType::fp64 ? gpu.vector_fp64_ops_per_cycle.value_or(ops_per_cycle)
                                                   : gpu.vector_fp32_ops_per_cycle),
      .l1_bytes_per_cycle = real(gpu.l1_bytes_per_cycle),
      .l2_bytes_per_cycle = real(gpu.l2_bytes_per_cycle),
      .cache_bytes = real(cache_bytes),
      .shared_bytes_per_sm = real(gpu.shared_bytes_per_sm),
      .shared_overhead_bytes = gpu.arch.vendor == Vendor::nvidia
                                   ? real(std::max(gpu.shared_bytes_per_sm - gpu.shared_bytes_per_block, 0))
                                   : 0.0F,
      .registers_per_sm = real(gpu.register_bytes_per_sm) / 4,
      .warps_per_sm = real(gpu.threads_per_sm) / real(gpu.warp_size),
      .blocks_per_sm = real(gpu.blocks_per_sm),
      .tensor_memory_columns = real(gpu.tensor_memory_columns.value_or(gpu.blocks_per_sm)),
      .power_draw = gpu.power_watts ? real(std::sqrt(half_ops_per_cycle / 1000 / *gpu.power_watts)) : 0.0F,
      .seconds_per_cycle = real(1 / gpu.clock_hz),
      .seconds_per_dram_byte = real(1 / gpu.dram_bytes_per_s),
      .floor_s = real(std::max(problem.operations() / (ops_per_cycle * gpu.sms * gpu.clock_hz),
                               cold_share * bytes / gpu.dram_bytes_per_s)),
  };
}

}  // namespace rooftile
