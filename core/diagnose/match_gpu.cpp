#include "core/diagnose/match_gpu.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "core/device/names.hpp"

namespace rooftile {
namespace {

// A driver's total leaves out what it reserves and what ECC takes.
constexpr double kMemoryTolerance = 0.12;

// These name a series or nothing at all, so the rest of the description must decide.
bool is_vague(const std::string& model) {
  constexpr std::array<std::string_view, 8> kVague{"",      "graphics", "graphicsdevice", "mi200",
                                                   "mi300", "mi350",    "mi250xmi250",    "gpu"};
  return std::ranges::find(kVague, model) != kVague.end() || model.starts_with("gfx");
}

bool is_named(const Device& device, const std::string& model) {
  const auto matches = [&](const std::string& name) { return model_of(name) == model; };
  return matches(device.id) || matches(device.name) || matches(device.driver_name) ||
         std::ranges::any_of(device.aliases, matches);
}

// A slice of a card has the card's name and fewer SMs.
bool has_same_silicon(const Device& device, const CapturedGpu& gpu) {
  return (gpu.arch.empty() || gpu.arch == device.arch) &&
         (!gpu.sms || device.value(FigureId::sms) == static_cast<double>(*gpu.sms));
}

bool has_same_memory(const Device& device, const CapturedGpu& gpu) {
  const auto bytes = device.value(FigureId::dram_bytes);
  return !gpu.dram_bytes || !bytes || std::abs(*gpu.dram_bytes / *bytes - 1) < kMemoryTolerance;
}

}  // namespace

std::vector<const Profile*> matching_profiles(std::span<const Profile> catalogue, const CapturedGpu& gpu) {
  const std::string model = model_of(gpu.name);
  const auto matching = [&](const auto& agrees) {
    std::vector<const Profile*> found;
    for (const Profile& profile : catalogue) {
      if (has_same_silicon(profile.device, gpu) && agrees(profile.device)) found.push_back(&profile);
    }
    return found;
  };
  if (is_vague(model)) {
    if (gpu.arch.empty() || !gpu.sms) return {};
    return matching([&](const Device& device) { return has_same_memory(device, gpu); });
  }
  auto named = matching([&](const Device& device) { return is_named(device, model); });
  if (!named.empty()) return named;

  // "H100" or "A100" leaves the edition open.
  return matching([&](const Device& device) {
    return model_of(device.id.substr(0, device.id.find('-'))) == model && has_same_memory(device, gpu);
  });
}

}  // namespace rooftile
