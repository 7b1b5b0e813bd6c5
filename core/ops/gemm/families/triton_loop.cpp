#include "core/ops/gemm/families/triton_loop.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace rooftile::triton {
namespace {

// Whether the matrix unit reads the very buffer that the load filled.
bool read_in_place(const Kernel& kernel, const Operand& operand) {
  return kernel.reads_shared() && operand.buffered && !operand.converted() && !operand.needs_transpose;
}

// On Hopper and data-centre Blackwell, fp8 outside the warp-group instructions is multiplied as fp16.
bool widens_fp8(const Kernel& kernel) {
  return kernel.unit == MathUnit::mma && kernel.desc.problem.math_dtype() == DType::fp8 &&
         kernel.desc.gpu.arch.is_sm(90, 119);
}

// A buffer is free once it has been read into registers, so one stage needs none. A product in flight keeps
// its.
int buffers_of(const Kernel& kernel, const Operand& operand) {
  if (!operand.buffered) return 0;
  const bool kept =
      read_in_place(kernel, operand) || (operand.needs_transpose && kernel.unit == MathUnit::tcgen05);
  return kernel.config.stages - (kept && overlaps_products(kernel) ? 0 : 1);
}

// Whether A has left shared memory before B arrives, as happens when something is done with it in between.
bool staged_in_turn(const Kernel& kernel) {
  if (kernel.reads_shared()) return false;
  if (kernel.tma) return kernel.minor_release >= 6 || !kernel.a.k_major;
  return kernel.amd || widens_fp8(kernel) || kernel.a.converted();
}

// Whether each wave loads just the rows that it multiplies, so that shuffles replace shared memory.
bool stays_in_wave(const Kernel& kernel, const Operand& operand) {
  constexpr std::int64_t kWaveLoadBytes = 1024;
  const int sharers = operand.is_a ? kernel.warps_n : kernel.warps_m;
  const std::int64_t fragment_bytes = operand.stored_bytes / operand.side * kernel.instruction_n;
  return kernel.unit == MathUnit::mfma && sharers == 1 && operand.k_major && operand.aligned &&
         !operand.converted() &&
         fragment_bytes == std::min(kWaveLoadBytes, operand.stored_bytes / kernel.config.warps);
}

// What passes through shared memory on its way from registers to a warp's own registers.
std::int64_t transient_to_registers(const Kernel& kernel, const Operand& operand) {
  const bool vector = kernel.unit == MathUnit::vector;
  if (operand.buffered) {
    const bool transposed = operand.k_major != operand.is_a;
    return vector && kernel.tma && transposed ? operand.stored_bytes : 0;
  }
  if (stays_in_wave(kernel, operand)) return 0;
  const bool converted_first = vector || (kernel.amd && kernel.config.stages > 1);
  return converted_first ? operand.multiplied_bytes : operand.stored_bytes;
}

std::int64_t transient_bytes(const Kernel& kernel, const Operand& operand) {
  if (kernel.element_scales && !operand.is_a) return operand.multiplied_bytes;
  // A converted A is multiplied from registers, or from tensor memory.
  if (!kernel.reads_shared() || (operand.is_a && operand.converted()))
    return transient_to_registers(kernel, operand);
  if (read_in_place(kernel, operand)) return 0;
  const bool doubled = kernel.unit == MathUnit::tcgen05 && overlaps_products(kernel) && !operand.converted();
  return operand.multiplied_bytes * (doubled ? 2 : 1);
}

// Scales go through shared memory only if they are at least as many as the threads. Fewer are simply loaded
// again by each thread that needs them.
void add_fp32_scales(const Kernel& kernel, const Operand& operand, LoopMemory& loop) {
  if (kernel.unit == MathUnit::tcgen05 && overlaps_products(kernel) && kernel.minor_release >= 6) {
    if (!operand.is_a) loop.buffer_bytes += 4 * std::int64_t{operand.side};
  } else if (operand.side >= kernel.threads) {
    const std::int64_t at_once = std::min(operand.side, kernel.threads * (kernel.minor_release >= 5 ? 4 : 1));
    loop.transient_bytes = std::max(loop.transient_bytes, 4 * at_once);
  }
}

void add_mx_scales(const Kernel& kernel, const Operand& operand, LoopMemory& loop) {
  const std::int64_t bytes = mx_scale_bytes(kernel, operand);
  if (bytes < kernel.threads) return;
  const bool any_width = kernel.amd && kernel.desc.gpu.arch.has_async_copy && kernel.minor_release >= 5;
  const bool wide = bytes >= 4 * std::int64_t{kernel.threads} && bytes >= 4 * std::int64_t{operand.side};
  if (kernel.config.stages > 1 && (any_width || wide)) {
    loop.buffer_bytes += (kernel.config.stages - 1) * bytes;
  } else {
    loop.transient_bytes = std::max(loop.transient_bytes, bytes);
  }
}

// A row of scales is buffered like an operand if each thread loads four bytes of it. So are the zero points.
void add_weight_scales(const Kernel& kernel, LoopMemory& loop) {
  if (kernel.b.side < kernel.threads) return;
  const Quantisation& scales = kernel.desc.problem.scales.b;
  const std::int64_t bytes = weight_scale_bytes(kernel);
  if (kernel.config.stages > 1 && !kernel.amd && bytes >= 4 * std::int64_t{kernel.threads}) {
    loop.buffer_bytes += (kernel.config.stages - 1) * bytes * (scales.zero_point_bits > 0 ? 2 : 1);
  } else {
    loop.transient_bytes = std::max(loop.transient_bytes, bytes);
  }
}

// TMA's two loads share their barriers, unless something is done with A between them.
bool has_two_barrier_rings(const Kernel& kernel) {
  const Operand& a = kernel.a;
  return buffers_of(kernel, a) != buffers_of(kernel, kernel.b) || !a.k_major || a.converted() ||
         (kernel.native_mx && a.bits != kernel.b.bits) || (widens_fp8(kernel) && kernel.minor_release >= 6);
}

// A barrier takes 8 bytes. Their arrays are laid out largest first, each at a multiple of 16.
std::int64_t barrier_bytes(const Kernel& kernel) {
  const bool tcgen05 = kernel.unit == MathUnit::tcgen05;
  if (!kernel.tma && !tcgen05) return 0;
  if (kernel.config.stages < 2) return 8;
  std::int64_t slots = 0;
  int smallest = kernel.config.stages;
  const auto add = [&](int barriers) {
    slots += round_up(barriers, 2);
    smallest = std::min(smallest, barriers);
  };
  if (kernel.tma) {
    add(buffers_of(kernel, kernel.a));
    if (has_two_barrier_rings(kernel)) add(buffers_of(kernel, kernel.b));
    if (kernel.reads_c && kernel.desc.kernel.is_persistent()) add(1);
  }
  if (tcgen05) add(overlaps_products(kernel) ? 2 : 1);
  return 8 * (slots - smallest % 2);
}

}  // namespace

bool overlaps_products(const Kernel& kernel) {
  if (!kernel.reads_shared() || kernel.config.stages < 2) return false;
  if (kernel.unit == MathUnit::wgmma) return true;
  if (kernel.native_mx) return false;
  const auto simple = [](const Operand& operand) { return operand.buffered && !operand.converted(); };
  return !kernel.desc.kernel.is_persistent() || (simple(kernel.a) && simple(kernel.b));
}

std::int64_t mx_scale_bytes(const Kernel& kernel, const Operand& operand) {
  const Scaling& scales = kernel.desc.problem.scales;
  const bool scaled = scales.is_microscaled() && operand.bits <= 8;
  return scaled ? std::int64_t{operand.side} * kernel.config.block_k / scales.b.group_k : 0;
}

std::int64_t weight_scale_bytes(const Kernel& kernel) {
  return kernel.weight_scales
             ? std::int64_t{kernel.b.side} * bits_of(kernel.desc.problem.scales.b.scale_type) / 8
             : 0;
}

LoopMemory loop_memory(const Kernel& kernel) {
  LoopMemory loop;
  const bool in_turn = staged_in_turn(kernel);
  // Beside fp8, tcgen05 gives each fp4 element a byte.
  const bool pads_fp4 =
      kernel.unit == MathUnit::tcgen05 && kernel.native_mx && kernel.a.bits != kernel.b.bits;
  for (const Operand* operand : {&kernel.a, &kernel.b}) {
    const std::int64_t padding = pads_fp4 && operand->bits == 4 ? 2 : 1;
    loop.buffer_bytes += padding * buffers_of(kernel, *operand) * operand->stored_bytes;
    const std::int64_t bytes = padding * transient_bytes(kernel, *operand);
    loop.transient_bytes = in_turn ? std::max(loop.transient_bytes, bytes) : loop.transient_bytes + bytes;
  }
  for (const Operand* operand : {&kernel.a, &kernel.b}) {
    if (kernel.fp32_scales) add_fp32_scales(kernel, *operand, loop);
    if (kernel.mx) add_mx_scales(kernel, *operand, loop);
  }
  if (kernel.weight_scales) add_weight_scales(kernel, loop);
  loop.barrier_bytes = barrier_bytes(kernel);
  return loop;
}

}  // namespace rooftile::triton
