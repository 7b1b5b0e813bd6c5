#include "rooftile/ops/estimator.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "core/base/embedded.hpp"
#include "core/base/names.hpp"
#include "core/device/peaks.hpp"
#include "core/model/model_json.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "core/ops/memos.hpp"
#include "core/ops/moe/cost/kernels.hpp"

namespace rooftile {
namespace {

// A family that has no timings borrows those of the one that it most resembles.
Family timed_as(Family family) {
  if (family == Family::deepgemm) return Family::cutlass3;
  return family == Family::ck ? Family::tensile : family;
}

std::string_view operation_name(const Calibration& calibration) {
  const std::size_t space = calibration.family.find(' ');
  return space == std::string::npos ? gemm_operation().name
                                    : std::string_view(calibration.family).substr(0, space);
}

// With the profile's calibrations for this operation.
Result<std::shared_ptr<const OperationFits>> fit_to(const Profile& profile, const Operation& operation,
                                                    std::function<const Model&()> model,
                                                    Estimator& estimator) {
  auto fits = std::make_shared<OperationFits>();
  fits->model = std::move(model);
  fits->gpu = estimator.gpu;
  for (const Calibration& calibration : profile.calibrations) {
    if (operation_name(calibration) != operation.name) continue;
    const auto family = find_name<Family>(calibration.family.substr(calibration.family.find(' ') + 1));
    if (calibration.model_version != fits->model().version || !family) {
      estimator.warnings.push_back(ignored_text(calibration, fits->model()));
      continue;
    }
    FittedParameters trial(fits->model());
    if (auto applied = apply_calibration(calibration, trial); !applied) return fail(applied.error());
    fits->calibrations.emplace_back(*family, calibration);
  }
  return fits;
}

}  // namespace

const FittedParameters& OperationFits::parameters(Family family, Format format) const {
  return *selected.get({family, format}, [&] {
    FittedParameters fitted = select_parameters(model(), gpu,
                                                {.family = name_of(family),
                                                 .format = name_of(format),
                                                 .timed_as = name_of(timed_as(family)),
                                                 .usual_format = name_of(Format::wide)});
    for (const auto& [calibrated, calibration] : calibrations) {
      if (calibrated == family && !apply_calibration(calibration, fitted))
        throw std::logic_error("A calibration that was checked does not apply.");
    }
    return fitted;
  });
}

Model read_builtin(const Operation& operation) {
  return read_embedded(fmt::format("model/{}/constants.json", operation.name),
                       [&](std::string_view text) { return read_model(operation, text); });
}

std::string ignored_text(const Calibration& calibration, const Model& model) {
  return fmt::format(
      "The profile's calibration for {} was made for model {}, and this is model {}, so it is ignored. Run "
      "`rooftile calibrate` on the timings again.",
      calibration.family, calibration.model_version, model.version);
}

const Model& builtin_model() {
  static const Model model = read_builtin(gemm_operation());
  return model;
}

const Model& builtin_moe_model() {
  static const Model model = read_builtin(moe_operation());
  return model;
}

std::string calibration_name(const Operation& operation, Family family) {
  if (&operation == &gemm_operation()) return std::string(name_of(family));
  return fmt::format("{} {}", operation.name, name_of(family));
}

Result<Estimator> estimator_with(const Profile& profile, std::initializer_list<const Model*> models) {
  auto gpu = describe_gpu(effective_device(profile));
  if (!gpu) return fail(gpu.error());
  Estimator estimator{.gpu = std::move(*gpu), .calibrations = profile.calibrations};
  auto memos = std::make_shared<EstimatorMemos>();
  memos->gpu = estimator.gpu;
  estimator.memos = std::move(memos);
  for (const Model* model : models) {
    const bool moe = model->operation == &moe_operation();
    if (!moe && model->operation != &gemm_operation()) {
      estimator.trial_model = model;
      continue;
    }
    auto fits = fit_to(profile, *model->operation, [model]() -> const Model& { return *model; }, estimator);
    if (!fits) return fail(fits.error());
    (moe ? estimator.moe : estimator.gemm) = *std::move(fits);
    if (!moe) estimator.model_version = model->version;
  }
  return estimator;
}

Result<Estimator> make_estimator(const Profile& profile, const Model& model) {
  auto estimator = estimator_with(profile, {&model});
  if (!estimator) return estimator;
  auto moe = fit_to(profile, moe_operation(), builtin_moe_model, *estimator);
  if (!moe) return fail(moe.error());
  estimator->moe = *std::move(moe);
  return estimator;
}

}  // namespace rooftile
