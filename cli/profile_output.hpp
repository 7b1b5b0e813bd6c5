// Which profiles `probe -o` and `calibrate -o` may replace.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rooftile/device/profile.hpp"

namespace rooftile::cli {

// What a new profile brings, and so what an old one may hold and still be out of date.
struct ProfileRenewal {
  Device device;
  bool measured = false;
  std::vector<std::string> calibrated_families;
};

// What only the profile at `path` has, as a remark for a refusal: "the profile of another device, L40S".
// Empty if the new one supersedes it, and absent if there is no profile at `path`.
std::optional<std::string> profile_loss(const std::filesystem::path& path, const ProfileRenewal& renewal);

}  // namespace rooftile::cli
