// A CPU's thread wake round: sleeping workers are woken for an empty job, and waited for. It is a `launch`
// measurement that its instruction tells from the plain launch overhead, whose rounds run back to back.
#pragma once

#include <string_view>

#include "rooftile/device/measurement.hpp"

namespace rooftile {

inline constexpr std::string_view kWakeRound = "thread wake round";

inline bool is_wake_round(const Measurement& measurement) {
  return measurement.kind == MeasurementKind::launch && measurement.instruction == kWakeRound;
}

}  // namespace rooftile
