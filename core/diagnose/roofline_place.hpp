// Where a kernel's work and time put it under a device's roofs, and whether its counters agree.
#pragma once

#include <optional>
#include <string>

#include "core/diagnose/findings.hpp"

namespace rooftile {

// Needs the device's peaks, and either a shape and a time, or a rate.
std::optional<RooflinePlace> place_on_roofline(const RunKernel& kernel, const KernelContext& context);

// A sentence if the two cannot both be true; otherwise empty. `counted` holds the counters alone.
std::string find_conflict(const RunKernel& kernel, const Signals& counted,
                          const std::optional<RooflinePlace>& place, const Hardware& hardware);

}  // namespace rooftile
