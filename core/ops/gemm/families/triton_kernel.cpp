// The choice of instruction and the warps' layout follow Triton's AccelerateMatmul passes.
#include "core/ops/gemm/families/triton_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace rooftile::triton {
namespace {

MathUnit choose_unit(const Kernel& kernel) {
  const Architecture& arch = kernel.desc.gpu.arch;
  const Config& config = kernel.config;
  const DType math = kernel.desc.problem.math_dtype();
  if (kernel.amd)
    return kernel.mx || kernel.desc.gpu.matrix_ops_per_cycle[math] ? arch.best_unit : MathUnit::vector;
  if (ignores_tensor_cores(arch, kernel.desc.kernel.triton_release) || math == DType::fp32)
    return MathUnit::vector;
  if (math == DType::fp64) return arch.version == 80 || arch.version == 90 ? MathUnit::mma : MathUnit::vector;
  if (config.block_m < 64 || config.block_n < 8 || config.warps < 4) return MathUnit::mma;
  if (arch.best_unit != MathUnit::tcgen05) return arch.best_unit;
  return config.warps <= 8 && math != DType::int8 ? MathUnit::tcgen05 : MathUnit::mma;
}

// Halves the side along which a warp repeats its 16x8 instruction more often.
void lay_out_mma_warps(Kernel& kernel) {
  int repeats_m = std::max(kernel.config.block_m / 16, 1);
  int repeats_n = std::max(kernel.config.block_n / 8, 1);
  for (int warps = 1; warps < kernel.config.warps; warps *= 2) {
    if (repeats_m >= repeats_n) {
      kernel.warps_m *= 2;
      repeats_m = std::max(repeats_m / 2, 1);
    } else {
      kernel.warps_n *= 2;
      repeats_n /= 2;
    }
  }
}

// Warps go down the rows, 16 to each (32 in tensor memory), and then across.
void lay_out_warp_groups(Kernel& kernel) {
  const Config& config = kernel.config;
  const int rows_per_warp = kernel.unit == MathUnit::tcgen05 ? 32 : 16;
  kernel.warps_m = std::clamp<int>(config.block_m / rows_per_warp, 4, config.warps);
  kernel.warps_n = config.warps / kernel.warps_m;
  const int widest = kernel.desc.problem.math_dtype() == DType::int8 ? 128 : 256;
  kernel.instruction_n = std::clamp(config.block_n / kernel.warps_n, 8, widest);
}

void lay_out_amd_warps(Kernel& kernel) {
  const Config& config = kernel.config;
  const bool large = kernel.unit == MathUnit::mfma && std::min(config.block_m, config.block_n) >= 32 &&
                     kernel.desc.problem.math_dtype() != DType::fp64 && config.instruction.m != 16;
  kernel.instruction_n = large ? 32 : 16;
  const int repeats_m = config.block_m / kernel.instruction_n;
  const int repeats_n = config.block_n / kernel.instruction_n;
  for (int warps = 1; warps < config.warps; warps *= 2) {
    const bool taller = repeats_m / 2 / kernel.warps_m >= repeats_n / kernel.warps_n;
    (taller && kernel.warps_m < repeats_m ? kernel.warps_m : kernel.warps_n) *= 2;
  }
  if (kernel.warps_n > repeats_n) std::swap(kernel.warps_m, kernel.warps_n);
}

// Without matrix units each thread takes a square of up to 4x4, and threads go along the rows first.
void lay_out_vector_warps(Kernel& kernel) {
  const Config& config = kernel.config;
  const int share = config.block_m * config.block_n / kernel.threads;
  kernel.instruction_n = share >= 4 ? 2 : 1;
  if (share >= 16) kernel.instruction_n = 4;
  const int warp_columns = kernel.instruction_n * kernel.desc.gpu.warp_size;
  kernel.warps_n = std::clamp<int>(config.block_n / warp_columns, 1, config.warps);
  kernel.warps_m = config.warps / kernel.warps_n;
}

void lay_out_warps(Kernel& kernel) {
  if (kernel.unit == MathUnit::vector) {
    lay_out_vector_warps(kernel);
  } else if (kernel.amd) {
    lay_out_amd_warps(kernel);
  } else if (kernel.reads_shared()) {
    lay_out_warp_groups(kernel);
  } else {
    lay_out_mma_warps(kernel);
  }
}

bool has_native_mx(const Kernel& kernel) {
  const Architecture& arch = kernel.desc.gpu.arch;
  if (!kernel.mx || bits_of(kernel.desc.problem.math_dtype()) > 8) return false;
  if (kernel.unit == MathUnit::tcgen05) return kernel.config.block_m >= 128;
  return (arch.is_sm(120, 129) && kernel.minor_release >= 6) || (kernel.amd && arch.has_async_copy);
}

int multiplied_bits(const Kernel& kernel, DType type) {
  if (kernel.mx) return kernel.native_mx ? bits_of(type) : std::max(bits_of(type), 16);
  return std::max(bits_of(kernel.desc.problem.math_dtype()), kernel.unit == MathUnit::vector ? 32 : 0);
}

// Warp groups can transpose only 16-bit operands as they read them, and tcgen05 8-bit ones too. Asynchronous
// copies can transpose 32-bit ones, which TMA cannot.
bool transposes_in_registers(const Kernel& kernel, const Operand& operand) {
  if (operand.k_major || !kernel.reads_shared() || operand.converted()) return false;
  if (operand.bits == 32) return kernel.tma;
  if (operand.bits != 8) return false;
  return kernel.unit == MathUnit::wgmma || (operand.is_a && kernel.tma && kernel.minor_release < 6);
}

void plan_loads(const Kernel& kernel, Operand& operand) {
  const Architecture& arch = kernel.desc.gpu.arch;
  const bool pipelined = kernel.config.stages > 1 && (kernel.amd || arch.has_async_copy);
  // The pipeliner leaves alone a load of under four bytes a thread, except on AMD's later generations.
  const bool any_width = kernel.tma || kernel.unit == MathUnit::wmma ||
                         (kernel.amd && arch.has_async_copy && kernel.minor_release >= 5);
  operand.prefetched = pipelined && (any_width || operand.aligned || operand.bits >= 32);
  // AMD's back end fetches int4 weights into registers, and passes them through LDS once they are unpacked.
  const bool unpacked_first = kernel.amd && !kernel.mx && operand.bits == 4;
  operand.buffered = operand.prefetched && !unpacked_first;
  if (any_width) return;
  const bool narrow = operand.bits < 32 && operand.stored_bytes < 4 * std::int64_t{kernel.threads};
  // Where each thread loads exactly one short row, the compiler mistakes the tile's order.
  const std::int64_t rows = operand.k_major ? operand.side : kernel.config.block_k;
  const bool misread = !kernel.amd && rows == kernel.threads && operand.stored_bytes <= 16 * rows;
  if (narrow || misread || operand.needs_transpose) operand.buffered = false;
}

// A kernel that takes its sizes as arguments learns only whether they divide by 16. One that has them as
// constants, as TorchInductor's do, knows more; that is assumed unless the user says otherwise.
bool is_aligned(const GemmDesc& desc, std::int64_t contiguous, int bits) {
  return desc.kernel.uses_tma() ||
         desc.kernel.divisible_by_16.value_or(contiguous % 16 == 0 || contiguous * bits % 128 == 0);
}

void plan_operand(Kernel& kernel, bool is_a) {
  const GemmDesc& desc = kernel.desc;
  const bool from_a = is_a != kernel.transposed;
  const DType type = from_a ? desc.problem.dtype : desc.problem.b_dtype;
  const std::int64_t size = from_a ? desc.problem.m : desc.problem.n;
  const int side = is_a ? kernel.config.block_m : kernel.config.block_n;
  const std::int64_t elements = std::int64_t{side} * kernel.config.block_k;
  Operand& operand = is_a ? kernel.a : kernel.b;
  operand.is_a = is_a;
  operand.side = side;
  operand.bits = bits_of(type);
  operand.stored_bytes = elements * operand.bits / 8;
  operand.multiplied_bytes = elements * multiplied_bits(kernel, type) / 8;
  operand.k_major = size == 1 || (from_a ? desc.problem.a_is_k_major() : desc.problem.b_is_k_major());
  const std::int64_t contiguous = operand.k_major ? desc.problem.k : size;
  const bool aligned = is_aligned(desc, contiguous, operand.bits);
  // Rows of whole 4-byte words can be pipelined, but only by a kernel that has the size as a constant.
  const bool needs_constant = !kernel.tma && !desc.kernel.states_alignment() && contiguous % 16 != 0 &&
                              contiguous * operand.bits % 32 == 0;
  // Indices along m or n that a flattened loop carries from step to step lose their alignment, unless the
  // kernel restates it there.
  const bool carried = desc.kernel.form == KernelForm::persistent && !operand.k_major;
  operand.aligned = aligned && !carried;
  operand.alignment_unknown = needs_constant || (aligned && carried);
  operand.needs_transpose = transposes_in_registers(kernel, operand);
  plan_loads(kernel, operand);
}

}  // namespace

Kernel plan_kernel(const GemmDesc& desc, const Config& config) {
  const Problem& problem = desc.problem;
  Kernel kernel{.desc = desc, .config = config, .a = {}, .b = {}};
  kernel.minor_release =
      std::clamp(desc.kernel.triton_release, kOldestCompiled, kNewestCompiled).minor_number;
  kernel.amd = desc.gpu.arch.vendor == Vendor::amd;
  kernel.tma = desc.kernel.uses_tma();
  kernel.mx = uses_mx(problem);
  kernel.weight_scales = !kernel.mx && problem.scales.any() && problem.is_weight_only();
  kernel.fp32_scales = !kernel.mx && problem.scales.any() && !kernel.weight_scales;
  kernel.transposed =
      kernel.mx && !kernel.amd && bits_of(problem.dtype) == 16 && bits_of(problem.b_dtype) < 16;
  if (kernel.transposed) std::swap(kernel.config.block_m, kernel.config.block_n);
  kernel.threads = config.warps * desc.gpu.warp_size;
  kernel.unit = choose_unit(kernel);
  kernel.native_mx = has_native_mx(kernel);
  lay_out_warps(kernel);
  plan_operand(kernel, true);
  plan_operand(kernel, false);
  // The parts of a split are added atomically to a buffer of the accumulator's type.
  kernel.out_dtype = config.split_k > 1 ? problem.acc_dtype : problem.out_dtype;
  kernel.reads_c = problem.accumulate && config.split_k <= 1;
  kernel.out_aligned = is_aligned(desc, problem.n, bits_of(kernel.out_dtype));
  return kernel;
}

void load_element_scales(Kernel& kernel) {
  kernel.weight_scales = false;
  kernel.element_scales = true;
  if (kernel.b.bits == 4) {
    // Neighbours read the same byte, so no load is wide enough for an asynchronous copy.
    kernel.b.buffered = false;
    kernel.b.prefetched = kernel.b.prefetched && kernel.amd;
  }
}

std::optional<std::string> alignment_warning(const GemmDesc& desc) {
  if (desc.kernel.states_alignment() || desc.kernel.uses_tma()) return std::nullopt;
  const Problem& problem = desc.problem;
  for (const auto& [size, type] : {std::pair(problem.a_contiguous(), problem.dtype),
                                   std::pair(problem.b_contiguous(), problem.b_dtype)}) {
    if (size % 16 == 0 || !is_aligned(desc, size, bits_of(type))) continue;
    return fmt::format(
        "{} is not a multiple of 16, so Triton pipelines the loads only if that size is a constant, as these "
        "times assume. If your kernel takes it as an argument, add --divisible-by-16 no.",
        size);
  }
  return std::nullopt;
}

Kernel with_other_alignment(Kernel kernel) {
  for (Operand* operand : {&kernel.a, &kernel.b}) {
    if (!operand->alignment_unknown) continue;
    operand->aligned = !operand->aligned;
    plan_loads(kernel, *operand);
  }
  return kernel;
}

}  // namespace rooftile::triton
