// CDNA's MFMA instructions, each in its 16 x 16 and 32 x 32 shape.
#pragma once

#include "native-probe/kernels/hip_arithmetic.cuh"

namespace rooftile::probe::kernels {

#define MFMA_ANY(size, k, type, accumulator, T, C, ...) \
  ROOFTILE_IN_REGISTERS(mfma, size, size, k, type, accumulator, T, T, C, c = __VA_ARGS__)

// The three zeros ask for no broadcast between lanes.
#define MFMA_ONE(size, k, type, accumulator, T, C, prefix, suffix) \
  MFMA_ANY(size, k, type, accumulator, T, C,                       \
           __builtin_amdgcn_mfma_##prefix##_##size##x##size##x##k##suffix(a, b, c, 0, 0, 0))
#define MFMA(k16, k32, type, T, suffix)                 \
  MFMA_ONE(16, k16, type, fp32, T, F32<4>, f32, suffix) \
  MFMA_ONE(32, k32, type, fp32, T, F32<16>, f32, suffix)
#define MFMA_INT8(k16, k32, T, suffix)                   \
  MFMA_ONE(16, k16, int8, int32, T, I32<4>, i32, suffix) \
  MFMA_ONE(32, k32, int8, int32, T, I32<16>, i32, suffix)

// With scales that are the constant zero, LLVM emits the instruction that has none.
#define MFMA_F8F6F4(type, T, format, x, y)                                                        \
  MFMA_ANY(16, 128, type, fp32, T, F32<4>,                                                        \
           __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(x, y, c, format, format, 0, 0, 0, 0)) \
  MFMA_ANY(32, 64, type, fp32, T, F32<16>,                                                        \
           __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(x, y, c, format, format, 0, 0, 0, 0))

MFMA_ONE(16, 4, fp64, fp64, double, F64<4>, f64, f64)
MFMA(4, 2, fp32, float, f32)
MFMA(16, 8, bf16, I16<4>, bf16_1k)
MFMA(16, 8, fp16, F16<4>, f16)

#ifdef __gfx90a__
MFMA_INT8(16, 8, int, i8)
#else
MFMA_INT8(32, 16, long, _i8)
MFMA(32, 16, fp8, long, _fp8_fp8)
#endif

#ifdef __gfx942__
MFMA(8, 4, tf32, F32<2>, _xf32)
#endif

#ifdef __gfx950__
MFMA(32, 16, bf16, B16<8>, _bf16)
MFMA(32, 16, fp16, F16<8>, _f16)
MFMA_INT8(64, 32, I32<4>, _i8)
MFMA_F8F6F4(fp8, I32<8>, kFormatFp8, a, b)
MFMA_F8F6F4(fp4, I32<4>, kFormatFp4, doubled<4>(a), doubled<4>(b))
#endif

}  // namespace rooftile::probe::kernels
