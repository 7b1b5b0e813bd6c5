// A trace's launches, cut into the forward passes of a model and those into layers, without its config.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/diagnose/run.hpp"

namespace rooftile {

struct TracedPass {
  // Places among the sequence's launches.
  std::size_t first = 0;
  std::size_t end = 0;
  std::vector<std::size_t> layers;  // Where each layer's attention starts. Never empty.
  std::span<const std::string> annotations;
  bool is_sampled = false;  // A sampling kernel ends it.
};

// The kernels have their `type`.
std::vector<TracedPass> find_passes(const LaunchSequence& sequence, std::span<const RunKernel> kernels);

}  // namespace rooftile
