// All of a family's kernels for one size class, checked and packed, and the launches of them that one problem
// weighs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/model/scorer.hpp"
#include "core/ops/gemm/cost/batch.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

struct KernelSpace {
  std::vector<FamilyKernel> kernels;  // Those that are `only_counted` come last.
  std::vector<LaunchSet> launchable;  // For each of the others.
  GemmBatches whole, split;           // The same, without and with split-K, which may change their resources.
};

// It lasts as long as the estimator. The family has a KernelLister, and supports the problem.
std::shared_ptr<const KernelSpace> kernel_space(const Estimator& estimator, const RankRequest& request);

// Launches of a space's kernels, as the model takes them.
struct LaunchBatches {
  struct Source {
    std::uint32_t first_kernel;
    int launch_bit;
  };

  GemmBatches packed;
  std::vector<Entrants> entrants;
  std::vector<Source> sources;
  std::int64_t count = 0;  // Of launches.

  [[nodiscard]] Config config(const KernelSpace& space, std::size_t index) const {
    const Source& source = sources[index / kLanes];
    return with_launch(space.kernels[source.first_kernel + (index % kLanes)].config, source.launch_bit);
  }
};

// Those of `listed`, a set for each kernel, that are also `wanted` and can launch.
LaunchBatches batch_launches(const KernelSpace& space, std::span<const LaunchSet> listed, LaunchSet wanted);

}  // namespace rooftile
