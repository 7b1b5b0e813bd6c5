#include "core/calibrate/evaluate.hpp"

#include <fmt/format.h>

#include "core/calibrate/outcomes.hpp"

namespace rooftile {

Result<void> check_timed_gpu(const GemmDesc& desc, Family family) {
  const auto support = check_support(desc, family);
  if (support || support.error().code != ErrorCode::unsupported_family) return {};
  return fail(ErrorCode::unsupported_family, "family",
              fmt::format("The {} family has no kernels for the {} ({}). Choose the GPU that they are for.",
                          name_of(family), desc.gpu.name, desc.gpu.arch.name));
}

Result<Evaluation> evaluate(const Estimator& estimator, std::span<const Timing> timings) {
  const auto cases = group_cases(estimator, timings);
  if (!cases) return fail(cases.error());
  std::vector<Outcomes> physical;
  std::vector<Outcomes> closed_form;
  for (const Case& one : *cases) {
    physical.push_back(predict_case(estimator, one));
    if (one.stated.is_gemm()) closed_form.push_back(predict_case(estimator, one, ModelKind::closed_form));
  }
  return Evaluation{.timings = std::ssize(timings),
                    .problems = std::ssize(*cases),
                    .physical = summarise(physical),
                    .closed_form = closed_form.size() == physical.size()
                                       ? std::optional(summarise(closed_form))
                                       : std::nullopt,
                    .density = bin_outcomes(physical),
                    .best_fixed = best_fixed_config(physical)};
}

}  // namespace rooftile
