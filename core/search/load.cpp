// `load_profile` and `load_estimator` of the public header.
#include <rooftile/rooftile.hpp>

#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"

namespace rooftile {

Result<Profile> load_profile(std::string_view device) {
  const bool is_json = device.find('{') != std::string_view::npos;
  return is_json ? read_profile(device) : find_profile(builtin_catalogue(), device);
}

Result<Estimator> load_estimator(std::string_view device) {
  return load_profile(device).and_then(
      [](const Profile& profile) { return make_estimator(profile, builtin_model()); });
}

}  // namespace rooftile
