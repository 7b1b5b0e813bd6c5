// The requests `profile` and `probe`.
#include <fmt/format.h>

#include "core/base/escapes.hpp"
#include "core/commands/profile/report.hpp"
#include "core/commands/request.hpp"

namespace rooftile {
namespace {

Result<std::string> answer_profile(const DeviceArgs& device, const Host& /*host*/) {
  // `devices` takes the device as its argument.
  return find_overridden(device).map([&](const Profile& profile) {
    return profile_report_json(profile, fmt::format("rooftile devices {}{}", shell_word(device.source.text),
                                                    option_words(device.changes)));
  });
}

struct ProbeRequest {
  void add_fields(FieldTable& /*table*/) {}
};

Result<std::string> answer_probe(const ProbeRequest& /*request*/, const Host& /*host*/) {
  return no_probe_json();
}

}  // namespace

CommandFolder profile_folder() {
  return {{json_command<DeviceArgs, answer_profile>("profile", "DeviceSettings"),
           json_command<ProbeRequest, answer_probe>("probe", "ProbeSettings")},
          profile_reports()};
}

}  // namespace rooftile
