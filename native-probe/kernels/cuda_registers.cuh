// NVIDIA's instructions whose operands are in registers: arithmetic, and mma.sync.
#pragma once

#include "native-probe/kernels/entries.cuh"

namespace rooftile::probe::kernels {

template <Word Count>
using Words = Array<Word, Count>;
template <Word Count>
using Doubles = Array<double, Count>;
template <Word Count>
using DoubleWords = Array<DoubleWord, Count>;

// `registers` holds `count` of the kind that the constraint `letter` names, and each takes one instruction.
#define ARITHMETIC(unit, width, type, accumulator, registers, count, letter, instruction)         \
  ROOFTILE_IN_REGISTERS(                                                                          \
      unit, 1, 1, width, type, accumulator, registers<count>, registers<count>, registers<count>, \
      ROOFTILE_UNROLL for (Word i = 0; i < count; ++i) asm(                                       \
          instruction " %0, %1, %2, %0;" : "+" letter(c.at[i]) : letter(a.at[i]), letter(b.at[i])))

ARITHMETIC(fma, 1, fp64, fp64, Doubles, 1, "d", "fma.rn.f64")
ARITHMETIC(fma, 2, fp64, fp64, Doubles, 2, "d", "fma.rn.f64")
ARITHMETIC(fma, 1, fp32, fp32, Words, 1, "r", "fma.rn.f32")
#if __CUDA_ARCH__ / 100 == 10
ARITHMETIC(fma, 2, fp32, fp32, DoubleWords, 1, "l", "fma.rn.f32x2")
ARITHMETIC(fma, 4, fp32, fp32, DoubleWords, 2, "l", "fma.rn.f32x2")
#else
ARITHMETIC(fma, 2, fp32, fp32, Words, 2, "r", "fma.rn.f32")
ARITHMETIC(fma, 4, fp32, fp32, Words, 4, "r", "fma.rn.f32")
#endif
ARITHMETIC(fma, 2, fp16, fp16, Words, 1, "r", "fma.rn.f16x2")
ARITHMETIC(fma, 4, fp16, fp16, Words, 2, "r", "fma.rn.f16x2")
#if __CUDA_ARCH__ >= 800
ARITHMETIC(fma, 2, bf16, bf16, Words, 1, "r", "fma.rn.bf16x2")
ARITHMETIC(fma, 4, bf16, bf16, Words, 2, "r", "fma.rn.bf16x2")
#endif
ARITHMETIC(dot, 4, int8, int32, Words, 1, "r", "dp4a.s32.s32")

// Every mma.sync is given the longest fragments, so that the operands' numbers are fixed. It names those that
// it needs, and the assembler drops the rest.
template <Word Count, class T, Word Given>
ROOFTILE_DEVICE Array<T, Count> resized(const Array<T, Given>& given) {
  Array<T, Count> result{};
  ROOFTILE_UNROLL
  for (Word i = 0; i < Count && i < Given; ++i) result.at[i] = given.at[i];
  return result;
}

#define MMA_C2 "{%0, %1}"
#define MMA_C4 "{%0, %1, %2, %3}"
#define MMA_C8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define MMA_A1 "{%8}"
#define MMA_A2 "{%8, %9}"
#define MMA_A4 "{%8, %9, %10, %11}"
#define MMA_B1 "{%12}"
#define MMA_B2 "{%12, %13}"

// Every byte is 1 as a ue8m0 scale, so it does not matter which one a selector picks.
constexpr Word kUnitScales = 0x7f7f7f7f;

#define MMA_ANY(unit, m, n, k, type, accumulator, registers, letter, na, nb, nc, prefix, types, tail)        \
  ROOFTILE_IN_REGISTERS(                                                                                     \
      unit, m, n, k, type, accumulator, registers<na>, registers<nb>, registers<nc>, auto d = resized<8>(c); \
      const auto x = resized<4>(a); const auto y = resized<2>(b); asm volatile(                              \
          "mma.sync.aligned." prefix "m" #m "n" #n "k" #k ".row.col." types " " MMA_C##nc ", " MMA_A##na     \
          ", " MMA_B##nb ", " MMA_C##nc tail ";" : "+" letter(d.at[0]),                                      \
          "+" letter(d.at[1]), "+" letter(d.at[2]), "+" letter(d.at[3]), "+" letter(d.at[4]),                \
          "+" letter(d.at[5]), "+" letter(d.at[6]), "+" letter(d.at[7]) : letter(x.at[0]), letter(x.at[1]),  \
          letter(x.at[2]), letter(x.at[3]), letter(y.at[0]), letter(y.at[1]), "r"(kUnitScales));             \
      c = resized<nc>(d))

// `na`, `nb` and `nc` count a thread's registers of A, B and the accumulator.
#define MMA(m, n, k, type, accumulator, na, nb, nc, types) \
  MMA_ANY(mma, m, n, k, type, accumulator, Words, "r", na, nb, nc, "", types, "")
#define MMA_FP64(m, n, k, na, nb, nc) \
  MMA_ANY(mma, m, n, k, fp64, fp64, Doubles, "d", na, nb, nc, "", "f64.f64.f64.f64", "")
#define MMA_SCALED(k, type, kind, types)                                            \
  MMA_ANY(mma_scaled, 16, 8, k, type, fp32, Words, "r", 4, 2, 4, "kind::" kind ".", \
          "f32." types ".f32.ue8m0", ", {%14}, {0, 0}, {%14}, {0, 0}")

#if __CUDA_ARCH__ == 700
MMA(8, 8, 4, fp16, fp32, 2, 2, 8, "f32.f16.f16.f32")
MMA(8, 8, 4, fp16, fp16, 2, 2, 4, "f16.f16.f16.f16")
#else
MMA(16, 8, 8, fp16, fp32, 2, 1, 4, "f32.f16.f16.f32")
MMA(16, 8, 8, fp16, fp16, 2, 1, 2, "f16.f16.f16.f16")
#endif

#if __CUDA_ARCH__ == 750
MMA(8, 8, 16, int8, int32, 1, 1, 2, "s32.s8.s8.s32")
MMA(8, 8, 32, int4, int32, 1, 1, 2, "s32.s4.s4.s32")
#endif

#if __CUDA_ARCH__ >= 800
MMA_FP64(8, 8, 4, 1, 1, 2)
MMA(16, 8, 4, tf32, fp32, 2, 1, 4, "f32.tf32.tf32.f32")
MMA(16, 8, 8, tf32, fp32, 4, 2, 4, "f32.tf32.tf32.f32")
MMA(16, 8, 8, bf16, fp32, 2, 1, 4, "f32.bf16.bf16.f32")
MMA(16, 8, 16, bf16, fp32, 4, 2, 4, "f32.bf16.bf16.f32")
MMA(16, 8, 16, fp16, fp32, 4, 2, 4, "f32.f16.f16.f32")
MMA(16, 8, 16, fp16, fp16, 4, 2, 2, "f16.f16.f16.f16")
MMA(16, 8, 16, int8, int32, 2, 1, 4, "s32.s8.s8.s32")
MMA(16, 8, 32, int8, int32, 4, 2, 4, "s32.s8.s8.s32")
#endif

// Later GPUs emulate int4.
#if __CUDA_ARCH__ / 100 == 8
MMA(16, 8, 32, int4, int32, 2, 1, 4, "s32.s4.s4.s32")
MMA(16, 8, 64, int4, int32, 4, 2, 4, "s32.s4.s4.s32")
#endif

#if __CUDA_ARCH__ >= 900
MMA_FP64(16, 8, 8, 4, 2, 4)
#endif

// sm_90a, sm_100a and sm_103a turn these into fp16 instructions. So may a newer GPU, whose rate is a lower
// bound.
#if __CUDA_ARCH__ == 890 || __CUDA_ARCH__ >= 1200 || \
    (__CUDA_ARCH__ == 900 && !defined(__CUDA_ARCH_SPECIFIC__))
MMA(16, 8, 32, fp8, fp32, 4, 2, 4, "f32.e4m3.e4m3.f32")
MMA(16, 8, 32, fp8, fp16, 4, 2, 2, "f16.e4m3.e4m3.f16")
#endif

#if __CUDA_ARCH__ >= 1200
MMA_SCALED(32, fp8, "mxf8f6f4.block_scale.scale_vec::1X", "e4m3.e4m3")
MMA_SCALED(64, fp4, "mxf4nvf4.block_scale.scale_vec::2X", "e2m1.e2m1")
#endif

}  // namespace rooftile::probe::kernels
