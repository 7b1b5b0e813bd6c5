#include "core/commands/summaries.hpp"

#include <algorithm>
#include <utility>

#include "core/device/peaks.hpp"

namespace rooftile {

Result<std::vector<Gpu>> describe_gpus(std::span<const Profile> profiles) {
  std::vector<Gpu> gpus;
  for (const Profile& profile : profiles) {
    auto gpu = describe_gpu(effective_device(profile));
    if (!gpu) return fail(gpu.error());
    gpus.push_back(*std::move(gpu));
  }
  return gpus;
}

std::vector<Family> families_of(const Gpu& gpu) {
  std::vector<Family> families;
  const KernelOptions kernel;
  for (const Family family : all_of<Family>()) {
    const auto runs = [&](DType type) {
      const Problem problem = make_problem(4096, 4096, 4096, type);
      return gpu.supports(type) &&
             rules_of(family).supports({.gpu = gpu, .problem = problem, .kernel = kernel});
    };
    if (std::ranges::any_of(all_of<DType>(), runs)) families.push_back(family);
  }
  return families;
}

double peak_ops_per_s(const Gpu& gpu, DType type) {
  return gpu.ops_per_cycle(type, default_acc_dtype(type)) * gpu.sms * gpu.clock_hz;
}

std::string shown_text(const Config& config, Family family) {
  return family == Family::library ? "a tuned vendor library" : config_text(config);
}

}  // namespace rooftile
