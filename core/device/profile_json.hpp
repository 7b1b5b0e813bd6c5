// A profile as JSON: the files of data/devices, and what `calibrate` writes. docs/json.md gives the format.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/io/json_table.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

inline constexpr std::size_t kMaxProfileBytes = std::size_t{1} << 20;

Error profile_too_long();

// An error's field is the path at fault: "device.figures.sms.value".
Result<Profile> read_profile(std::string_view json);

// `read_profile` gives back an equal profile.
std::string write_profile(const Profile& profile, JsonLayout layout = JsonLayout::indented);

extern const json::Table<Profile> kProfileJson;
extern const json::Table<Measurement> kMeasurementJson;

}  // namespace rooftile
