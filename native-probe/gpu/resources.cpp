#include "native-probe/gpu/resources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/splitmix.hpp"

namespace rooftile::probe::gpu {

unsigned GpuResources::resident_blocks(const Kernel& kernel) const {
  const unsigned reported = session->resident_blocks(kernel);
  // Every target has room for 1,024 threads.
  return reported == 0 ? kMostResidentBlocks / 2 : std::min(reported, kMostResidentBlocks);
}

std::vector<unsigned> GpuResources::grids(const Kernel& kernel) const {
  const unsigned resident = resident_blocks(kernel);
  std::vector<unsigned> blocks{sms * resident, sms * resident * kMostWaves};
  if (resident > 1) blocks.push_back(sms * (resident / 2));
  return blocks;
}

Attempt<GpuResources> make_resources(std::unique_ptr<Session> session, const DeviceFacts& facts) {
  constexpr double kAssumedSms = 64;
  const auto sms = static_cast<unsigned>(facts.reported[FigureId::sms].value_or(kAssumedSms));
  auto results =
      session->allocate(sizeof(float) * sms * kMostResidentBlocks * kMostWaves * kernels::kBlockThreads);
  if (!results) return fault(results.error());
  return GpuResources{.session = std::move(session), .sms = sms, .results = std::move(*results)};
}

LaunchShape grid_shape(const Kernel& kernel, unsigned blocks, double work_per_iteration) {
  return {.name = fmt::format("{} block{} of {}", blocks, blocks == 1 ? "" : "s", kernel.block_threads),
          .work_per_iteration = work_per_iteration,
          .tag = blocks};
}

std::vector<std::uint64_t> spot_checks(std::uint64_t count) {
  constexpr std::uint64_t kRandomChecks = 14;
  std::vector<std::uint64_t> places{0, count - 1};
  for (std::uint64_t i = 0; i < kRandomChecks; ++i) places.push_back(splitmix64(i) % count);
  return places;
}

}  // namespace rooftile::probe::gpu
