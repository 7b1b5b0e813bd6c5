#include "core/device/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/embedded.hpp"
#include "core/base/text.hpp"
#include "core/device/names.hpp"
#include "core/device/profile_json.hpp"

namespace rooftile {
namespace {

bool answers_to(const Device& device, const std::string& model) {
  const auto matches = [&](const std::string& name) { return without_maker(name) == model; };
  return !model.empty() && (matches(device.id) || matches(device.name) || matches(device.driver_name) ||
                            std::ranges::any_of(device.aliases, matches));
}

std::vector<Profile> read_catalogue() {
  std::vector<Profile> catalogue;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with("devices/")) catalogue.push_back(read_embedded(file.path, read_profile));
  }
  std::ranges::sort(catalogue, {}, [](const Profile& profile) -> const auto& { return profile.device.id; });
  return catalogue;
}

}  // namespace

std::span<const Profile> builtin_catalogue() {
  static const std::vector<Profile> catalogue = read_catalogue();
  return catalogue;
}

Result<Profile> find_profile(std::span<const Profile> catalogue, std::string_view name) {
  const std::string spelt = without_maker(name);
  const std::string model = model_of(name);
  for (const Profile& profile : catalogue) {
    if (answers_to(profile.device, spelt)) return profile;
    if (!answers_to(profile.device, model)) continue;
    Profile variant = profile;
    // An HF edition has the card's figures, but vLLM names its files apart.
    if (spelt == model + "hf") variant.device.driver_name += " HF";
    return variant;
  }
  const auto near = suggest_devices(catalogue, name);
  return fail(
      ErrorCode::unknown_device, "device",
      fmt::format("Unknown device \"{}\". {}`rooftile devices` lists the catalogue, and `rooftile probe` "
                  "makes a profile of any other GPU.",
                  name, near.empty() ? "" : fmt::format("Did you mean {}? ", join_choices(near))));
}

}  // namespace rooftile
