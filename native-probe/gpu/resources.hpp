// What the experiments on one GPU share.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "native-probe/gpu/session.hpp"

namespace rooftile::probe::gpu {

// No SM holds more than 2,048 threads.
inline constexpr unsigned kMostResidentBlocks = 2048 / kernels::kBlockThreads;
// A grid of several waves evens out SMs that were dealt unequal numbers of blocks.
inline constexpr unsigned kMostWaves = 4;

struct GpuResources {
  std::unique_ptr<Session> session;
  unsigned sms = 0;      // On RDNA, workgroup processors.
  DeviceBuffer results;  // Four bytes for each thread of the largest grid.

  // Blocks of a kernel that fit on one SM.
  [[nodiscard]] unsigned resident_blocks(const Kernel& kernel) const;
  // Numbers of blocks to try for a kernel that keeps to its SM: a full wave, several, and half of one.
  [[nodiscard]] std::vector<unsigned> grids(const Kernel& kernel) const;
};

Attempt<GpuResources> make_resources(std::unique_ptr<Session> session, const DeviceFacts& facts);

// A shape whose tag is its number of blocks.
LaunchShape grid_shape(const Kernel& kernel, unsigned blocks, double work_per_iteration);

// The first, the last and a few pseudo-random numbers below `count`, for checks that would be slow on all.
std::vector<std::uint64_t> spot_checks(std::uint64_t count);

}  // namespace rooftile::probe::gpu
