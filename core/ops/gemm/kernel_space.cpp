#include "core/ops/gemm/kernel_space.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "core/base/arithmetic.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/memos.hpp"

namespace rooftile {
namespace {

KernelSpace make_kernel_space(const GemmDesc& desc, Family family) {
  const FamilyRules& rules = rules_of(family);
  KernelSpace space;
  rules.lister->kernels(desc, space.kernels);
  const auto counted =
      std::ranges::stable_partition(space.kernels, std::logical_not{}, &FamilyKernel::only_counted);
  const auto weighed = std::span(space.kernels).first(space.kernels.size() - counted.size());
  space.whole.reserve(weighed.size());
  space.split.reserve(weighed.size());
  for (const FamilyKernel& kernel : weighed) {
    const Config& whole = kernel.config;
    Config split = whole;
    split.split_k = 2;
    const Resources of_whole = rules.resources(desc, whole);
    const bool splits = (kernel.allowed & ~kUnsplit) != 0;
    const Resources of_split = splits ? rules.resources(desc, split) : of_whole;
    LaunchSet launchable = kernel.allowed;
    if (launch_verdict(desc, whole, of_whole) == Verdict::fails) launchable &= ~kUnsplit;
    if (launch_verdict(desc, split, of_split) == Verdict::fails) launchable &= kUnsplit;
    space.launchable.push_back(launchable);
    space.whole.add(desc, whole, of_whole);
    space.split.add(desc, split, of_split);
  }
  space.launchable.resize(round_up(weighed.size(), kLanes));
  return space;
}

}  // namespace

std::shared_ptr<const KernelSpace> kernel_space(const Estimator& estimator, const RankRequest& request) {
  const GemmDesc desc = desc_of(estimator, request);
  const auto make = [&] { return make_kernel_space(desc, request.family); };
  if (estimator.memos->gpu != estimator.gpu) return std::make_shared<const KernelSpace>(make());
  return estimator.memos->spaces.get(size_class_of(desc, request.family).value(), make);
}

Config LaunchBatches::config(const KernelSpace& space, std::size_t index) const {
  const MaskedBatch& own = masked[index / kLanes];
  const GemmBatches& packed = own.split_k > 1 ? space.split : space.whole;
  const auto batch = static_cast<std::size_t>(own.kernels - packed.batches.data());
  Config config = space.kernels[(batch * kLanes) + (index % kLanes)].config;
  config.split_k = own.split_k;
  config.group_m = own.group_m;
  return config;
}

LaunchBatches batch_launches(const KernelSpace& space, std::span<const LaunchSet> listed, LaunchSet wanted) {
  LaunchBatches batches;
  batches.masked.reserve(2 * space.whole.batches.size());
  with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
    int count = 0;
    for (std::size_t batch = 0; batch < space.whole.batches.size(); ++batch) {
      const std::size_t first = batch * kLanes;
      std::array<LaunchSet, kLanes> sets;
      LaunchSet left = 0;
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        left |= sets[lane] = listed[first + lane] & space.launchable[first + lane] & wanted;
      for (int last_split = 0; left != 0; left &= left - 1) {
        const int bit = std::countr_zero(left);
        unsigned lanes = 0;
        for (std::size_t lane = 0; lane < kLanes; ++lane) lanes |= ((sets[lane] >> bit) & 1U) << lane;
        const std::int16_t split_k = split_k_of(bit);
        const GemmBatches& packed = split_k > 1 ? space.split : space.whole;
        batches.masked.push_back(
            {{.kernels = &packed.batches[batch], .split_k = split_k, .group_m = group_m_of(bit)},
             static_cast<std::uint8_t>(lanes),
             split_k == last_split});
        count += std::popcount(lanes);
        last_split = split_k;
      }
    }
    int all = 0;
    for (const LaunchSet set : listed) all += std::popcount(set & wanted);
    batches.count = count;
    batches.dropped = all - count;
  });
  return batches;
}

std::vector<LaunchSet> listed_launches(const KernelSpace& space, const GemmDesc& desc, Family family) {
  std::vector<LaunchSet> listed(round_up(space.kernels.size(), kLanes));
  rules_of(family).lister->launches(desc, space.kernels, listed);
  return listed;
}

}  // namespace rooftile
