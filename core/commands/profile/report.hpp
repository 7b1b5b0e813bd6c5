// The reports of `profile`, which is all that the Devices view shows of one device, and of `probe`.
#pragma once

#include <string>

#include "core/commands/report_parts.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

std::string profile_report_json(const Profile& profile, const std::string& command_line);

// The core has no clock, threads or driver, so it can measure nothing.
std::string no_probe_json();

std::vector<CommandReport> profile_reports();

}  // namespace rooftile
