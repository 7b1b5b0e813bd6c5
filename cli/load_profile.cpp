// What --device names: a catalogue id, a file or a link.
#include <filesystem>

#include "cli/input.hpp"
#include "cli/output.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"
#include "web/client/link.hpp"
#include "web/client/profiles.hpp"

namespace rooftile::cli {
namespace {

// As a browser's address bar shows a link.
bool lacks_only_scheme(const std::string& device) {
  const auto link = read_link("https://" + device);
  return link && (!link->address || is_profile_id(link->id));
}

}  // namespace

Result<Profile> load_profile_file(const std::string& path) {
  return parse_small_file(path, kMaxProfileBytes, profile_too_long(), read_profile);
}

Result<Profile> load_profile(const std::string& device) {
  if (device.empty()) {
    return fail(ErrorCode::bad_input, "device",
                "Name a GPU with --device, such as h100-sxm. `rooftile devices` lists them.");
  }
  // Someone is waiting for an answer, and loses nothing by a failure, so it gives up sooner than an upload.
  if (looks_like_link(device)) return open_link(device, {.retries = 2, .note = print_note});
  const bool looks_like_path =
      device == "-" || device.ends_with(".json") || device.find('/') != std::string::npos;
  std::error_code ignored;
  if (looks_like_path && !std::filesystem::exists(device, ignored) && lacks_only_scheme(device))
    return fail(cut_off_link("it lacks its opening http:// or https://"));
  if (looks_like_path) return load_profile_file(device);
  auto profile = find_profile(builtin_catalogue(), device);
  return !profile && std::filesystem::is_regular_file(device, ignored) ? load_profile_file(device) : profile;
}

Result<Profile> load_overridden(const DeviceArgs& device) {
  return load_profile(device.source.text).and_then([&](const Profile& profile) {
    return device.apply(profile);
  });
}

}  // namespace rooftile::cli
