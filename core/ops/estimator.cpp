#include "core/ops/estimator.hpp"

#include <fmt/format.h>

#include "core/base/embedded.hpp"
#include "core/device/peaks.hpp"
#include "core/model/model_json.hpp"
#include "core/model/tuning.hpp"

namespace rooftile {
namespace {

// Far beyond what a fit gives, and well inside what single precision can carry through the model.
constexpr double kMaxFactor = 1e3;

Result<void> apply_calibration(const Calibration& calibration, Tuning& tuning) {
  for (const auto& [name, value] : calibration.constants) {
    if (tuning.calibrated_reach.load(name, value)) continue;
    const auto constant = find_name<Constant>(name);
    const bool is_strength = name == kCalibratedStrength;
    const bool in_range =
        is_strength ? value >= 0 && value <= 1 : value >= 1 / kMaxFactor && value <= kMaxFactor;
    if (!in_range || !(constant || is_strength || name == kCalibratedSpread)) {
      return fail(ErrorCode::bad_input, "device",
                  fmt::format("The profile's calibration gives {} as {:g}, which this model cannot use. Run "
                              "`rooftile calibrate` again.",
                              name, value));
    }
    if (constant) {
      tuning.factors[*constant] *= value;
    } else if (is_strength) {
      tuning.correction_strength *= static_cast<float>(value);
    } else {
      tuning.calibrated_spread = value;
    }
  }
  tuning.constants = to_constants(tuning.factors);
  tuning.calibration_timings = calibration.timings;
  return {};
}

}  // namespace

const Model& builtin_model() {
  static const Model model = read_embedded("model/gemm/constants.json", read_model);
  return model;
}

Result<Estimator> make_estimator(const Profile& profile, const Model& model) {
  auto gpu = describe_gpu(effective_device(profile));
  if (!gpu) return fail(gpu.error());

  auto tunings = std::make_shared<Tunings>();
  for (const Family family : all_of<Family>()) {
    tunings->wide[family] = tune(model, *gpu, family, DType::fp16);
    tunings->narrow[family] = tune(model, *gpu, family, DType::fp8);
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
    for (Tuning* tuning : {&tunings->wide[*family], &tunings->narrow[*family]}) {
      if (auto applied = apply_calibration(calibration, *tuning); !applied) return fail(applied.error());
    }
  }
  return Estimator{.gpu = std::move(*gpu),
                   .model_version = model.version,
                   .warnings = std::move(warnings),
                   .tunings = std::move(tunings)};
}

}  // namespace rooftile
