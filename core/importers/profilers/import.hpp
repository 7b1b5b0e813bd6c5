// Profilers' files to captures. A format is told by content, from the table in detect.cpp.
#pragma once

#include <span>
#include <vector>

#include "core/diagnose/capture.hpp"
#include "core/io/input_file.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

// A capture for each file that tells of kernels, with its `source`; never none. The files of one folder that
// describe its GPU (sysinfo.csv, roofline.csv, agent_info.csv) go into the captures beside them. AMD's
// counters become fractions of the peaks of `device`, or, if it is null, of the catalogue's entry for the
// file's GPU. A file of another kind is an error, unless it came with a folder or belongs to a run that is
// given too.
Result<std::vector<Capture>> import_captures(std::span<const InputFile> files, const Profile* device);

}  // namespace rooftile
