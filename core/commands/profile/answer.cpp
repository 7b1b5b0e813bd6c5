// The requests `profile` and `probe`.
#include <fmt/format.h>

#include "core/base/escapes.hpp"
#include "core/commands/profile/report.hpp"
#include "core/commands/request.hpp"
#include "core/commands/responders.hpp"

namespace rooftile {

Result<std::string> answer_profile(const Json& request) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  const RequestedDevice device = read_requested_device(fields);
  fields.refuse_others();
  if (fault) return fail(*fault);
  // `devices` takes the device as its argument.
  Settings overrides = device.settings;
  const std::string name = std::exchange(overrides[Setting::device], "");
  return device.overridden().map([&](const Profile& profile) {
    return profile_report_json(
        profile, fmt::format("rooftile devices {}{}", shell_word(trim(name)), device_words(overrides)));
  });
}

Result<std::string> answer_probe(const Json& request) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  fields.refuse_others();
  if (fault) return fail(*fault);
  return no_probe_json();
}

}  // namespace rooftile
