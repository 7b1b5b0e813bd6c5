// What the hottest loops gain from AVX-512, where a processor has it. They give the same bits as without.
#pragma once

#include "core/model/lanes.hpp"

namespace rooftile {

#ifdef __x86_64__

inline bool has_avx512() { return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl"); }

// Runs a ROOFTILE_INLINE_LAMBDA.
template <class Task>
[[gnu::target("avx512f,avx512vl")]] void with_avx512(const Task& task) {
  task();
}

// Two batches side by side, for the correction's layers.
struct PairedLanes {
  using Vector = float __attribute__((vector_size(2 * sizeof(FloatVector))));
  alignas(sizeof(Vector)) Vector v;

  PairedLanes() = default;
  ROOFTILE_INLINE explicit PairedLanes(const Vector& values) : v(values) {}
  ROOFTILE_INLINE PairedLanes(const Lanes& first, const Lanes& second)
      : v(__builtin_shufflevector(first.v, second.v, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): as for Lanes.
  ROOFTILE_INLINE PairedLanes(float value) : v{} {
    // GCC takes any other way of writing this through memory.
    v[0] = value;
    v = __builtin_shufflevector(v, v, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  [[nodiscard]] ROOFTILE_INLINE Lanes first() const {
    return Lanes(__builtin_shufflevector(v, v, 0, 1, 2, 3, 4, 5, 6, 7));
  }
  [[nodiscard]] ROOFTILE_INLINE Lanes second() const {
    return Lanes(__builtin_shufflevector(v, v, 8, 9, 10, 11, 12, 13, 14, 15));
  }
};

ROOFTILE_INLINE PairedLanes operator+(const PairedLanes& a, const PairedLanes& b) {
  return PairedLanes(a.v + b.v);
}
ROOFTILE_INLINE PairedLanes operator*(const PairedLanes& a, const PairedLanes& b) {
  return PairedLanes(a.v * b.v);
}
ROOFTILE_INLINE PairedLanes max(const PairedLanes& a, const PairedLanes& b) {
  return PairedLanes(a.v < b.v ? b.v : a.v);
}

#endif

// As `with_widest_vectors`, for a task that gains from twice the registers.
template <class Task>
void with_most_registers(const Task& task) {
#ifdef __x86_64__
  if (has_avx512()) return with_avx512(task);
#endif
  with_widest_vectors(task);
}

}  // namespace rooftile
