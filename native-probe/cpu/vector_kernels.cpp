// Highway compiles this file once for each instruction set. Its own dispatch lives in a shared library, which
// the program must run without, so the choice among them is made at the end of the file.
#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <utility>

#include "core/base/splitmix.hpp"
#include "native-probe/cpu/kernels.hpp"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

// These add nothing that is measured here. SVE's vectors cannot be kept in arrays.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX10_2 | HWY_NEON | HWY_ALL_SVE)
#define HWY_IS_DEBUG_BUILD 0  // Its assertions call the library.
#define HWY_TARGET_INCLUDE "native-probe/cpu/vector_kernels.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rooftile::probe::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint64_t, 8>;
constexpr std::size_t kLanes = hn::MaxLanes(Words());
constexpr std::size_t kUnroll = 8;

// Enough to cover the latency of every pipe, and few enough to stay in registers.
constexpr std::size_t kChains = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 12 : 20;

// The compiler must take the vector to have changed, so that it can neither hoist nor merge what uses it.
template <class V>
HWY_INLINE void obscure(V& vector) {
#if HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128
  asm volatile("" : "+v"(vector.raw));
#elif HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128
  asm volatile("" : "+w"(vector.raw));
#else
  asm volatile("" : "+m"(vector));
#endif
}

// Zeroed vectors. std::array's constructor is compiled for the baseline, and so cannot make this target's.
template <class D, std::size_t Count>
struct Registers {
  hn::Vec<D> vectors[Count];  // NOLINT(modernize-avoid-c-arrays)

  HWY_INLINE Registers() {
#pragma GCC unroll 20
    for (std::size_t i = 0; i < Count; ++i) vectors[i] = hn::Zero(D());
  }
  HWY_INLINE hn::Vec<D>& operator[](std::size_t index) { return vectors[index]; }
};

// The compiler must take memory to have changed, so that every pass is made.
HWY_INLINE void end_pass() { asm volatile("" ::: "memory"); }

template <bool Streaming>
HWY_INLINE void put(hn::Vec<Words> vector, std::uint64_t* to) {
  if constexpr (Streaming) {
    hn::Stream(vector, Words(), to);
  } else {
    hn::Store(vector, Words(), to);
  }
}

// Each kernel works on a copy of the walk, which its stores cannot alias and no other worker's cache line
// holds.
std::uint64_t read_words(MemoryWalk& shared, std::int64_t passes) {
  MemoryWalk walk = shared;
  Registers<Words, kUnroll> sums;
  for (; passes > 0; --passes, end_pass()) {
    const std::uint64_t* from = walk.from + walk.advance();
    for (const std::uint64_t* end = from + walk.window; from != end; from += kUnroll * kLanes) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kUnroll; ++i)
        sums[i] = hn::Add(sums[i], hn::Load(Words(), from + (i * kLanes)));
    }
  }
  shared = walk;
  auto total = hn::Zero(Words());
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kUnroll; ++i) total = hn::Add(total, sums[i]);
  return hn::ReduceSum(Words(), total);
}

template <bool Streaming>
std::uint64_t write_words(MemoryWalk& shared, std::int64_t passes) {
  MemoryWalk walk = shared;
  std::array<std::uint64_t, kUnroll * kLanes> opening{};
  for (std::size_t i = 0; i < opening.size(); ++i) opening[i] = walk.seed + (i * kWordStep);
  const auto step = hn::Set(Words(), opening.size() * kWordStep);
  for (; passes > 0; --passes, end_pass()) {
    Registers<Words, kUnroll> values;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kUnroll; ++i) values[i] = hn::LoadU(Words(), &opening[i * kLanes]);
    std::uint64_t* to = walk.to + walk.advance();
    for (const std::uint64_t* end = to + walk.window; to != end; to += kUnroll * kLanes) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kUnroll; ++i) {
        put<Streaming>(values[i], to + (i * kLanes));
        values[i] = hn::Add(values[i], step);
      }
    }
  }
  hwy::FlushStream();
  shared = walk;
  return 0;
}

template <bool Streaming>
std::uint64_t copy_words(MemoryWalk& shared, std::int64_t passes) {
  MemoryWalk walk = shared;
  for (; passes > 0; --passes, end_pass()) {
    const std::size_t start = walk.advance();
    for (std::size_t at = start; at != start + walk.window; at += kUnroll * kLanes) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kUnroll; ++i) {
        auto vector = hn::Load(Words(), walk.from + at + (i * kLanes));
        obscure(vector);  // Or the loop becomes a call of memcpy.
        put<Streaming>(vector, walk.to + at + (i * kLanes));
      }
    }
  }
  hwy::FlushStream();
  shared = walk;
  return 0;
}

std::uint64_t copy_by_library(MemoryWalk& shared, std::int64_t passes) {
  MemoryWalk walk = shared;
  for (; passes > 0; --passes, end_pass()) {
    const std::size_t start = walk.advance();
    std::memcpy(walk.to + start, walk.from + start, walk.window * sizeof(std::uint64_t));
  }
  shared = walk;
  return 0;
}

template <class T, std::size_t Bytes>
using Sized = hn::CappedTag<T, Bytes / sizeof(T)>;

template <class D>
HWY_INLINE hn::Vec<D> load_operand(D tag, const double* values) {
  std::array<hn::TFromD<D>, hn::MaxLanes(D())> lanes{};
  for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = hwy::ConvertScalarTo<hn::TFromD<D>>(values[i]);
  return hn::LoadU(tag, lanes.data());
}

template <class D>
HWY_INLINE double sum_lanes(D tag, hn::Vec<D> vector) {
  std::array<hn::TFromD<D>, hn::MaxLanes(D())> lanes{};
  hn::StoreU(vector, tag, lanes.data());
  double sum = 0;
  for (const auto lane : lanes) sum += hwy::ConvertScalarTo<double>(lane);
  return sum;
}

// A fused multiply-add, or a dot product into wider lanes.
template <class D, class VectorA, class VectorB>
HWY_INLINE hn::Vec<D> accumulate(D tag, VectorA a, VectorB b, hn::Vec<D> sum) {
  constexpr std::size_t kWidening = hn::MaxLanes(hn::DFromV<VectorA>()) / hn::MaxLanes(D());
  if constexpr (kWidening == 4) {
    return hn::SumOfMulQuadAccumulate(tag, a, b, sum);
  } else if constexpr (kWidening == 2) {
    auto rest = hn::Zero(tag);
    sum = hn::ReorderWidenMulAccumulate(tag, a, b, sum, rest);
    return hn::RearrangeToOddPlusEven(sum, rest);
  } else {
    return hn::MulAdd(a, b, sum);
  }
}

template <class A, class B, class Sum, std::size_t Bytes>
double multiply_add(const CpuOperands& operands, std::int64_t iterations) {
  const Sized<Sum, Bytes> tag;
  auto a = load_operand(Sized<A, Bytes>(), operands.a.data());
  const auto b = load_operand(Sized<B, Bytes>(), operands.b.data());
  Registers<Sized<Sum, Bytes>, kChains> sums;
  for (; iterations > 0; --iterations) {
#pragma GCC unroll 20
    for (std::size_t i = 0; i < kChains; ++i) {
      obscure(a);
      sums[i] = accumulate(tag, a, b, sums[i]);
      obscure(sums[i]);
    }
  }
  double total = 0;
#pragma GCC unroll 20
  for (std::size_t i = 0; i < kChains; ++i) total += sum_lanes(tag, sums[i]);
  return total;
}

template <std::size_t Bytes, class A, class B = A, class Sum = A>
void add_kernel(CpuKernels& kernels, DType dtype, DType acc_dtype, const char* what) {
  kernels.arithmetic.push_back({.dtype = dtype,
                                .acc_dtype = acc_dtype,
                                .instruction = std::to_string(Bytes * 8) + "-bit " + what,
                                .k = hn::MaxLanes(Sized<A, Bytes>()),
                                .chains = kChains,
                                .run = multiply_add<A, B, Sum, Bytes>});
}

// For this width and each narrower one, since the widest is not always the fastest.
template <std::size_t Bytes>
void add_arithmetic(CpuKernels& kernels) {
  add_kernel<Bytes, double>(kernels, DType::fp64, DType::fp64, "fp64 multiply-add");
  add_kernel<Bytes, float>(kernels, DType::fp32, DType::fp32, "fp32 multiply-add");
#if HWY_HAVE_FLOAT16
  add_kernel<Bytes, hwy::float16_t>(kernels, DType::fp16, DType::fp16, "fp16 multiply-add");
#endif
#if HWY_NATIVE_DOT_BF16
  add_kernel<Bytes, hwy::bfloat16_t, hwy::bfloat16_t, float>(kernels, DType::bf16, DType::fp32,
                                                             "bf16 dot product");
#endif
  for (const DType narrow : {DType::fp16, DType::bf16})
    add_kernel<Bytes, float>(kernels, narrow, DType::fp32, "multiply-add, promoted to fp32");
  // The dot product of x86 takes one unsigned operand.
  using Byte = hwy::If<HWY_ARCH_X86, std::uint8_t, std::int8_t>;
  add_kernel<Bytes, Byte, std::int8_t, std::int32_t>(kernels, DType::int8, DType::int32, "int8 dot product");
  add_kernel<Bytes, std::int16_t, std::int16_t, std::int32_t>(kernels, DType::int8, DType::int32,
                                                              "dot product, promoted to int16");
  if constexpr (Bytes > 16) add_arithmetic<Bytes / 2>(kernels);
}

[[maybe_unused]] CpuKernels kernels_of_target() {
  const std::string width = std::to_string(kLanes * 64) + "-bit ";
  // A streaming store does not first read the line that it replaces, but leaves nothing in the cache.
  CpuKernels kernels{.target = hwy::TargetName(HWY_TARGET),
                     .memory = {{Access::read, width + "loads", read_words},
                                {Access::write, width + "streaming stores", write_words<true>},
                                {Access::write, width + "stores", write_words<false>},
                                {Access::copy, width + "streaming stores", copy_words<true>},
                                {Access::copy, width + "stores", copy_words<false>},
                                {Access::copy, "memcpy", copy_by_library}}};
  add_arithmetic<kLanes * sizeof(std::uint64_t)>(kernels);
  return kernels;
}

}  // namespace
}  // namespace rooftile::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rooftile::probe {

// Each test covers all that Highway lets the compiler use for that target.
std::vector<CpuKernels> vector_kernels() {
  std::vector<CpuKernels> sets{HWY_STATIC_DISPATCH(kernels_of_target)()};
  [[maybe_unused]] const auto offer = [&](bool runs, std::int64_t target, CpuKernels (*kernels)()) {
    if (runs && target != HWY_STATIC_TARGET && kernels != nullptr) sets.insert(sets.begin(), kernels());
    return runs;
  };
#if HWY_ARCH_X86_64
#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
  bool runs = HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2") && HAS("aes") && HAS("pclmul");
  runs = offer(runs, HWY_AVX2, HWY_CHOOSE_AVX2(kernels_of_target));
  runs = runs && HAS("avx512f") && HAS("avx512cd") && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw");
  runs = offer(runs, HWY_AVX3, HWY_CHOOSE_AVX3(kernels_of_target));
  runs = runs && HAS("avx512vnni") && HAS("avx512vbmi") && HAS("avx512vbmi2") && HAS("avx512bitalg") &&
         HAS("avx512vpopcntdq") && HAS("vpclmulqdq") && HAS("gfni");
  runs = offer(runs, HWY_AVX3_DL, HWY_CHOOSE_AVX3_DL(kernels_of_target));
  runs = offer(runs && HAS("avx512bf16"), HWY_AVX3_ZEN4, HWY_CHOOSE_AVX3_ZEN4(kernels_of_target));
  offer(runs && HAS("avx512fp16"), HWY_AVX3_SPR, HWY_CHOOSE_AVX3_SPR(kernels_of_target));
#undef HAS
#elif HWY_ARCH_ARM_A64
  constexpr unsigned long kNeeded = HWCAP_AES | HWCAP_ASIMDHP | HWCAP_ASIMDDP;
  constexpr unsigned long kBf16 = 1UL << 14U;  // HWCAP2_BF16, which older headers lack.
  offer((getauxval(AT_HWCAP) & kNeeded) == kNeeded && (getauxval(AT_HWCAP2) & kBf16) != 0, HWY_NEON_BF16,
        HWY_CHOOSE_NEON_BF16(kernels_of_target));
#endif
  return sets;
}

void fill_scrambled(std::uint64_t* words, std::size_t count, std::uint64_t seed) {
  for (std::size_t i = 0; i < count; ++i) words[i] = splitmix64(seed + i);
}

std::uint64_t sum_words(const std::uint64_t* words, std::size_t count) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += words[i];
  return sum;
}

bool holds_steps(const std::uint64_t* words, std::size_t count, std::uint64_t seed) {
  std::uint64_t differences = 0;
  for (std::size_t i = 0; i < count; ++i) differences |= words[i] ^ (seed + (i * kWordStep));
  return differences == 0;
}

}  // namespace rooftile::probe
#endif
