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
  std::size_t gpu = 0;  // From 0. The sets of one GPU train one network.
  double weight = 1;    // How often it is drawn from.
};

struct Hyperparameters {
  std::vector<int> hidden_widths;
  float bound = 1;
  int shared_steps = 0;  // On all GPUs together, so that one with few timings learns from the others.
  int own_steps = 0;     // Then on each alone, for a GPU with every timing; fewer for one with a share.
  float weight_decay = 0;
  float pick_weight = 0;  // Of the time lost by the pick, against the error in times.
};

// A correction for each GPU.
std::vector<Correction> train_corrections(std::span<const TrainingSet> sets,
                                          const Hyperparameters& hyperparameters);

}  // namespace rooftile
