#include "core/workload/timing.hpp"

#include <cstddef>
#include <utility>

#include "core/model/scorer.hpp"
#include "core/ops/gemm/candidates.hpp"

namespace rooftile {

std::vector<double> time_configs(const Estimator& estimator, const RankRequest& request,
                                 std::span<const Config> configs) {
  std::vector<double> times(configs.size(), kCannotLaunch);
  const Job job = job_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  KernelPacker packer(job, configs.size());
  std::vector<std::size_t> places;
  // A Triton kernel applies one scale a step, so a deeper step would launch and be wrong.
  const bool is_scaled = request.family == Family::triton &&
                         (job.problem.scales == Scales::block || job.problem.scales == Scales::group);
  for (std::size_t i = 0; i < configs.size(); ++i) {
    if (is_scaled && configs[i].block_k > kScaleBlock) continue;
    const Resources resources = rules.resources(job, configs[i]);
    if (judge_fit(job, configs[i], resources) != Verdict::fits) continue;
    packer.add(configs[i], resources);
    places.push_back(i);
  }
  if (places.empty() || !rules.check_support(job)) return times;
  std::vector<float> seconds;
  time_all(tuning_for(estimator, request.family, request.problem), make_situation(job),
           std::move(packer).finish(), seconds);
  for (std::size_t i = 0; i < places.size(); ++i) times[places[i]] = seconds[i];
  return times;
}

}  // namespace rooftile
