// All of a family's kernels for one size class, checked and packed, and the launches of them that one problem
// weighs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/ops/gemm/cost/top_k.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

struct KernelSpace {
  std::vector<FamilyKernel> kernels;  // Those that are `only_counted` come last.
  std::vector<LaunchSet> launchable;  // For each of the others, to the end of its batch.
  GemmBatches whole, split;           // The same, without and with split-K, which may change their resources.
};

// It lasts as long as the estimator. The family has a KernelLister, and supports the problem.
std::shared_ptr<const KernelSpace> kernel_space(const Estimator& estimator, const RankRequest& request);

// Launches of a space's kernels, as `find_top_k` takes them.
struct LaunchBatches {
  std::vector<MaskedBatch> masked;
  std::int64_t count = 0;    // Of launches.
  std::int64_t dropped = 0;  // Those that were wanted too, but cannot launch.

  // Of a TimedLane.
  [[nodiscard]] Config config(const KernelSpace& space, std::size_t index) const;
};

// A set for each kernel, to the end of its batch.
std::vector<LaunchSet> listed_launches(const KernelSpace& space, const GemmDesc& desc, Family family);

// Those of `listed` that are also `wanted` and can launch.
LaunchBatches batch_launches(const KernelSpace& space, std::span<const LaunchSet> listed, LaunchSet wanted);

}  // namespace rooftile
