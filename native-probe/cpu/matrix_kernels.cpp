// A CPU's matrix instructions, which Highway does not cover: Intel's AMX, and Arm's SMMLA and BFMMLA.
#include <array>
#include <bit>
#include <numeric>

#include "native-probe/cpu/kernels.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#include <sys/auxv.h>
#endif

namespace rooftile::probe {
namespace {

using Bf16Bits = std::uint16_t;

template <class T>
T encode(double value) {
  if constexpr (sizeof(T) == 1) {
    return static_cast<T>(value);
  } else {
    return static_cast<T>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16U);
  }
}

#if defined(__x86_64__)

constexpr std::size_t kTileRows = 16;
constexpr std::size_t kTileRowBytes = 64;
constexpr std::size_t kChains = 6;  // Of the eight tiles, two hold the operands.

// As LDTILECFG reads it.
struct alignas(64) TileConfig {
  std::uint8_t palette = 1;
  std::array<std::uint8_t, 15> reserved{};
  std::array<std::uint16_t, 16> row_bytes{};
  std::array<std::uint8_t, 16> rows{};
};

// The compiler does not allocate tiles, so one statement holds all that uses them.
#define AMX_LOOP(instruction)                                                                \
  asm volatile(                                                                              \
      "ldtilecfg %[config]\n"                                                                \
      "tileloadd (%[a],%[stride],1), %%tmm6\n"                                               \
      "tileloadd (%[b],%[stride],1), %%tmm7\n"                                               \
      "1:\n"                                                                                 \
      ".irp tile,0,1,2,3,4,5\n" instruction                                                  \
      " %%tmm7, %%tmm6, %%tmm\\tile\n"                                                       \
      ".endr\n"                                                                              \
      "dec %[count]\n"                                                                       \
      "jg 1b\n"                                                                              \
      ".irp tile,0,1,2,3,4,5\n"                                                              \
      "tilestored %%tmm\\tile, \\tile*1024(%[sums],%[stride],1)\n"                           \
      ".endr\n"                                                                              \
      "tilerelease"                                                                          \
      : [count] "+&r"(iterations)                                                            \
      : [config] "m"(config), [a] "r"(a.data()), [b] "r"(b.data()), [sums] "r"(sums.data()), \
        [stride] "r"(kTileRowBytes)                                                          \
      : "memory", "cc")

// Loading the configuration zeroes the tiles.
template <class T, class Sum>
double multiply_tiles(const CpuOperands& operands, std::int64_t iterations) {
  constexpr std::size_t kDepth = kTileRowBytes / sizeof(T);
  constexpr std::size_t kGroup = sizeof(Sum) / sizeof(T);  // A row of B's tile holds this many values of k.
  std::array<T, kTileRows * kDepth> a{};
  std::array<T, kTileRows * kDepth> b{};
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::size_t k = i % kDepth;
    a[i] = encode<T>(operands.a[i]);
    b[(k / kGroup * kDepth) + (i / kDepth * kGroup) + (k % kGroup)] = encode<T>(operands.b[i]);
  }
  TileConfig config;
  for (std::size_t tile = 0; tile < kChains + 2; ++tile) {
    config.row_bytes[tile] = kTileRowBytes;
    config.rows[tile] = kTileRows;
  }
  std::array<Sum, kChains * kTileRows * kTileRows> sums{};
  if constexpr (sizeof(T) == 1) {  // NOLINT(bugprone-branch-clone): it does not read the assembly.
    AMX_LOOP("tdpbssd");
  } else {
    AMX_LOOP("tdpbf16ps");
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

// Linux lends the tiles' state only to a process that asks.
bool has_amx(unsigned feature_bit) {
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;               // XFEATURE_XTILEDATA
  unsigned unused = 0;
  unsigned features = 0;
  return __get_cpuid_count(7, 0, &unused, &unused, &unused, &features) != 0 &&
         ((features >> feature_bit) & 1U) != 0 && syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

std::vector<CpuMathKernel> kernels_of_architecture() {
  return {{DType::bf16, DType::fp32, "tdpbf16ps.m16n16k32", 16, 16, 32, kChains,
           has_amx(22) ? multiply_tiles<Bf16Bits, float> : nullptr},
          {DType::int8, DType::int32, "tdpbssd.m16n16k64", 16, 16, 64, kChains,
           has_amx(25) ? multiply_tiles<std::int8_t, std::int32_t> : nullptr}};
}

#elif defined(__aarch64__)

constexpr std::size_t kChains = 24;

// A register holds two rows of A, or of B.
template <class T>
uint8x16_t load_rows(const double* values) {
  std::array<T, 16 / sizeof(T)> lanes{};
  for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = encode<T>(values[i]);
  return std::bit_cast<uint8x16_t>(lanes);
}

template <class T, class Sum>
[[gnu::target("arch=armv8.2-a+i8mm+bf16")]] double multiply_rows(const CpuOperands& operands,
                                                                 std::int64_t iterations) {
  const uint8x16_t a = load_rows<T>(operands.a.data());
  const uint8x16_t b = load_rows<T>(operands.b.data());
  std::array<uint8x16_t, kChains> sums{};
  for (; iterations > 0; --iterations) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kChains; ++i) {
      if constexpr (sizeof(T) == 1) {
        asm volatile("smmla %0.4s, %1.16b, %2.16b" : "+w"(sums[i]) : "w"(a), "w"(b));
      } else {
        asm volatile("bfmmla %0.4s, %1.8h, %2.8h" : "+w"(sums[i]) : "w"(a), "w"(b));
      }
    }
  }
  double total = 0;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < kChains; ++i) {
    for (const Sum lane : std::bit_cast<std::array<Sum, 4> >(sums[i])) total += lane;
  }
  return total;
}

std::vector<CpuMathKernel> kernels_of_architecture() {
  // HWCAP2_I8MM and HWCAP2_BF16, which older headers lack.
  const auto has = [](unsigned bit) { return ((getauxval(AT_HWCAP2) >> bit) & 1U) != 0; };
  return {{DType::bf16, DType::fp32, "bfmmla.m2n2k4", 2, 2, 4, kChains,
           has(14) ? multiply_rows<Bf16Bits, float> : nullptr},
          {DType::int8, DType::int32, "smmla.m2n2k8", 2, 2, 8, kChains,
           has(13) ? multiply_rows<std::int8_t, std::int32_t> : nullptr}};
}

#else

std::vector<CpuMathKernel> kernels_of_architecture() { return {}; }

#endif

}  // namespace

std::vector<CpuMathKernel> matrix_kernels() { return kernels_of_architecture(); }

}  // namespace rooftile::probe
