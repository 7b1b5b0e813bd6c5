// Fitting the shipped model, and measuring how well such a fit does on timings that it has not seen.
#pragma once

#include <span>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/calibrate/fitter/fit_model.hpp"

namespace rooftile {

inline constexpr int kStudyFolds = 5;
inline constexpr int kFewTimings = 30;

struct SetStudy {
  Accuracy cross_validated;  // With a fifth of the problems held out at a time.
  Accuracy physics_only;     // The same, without the correction.
  Accuracy gpu_left_out;     // With every timing of the set's GPU held out.
  // That, after `calibrate` on kFewTimings of the set: the mean of several draws, judged on the other
  // problems. `before_calibration` is judged on the same ones.
  std::optional<Accuracy> before_calibration;
  std::optional<Accuracy> after_calibration;
  Accuracy closed_form;
  std::optional<FixedConfig> best_fixed;
  Density density;  // Cross-validated.
};

struct Study {
  Model model;                 // Fitted on everything; its ranges come from the held-out errors.
  std::vector<SetStudy> sets;  // In the order given.
};

Study run_study(std::span<const TimingSet> sets, const ParallelFor& run_tasks);

}  // namespace rooftile
