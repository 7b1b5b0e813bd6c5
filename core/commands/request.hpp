// What the readers of JSON requests share.
#pragma once

#include <string>
#include <string_view>

#include "core/commands/settings.hpp"
#include "core/io/json_fields.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

// A request's `device`, which is a name or a profile, with `sms`, `clock_mhz` and `dram_gbps`.
struct RequestedDevice {
  Settings settings;         // Those four, as a command line would give them.
  std::string profile_json;  // Empty if the device is named.

  [[nodiscard]] bool given() const { return !trim(settings[Setting::device]).empty(); }

  // As stored, and with the overrides.
  [[nodiscard]] Result<Profile> profile() const;
  [[nodiscard]] Result<Profile> overridden() const;
};

RequestedDevice read_requested_device(JsonFields& fields);

// {"report": ...} or {"error": ...}
std::string reply_json(const Result<std::string>& report);

// For `map_error`, so that the message appears beside the control that the input came from.
inline auto blame(std::string_view field) {
  return [field](Error error) {
    error.field = field;
    return error;
  };
}

}  // namespace rooftile
