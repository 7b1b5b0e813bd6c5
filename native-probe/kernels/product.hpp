// Kernels that multiply and accumulate, on the vector or the matrix units.
//
// The host supplies the operands as packed bytes, and each thread returns the sum of its accumulators. When
// one operand is constant, a group's total does not depend on which thread holds which element. That is what
// the host checks, so nothing here knows a fragment's layout.
#pragma once

#include "native-probe/kernels/arguments.hpp"

namespace rooftile::probe::kernels {

enum class Unit : unsigned char { fma, dot, mma, mma_scaled, wgmma, tcgen05, mfma, wmma };

// As DType, which a kernel cannot include.
enum class Element : unsigned char { fp64, fp32, tf32, bf16, fp16, fp8, int8, fp4, int4, int32 };

constexpr Word element_bits(Element element) {
  constexpr Array<Word, 10> kBits{{64, 32, 32, 16, 16, 8, 8, 4, 4, 32}};
  return kBits.at[static_cast<Word>(element)];
}

// The operands of A start at `source`, and those of B this much later.
inline constexpr Word kOperandBytes = 32768;

// One step of a loop takes `a` fragments of A and `b` of B through `instructions` instructions.
struct Step {
  Word a;
  Word b;
  Word instructions;
};

// Each pair of fragments has an accumulator of its own: independent chains, with different bits in each.
inline constexpr Step kVectorStep{4, 2, 128};
inline constexpr Step kMatrixStep{2, 2, 8};

// Of a tile in shared memory: one span of the swizzle.
inline constexpr Word kTileRowBytes = 128;

// An instruction. For the vector units m and n are 1, and k is the width.
struct Product {
  Unit unit;
  Word m, n, k;
  Element type, accumulator;

  [[nodiscard]] constexpr bool is_vector() const { return unit == Unit::fma || unit == Unit::dot; }
  [[nodiscard]] constexpr bool reads_tiles() const { return unit == Unit::wgmma || unit == Unit::tcgen05; }

  // Those that share one set of operands and accumulators.
  [[nodiscard]] constexpr Word group_threads() const {
    if (reads_tiles()) return 128;
    return unit == Unit::mfma ? 64 : 32;
  }
  [[nodiscard]] constexpr Word block_threads() const { return unit == Unit::tcgen05 ? 128 : kBlockThreads; }

  // Independent products in a group's instruction. Volta's m8n8k4 makes one for each eight threads.
  [[nodiscard]] constexpr Word copies() const {
    if (is_vector()) return group_threads();
    return unit == Unit::mma && type == Element::fp16 && m == 8 ? 4 : 1;
  }

  [[nodiscard]] constexpr Word row_bytes() const { return k * element_bits(type) / 8; }
  [[nodiscard]] constexpr Word a_bytes() const { return copies() * m * row_bytes(); }
  [[nodiscard]] constexpr Word b_bytes() const { return copies() * n * row_bytes(); }
  [[nodiscard]] constexpr Word sums_per_thread() const {
    return unit == Unit::fma ? k : copies() * m * n / group_threads();
  }

  [[nodiscard]] constexpr Step step() const {
    if (!reads_tiles()) return is_vector() ? kVectorStep : kMatrixStep;
    const Word slices = kTileRowBytes / row_bytes();
    return {slices, slices, slices};
  }

  // Of a group. A multiply-add is two.
  [[nodiscard]] constexpr DoubleWord operations_per_step() const {
    return 2ULL * copies() * m * n * k * step().instructions;
  }
};

template <class To>
ROOFTILE_DEVICE To bits_at(const void* from, Word offset = 0) {
  To to;
  __builtin_memcpy(&to, static_cast<const char*>(from) + offset, sizeof to);
  return to;
}

// The sum of `Count` values that lie evenly spaced in `registers`. Some instructions leave a 16-bit result in
// the low half of a word.
template <Element Type, Word Count, class Registers>
ROOFTILE_DEVICE float sum_registers(const Registers& registers) {
  static_assert(sizeof(Registers) % Count == 0 && sizeof(Registers) / Count * 8 >= element_bits(Type));
  const auto words = bits_at<Array<Word, sizeof(Registers) / 4>>(&registers);
  float sum = 0;
  ROOFTILE_UNROLL
  for (Word i = 0; i < Count; ++i) {
    const Word offset = i * (sizeof(Registers) / Count);
    const Word word = words.at[offset / 4] >> (offset % 4 * 8);
    if constexpr (Type == Element::fp64) {
      sum += static_cast<float>(bits_at<double>(&words, offset));
    } else if constexpr (Type == Element::int32) {
      sum += static_cast<float>(static_cast<int>(word));
    } else if constexpr (Type == Element::fp16) {
      // The fields move to their places in a float, and the product mends the exponent's bias.
      const Word moved = (word & 0x8000U) << 16U | (word & 0x7fffU) << 13U;
      sum += bits_at<float>(&moved) * 0x1p112F;
    } else {
      const Word moved = Type == Element::bf16 ? word << 16U : word;
      sum += bits_at<float>(&moved);
    }
  }
  return sum;
}

// The loop of every instruction whose operands are in registers. `Instruction` has the types A, B and C of a
// thread's fragments, `apply` and `total`. `lanes` threads hold one operand, and the rest repeat it.
template <Step Plan, class Instruction>
ROOFTILE_DEVICE void accumulate(Word thread, const Arguments& arguments, Word lanes,
                                Instruction instruction) {
  using A = Instruction::A;
  using B = Instruction::B;
  const auto* all_a = static_cast<const A*>(arguments.source);
  const auto* all_b = static_cast<const B*>(arguments.source) + (kOperandBytes / sizeof(B));
  Array<A, Plan.a> a;
  Array<B, Plan.b> b;
  ROOFTILE_UNROLL
  for (Word i = 0; i < Plan.a; ++i) a.at[i] = all_a[(i * lanes) + (thread % lanes)];
  ROOFTILE_UNROLL
  for (Word i = 0; i < Plan.b; ++i) b.at[i] = all_b[(i * lanes) + (thread % lanes)];

  constexpr Word kChains = Plan.a * Plan.b;
  Array<typename Instruction::C, kChains> sums{};
  ROOFTILE_KEEP_LOOP
  for (Word left = arguments.steps; left > 0; --left) {
    ROOFTILE_UNROLL
    for (Word i = 0; i < Plan.instructions; ++i) {
      instruction.apply(a.at[i % Plan.a], b.at[i / Plan.a % Plan.b], sums.at[i % kChains]);
    }
  }

  float total = 0;
  ROOFTILE_UNROLL
  for (Word i = 0; i < kChains; ++i) total += instruction.total(sums.at[i]);
  static_cast<float*>(arguments.results)[thread] = total;
}

}  // namespace rooftile::probe::kernels
