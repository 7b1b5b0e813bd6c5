// The report of `calibrate`.
#pragma once

#include <string>

#include "core/calibrate/calibrate.hpp"
#include "core/commands/report_parts.hpp"
#include "core/importers/timings/timings.hpp"
#include "core/io/json.hpp"

namespace rooftile {

std::string calibration_json(const Estimator& estimator, const TimingFile& file,
                             const CalibrationReport& report, JsonLayout layout);

std::vector<CommandReport> calibrate_reports();

}  // namespace rooftile
