#include "core/ops/on_demand.hpp"

#include "core/ops/attention/kernels.hpp"
#include "core/ops/collective/kernels.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/moe/cost/kernels.hpp"

namespace rooftile {

const Model& builtin_model_of(const Operation& operation) {
  if (&operation == &attention_operation()) {
    static const Model attention = read_builtin(operation);
    return attention;
  }
  if (&operation == &collective_operation()) {
    static const Model collective = read_builtin(operation);
    return collective;
  }
  return &operation == &moe_operation() ? builtin_moe_model() : builtin_model();
}

Result<FittedParameters> select_on_demand(const Estimator& estimator, const Operation& operation,
                                          std::string_view format, std::string_view usual_format) {
  const Model* trial = estimator.trial_model;
  const Model& model =
      trial != nullptr && trial->operation == &operation ? *trial : builtin_model_of(operation);
  FittedParameters fitted =
      select_parameters(model, estimator.gpu,
                        {.family = name_of(Family::library), .format = format, .usual_format = usual_format});
  for (const Calibration& calibration : estimator.calibrations) {
    if (calibration.family != calibration_name(operation, Family::library) ||
        calibration.model_version != model.version)
      continue;
    if (auto applied = apply_calibration(calibration, fitted); !applied) return fail(applied.error());
  }
  return fitted;
}

Result<std::vector<std::string>> check_calibrations(const Estimator& estimator) {
  std::vector<std::string> warnings;
  for (const Calibration& calibration : estimator.calibrations) {
    for (const Operation* operation : {&attention_operation(), &collective_operation()}) {
      if (calibration.family != calibration_name(*operation, Family::library)) continue;
      const Model& model = builtin_model_of(*operation);
      if (const auto fitted = select_on_demand(estimator, *operation, "", ""); !fitted)
        return fail(fitted.error());
      if (calibration.model_version != model.version) warnings.push_back(ignored_text(calibration, model));
    }
  }
  return warnings;
}

}  // namespace rooftile
