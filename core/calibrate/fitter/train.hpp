// Training the learned correction on what the physical model leaves unexplained.
#pragma once

#include <span>
#include <vector>

#include "core/calibrate/cases.hpp"

namespace rooftile {

// One set of timings, with the fitted constants that predict it.
struct Lesson {
  std::vector<const Case*> cases;
  Tuning tuning;
  std::size_t anchor = 0;  // From 0. Lessons of one anchor train one network.
  double weight = 1;       // How often it is drawn from.
};

struct Recipe {
  std::vector<int> hidden_widths;
  float bound = 1;
  int shared_steps = 0;  // On all anchors together, so that one with few timings learns from the others.
  int own_steps = 0;     // Then on each alone, for an anchor with every timing; fewer for one with a share.
  float weight_decay = 0;
  float pick_weight = 0;  // Of the time lost by the pick, against the error in times.
};

// A correction for each anchor.
std::vector<Correction> train_corrections(std::span<const Lesson> lessons, const Recipe& recipe);

}  // namespace rooftile
