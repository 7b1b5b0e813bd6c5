// Training the learned correction on what the physical model leaves unexplained.
#pragma once

#include <span>
#include <vector>

#include "core/calibrate/cases.hpp"
#include "core/model/fitted.hpp"

namespace rooftile {

// One set of timings, with the fitted parameters that predict it.
struct TrainingSet {
  std::vector<const Case*> cases;
  FittedParameters fitted;
  LevelKeys keys;
  float noise = 0;    // Added to its standardised features, against overfitting its few problems.
  double weight = 1;  // How often it is drawn from.
};

struct Hyperparameters {
  std::size_t problem_inputs = 0;
  std::vector<int> hidden_widths;
  float bound = 1;
  int steps = 0;
  float weight_decay = 0;
  float pick_weight = 0;  // Of the time lost by the pick, against the error in times.
};

struct Trained {
  Correction correction;
  std::vector<Box> inputs;  // Of each set.
};

// The sets are of one family.
Trained train_correction(std::span<const TrainingSet> sets, const Hyperparameters& hyperparameters);

}  // namespace rooftile
