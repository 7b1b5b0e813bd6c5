#include "core/ops/gemm/kernel_space.hpp"

#include <algorithm>
#include <bit>
#include <functional>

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
  return space;
}

}  // namespace

std::shared_ptr<const KernelSpace> kernel_space(const Estimator& estimator, const RankRequest& request) {
  const GemmDesc desc = desc_of(estimator, request);
  const auto make = [&] { return make_kernel_space(desc, request.family); };
  if (estimator.memos->gpu != estimator.gpu) return std::make_shared<const KernelSpace>(make());
  return estimator.memos->spaces.get(size_class_of(desc, request.family).value(), make);
}

LaunchBatches batch_launches(const KernelSpace& space, std::span<const LaunchSet> listed, LaunchSet wanted) {
  LaunchBatches batches;
  batches.entrants.reserve(2 * space.whole.batches.size());
  batches.sources.reserve(2 * space.whole.batches.size());
  for (std::size_t first = 0; first < space.launchable.size(); first += kLanes) {
    std::array<LaunchSet, kLanes> sets{};
    LaunchSet left = 0;
    for (std::size_t lane = 0; lane < std::min(kLanes, space.launchable.size() - first); ++lane)
      left |= sets[lane] = listed[first + lane] & space.launchable[first + lane] & wanted;
    for (int last_split = 0; left != 0; left &= left - 1) {
      const int bit = std::countr_zero(left);
      unsigned lanes = 0;
      for (std::size_t lane = 0; lane < kLanes; ++lane) lanes |= ((sets[lane] >> bit) & 1U) << lane;
      batches.entrants.push_back(
          {.lanes = static_cast<std::uint8_t>(lanes), .repeats = split_k_of(bit) == last_split});
      batches.sources.push_back({.first_kernel = static_cast<std::uint32_t>(first), .launch_bit = bit});
      batches.count += std::popcount(lanes);
      last_split = split_k_of(bit);
    }
  }
  batches.packed.reserve(batches.sources.size() * kLanes);
  for (const auto& [first, bit] : batches.sources) {
    const GemmBatches& kernels = split_k_of(bit) > 1 ? space.split : space.whole;
    batches.packed.add_relaunched(kernels.batches[first / kLanes], split_k_of(bit), group_m_of(bit));
  }
  return batches;
}

}  // namespace rooftile
