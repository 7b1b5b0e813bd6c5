// Everything that fitting produces for one operation: the contents of data/model/OPERATION/constants.json.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/correction.hpp"

namespace rooftile {

// The kernels that a library was seen to choose from. Some have one tile for every shape.
struct LibraryTileRange {
  int min_side = 16;
  int max_side = 256;
  int max_splits = 32;
};

// A GPU on which a family of kernels was timed.
struct TimedGpu {
  std::string family;
  std::string device_id;
  std::string device_name;
  Architecture arch;
  // As the card stood when it was timed.
  double fp16_flops_per_cycle = 0;  // For one SM: tells a cut-down card from its siblings.
  int sms = 0;
  double clock_hz = 0;
  double dram_bytes_per_s = 0;
  std::vector<DType> dtypes;
  std::vector<std::string> credits;

  Factors factors;
  std::optional<LibraryTileRange> library_tiles;
  std::optional<Correction> correction;
  // Four held-out measurements in five were within this many of the correction's spreads of their prediction.
  double spread = 0;
};

// What a range gains on a GPU that was not timed. Four times in five, measured / predicted lay between
// 1 / (1 + spread) and 1 + spread.
struct TransferSpreads {
  // For the same architecture. No two siblings were timed alike, so this is the error without the correction.
  double sibling = 0;
  double foreign = 0;  // For any other: the error with a GPU left out of the fit.
};

// A parameter is the product of its factors at each level that applies, so what timings say about a family
// carries to other GPUs, and what they say about an architecture to other families.
struct Model {
  const Operation* operation = nullptr;
  std::string version;

  Factors shared;
  std::map<std::string, Factors> families;
  std::map<std::string, Factors> vendors;
  std::map<std::string, Factors> architectures;
  std::vector<TimedGpu> timed_gpus;

  // The corrections' inputs, in the order of their weights: positions in the operation's `problem_features`,
  // and in `kernel_feature_names`.
  std::vector<std::size_t> problem_inputs;
  std::vector<std::size_t> kernel_inputs;

  TransferSpreads spreads;
};

// The priors alone, with every feature as an input. `operation` must outlive it.
Model unfitted_model(const Operation& operation);

}  // namespace rooftile
