// How a decode step's time grows with its batch and with its context, and where memory runs out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/workload/step_time.hpp"

namespace rooftile {

struct DecodePoint {
  std::int64_t sequences = 0;
  std::int64_t context = 0;
  double seconds = 0;
  double low_s = 0;
  double high_s = 0;
  bool fits_memory = false;
};

struct DecodeCurve {
  std::vector<DecodePoint> points;  // They double, and include the step's own and the last that fits.
  // The most sequences or tokens that fit: 0 if the weights leave no room, and absent if memory lasts.
  std::optional<std::int64_t> limit;
};

// Each holds the other quantity at the step's own. Every sequence has the step's mean length.
struct DecodeScaling {
  DecodeCurve by_batch;
  DecodeCurve by_context;  // Up to the model's longest.
};

DecodeScaling scale_decode(StepTimer& timer, const ServedModel& served, const Step& step);

}  // namespace rooftile
