// The curves of global memory, over one pool on the GPU.
#pragma once

#include <cstdint>

#include "native-probe/gpu/resources.hpp"

namespace rooftile::probe::gpu {

// Both halves hold kernels::pool_vector of their indices, and the write and copy kernels store just that
// again. So the pool is filled once, and its contents are always known.
class MemoryPool {
 public:
  static Attempt<MemoryPool> hold(const GpuResources& gpu, std::int64_t bytes);

  Attempt<double> time(const MemoryPattern& pattern, unsigned blocks, std::int64_t passes);
  Attempt<void> verify(const MemoryPattern& pattern, unsigned blocks);

 private:
  MemoryPool(const GpuResources& gpu, DeviceBuffer buffer, std::uint64_t vectors)
      : gpu_(&gpu), buffer_(std::move(buffer)), vectors_(vectors) {}

  // Moves the cold window on.
  Launch next_launch(const MemoryPattern& pattern, unsigned blocks, std::int64_t passes);
  [[nodiscard]] Attempt<void> check_sums(const Launch& launch) const;
  [[nodiscard]] Attempt<void> check_stores(const Launch& launch, std::uint64_t room) const;

  const GpuResources* gpu_;
  DeviceBuffer buffer_;
  std::uint64_t vectors_;
  std::uint64_t cursor_ = 0;
};

Experiment curve_experiment(const GpuResources& gpu, const MemoryPattern& pattern);

}  // namespace rooftile::probe::gpu
