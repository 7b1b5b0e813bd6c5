// The part of a model that applies to one family on one GPU.
#pragma once

#include "core/model/calibrated_range.hpp"
#include "core/model/model.hpp"

namespace rooftile {

// How near the GPU is to the one that the family was timed on.
enum class GpuSimilarity : std::uint8_t { same, sibling, foreign };

struct FittedParameters {
  // The shared level alone. `of` must outlive it.
  explicit FittedParameters(const Model& of);
  FittedParameters() = default;

  const Model* model = nullptr;
  std::string family;
  Factors factors;
  std::vector<float> values;  // Of `factors`, in the order of the operation's table.

  const TimedGpu* timed_gpu = nullptr;  // The nearest timings; null if the family has none to borrow.
  GpuSimilarity similarity = GpuSimilarity::foreign;
  LibraryTileRange library_tiles;
  float correction_strength = 0;
  double transfer_spread = 0;  // What not having timed this very family and GPU adds to the range.

  std::int64_t calibration_timings = 0;
  std::optional<double> calibrated_spread;
  CalibratedRange calibrated_range;

  // Multiplies in one more level.
  void scale(const Factors& level);

  [[nodiscard]] const Correction* correction() const {
    const bool applies = timed_gpu != nullptr && timed_gpu->correction && correction_strength > 0;
    return applies ? &*timed_gpu->correction : nullptr;
  }
};

// To the model, a family is only a key.
struct FamilyKey {
  std::string_view name;
  std::string_view timed_as = name;  // The family whose timings stand in, if it has none.
};

FittedParameters select_parameters(const Model& model, const Gpu& gpu, FamilyKey family, DType dtype);

// A Calibration holds a factor for each parameter that it moves, its CalibratedRange, and these.
inline constexpr const char* kCalibratedStrength = "correction_strength";
inline constexpr const char* kCalibratedSpread = "spread";

Result<void> apply_calibration(const Calibration& calibration, FittedParameters& fitted);

}  // namespace rooftile
