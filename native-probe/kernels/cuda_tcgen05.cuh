// Blackwell's tcgen05. One thread of a block issues every instruction, and the sums gather in tensor memory,
// where each of the block's 128 threads then reads one row.
#pragma once

#include "native-probe/kernels/cuda_tiles.cuh"

namespace rooftile::probe::kernels {

// All of tensor memory: up to 256 columns of sums, then the scales of A and of B.
constexpr Word kTensorColumns = 512;
constexpr Word kScalesOfA = 256;
constexpr Word kScaleColumns = 32;
// About two seconds. The wait is only for the last few instructions.
constexpr long long kMostCyclesToWait = 1LL << 32;

ROOFTILE_DEVICE void tensor_barrier() {
  asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory");
  __syncthreads();
  asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
}

// True in one thread of a warp that calls it together.
ROOFTILE_DEVICE bool is_elected() {
  Word elected = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

// Waits for the barrier's first phase, whose parity is 0.
ROOFTILE_DEVICE void await(Word barrier) {
  const long long start = clock64();
  for (Word done = 0; done == 0;) {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(barrier)
        : "memory");
    if (done == 0 && clock64() - start > kMostCyclesToWait) __trap();
  }
}

// Every byte becomes 1 as a ue8m0 scale, so their layout does not matter. `rows` is a warp's 32 lanes.
ROOFTILE_DEVICE void fill_scales(Word rows) {
  ROOFTILE_KEEP_LOOP
  for (Word column = kScalesOfA; column < kScalesOfA + 2 * kScaleColumns; ++column) {
    asm volatile("tcgen05.st.sync.aligned.32x32b.x1.b32 [%0], {%1};" ::"r"(rows + column), "r"(0x7f7f7f7f)
                 : "memory");
  }
  asm volatile("tcgen05.wait::st.sync.aligned;" ::: "memory");
}

// A sum takes a column, even one of 16 bits.
template <Product Shape>
ROOFTILE_DEVICE float sum_row(Word rows) {
  float total = 0;
  ROOFTILE_KEEP_LOOP
  for (Word column = 0; column < Shape.n; ++column) {
    Word sum = 0;
    asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1]; tcgen05.wait::ld.sync.aligned;"
                 : "=r"(sum)
                 : "r"(rows + column)
                 : "memory");
    total += sum_registers<Shape.accumulator, 1>(sum);
  }
  return total;
}

template <Product Shape, class Issue>
ROOFTILE_DEVICE void run_tcgen05(const Arguments& arguments, Issue issue) {
  __shared__ DoubleWord finished;
  __shared__ Word allocation;
  const Word barrier = shared_address(&finished);
  const Word warp =
      __shfl_sync(0xffffffff, threadIdx.x / 32, 0);  // Which shows the compiler that it is uniform.

  if (warp == 0) {
    asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], %1;" ::"r"(
                     shared_address(&allocation)),
                 "r"(kTensorColumns)
                 : "memory");
    asm volatile("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;" ::: "memory");
  }
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(barrier)
                 : "memory");
  }
  const Word tiles = load_tiles<Shape>(arguments);
  tensor_barrier();
  const Word sums = allocation;
  const Word rows = sums + (warp * 32 << 16);  // An address has the lane above the column.
  if constexpr (Shape.type == Element::fp4) {
    fill_scales(rows);
    tensor_barrier();
  }

  if (warp == 0) {
    if (is_elected()) {
      ROOFTILE_KEEP_LOOP
      for (Word step = 0; step < arguments.steps; ++step) {
        ROOFTILE_UNROLL
        for (Word slice = 0; slice < Shape.step().instructions; ++slice) {
          const auto [a, b] = slice_descriptors(Shape, tiles, slice);
          // The first instruction overwrites what tensor memory held.
          issue(sums, a, b, instruction_descriptor(Shape), step | slice);
        }
      }
      asm volatile(
          "tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];" ::"r"(barrier)
          : "memory");
      await(barrier);
    }
    __syncwarp();
  }
  tensor_barrier();

  static_cast<float*>(arguments.results)[thread_in_grid()] = sum_row<Shape>(rows);
  tensor_barrier();
  if (warp == 0) {
    asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, %1;" ::"r"(sums), "r"(kTensorColumns)
                 : "memory");
  }
}

#define TCGEN05(n, k, type, accumulator, kind, scales)                                                       \
  ROOFTILE_PRODUCT(                                                                                          \
      tcgen05, 128, n, k, type, accumulator,                                                                 \
      run_tcgen05<kShape>(arguments, [](Word sums, DoubleWord a, DoubleWord b, Word descriptor, Word adds) { \
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %4, 0; tcgen05.mma.cta_group::1.kind::" kind            \
                     " [%0], %1, %2, %3, " scales "p; }" ::"r"(sums),                                        \
                     "l"(a), "l"(b), "r"(descriptor), "r"(adds), "r"(sums + kScalesOfA),                     \
                     "r"(sums + kScalesOfA + kScaleColumns)                                                  \
                     : "memory");                                                                            \
      }))
#define TCGEN05_FP4(n, k) TCGEN05(n, k, fp4, fp32, "mxf4.block_scale.block32", "[%5], [%6], ")

#define TCGEN05_TYPES(n)                  \
  TCGEN05(n, 8, tf32, fp32, "tf32", "")   \
  TCGEN05(n, 16, bf16, fp32, "f16", "")   \
  TCGEN05(n, 16, fp16, fp32, "f16", "")   \
  TCGEN05(n, 16, fp16, fp16, "f16", "")   \
  TCGEN05(n, 32, fp8, fp32, "f8f6f4", "") \
  TCGEN05(n, 32, fp8, fp16, "f8f6f4", "") \
  TCGEN05_FP4(n, 64)

TCGEN05_TYPES(128)
TCGEN05_TYPES(256)
#if __CUDA_ARCH__ == 1000
TCGEN05(128, 32, int8, int32, "i8", "")
TCGEN05(256, 32, int8, int32, "i8", "")
#else
TCGEN05_FP4(256, 96)
#endif

}  // namespace rooftile::probe::kernels
