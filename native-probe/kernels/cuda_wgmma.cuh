// Hopper's wgmma. Each of a block's two warp groups multiplies the same tiles into its own registers.
#pragma once

#include "native-probe/kernels/cuda_registers.cuh"
#include "native-probe/kernels/cuda_tiles.cuh"

namespace rooftile::probe::kernels {

// As with mma.sync, every instruction is given the most registers, and names those that it needs.
using GroupSums = Array<Word, 128>;

// Keeps the compiler from moving a use of the accumulators past a fence or a wait.
template <Word Count>
ROOFTILE_DEVICE void pin(GroupSums& sums) {
  ROOFTILE_UNROLL
  for (Word i = 0; i < Count; ++i) asm volatile("" : "+r"(sums.at[i])::"memory");
}

template <Product Shape, Word Count, class Issue>
ROOFTILE_DEVICE void run_wgmma(const Arguments& arguments, Issue issue) {
  static_assert(Count * 32 == Shape.sums_per_thread() * element_bits(Shape.accumulator));
  const Word tiles = load_tiles<Shape>(arguments);
  GroupSums sums{};
  pin<Count>(sums);
  ROOFTILE_KEEP_LOOP
  for (Word left = arguments.steps; left > 0; --left) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    ROOFTILE_UNROLL
    for (Word slice = 0; slice < Shape.step().instructions; ++slice) {
      const auto [a, b] = slice_descriptors(Shape, tiles, slice);
      issue(a, b, sums);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    // This step's instructions stay under way while the next are issued.
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin<Count>(sums);
  static_cast<float*>(arguments.results)[thread_in_grid()] =
      sum_registers<Shape.accumulator, Shape.sums_per_thread()>(resized<Count>(sums));
}

#define WGMMA_D32                                                          \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define WGMMA_D64                                                                    \
  WGMMA_D32                                                                          \
  ", "                                                                               \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define WGMMA_D128                                                                               \
  WGMMA_D64                                                                                      \
  ", "                                                                                           \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "             \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "             \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define WGMMA_4(i) "+r"(d.at[i]), "+r"(d.at[i + 1]), "+r"(d.at[i + 2]), "+r"(d.at[i + 3])
#define WGMMA_16(i) WGMMA_4(i), WGMMA_4(i + 4), WGMMA_4(i + 8), WGMMA_4(i + 12)
#define WGMMA_64(i) WGMMA_16(i), WGMMA_16(i + 16), WGMMA_16(i + 32), WGMMA_16(i + 48)

// After the descriptors comes "add to D". Floats go on with the signs of A and B, and 16-bit ones with
// whether each is transposed.
#define WGMMA(n, k, type, accumulator, count, types, tail)                                            \
  ROOFTILE_PRODUCT(wgmma, 64, n, k, type, accumulator,                                                \
                   run_wgmma<kShape, count>(arguments, [](DoubleWord a, DoubleWord b, GroupSums& d) { \
                     asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k" #k "." types             \
                                  " {" WGMMA_D##count "}, %128, %129, 1" tail ";"                     \
                                  : WGMMA_64(0), WGMMA_64(64)                                         \
                                  : "l"(a), "l"(b));                                                  \
                   }))

// `wide` and `narrow` count a thread's registers with 32-bit and with 16-bit accumulators.
#define WGMMA_TYPES(n, wide, narrow)                              \
  WGMMA(n, 8, tf32, fp32, wide, "f32.tf32.tf32", ", 1, 1")        \
  WGMMA(n, 16, bf16, fp32, wide, "f32.bf16.bf16", ", 1, 1, 0, 0") \
  WGMMA(n, 16, fp16, fp32, wide, "f32.f16.f16", ", 1, 1, 0, 0")   \
  WGMMA(n, 16, fp16, fp16, narrow, "f16.f16.f16", ", 1, 1, 0, 0") \
  WGMMA(n, 32, fp8, fp32, wide, "f32.e4m3.e4m3", ", 1, 1")        \
  WGMMA(n, 32, fp8, fp16, narrow, "f16.e4m3.e4m3", ", 1, 1")      \
  WGMMA(n, 32, int8, int32, wide, "s32.s8.s8", "")

WGMMA_TYPES(128, 64, 32)
WGMMA_TYPES(256, 128, 64)

}  // namespace rooftile::probe::kernels
