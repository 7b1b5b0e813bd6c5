// Eight single-precision numbers, one a candidate, computed together.
//
// Every operation here is exactly rounded, so AVX2, SSE2, NEON and WebAssembly give the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

// The model is written once and inlined into an entry point for each instruction set.
#define ROOFTILE_INLINE [[gnu::always_inline]] inline
#define ROOFTILE_INLINE_LAMBDA __attribute__((always_inline))

#ifndef __clang__
// GCC warns that a call would pass these differently with and without AVX. None is ever called.
#pragma GCC diagnostic ignored "-Wpsabi"
#endif

namespace rooftile {

inline constexpr std::size_t kLanes = 8;

using FloatVector = float __attribute__((vector_size(kLanes * sizeof(float))));
using IntVector = std::int32_t __attribute__((vector_size(kLanes * sizeof(std::int32_t))));

// In each lane, all bits set or none.
struct alignas(sizeof(IntVector)) Mask {
  IntVector bits;
};

struct alignas(sizeof(FloatVector)) Lanes {
  FloatVector v;

  Lanes() = default;
  ROOFTILE_INLINE explicit Lanes(const FloatVector& values) : v(values) {}
  // NOLINTNEXTLINE(google-explicit-constructor): formulas mix lanes and scalars freely.
  ROOFTILE_INLINE Lanes(float value) : v{} {
    // Given all eight at once, GCC inserts them one by one, even after inlining into an AVX2 function.
    using HalfVector = float __attribute__((vector_size(sizeof(FloatVector) / 2)));
    const HalfVector half{value, value, value, value};
    v = __builtin_shufflevector(half, half, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  ROOFTILE_INLINE float operator[](std::size_t lane) const { return v[lane]; }
  ROOFTILE_INLINE void set(std::size_t lane, float value) { v[lane] = value; }
};

template <class Flag>
constexpr std::int32_t flag_bit(Flag flag, bool set = true) {
  return static_cast<int>(set) << static_cast<int>(flag);
}

// In each lane, a set of an enumeration's values.
template <class Flag>
struct alignas(sizeof(IntVector)) Flags {
  IntVector v;

  [[nodiscard]] ROOFTILE_INLINE Mask has(Flag flag) const { return {(v & flag_bit(flag)) != 0}; }
};

ROOFTILE_INLINE Lanes operator+(const Lanes& a, const Lanes& b) { return Lanes(a.v + b.v); }
ROOFTILE_INLINE Lanes operator-(const Lanes& a, const Lanes& b) { return Lanes(a.v - b.v); }
ROOFTILE_INLINE Lanes operator*(const Lanes& a, const Lanes& b) { return Lanes(a.v * b.v); }
ROOFTILE_INLINE Lanes operator/(const Lanes& a, const Lanes& b) { return Lanes(a.v / b.v); }
ROOFTILE_INLINE Mask operator>(const Lanes& a, const Lanes& b) { return {a.v > b.v}; }

ROOFTILE_INLINE Lanes select(const Mask& mask, const Lanes& yes, const Lanes& no) {
  return Lanes(mask.bits ? yes.v : no.v);
}

ROOFTILE_INLINE Lanes min(const Lanes& a, const Lanes& b) { return Lanes(b.v < a.v ? b.v : a.v); }
ROOFTILE_INLINE Lanes max(const Lanes& a, const Lanes& b) { return Lanes(a.v < b.v ? b.v : a.v); }

// Compilers turn each of these loops into one instruction.
ROOFTILE_INLINE Lanes sqrt(const Lanes& a) {
  Lanes result(0.0F);
  for (std::size_t i = 0; i < kLanes; ++i) result.v[i] = __builtin_sqrtf(a.v[i]);
  return result;
}

ROOFTILE_INLINE Lanes ceil(const Lanes& a) {
  Lanes result(0.0F);
  for (std::size_t i = 0; i < kLanes; ++i) result.v[i] = __builtin_ceilf(a.v[i]);
  return result;
}

ROOFTILE_INLINE Lanes floor(const Lanes& a) {
  Lanes result(0.0F);
  for (std::size_t i = 0; i < kLanes; ++i) result.v[i] = __builtin_floorf(a.v[i]);
  return result;
}

// Exact at powers of two, and linear between them: the float's own bits, read as a number.
ROOFTILE_INLINE Lanes rough_log2(const Lanes& a) {
  constexpr std::int32_t kBitsOfOne = 127 << 23;
  return Lanes(__builtin_convertvector(__builtin_bit_cast(IntVector, a.v) - kBitsOfOne, FloatVector)) *
         0x1p-23F;
}

// The time of two activities that overlap imperfectly: their maximum at `softness` 0, their Euclidean norm at
// 1. It never falls when either rises, rounding included.
ROOFTILE_INLINE Lanes smooth_max(const Lanes& a, const Lanes& b, float softness) {
  return (1 - softness) * max(a, b) + softness * sqrt(a * a + b * b);
}

// Runs a ROOFTILE_INLINE_LAMBDA. It is compiled twice on x86, where AVX2 cannot be assumed.
#if defined(__x86_64__) && !defined(__AVX2__)
template <class Task>
[[gnu::target("avx2")]] void with_avx2(const Task& task) {
  task();
}

template <class Task>
void with_widest_vectors(const Task& task) {
  if (__builtin_cpu_supports("avx2")) {
    with_avx2(task);
  } else {
    task();
  }
}
#else
template <class Task>
void with_widest_vectors(const Task& task) {
  task();
}
#endif

}  // namespace rooftile
