// Everything that fitting produces: the contents of data/model/gemm/constants.json.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/correction.hpp"

namespace rooftile {

// The kernels that a library was seen to choose from. Some have one tile for every shape.
struct Repertoire {
  int least_side = 16;
  int most_side = 256;
  int most_splits = 32;

  [[nodiscard]] bool has(const Config& config) const {
    return std::min(config.block_m, config.block_n) >= least_side &&
           std::max(config.block_m, config.block_n) <= most_side && config.split_k <= most_splits;
  }
};

// A family on a GPU for which there were timings.
struct Anchor {
  Family family = Family::triton;
  std::string device_id;
  std::string device_name;
  Architecture arch;
  double half_ops_per_cycle = 0;  // fp16, for one SM: tells a cut-down card from its siblings.
                                  // As the card stood when it was timed.
  int sms = 0;
  double clock_hz = 0;
  double dram_bytes_per_s = 0;
  std::vector<DType> dtypes;
  std::vector<std::string> credits;

  Factors factors = unit_factors();
  Repertoire repertoire;  // For `library`.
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

// A constant is the product of its factors at each level that applies, so what timings teach about a family
// carries to other GPUs, and what they teach about an architecture to other families.
struct Model {
  std::string version;
  Factors shared = unit_factors();
  std::map<Family, Factors> families;
  std::map<Vendor, Factors> vendors;
  std::map<std::string, Factors> architectures;
  std::vector<Anchor> anchors;

  TransferSpreads spreads;
};

}  // namespace rooftile
