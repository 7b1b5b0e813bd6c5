// What the host and every kernel agree on. The .hpp files of this folder compile for the host, CUDA and HIP
// alike. The HIP build has no standard library, so they include nothing but each other.
#pragma once

#if defined(__HIP__) || defined(__CUDACC__)
#define ROOFTILE_DEVICE __attribute__((device)) __attribute__((always_inline)) inline
#define ROOFTILE_UNROLL _Pragma("unroll")
// A timed loop stays as it is written, so that its disassembly can be counted.
#define ROOFTILE_KEEP_LOOP _Pragma("unroll 1")
#else
#define ROOFTILE_DEVICE inline
#define ROOFTILE_UNROLL
#define ROOFTILE_KEEP_LOOP
#endif

namespace rooftile::probe::kernels {

using Word = unsigned;
using DoubleWord = unsigned long long;

template <class T, Word Count>
struct Array {
  T at[Count];  // NOLINT(modernize-avoid-c-arrays)
};

// The widest access that all the targets have.
struct alignas(16) Vector {
  Word x, y, z, w;
};

// Of every kernel but those of tcgen05 and of launch overhead.
inline constexpr Word kBlockThreads = 256;

// The one parameter of every kernel. Counts and places are in vectors.
struct Arguments {
  const void* source;
  void* destination;
  void* results;  // Four bytes for each thread of the grid.
  Word threads;   // Of the grid.
  Word steps;     // How often each thread goes round.
  Word extra;     // How many threads of a memory kernel take one step more.
  Word start;     // Where a memory kernel's first thread begins.
  Word mask;      // Its index wraps at this, plus one.
  Word period;    // The pool's contents repeat at this, plus one.
};

}  // namespace rooftile::probe::kernels
