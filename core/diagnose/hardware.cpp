#include "core/diagnose/hardware.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/device/peaks.hpp"
#include "core/diagnose/match_gpu.hpp"

namespace rooftile {
namespace {

std::optional<Vendor> vendor_named(std::string_view name) {
  const std::string folded = fold_name(name);
  const auto opens = [&](std::string_view start) { return folded.starts_with(start); };
  if (std::ranges::any_of(name_list("amd", "radeon", "instinct", "gfx", "mi1", "mi2", "mi3", "mi4"), opens)) {
    return Vendor::amd;
  }
  if (std::ranges::any_of(name_list("nvidia", "geforce", "tesla", "quadro", "rtx", "gtx"), opens)) {
    return Vendor::nvidia;
  }
  return std::nullopt;
}

// From the file alone, and from what all the catalogue's candidates have in common.
Hardware as_described(const CapturedGpu& captured, std::span<const Profile* const> candidates) {
  Hardware hardware{.vendor = captured.vendor, .sms = captured.sms};
  const std::string& arch_name =
      captured.arch.empty() && !candidates.empty() ? candidates[0]->device.arch : captured.arch;
  if (const auto arch = parse_architecture(arch_name)) {
    hardware.arch = *arch;
    hardware.vendor = arch->vendor;
  }
  if (!hardware.vendor) hardware.vendor = vendor_named(captured.name);
  hardware.label = captured.name;
  if (hardware.label.empty() && !arch_name.empty()) hardware.label = arch_name + " GPU";
  if (hardware.label.empty() && hardware.vendor)
    hardware.label = hardware.is_amd() ? "AMD GPU" : "NVIDIA GPU";
  if (hardware.label.empty()) hardware.label = "unnamed GPU";
  return hardware;
}

std::string why_unmatched(const CapturedGpu& captured, std::span<const Profile* const> candidates) {
  constexpr std::string_view kWayOut = "so shapes and tiles cannot be judged. Name the device for that.";
  if (!candidates.empty()) {
    std::vector<std::string> ids;
    for (const Profile* profile : candidates) ids.push_back("the " + profile->device.id);
    if (ids.size() == 1) ids.emplace_back("another like it");
    return fmt::format("The file does not say whether its GPU is {}, {}", join_choices(ids), kWayOut);
  }
  if (captured.name.empty()) return fmt::format("The file does not name its GPU, {}", kWayOut);
  return fmt::format("The catalogue has no {}{}, {}", captured.name,
                     captured.sms ? fmt::format(" with {} SMs or CUs", *captured.sms) : "", kWayOut);
}

Result<Hardware> with_profile(const Profile& profile) {
  auto gpu = describe_gpu(effective_device(profile));
  if (!gpu) return fail(gpu.error());
  return Hardware{.label = gpu->name,
                  .vendor = gpu->arch.vendor,
                  .arch = gpu->arch,
                  .sms = gpu->sms,
                  .profile = profile,
                  .gpu = *gpu,
                  .dram_bytes_per_s = gpu->dram_bytes_per_s};
}

bool is_another_kind(const Hardware& described, const Hardware& chosen) {
  return (described.vendor && described.vendor != chosen.vendor) ||
         (described.arch && chosen.arch && described.arch->name != chosen.arch->name);
}

// GeForce and data-centre cards share architectures and SM counts, so on NVIDIA the memory must agree too.
Result<Hardware> from_catalogue(const CapturedGpu& captured, std::span<const Profile* const> candidates) {
  const bool named =
      candidates.size() == 1 && !matching_profiles({candidates[0], 1}, {.name = captured.name}).empty();
  const bool implied = candidates.size() == 1 && (captured.dram_bytes || captured.arch.starts_with("gfx"));
  if (!named && !implied) {
    Hardware hardware = as_described(captured, candidates);
    hardware.note = why_unmatched(captured, candidates);
    return hardware;
  }
  return with_profile(*candidates[0]).map([&](Hardware hardware) {
    if (named) return hardware;
    hardware.note = fmt::format(
        "The file does not name the card. Its peaks are taken from the {}, the catalogue's only {} with {} "
        "{}s. Name the device if yours differs.",
        hardware.label, captured.arch, captured.sms.value_or(0), hardware.sm());
    hardware.label += "-like GPU";
    return hardware;
  });
}

}  // namespace

Result<Hardware> identify_hardware(const CapturedGpu& captured, bool from_profiler,
                                   std::span<const Profile> catalogue, const Profile* chosen,
                                   std::vector<std::string>& warnings) {
  const auto candidates = matching_profiles(catalogue, captured);
  auto hardware = from_catalogue(captured, candidates);
  if (hardware && chosen != nullptr) {
    const auto named = with_profile(*chosen);
    if (!named) return named;
    const bool another_kind = is_another_kind(*hardware, *named);
    const bool another_card = hardware->gpu && hardware->note.empty() && hardware->label != named->label;
    if (another_kind && from_profiler) {
      warnings.push_back(
          fmt::format("The file is from another kind of GPU ({}) than the {}, which is not used.",
                      hardware->label, named->label));
    } else {
      if (another_kind || another_card) {
        warnings.push_back(fmt::format("The file names the {}, but the peaks are the {}'s, as asked.",
                                       hardware->label, named->label));
      }
      hardware = named;
      hardware->is_users_device = true;
    }
  }
  if (hardware && captured.measured_dram_bytes_per_s) {
    hardware->dram_bytes_per_s = captured.measured_dram_bytes_per_s;
  }
  return hardware;
}

}  // namespace rooftile
