#include "core/workload/timing.hpp"

#include <cstddef>
#include <utility>

#include "core/model/scorer.hpp"
#include "core/ops/gemm/candidates.hpp"

namespace rooftile {

std::vector<double> time_configs(const Estimator& estimator, const RankRequest& request,
                                 std::span<const Config> configs) {
  std::vector<double> times(configs.size(), kCannotLaunch);
  const GemmDesc desc = desc_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  KernelPacker packer(desc, configs.size());
  std::vector<std::size_t> places;
  // A Triton kernel applies one scale a step, so a deeper step would launch and be wrong.
  const auto deepest = request.family == Family::triton ? desc.problem.scales.rescale_k() : std::nullopt;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    if (deepest && configs[i].block_k > *deepest) continue;
    const Resources resources = rules.resources(desc, configs[i]);
    if (launch_verdict(desc, configs[i], resources) != Verdict::fits) continue;
    packer.add(configs[i], resources);
    places.push_back(i);
  }
  if (places.empty() || !rules.supports(desc)) return times;
  std::vector<float> seconds;
  time_all(tuning_for(estimator, request.family, request.problem), make_situation(desc),
           std::move(packer).finish(), seconds);
  for (std::size_t i = 0; i < places.size(); ++i) times[places[i]] = seconds[i];
  return times;
}

}  // namespace rooftile
