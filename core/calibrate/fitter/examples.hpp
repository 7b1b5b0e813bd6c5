// Timings as the correction's training sees them: its inputs, and how a time responds to its outputs.
#pragma once

#include <Eigen/Core>

#include "core/calibrate/fitter/train.hpp"

namespace rooftile {

struct Example {
  std::size_t row;  // Of its problem's configs.
  float log_seconds;
};

struct LaunchExamples {
  Speed speed;
  float dram_strength;
  std::vector<Demand> demands;  // For each batch.
  Eigen::MatrixXf features;     // A column for each config.
};

struct ProblemExamples {
  const TrainingSet* set;
  const Case* source;
  std::vector<LaunchExamples> launches;
  // Fastest first: as measured, or for a winner's problem as the physics has them.
  std::vector<Example> examples;
  // Of a winner's problem: those of each tile, in that order.
  std::vector<std::vector<const Example*>> tiles;
};

ProblemExamples make_examples(const TrainingSet& set, const Case& one, std::size_t problem_inputs);

// An example's log time at the network's `outputs`, which have a column for each launch. It writes the
// gradient in the three outputs that scale time.
float log_time_and_gradient(const ProblemExamples& problem, const Example& example,
                            const Eigen::Ref<const Eigen::MatrixXf>& outputs, float bound,
                            Eigen::Ref<Eigen::MatrixXf> gradients);

// The least and greatest of each input.
Box box_around(std::span<const ProblemExamples> problems);

// To the three decimals that a model's file has.
inline float rounded_weight(float value) { return static_cast<float>(std::round(value * 1e3) / 1e3); }

}  // namespace rooftile
