#include "core/api/rooftile.hpp"

#include "core/commands/answer.hpp"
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

std::string ask_json(std::string_view request) { return answer_json(request); }

}  // namespace rooftile
