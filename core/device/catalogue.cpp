#include "core/device/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/embedded.hpp"
#include "core/base/text.hpp"
#include "core/device/profile_json.hpp"

namespace rooftile {
namespace {

bool answers_to(const Device& device, const std::string& folded) {
  const auto matches = [&](const std::string& name) { return !name.empty() && fold_name(name) == folded; };
  return matches(device.id) || matches(device.name) || matches(device.driver_name) ||
         std::ranges::any_of(device.aliases, matches);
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
  const std::string folded = fold_name(name);
  std::vector<std::string> ids;
  for (const Profile& profile : catalogue) {
    if (answers_to(profile.device, folded)) return profile;
    ids.push_back(profile.device.id);
  }
  const auto near = near_names(name, ids);
  const std::string way_out =
      near.empty() ? fmt::format("The catalogue has {}.", join_choices(ids, "and"))
                   : fmt::format("Did you mean {}? `rooftile devices` lists them all.", join_choices(near));
  return fail(ErrorCode::unknown_device, "device", fmt::format("Unknown device \"{}\". {}", name, way_out));
}

}  // namespace rooftile
