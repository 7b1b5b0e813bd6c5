#include "rooftile/ops/estimator.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <utility>

#include "core/base/embedded.hpp"
#include "core/base/names.hpp"
#include "core/device/peaks.hpp"
#include "core/model/model_json.hpp"
#include "core/ops/attention/kernels.hpp"
#include "core/ops/collective/kernels.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "core/ops/memos.hpp"
#include "core/ops/moe/cost/kernels.hpp"
#include "core/ops/operation_fits.hpp"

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

std::string ignored_text(const Calibration& calibration, const Model& model) {
  return fmt::format(
      "The profile's calibration for {} was made for model {}, and this is model {}, so it is ignored. Run "
      "`rooftile calibrate` on the timings again.",
      calibration.family, calibration.model_version, model.version);
}

// With the profile's calibrations for this operation. A null `model` is the built-in one.
Result<std::shared_ptr<const OperationFits>> fits_of(const Profile& profile, const Operation& operation,
                                                     const Model* model, Estimator& estimator) {
  auto fits = std::make_shared<OperationFits>();
  fits->model = [model, &operation]() -> const Model& {
    return model != nullptr ? *model : builtin_model_of(operation);
  };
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

template <const Operation& (*kOperation)()>
const Model& parsed_once() {
  static const Model model =
      read_embedded(fmt::format("model/{}/constants.json", kOperation().name),
                    [](std::string_view text) { return read_model(kOperation(), text); });
  return model;
}

struct OperationEntry {
  const Operation& (*operation)();
  const Model& (*builtin)();
  std::shared_ptr<const OperationFits> Estimator::* fits;
};

constexpr auto kOperations = std::to_array<OperationEntry>({
    {gemm_operation, parsed_once<gemm_operation>, &Estimator::gemm},
    {moe_operation, parsed_once<moe_operation>, &Estimator::moe},
    {attention_operation, parsed_once<attention_operation>, &Estimator::attention},
    {collective_operation, parsed_once<collective_operation>, &Estimator::collective},
});

}  // namespace

const FittedParameters& OperationFits::parameters(Family family, std::string_view format,
                                                  std::string_view usual_format) const {
  return *selected.get({family, format}, [&] {
    FittedParameters fitted = select_parameters(model(), gpu,
                                                {.family = name_of(family),
                                                 .format = format,
                                                 .timed_as = name_of(timed_as(family)),
                                                 .usual_format = usual_format});
    for (const auto& [calibrated, calibration] : calibrations) {
      if (calibrated == family && !apply_calibration(calibration, fitted))
        throw std::logic_error("A calibration that was checked does not apply.");
    }
    return fitted;
  });
}

const Model& builtin_model_of(const Operation& operation) {
  for (const OperationEntry& entry : kOperations) {
    if (&entry.operation() == &operation) return entry.builtin();
  }
  throw std::logic_error("An operation is missing from kOperations.");
}

const Model& builtin_model() { return builtin_model_of(gemm_operation()); }

std::string calibration_name(const Operation& operation, Family family) {
  if (&operation == &gemm_operation()) return std::string(name_of(family));
  return fmt::format("{} {}", operation.name, name_of(family));
}

Result<Estimator> estimator_with(const Profile& profile, std::initializer_list<const Model*> models) {
  auto gpu = describe_gpu(effective_device(profile));
  if (!gpu) return fail(gpu.error());
  Estimator estimator{.gpu = std::move(*gpu)};
  auto memos = std::make_shared<EstimatorMemos>();
  memos->gpu = estimator.gpu;
  estimator.memos = std::move(memos);
  for (const OperationEntry& entry : kOperations) {
    const Model* given = nullptr;
    for (const Model* model : models) {
      if (model->operation == &entry.operation()) given = model;
    }
    auto fits = fits_of(profile, entry.operation(), given, estimator);
    if (!fits) return fail(fits.error());
    estimator.*entry.fits = *std::move(fits);
  }
  estimator.model_version = estimator.gemm->model().version;
  return estimator;
}

Result<Estimator> make_estimator(const Profile& profile, const Model& model) {
  return estimator_with(profile, {&model});
}

}  // namespace rooftile
