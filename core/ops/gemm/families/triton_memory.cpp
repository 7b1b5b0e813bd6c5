#include "core/ops/gemm/families/triton_memory.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/arithmetic.hpp"
#include "core/ops/gemm/families/triton_loop.hpp"
#include "core/ops/gemm/families/triton_scratch.hpp"

namespace rooftile::triton {
namespace {

std::int64_t out_tile_bytes(const Kernel& kernel) {
  return kernel.tile_elements() * bits_of(kernel.out_dtype) / 8;
}

std::int64_t epilogue_bytes(const Kernel& kernel) {
  if (kernel.tma) {
    // TMA moves the whole tile at once. Loading it takes a barrier, which a pipelined loop counts as its own.
    const bool in_pipeline = kernel.desc.kernel.is_persistent() && kernel.config.stages > 1;
    return out_tile_bytes(kernel) + (kernel.reads_c && !in_pipeline ? 8 : 0);
  }
  // AMD's back end stores straight from the matrix unit's layout, but does not add atomically from it.
  const bool direct = kernel.amd && kernel.unit != MathUnit::vector && kernel.config.split_k <= 1;
  return std::max(direct ? 0 : store_scratch_bytes(kernel), kernel.reads_c ? load_scratch_bytes(kernel) : 0);
}

// With no cast in between, TMA's output tile is written before the operands' buffers are freed.
bool stores_early(const Kernel& kernel) {
  return kernel.tma && kernel.minor_release >= 6 && kernel.unit != MathUnit::tcgen05 && !kernel.reads_c &&
         kernel.out_dtype == kernel.desc.problem.acc_dtype;
}

// Whatever is never live at the same time shares its place.
std::int64_t total_bytes(const Kernel& kernel, const LoopMemory& loop, std::int64_t epilogue) {
  const auto [buffers, transient, barriers] = loop;
  const KernelOptions& options = kernel.desc.kernel;
  if (kernel.config.stages < 2 || !(options.is_persistent() || stores_early(kernel))) {
    return std::max(buffers + transient + barriers, epilogue);
  }
  // The store of one tile runs on during the next, so its buffer is never free.
  if (options.form == KernelForm::persistent_tma) {
    return buffers + std::max(transient, kernel.reads_c ? epilogue : 0) + barriers + epilogue;
  }
  if (kernel.tma || overlaps_products(kernel)) return buffers + std::max(transient, epilogue) + barriers;
  return buffers + std::max(transient + barriers, epilogue);
}

bool knows_release(Release release) { return release >= kOldestCompiled && release <= kNewestCompiled; }

// Whether the rules were derived from compiles for this release and target.
bool knows_target(const GemmDesc& desc) {
  constexpr std::array kInEveryRelease{80, 89, 90, 100, 120, 0x90a, 0x942, 0x950};
  constexpr std::array kInNewestRelease{70, 75, 86, 103, 121, 0x908, 0x1100, 0x1201};
  const Release release = desc.kernel.triton_release;
  const auto among = [&desc](const auto& versions) {
    return std::ranges::find(versions, desc.gpu.arch.version) != versions.end();
  };
  if (!knows_release(release)) return false;
  return among(kInEveryRelease) || (release == kNewestCompiled && among(kInNewestRelease));
}

// The same for these types and scales.
bool knows_types(const Kernel& kernel) {
  const Problem& problem = kernel.desc.problem;
  const int a_bits = bits_of(problem.dtype);
  const int b_bits = bits_of(problem.b_dtype);
  const bool mixed = problem.dtype != problem.b_dtype;
  if (problem.acc_dtype == DType::fp16) return false;
  if (kernel.mx) {
    return problem.scales.is_microscaled() && kernel.minor_release >= 6 && a_bits <= 16 &&
           (problem.b_dtype == DType::fp4 || (!mixed && problem.dtype == DType::fp8));
  }
  if (kernel.fp32_scales) return !mixed && a_bits == 8;
  return !mixed || (a_bits == 16 && b_bits < 16) || (a_bits == 8 && b_bits == 16);
}

bool knows_config(const Config& config) {
  return std::min({config.block_m, config.block_n, config.block_k}) >= 16 &&
         config.cluster_m * config.cluster_n <= 1;
}

// How far a real size may lie from the rule's.
struct ErrorBounds {
  std::int64_t below = 0;
  std::int64_t above = 0;

  void widen(std::int64_t down, std::int64_t up) {
    below += down;
    above += up;
  }
};

ErrorBounds operand_error_bounds(const Kernel& kernel, const Operand& operand, const LoopMemory& loop) {
  ErrorBounds bounds;
  const std::int64_t scales = mx_scale_bytes(kernel, operand);
  bounds.widen(scales, scales);
  // Outside the buffers, an operand of a mixed product may be converted before or after it passes, or not
  // pass.
  const bool mixed = kernel.mx || kernel.desc.problem.dtype != kernel.desc.problem.b_dtype;
  if (mixed && !operand.buffered && !kernel.element_scales) {
    bounds.widen(std::min(operand.multiplied_bytes, loop.transient_bytes),
                 operand.converted() ? operand.multiplied_bytes : 0);
  }
  // Warp groups cannot transpose 32-bit operands. Another release may do it in registers, with no ring of
  // buffers: under 3.1, tf32 kernels ran whose rings would not have fitted.
  if (!knows_release(kernel.desc.kernel.triton_release) && kernel.reads_shared() && operand.buffered &&
      operand.bits == 32 && !operand.k_major) {
    bounds.widen((kernel.config.stages - 1) * operand.stored_bytes, 0);
  }
  // AMD's back end may unpack fp4 values first, and then buffer them or not.
  if (kernel.amd && kernel.mx && operand.bits == 4 && operand.converted()) {
    bounds.widen((kernel.config.stages - 1) * operand.stored_bytes, operand.multiplied_bytes);
  }
  return bounds;
}

// Wide enough for what compiles showed wherever the rule is not exact.
ErrorBounds error_bounds(const Kernel& kernel, const LoopMemory& loop, std::int64_t epilogue,
                         std::int64_t bytes) {
  const GemmDesc& desc = kernel.desc;
  ErrorBounds bounds;
  const auto include = [&](std::int64_t other) {
    bounds.widen(std::max<std::int64_t>(bytes - other, 0), std::max<std::int64_t>(other - bytes, 0));
  };
  for (const Operand* operand : {&kernel.a, &kernel.b}) {
    const auto [below, above] = operand_error_bounds(kernel, *operand, loop);
    bounds.widen(below, above);
  }
  if (kernel.mx) bounds.widen(64, 1024);  // Barriers, and conversions of the scales.
  // Kernels differ in how they lay out and load their scales and zero points.
  const std::int64_t scale_rings = std::int64_t{2} * kernel.config.stages * weight_scale_bytes(kernel);
  bounds.widen(scale_rings, scale_rings);
  if (kernel.a.alignment_unknown || kernel.b.alignment_unknown) {
    const Kernel other = with_other_alignment(kernel);
    include(total_bytes(other, loop_memory(other), epilogue));
  }
  // These accumulators have layouts that the scratch rule does not follow.
  if (!kernel.tma &&
      (kernel.transposed || kernel.unit == MathUnit::wmma || (kernel.amd && kernel.a.bits == 64))) {
    include(total_bytes(kernel, loop, 0));
    include(total_bytes(kernel, loop, std::min(4 * epilogue, out_tile_bytes(kernel))));
  }
  if (desc.kernel.form == KernelForm::persistent_tma && kernel.reads_c) bounds.widen(0, loop.transient_bytes);
  // One such kernel needed a whole tile of C and 1,212 bytes more than the rule (triton-lang/triton#8773).
  if (desc.kernel.form == KernelForm::persistent && kernel.reads_shared() && kernel.b.converted()) {
    bounds.widen(0, out_tile_bytes(kernel) + 2048);
  }
  if (kernel.transposed && kernel.unit == MathUnit::tcgen05) bounds.widen(kernel.b.stored_bytes, 0);
  if (!knows_target(desc) || !knows_types(kernel) || !knows_config(kernel.config)) {
    // A buffer more or less is the usual difference between releases and between targets.
    const std::int64_t margin = std::max<std::int64_t>(kernel.a.multiplied_bytes + kernel.b.multiplied_bytes,
                                                       desc.gpu.shared_bytes_per_block / 16);
    bounds.widen(margin, margin);
  }
  return bounds;
}

}  // namespace

SharedMemory shared_memory(const Kernel& kernel) {
  const LoopMemory loop = loop_memory(kernel);
  // The scratch is slow to work out, and mostly takes the place of buffers that are larger than it can be.
  const bool hidden = !kernel.tma && !kernel.desc.kernel.is_persistent() && kernel.minor_release >= 5 &&
                      !kernel.a.alignment_unknown && !kernel.b.alignment_unknown &&
                      loop.buffer_bytes + loop.transient_bytes >= out_tile_bytes(kernel);
  const std::int64_t epilogue = hidden ? 0 : epilogue_bytes(kernel);
  SharedMemory memory;
  memory.bytes = total_bytes(kernel, loop, epilogue);
  const ErrorBounds bounds = error_bounds(kernel, loop, epilogue, memory.bytes);
  memory.least_bytes = std::max<std::int64_t>(memory.bytes - bounds.below, 0);
  memory.most_bytes = memory.bytes + bounds.above;
  return memory;
}

int tensor_memory_columns(const Kernel& kernel) {
  if (kernel.unit != MathUnit::tcgen05) return 0;
  const Config& config = kernel.config;
  // It has 128 rows of 32-bit cells, so a taller tile lies side by side.
  const int folds = ceil_div<int>(config.block_m, 128);
  int columns = folds * config.block_n;
  // The next tile's products start while this one is stored.
  if (kernel.desc.kernel.is_persistent() && overlaps_products(kernel) && !kernel.fp32_scales) columns *= 2;
  if (kernel.a.converted()) {
    columns += folds * static_cast<int>(kernel.a.multiplied_bytes / config.block_m / 4);
  }
  if (kernel.native_mx) {
    // A cell holds four scales.
    const int cell_depth = 4 * (kernel.desc.problem.scales.is_nvfp4() ? kNvfp4Groups : kMxGroups).group_k;
    columns += (config.block_m + std::max<int>(config.block_n, 128)) / 32 *
               ceil_div<int>(config.block_k, cell_depth);
  }
  // An allocation is a power of two from 32 to 512.
  return columns > 512 ? columns
                       : static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(columns, 32))));
}

}  // namespace rooftile::triton
