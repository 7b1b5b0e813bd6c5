// A profiled GEMM in the ranking: where its tile stands, and what another would gain.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/diagnose/findings.hpp"
#include "core/diagnose/kernel_config.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {

// One predicted time over another, so that what both get wrong cancels.
struct PredictedGain {
  double ratio = 1;
  double low = 1;
  double high = 1;
};

struct PaddedProblem {
  Problem problem;
  PredictedGain gain;
};

struct Retiling {
  Problem problem;
  Family family = Family::triton;  // For a closed library, the open one whose kernels are most like its own.
  bool closed = false;             // The user cannot choose this library's tile.
  std::int64_t candidates = 0;
  std::string asked;        // The config that `why_not` answers with `current`, as a user would type it.
  bool names_depth = true;  // Otherwise the block_k of `current` is the best one, and not the kernel's.
  RankedConfig current;     // In the problem's row-major sense.
  RankedConfig best;
  PredictedGain gain;
  std::optional<PaddedProblem> padded;  // Where a size is not aligned, and padding it would pay.
  std::string suggestion;               // One sentence; empty if the tile is as good as any.
  std::string text;                     // The rank, then the suggestion and its caveats.
};

// "256x128x64", or "128x64" where the name gives no depth.
std::string named_tile_text(const NamedTile& tile);

// `kernel` has a shape. Fails if no family has such a kernel on this GPU.
Result<Retiling> retile(const Estimator& estimator, const RunKernel& kernel, const NamedTile& tile,
                        DType dtype);

}  // namespace rooftile
