#include "core/model/builtin.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/base/embedded.hpp"
#include "core/device/profile_json.hpp"
#include "core/model/model_json.hpp"

namespace rooftile {
namespace {

// A broken data file is our own bug, not the user's input.
template <class T>
T or_throw(Result<T> result, std::string_view path) {
  if (!result) throw std::logic_error("data/" + std::string(path) + ": " + result.error().message);
  return *std::move(result);
}

std::vector<Profile> read_catalogue() {
  std::vector<Profile> catalogue;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with("devices/")) catalogue.push_back(or_throw(read_profile(file.text), file.path));
  }
  std::ranges::sort(catalogue, {}, [](const Profile& profile) -> const auto& { return profile.device.id; });
  return catalogue;
}

}  // namespace

std::span<const Profile> builtin_catalogue() {
  static const std::vector<Profile> catalogue = read_catalogue();
  return catalogue;
}

const Model& builtin_model() {
  constexpr std::string_view kPath = "model/constants.json";
  static const Model model = or_throw(read_model(embedded_text(kPath)), kPath);
  return model;
}

}  // namespace rooftile
