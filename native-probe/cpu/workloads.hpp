// What the CPU's kernels work on, and whether they got it right.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "native-probe/cpu/kernels.hpp"
#include "native-probe/cpu/thread_pool.hpp"

namespace rooftile::probe {

// Pseudo-random, with as many significant bits as the type has.
CpuOperands operands_of(DType dtype);

// Whether a short run gives the sum that the operations credited to the kernel should.
bool verify_math(const CpuMathKernel& kernel);

// The least of a working set that a worker can take: a block each for a copy's source and destination.
inline constexpr std::int64_t kLeastShareBytes = 2 * kBlockWords * sizeof(std::uint64_t);

// Each worker keeps to its own part, which it touches first, so that the part lies on its own NUMA node.
class CpuMemoryPool {
 public:
  // Throws std::bad_alloc.
  CpuMemoryPool(std::size_t bytes, ThreadPool& threads);
  CpuMemoryPool(const CpuMemoryPool&) = delete;
  CpuMemoryPool& operator=(const CpuMemoryPool&) = delete;
  ~CpuMemoryPool();

  // Seconds.
  double time(const CpuMemoryKernel& kernel, const MemoryPattern& pattern, std::size_t workers,
              std::int64_t passes);
  bool verify(const CpuMemoryKernel& kernel, const MemoryPattern& pattern, std::size_t workers);

  // Where a worker's next launch would start.
  [[nodiscard]] MemoryWalk walk_of(const MemoryPattern& pattern, std::size_t worker,
                                   std::size_t workers) const;

 private:
  std::size_t bytes_;
  ThreadPool& threads_;
  std::uint64_t* words_ = nullptr;
  std::vector<std::size_t> cold_offsets_;  // For each worker.
  std::uint64_t launches_ = 0;
};

}  // namespace rooftile::probe
