// From timed launches to one measurement. Time here is what the launches report, so no clock is read.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "native-probe/backend.hpp"

namespace rooftile::probe {

struct SamplingRules {
  double launch_s = 8e-3;    // Long beside a launch's overhead, and short beside a display's watchdog.
  double warm_up_s = 0;      // How long the rate must hold before shapes are compared.
  int ranking_launches = 3;  // For each shape.
  std::size_t min_samples = 5;
  std::size_t patience = 12;  // Sampling ends when this many in a row gain under 1%,
  double sampling_s = 0.2;    // or after this long.
};

// `seconds` is not empty.
SampleSummary summarise_samples(std::span<const double> seconds);

struct Sampled {
  Measurement measurement;
  bool needs_new_process = false;
};

// The same experiment, not measured.
Measurement failed_as(Measurement subject, MeasurementStatus status, std::string reason);

// The fastest shape whose results are right and whose rate is within `limit`; else the first failure.
Sampled measure(OpenDevice& device, const Experiment& experiment, const SamplingRules& rules,
                std::optional<double> limit);

}  // namespace rooftile::probe
