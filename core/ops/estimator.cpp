#include "rooftile/ops/estimator.hpp"

#include <fmt/format.h>

#include "core/base/embedded.hpp"
#include "core/base/names.hpp"
#include "core/device/peaks.hpp"
#include "core/model/model_json.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"

namespace rooftile {
namespace {

// A family that has no timings borrows those of the one that it most resembles.
FamilyKey key_of(Family family) {
  if (family == Family::deepgemm) return {.name = name_of(family), .timed_as = name_of(Family::cutlass3)};
  return {.name = name_of(family), .timed_as = name_of(family == Family::ck ? Family::tensile : family)};
}

}  // namespace

const Model& builtin_model() {
  static const Model model = read_embedded(
      "model/gemm/constants.json", [](std::string_view text) { return read_model(gemm_operation(), text); });
  return model;
}

Result<Estimator> make_estimator(const Profile& profile, const Model& model) {
  auto gpu = describe_gpu(effective_device(profile));
  if (!gpu) return fail(gpu.error());

  auto fits = std::make_shared<GemmFits>();
  for (const Family family : all_of<Family>()) {
    fits->wide[family] = select_parameters(model, *gpu, key_of(family), DType::fp16);
    fits->narrow[family] = select_parameters(model, *gpu, key_of(family), DType::fp8);
  }

  std::vector<std::string> warnings;
  for (const Calibration& calibration : profile.calibrations) {
    const auto family = find_name<Family>(calibration.family);
    if (calibration.model_version != model.version || !family) {
      warnings.push_back(
          fmt::format("The profile's calibration for {} was made for model {}, and this is model {}, so it "
                      "is ignored. Run `rooftile calibrate` on the timings again.",
                      calibration.family, calibration.model_version, model.version));
      continue;
    }
    for (FittedParameters* fitted : {&fits->wide[*family], &fits->narrow[*family]}) {
      if (auto applied = apply_calibration(calibration, *fitted); !applied) return fail(applied.error());
    }
  }
  return Estimator{.gpu = std::move(*gpu),
                   .model_version = model.version,
                   .warnings = std::move(warnings),
                   .gemm = std::move(fits)};
}

}  // namespace rooftile
