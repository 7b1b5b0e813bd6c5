// The request `bound`.
#include <optional>

#include "core/commands/bound/report.hpp"
#include "core/commands/request.hpp"
#include "core/commands/responders.hpp"

namespace rooftile {

Result<std::string> answer_bound(const Json& request) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  const RequestedDevice device = read_requested_device(fields);
  BoundSettings settings;
  for (const BoundKey key : all_of<BoundKey>()) settings[key] = fields.as_typed(name_of(key));
  fields.refuse_others();
  if (fault) return fail(*fault);
  return device.profile()
      .and_then([&](const Profile& profile) { return query_bound(profile, device.settings, settings); })
      .map([](const BoundReport& report) { return bound_json(report, JsonLayout::compact); });
}

}  // namespace rooftile
