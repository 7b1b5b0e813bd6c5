// A diagnosis, for a terminal.
#pragma once

#include <cstddef>
#include <string>

#include "core/commands/diagnose/request.hpp"

namespace rooftile::cli {

// The first `detailed` kernels get their evidence and advice. `device` has the device as typed, if any.
std::string diagnosis_text(const DiagnosisReport& report, std::size_t detailed, const DeviceArgs& device);

}  // namespace rooftile::cli
