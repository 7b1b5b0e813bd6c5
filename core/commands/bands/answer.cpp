// The request `bands`.
#include <optional>
#include <vector>

#include "core/commands/bands/request.hpp"
#include "core/commands/request.hpp"
#include "core/commands/responders.hpp"

namespace rooftile {

Result<std::string> answer_bands(const Json& request, std::span<const InputFile> streamed) {
  std::optional<Error> fault;
  JsonFields fields(request, fault);
  fields.text("command");
  const RequestedDevice device = read_requested_device(fields);
  BandSettings settings{.preset = fields.as_typed("preset"),
                        .model = fields.as_typed("model"),
                        .layer = fields.as_typed("layer"),
                        .device = device.settings[Setting::device]};
  for (const NetworkKey key : all_of<NetworkKey>()) settings.sizes[key] = fields.as_typed(name_of(key));
  for (const bands::Price price : all_of<bands::Price>())
    settings.prices[price] = fields.as_typed(name_of(price));
  std::vector<InputFile> files = requested_files(fields, streamed);
  if (fields.has("network")) {
    files.push_back(
        memory_file("", fields.has_object("network") ? fields.as_json("network") : fields.text("network")));
  }
  if (files.size() > 1) fields.complain("files", "holds more than one network. Give one.");
  for (const Setting setting : kOverrideSettings) {
    if (!device.settings[setting].empty())
      fields.complain(name_of(setting), "is not for bands. Set the workers or a price instead.");
  }
  fields.refuse_others();
  if (fault) return fail(*fault);

  const auto answer = [&](const Profile* profile) {
    return query_bands(files.empty() ? nullptr : files.data(), profile, settings)
        .map([](const BandReport& report) { return bands_json(report, JsonLayout::compact); });
  };
  if (!device.given()) return answer(nullptr);
  return device.profile().and_then([&](const Profile& profile) { return answer(&profile); });
}

}  // namespace rooftile
