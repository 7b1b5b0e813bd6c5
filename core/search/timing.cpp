#include "core/search/timing.hpp"

#include <cstddef>
#include <utility>

#include "core/model/scorer.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "core/ops/gemm/predict.hpp"

namespace rooftile {

std::vector<double> time_configs(const Estimator& estimator, const RankRequest& request,
                                 std::span<const Config> configs) {
  std::vector<double> times(configs.size(), kCannotLaunch);
  const GemmDesc desc = desc_of(estimator, request);
  const FamilyRules& rules = rules_of(request.family);
  GemmBatches packed;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const Resources resources = rules.resources(desc, configs[i]);
    if (launch_verdict(desc, configs[i], resources) != Verdict::fits) continue;
    packed.add(desc, configs[i], resources);
    places.push_back(i);
  }
  if (places.empty() || !rules.supports(desc)) return times;
  if (request.model == ModelKind::closed_form) {
    for (const std::size_t place : places) times[place] = predict(estimator, request, configs[place]).seconds;
    return times;
  }
  std::vector<float> seconds;
  time_all(fitted_for(estimator, request.family, request.problem), GemmKernels(desc, packed), seconds);
  for (std::size_t i = 0; i < places.size(); ++i) times[places[i]] = seconds[i];
  return times;
}

}  // namespace rooftile
