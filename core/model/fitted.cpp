#include "core/model/fitted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace rooftile {
namespace {

// How much of a timed GPU's correction carries to another GPU or family.
constexpr float kSiblingStrength = 1;
constexpr float kCutDownStrength = 0.5F;  // The same architecture, with a far lower or higher matrix rate.
constexpr float kForeignStrength = 0.5F;
constexpr float kBorrowedStrength = 0.5F;  // Times the above, for a family that has no timings.

// Ratios within which a card is like the timed one. Two of those ran 1.4 times under their datasheets.
constexpr double kSameSms = 1.1;
constexpr double kSameRate = 1.4;
constexpr double kSameSpeed = 1.5;
constexpr double kSiblingSpeed = 2.1;

// Far beyond what a calibration gives, and well inside what single precision can carry through the model.
constexpr double kMaxFactor = 1e3;

bool is_near(double value, double timed, double ratio) {
  return value <= timed * ratio && timed <= value * ratio;
}

bool has_speed(const Gpu& gpu, const TimedGpu& timed, double ratio) {
  return is_near(gpu.clock_hz, timed.clock_hz, ratio) &&
         is_near(gpu.dram_bytes_per_s, timed.dram_bytes_per_s, ratio);
}

// Lower is nearer. Instructions matter more than age.
std::tuple<bool, bool, bool, int> separation(const Architecture& a, const Architecture& b) {
  return {a.vendor != b.vendor, a.best_unit != b.best_unit, a.has_async_copy != b.has_async_copy,
          std::abs(a.version - b.version)};
}

bool has_width(const TimedGpu& timed, DType dtype) {
  return std::ranges::any_of(timed.dtypes, [&](DType type) { return bits_of(type) == bits_of(dtype); });
}

const TimedGpu* nearest_timed_gpu(const Model& model, const Gpu& gpu, std::string_view family, DType dtype) {
  const auto distance = [&](const TimedGpu& timed) {
    return std::tuple(separation(timed.arch, gpu.arch), !has_width(timed, dtype), timed.device_id != gpu.id);
  };
  const TimedGpu* nearest = nullptr;
  for (const TimedGpu& timed : model.timed_gpus) {
    if (timed.family == family && (nearest == nullptr || distance(timed) < distance(*nearest)))
      nearest = &timed;
  }
  return nearest;
}

// An architecture that was never timed takes the factors of the nearest with the same instructions.
const std::string& nearest_architecture(const Model& model, const Architecture& arch) {
  const TimedGpu* nearest = nullptr;
  for (const TimedGpu& timed : model.timed_gpus) {
    if (timed.arch.best_unit != arch.best_unit) continue;
    if (nearest == nullptr || separation(timed.arch, arch) < separation(nearest->arch, arch))
      nearest = &timed;
  }
  return nearest != nullptr ? nearest->arch.name : arch.name;
}

bool has_matrix_rate(const Gpu& gpu, const TimedGpu& timed) {
  return is_near(gpu.ops_per_cycle(DType::fp16, DType::fp32), timed.fp16_flops_per_cycle, kSameRate);
}

GpuSimilarity similarity_of(const Gpu& gpu, const TimedGpu& timed) {
  if (timed.arch.name != gpu.arch.name) return GpuSimilarity::foreign;
  const bool as_timed =
      timed.device_id == gpu.id && is_near(gpu.sms, timed.sms, kSameSms) && has_speed(gpu, timed, kSameSpeed);
  return as_timed ? GpuSimilarity::same : GpuSimilarity::sibling;
}

float strength_of(const Gpu& gpu, const TimedGpu& timed) {
  if (timed.arch.name == gpu.arch.name)
    return has_matrix_rate(gpu, timed) ? kSiblingStrength : kCutDownStrength;
  return timed.arch.best_unit == gpu.arch.best_unit ? kForeignStrength : 0;
}

// Whether a card of the timed one's architecture is near enough to have like errors.
bool is_comparable(const Gpu& gpu, const TimedGpu& timed) {
  return has_matrix_rate(gpu, timed) && is_near(gpu.sms, timed.sms, kSiblingSpeed) &&
         has_speed(gpu, timed, kSiblingSpeed);
}

}  // namespace

Model unfitted_model(const Operation& operation) {
  Model model{.operation = &operation, .shared = prior_factors(operation.parameters)};
  model.problem_inputs.resize(operation.problem_features.size());
  model.kernel_inputs.resize(kSharedFeatures + operation.kernel_features.size());
  std::iota(model.problem_inputs.begin(), model.problem_inputs.end(), 0);
  std::iota(model.kernel_inputs.begin(), model.kernel_inputs.end(), 0);
  return model;
}

FittedParameters::FittedParameters(const Model& of)
    : model(&of),
      factors(of.shared),
      values(parameter_values(of.operation->parameters, factors)),
      transfer_spread(of.spreads.foreign) {}

void FittedParameters::scale(const Factors& level) {
  multiply(factors, level);
  values = parameter_values(model->operation->parameters, factors);
}

FittedParameters select_parameters(const Model& model, const Gpu& gpu, FamilyKey family, DType dtype) {
  FittedParameters fitted(model);
  fitted.family = family.name;
  const auto apply = [&](const std::map<std::string, Factors>& level, std::string_view key) {
    if (const auto found = level.find(std::string(key)); found != level.end()) fitted.scale(found->second);
  };
  apply(model.families, family.timed_as);
  apply(model.vendors, name_of(gpu.arch.vendor));
  apply(model.architectures, nearest_architecture(model, gpu.arch));

  fitted.timed_gpu = nearest_timed_gpu(model, gpu, family.timed_as, dtype);
  if (fitted.timed_gpu == nullptr) return fitted;
  const TimedGpu& timed = *fitted.timed_gpu;
  const bool borrowed = family.timed_as != family.name;
  fitted.similarity = similarity_of(gpu, timed);
  fitted.correction_strength = strength_of(gpu, timed) * (borrowed ? kBorrowedStrength : 1);

  if (fitted.similarity == GpuSimilarity::foreign) return fitted;
  fitted.scale(timed.factors);
  if (!has_width(timed, dtype)) return fitted;
  fitted.library_tiles = timed.library_tiles.value_or(LibraryTileRange{});
  if (!borrowed && is_comparable(gpu, timed))
    fitted.transfer_spread = fitted.similarity == GpuSimilarity::same ? 0 : model.spreads.sibling;
  return fitted;
}

Result<void> apply_calibration(const Calibration& calibration, FittedParameters& fitted) {
  const Operation& operation = *fitted.model->operation;
  Factors factors(operation.parameters.size(), 1);
  for (const auto& [name, value] : calibration.constants) {
    if (fitted.calibrated_range.load(operation, name, value)) continue;
    const auto row = find_parameter(operation.parameters, name);
    const bool is_factor = value >= 1 / kMaxFactor && value <= kMaxFactor;
    if (row && is_factor) {
      factors[*row] = value;
    } else if (name == kCalibratedStrength && value >= 0 && value <= 1) {
      fitted.correction_strength *= static_cast<float>(value);
    } else if (name == kCalibratedSpread && is_factor) {
      fitted.calibrated_spread = value;
    } else {
      return fail(ErrorCode::bad_input, "device",
                  fmt::format("The profile's calibration gives {} as {:g}, which this model cannot use. Run "
                              "`rooftile calibrate` again.",
                              name, value));
    }
  }
  fitted.scale(factors);
  fitted.calibration_timings = calibration.timings;
  return {};
}

}  // namespace rooftile
