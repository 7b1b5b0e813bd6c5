// Everything that fitting produces for one operation: the contents of data/model/OPERATION/constants.json.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/correction.hpp"

namespace rooftile {

// The kernels that a library was seen to choose from.
struct LibraryTileRange {
  int min_side = 16;
  int max_splits = 32;
};

// A GPU on which a family's kernels for one format were timed.
struct TimedGpu {
  std::string family;
  std::string format;
  std::string device_id;
  std::string device_name;
  Architecture arch;
  // As the card stood when it was timed.
  double fp16_flops_per_cycle = 0;  // For one SM: tells a cut-down card from its siblings.
  int sms = 0;
  double clock_hz = 0;
  double dram_bytes_per_s = 0;
  int copies = 0;  // Of the operands, in the timing loop.
  std::vector<DType> dtypes;
  std::vector<std::string> credits;

  LibraryTileRange library_tiles;
  Box timed;  // Of each input of the family's correction.
  // Four held-out measurements in five were within this many of the correction's spreads of their prediction.
  double spread = 0;
};

// What a range gains on a GPU that was not timed. Four times in five, measured / predicted lay between
// 1 / (1 + spread) and 1 + spread.
struct TransferSpreads {
  // For the same architecture. No two siblings were timed alike, so this is an assumption: half of the error
  // without the correction.
  double sibling = 0;
  double foreign = 0;  // For any other: the error with a GPU left out of the fit.
};

// Where a level of parameters applies. To the model, a family and a format are only names.
enum class Tier : std::uint8_t {
  family,
  vendor,
  architecture,
  format,   // A family's kernels for one format.
  port,     // A family on one architecture.
  kernels,  // A family's kernels for one format on one architecture.
};
constexpr auto enum_names(Tier /*tag*/) {
  return name_list("family", "vendor", "architecture", "format", "port", "kernels");
}

// "triton", "nvidia", "sm_90", "triton 16-bit", "triton sm_90" and "triton sm_90 16-bit".
using LevelKeys = EnumArray<Tier, std::string>;
LevelKeys level_keys(std::string_view family, std::string_view format, const Architecture& arch);

// A parameter is the product of its factors at each level that applies, so what timings say about a family
// carries to other GPUs, and what they say about an architecture to other families and formats.
struct Model {
  const Operation* operation = nullptr;
  std::string version;

  Factors shared;
  std::map<std::string, Factors> levels;
  std::vector<TimedGpu> timed_gpus;

  // By family.
  std::map<std::string, Correction> corrections;
  std::map<std::string, std::vector<Box>> fast_kinds;  // For each regime. See untimed_penalty.hpp.

  TransferSpreads spreads;
};

// The priors alone. `operation` must outlive it.
Model unfitted_model(const Operation& operation);

}  // namespace rooftile
