// CUTLASS's 3.x kernels, as the collective builders of release 4.3 make them. It leaves out mixed-width
// operands and cp.async on sm_100, sm_103's own fp4 instruction, and transposed 8- and 32-bit operands on
// sm_90.
#pragma once

#include "core/ops/gemm/families/blocks.hpp"

namespace rooftile::cutlass3 {

inline constexpr int kWarpGroupThreads = 128;

// How the main loop treats its operands. Each kind has its own collective.
enum class Operands : std::uint8_t {
  dense,
  converted,    // The narrower is widened in registers, and scaled there if it has group scales.
  blockwise,    // Partial sums are multiplied by fp32 scales.
  microscaled,  // The matrix unit applies mx or nvfp4 scales. fp4 has its full rate in no other way.
};

struct Operand {
  DType type = DType::bf16;
  int stored_bits = 0;  // In shared memory, where fp4 takes a byte unless both operands are fp4.
  bool k_major = true;
  std::int64_t contiguous = 0;
  Quantisation scales;
};

// A config in CUTLASS's own terms: where the schedule swaps the operands, `a` is the problem's B, the tile
// and the cluster are transposed, and the output is column-major.
struct Kernel {
  const GemmDesc& desc;
  Config config;
  Operands operands;
  Operand a;
  Operand b;

  [[nodiscard]] bool is_grouped() const { return desc.problem.groups > 1; }
  [[nodiscard]] Mainloop mainloop() const { return config.schedule.mainloop; }

  // The blocks that share one instruction.
  [[nodiscard]] int pair() const { return mainloop() == Mainloop::two_sm ? 2 : 1; }

  // Whether the output leaves through shared memory and TMA. From sm_100 on, that is the default.
  [[nodiscard]] bool has_tma_epilogue() const;

  // Elements that every row of the operand must be a multiple of.
  [[nodiscard]] std::int16_t alignment(const Operand& operand) const;
  [[nodiscard]] std::int16_t out_alignment() const;
};

// 90, 100 or 120: the builders know one tag for each generation, which serves sm_103 and sm_121 too.
int arch_tag(const Kernel& kernel);

Operands operands_of(const Problem& problem);
Kernel kernel_of(const GemmDesc& desc, const Config& config);

// Whether blocks loop over tiles under a tile scheduler, which sets their order and can split k.
constexpr bool is_persistent(const Schedule& schedule) {
  return schedule.mainloop != Mainloop::plain && schedule.mainloop != Mainloop::warpspecialized;
}

// Whether every row of the tensor starts on 16 bytes, as TMA needs.
constexpr bool suits_tma(std::int64_t contiguous, DType type) {
  return contiguous % blocks::vector_elements(type) == 0;
}

// On sm_100, the epilogue tile that a 256-wide microscaled kernel is given. CUTLASS's own, twice as wide, can
// leave room for only two stages.
inline constexpr int kMicroscaledEpilogueN = 64;
bool narrows_epilogue(const Kernel& kernel);

// On sm_120, the builder makes grouped kernels with mx scales only from KernelScheduleAuto, which is
// cooperative.
bool has_only_auto_schedule(const Kernel& kernel);

// The values that a generation lists its candidates from.
struct SearchSpace {
  std::span<const Mainloop> mainloops;
  std::span<const int> sides_m;
  std::span<const int> sides_n;
  std::span<const int> depths_bytes;
};

// What differs between sm_90, sm_100 and sm_120. Tiles and resources are in the kernel's terms.
struct Generation {
  int arch_tag;
  Result<void> (*check_support)(const GemmDesc& desc);
  SearchSpace space;

  // What a config that names no schedule has.
  Mainloop (*usual_mainloop)(const Kernel& kernel);
  int (*warps)(const Kernel& kernel);

  // The size of the kernel's SharedStorage.
  std::int64_t (*shared_bytes)(const Kernel& kernel);

  // Registers, tensor memory, the warp grid, the unit, and the generation's own rules.
  Resources (*resources)(const Kernel& kernel);
};

extern const Generation kHopper;
extern const Generation kBlackwell;
extern const Generation kGeForce;

}  // namespace rooftile::cutlass3
