// The loops that one CPU worker runs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "rooftile/device/measurement.hpp"

namespace rooftile::probe {

// Eight of the widest vectors. Memory kernels move whole, aligned blocks.
inline constexpr std::size_t kBlockWords = 64;

// Each written word is the one before it plus this.
inline constexpr std::uint64_t kWordStep = 0x9e3779b97f4a7c15U;

// A window that passes over part of a buffer, again and again.
struct MemoryWalk {
  const std::uint64_t* from = nullptr;
  std::uint64_t* to = nullptr;
  std::size_t span = 0;    // The words of each.
  std::size_t window = 0;  // The words of one pass.
  std::size_t offset = 0;  // Of the next pass.
  bool moves = false;
  std::uint64_t seed = 0;  // The first word that a write stores.

  // The offset of a pass, which is then taken as done.
  std::size_t advance() {
    if (offset + window > span) offset = 0;
    const std::size_t start = offset;
    if (moves) offset += window;
    return start;
  }
};

struct CpuMemoryKernel {
  Access access = Access::read;
  std::string instruction;
  // A read returns the sum of its words. `walk` is left ready for the next pass.
  std::uint64_t (*run)(MemoryWalk& walk, std::int64_t passes) = nullptr;
};

// A is m rows of k, and B is n rows of k. Every value is exact in the kernel's type.
struct CpuOperands {
  std::array<double, 1024> a{};
  std::array<double, 1024> b{};
};

// An iteration adds the product of A and B to each of `chains` accumulators. A vector is the case m = n = 1.
struct CpuMathKernel {
  DType dtype = DType::fp32;
  DType acc_dtype = DType::fp32;
  std::string instruction;
  std::size_t m = 1;
  std::size_t n = 1;
  std::size_t k = 1;
  std::size_t chains = 1;
  // Returns the sum of every element of every accumulator. Null if the CPU lacks the instruction.
  double (*run)(const CpuOperands& operands, std::int64_t iterations) = nullptr;

  [[nodiscard]] double operations() const { return 2.0 * static_cast<double>(m * n * k * chains); }
};

// Of one instruction set, the likeliest winners first. A type that it lacks is promoted to a wider one.
struct CpuKernels {
  std::string target;  // Highway's name for it: "AVX2"
  std::vector<CpuMemoryKernel> memory;
  std::vector<CpuMathKernel> arithmetic;
};

// For each instruction set that this CPU runs, the best first.
std::vector<CpuKernels> vector_kernels();

// All of this architecture's, whether the CPU has them or not.
std::vector<CpuMathKernel> matrix_kernels();

// Plain loops, to fill and check by.
void fill_scrambled(std::uint64_t* words, std::size_t count, std::uint64_t seed);
std::uint64_t sum_words(const std::uint64_t* words, std::size_t count);
bool holds_steps(const std::uint64_t* words, std::size_t count, std::uint64_t seed);

}  // namespace rooftile::probe
