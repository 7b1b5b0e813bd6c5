// The decisions that Triton's compiler takes for a tiled matmul, from which its resources follow. They were
// derived from compiles of tests/compilers/triton_kernel.py, and check-triton tests them against more.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/ops/gemm/families/blocks.hpp"

namespace rooftile::triton {

inline constexpr Release kOldestCompiled{.major_number = 3, .minor_number = 4};
inline constexpr Release kNewestCompiled{.major_number = 3, .minor_number = 6};

// The last release to use the tensor cores of Volta and Turing (triton-lang/triton#5066).
inline constexpr Release kLastForTuring{.major_number = 3, .minor_number = 2};

inline bool ignores_tensor_cores(const Architecture& arch, Release release) {
  return arch.is_sm(70, 79) && release > kLastForTuring;
}

// The tile of A or of B that one step along k reads.
struct Operand {
  bool is_a = true;
  int side = 0;  // block_m or block_n.
  int bits = 0;
  std::int64_t stored_bytes = 0;
  std::int64_t multiplied_bytes = 0;  // After conversion to the type that is multiplied.
  bool k_major = true;
  bool aligned = true;             // The compiler knows that its rows start at multiples of 16 bytes.
  bool alignment_unknown = false;  // Whether it knows depends on how the kernel is written.
  bool needs_transpose = false;    // It is transposed in registers on its way to the matrix unit.
  bool prefetched = false;         // Its loads are issued some steps ahead.
  bool buffered = false;           // They land in a ring of buffers in shared memory.

  [[nodiscard]] bool converted() const { return multiplied_bytes != stored_bytes; }
};

struct Kernel {
  GemmDesc desc;
  Config config;
  int minor_release = 0;  // The x of the nearest compiled release, 3.x.
  bool amd = false;
  bool tma = false;
  bool mx = false;              // It multiplies with tl.dot_scaled.
  bool native_mx = false;       // The instruction takes the scales. Otherwise the operands become bf16.
  bool fp32_scales = false;     // It scales each step's product before adding it.
  bool weight_scales = false;   // It scales each tile of B as it converts it.
  bool element_scales = false;  // It loads a scale for each element of B instead: see `load_element_scales`.
  // It computes C's transpose, so that a scaled B can be unpacked in registers. Then `config`, the warps and
  // the operands describe that product.
  bool transposed = false;
  bool reads_c = false;
  MathUnit unit = MathUnit::mma;
  int threads = 0;
  int warps_m = 1;
  int warps_n = 1;
  int instruction_n = 8;  // For the vector unit, the side of a thread's square.
  Operand a;
  Operand b;
  DType out_dtype = DType::bf16;
  bool out_aligned = true;

  [[nodiscard]] bool reads_shared() const { return blocks::reads_shared(unit); }
  [[nodiscard]] std::int64_t tile_elements() const { return std::int64_t{config.block_m} * config.block_n; }
};

// Triton multiplies fp4, with scales or without, by tl.dot_scaled alone.
inline bool uses_mx(const Problem& problem) {
  return problem.scales.is_mx() || problem.dtype == DType::fp4 || problem.b_dtype == DType::fp4;
}

// The tile's sides and the warps must be powers of two.
Kernel plan_kernel(const GemmDesc& desc, const Config& config);

// Makes it a weight-only kernel as the serving engines write it for experts, where each element of B loads
// its own byte and its own scale. B is then converted first, and passes through shared memory after that.
void load_element_scales(Kernel& kernel);

// A sentence, if the loads are pipelined only by a kernel that has a size as a constant, and the user has not
// said whether theirs does.
std::optional<std::string> alignment_warning(const GemmDesc& desc);

// The same kernel, had each unknown alignment gone the other way.
Kernel with_other_alignment(Kernel kernel);

}  // namespace rooftile::triton
