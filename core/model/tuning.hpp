// Choosing the part of the model that applies to a family on a GPU.
#pragma once

#include "core/model/model.hpp"
#include "core/model/reach.hpp"
#include "core/ops/estimator.hpp"

namespace rooftile {

// How near the GPU is to the one that the family was timed on.
enum class Kinship : std::uint8_t { same, sibling, foreign };

struct Tuning {
  Factors factors;
  Constants constants;
  const Anchor* anchor = nullptr;  // The nearest timings; null if the family has none to borrow.
  Kinship kinship = Kinship::foreign;

  Repertoire repertoire;
  float correction_strength = 0;
  double transfer_spread = 0;  // What not having timed this very pair adds to the range.
  double foreign_spread = 0;   // That of a GPU unlike any that was timed.
  std::int64_t calibration_timings = 0;
  std::optional<double> calibrated_spread;
  Reach calibrated_reach;

  [[nodiscard]] const Correction* correction() const {
    return anchor != nullptr && anchor->correction && correction_strength > 0 ? &*anchor->correction
                                                                              : nullptr;
  }
};

// Libraries use other kernels for types of 8 bits and under, so those may have their own anchor.
struct Tunings {
  EnumArray<Family, Tuning> wide;
  EnumArray<Family, Tuning> narrow;
};

// A Calibration holds a factor for each Constant that it moves, its Reach, and these.
inline constexpr const char* kCalibratedStrength = "correction_strength";
inline constexpr const char* kCalibratedSpread = "spread";

// The family whose timings stand in for one that has none.
Family fitted_family(Family family);

Tuning tune(const Model& model, const Gpu& gpu, Family family, DType dtype);

inline const Tuning& tuning_for(const Estimator& estimator, Family family, const Problem& problem) {
  return bits_of(problem.math_dtype()) <= 8 ? estimator.tunings->narrow[family]
                                            : estimator.tunings->wide[family];
}

}  // namespace rooftile
