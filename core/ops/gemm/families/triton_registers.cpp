// An assembler with registers to spare uses them to load early, and gives that up before it spills. So there
// are two linear fits to real binaries: the registers used without pressure, and the least without spills.
// They are fitted to 681 binaries; docs/families.md has their errors. The estimate exceeds the limit for 77
// of the 90 that spill over 16 bytes a thread, and for 6 of the other 591.
#include "core/ops/gemm/families/triton_registers.hpp"

#include <algorithm>
#include <cstdint>

namespace rooftile::triton {
namespace {

// Either a thread's live data in 32-bit words, or regression weights in hundredths of a register per word.
struct Terms {
  std::int64_t fixed = 0;
  std::int64_t accumulators = 0;
  std::int64_t scaled_products = 0;  // A step's product, before it is scaled and added.
  std::int64_t fragments = 0;        // Both operands for a whole step, as the warp multiplies them.
  std::int64_t buffered_loads = 0;   // Addresses on NVIDIA; on AMD, the data on its way.
  std::int64_t direct_loads = 0;
  std::int64_t unaligned_loads = 0;  // Single elements, each with an address of its own.
};

struct Weights {
  Terms unconstrained;
  Terms minimal;
};

constexpr Weights kVector{{3300, 176, 96, 32, 21, 18, 50}, {1600, 114, 96, 68, 0, 0, 50}};
constexpr Weights kMma{{3100, 128, 147, 18, 35, 27, 112}, {6200, 111, 49, 8, 36, 19, 56}};
constexpr Weights kWgmma{{2400, 101, 214, 0, 47, 103, 119}, {1600, 110, 142, 0, 5, 57, 84}};
// The accumulators come out of tensor memory all at once, for the store.
constexpr Weights kTcgen05{{1600, 99, 300, 0, 40, 18, 70}, {1600, 100, 273, 0, 4, 16, 61}};
constexpr Weights kMfma{{2800, 133, 229, 80, 88, 20, 206}, {5700, 128, 89, 39, 136, 8, 187}};
// WMMA has no fit of its own.
constexpr EnumArray<MathUnit, Weights> kWeights{{kVector, kMma, kWgmma, kTcgen05, kMfma, kMfma}};

// The whole block's live data.
Terms terms_of(const Kernel& kernel) {
  Terms terms{
      .fixed = kernel.threads,
      .accumulators = kernel.tile_elements() * bits_of(kernel.desc.problem.acc_dtype) / 32,
      .fragments =
          (kernel.a.multiplied_bytes * kernel.warps_n + kernel.b.multiplied_bytes * kernel.warps_m) / 4};
  if (kernel.fp32_scales) terms.scaled_products = terms.accumulators;
  if (kernel.tma) return terms;
  for (const Operand* operand : {&kernel.a, &kernel.b}) {
    (operand->buffered ? terms.buffered_loads : terms.direct_loads) += operand->stored_bytes / 4;
    if (!operand->aligned) terms.unaligned_loads += std::int64_t{operand->side} * kernel.config.block_k;
  }
  return terms;
}

int weigh(const Terms& terms, const Terms& weights, int threads) {
  constexpr std::int64_t kMostRegisters = 1 << 20;
  const std::int64_t hundredths =
      terms.fixed * weights.fixed + terms.accumulators * weights.accumulators +
      terms.scaled_products * weights.scaled_products + terms.fragments * weights.fragments +
      terms.buffered_loads * weights.buffered_loads + terms.direct_loads * weights.direct_loads +
      terms.unaligned_loads * weights.unaligned_loads;
  return static_cast<int>(std::min(hundredths / 100 / threads, kMostRegisters));
}

}  // namespace

int wanted_registers(const Kernel& kernel, int limit) {
  const Terms terms = terms_of(kernel);
  const Weights& weights = kWeights[kernel.unit];
  // A thread addresses 256 registers of a kind. Accumulators that fill a whole file always caused spills.
  constexpr int kFile = 256;
  constexpr int kUsualSpill = 64;
  if (terms.accumulators >= std::int64_t{kFile} * kernel.threads) {
    return std::max(limit + kUsualSpill, weigh(terms, weights.minimal, kernel.threads));
  }
  const int unconstrained = weigh(terms, weights.unconstrained, kernel.threads);
  return unconstrained <= limit ? unconstrained
                                : std::max(limit, weigh(terms, weights.minimal, kernel.threads));
}

}  // namespace rooftile::triton
