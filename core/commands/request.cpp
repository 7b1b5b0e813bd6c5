#include "core/commands/request.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/commands/rank/request.hpp"
#include "core/commands/report_parts.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"
#include "core/io/typed_json.hpp"

namespace rooftile {

Result<Profile> RequestedDevice::profile() const {
  if (!profile_json.empty()) return read_profile(strict_json(profile_json)).map_error(blame("device"));
  if (!given())
    return fail(ErrorCode::bad_input, "device", "Name a device, such as h100-sxm, or give a profile.");
  return find_profile(builtin_catalogue(), trim(settings[Setting::device]));
}

Result<Profile> RequestedDevice::overridden() const {
  return profile().and_then([&](const Profile& stored) { return read_overrides(stored, settings); });
}

std::string reply_json(const Result<std::string>& report) {
  return report ? fmt::format(R"({{"report":{}}})", *report)
                : fmt::format(R"({{"error":{}}})", kErrorJson.text(report.error(), JsonLayout::compact));
}

RequestedDevice read_requested_device(JsonFields& fields) {
  RequestedDevice requested;
  for (const Setting setting : kOverrideSettings) {
    requested.settings[setting] = fields.as_typed(name_of(setting));
  }
  std::string& device = requested.settings[Setting::device];
  device = fields.has_object("device") ? fields.as_json("device") : fields.as_typed("device");
  if (device.find('{') != std::string::npos) requested.profile_json = std::exchange(device, "profile.json");
  return requested;
}

}  // namespace rooftile
