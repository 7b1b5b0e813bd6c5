#include "core/device/probed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/text.hpp"
#include "core/device/catalogue.hpp"
#include "core/device/peaks.hpp"
#include "core/device/usual.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kReported = "Reported by the driver or the operating system.";
constexpr std::string_view kBorrowed = "Assumed from the ";

// "Example CPU @ 2.0GHz" gives "example-cpu-2-0ghz".
std::string id_from(std::string_view name) {
  std::string id;
  for (const char letter : name) {
    const std::string folded = fold_name({&letter, 1});
    if (!folded.empty() || (!id.empty() && id.back() != '-')) id += folded.empty() ? "-" : folded;
  }
  if (id.ends_with('-')) id.pop_back();
  return id.empty() ? "device" : id;
}

void set(Device& device, FigureId id, double value, Origin origin, std::string_view source) {
  device.figures[id] = Known{.value = value, .origin = origin, .source = std::string(source)};
}

void scale_probed(Device& device, FigureId id, double share) {
  auto* known = std::get_if<Known>(&device.figures[id]);
  if (known == nullptr || share == 1) return;
  known->value *= share;
  known->source = fmt::format("{:.4g} of the whole card's: {}", share, known->source);
}

// A count of dies or groups of SMs, of which a part of a card has at least one.
void scale_count(Device& device, FigureId id, double share) {
  if (const auto count = device.value(id))
    scale_probed(device, id, std::max(1.0, std::round(*count * share)) / *count);
}

bool is_rdna(const Architecture& arch) {
  return arch.vendor == Vendor::amd && arch.version >= 0x1000 && arch.version < 0x1250;
}

// The only card with this architecture, this many SMs and this much memory.
std::optional<Profile> find_by_size(const DeviceFacts& facts, double sms,
                                    std::span<const Profile> catalogue) {
  constexpr double kSameSize = 0.1;
  const auto fits = [&](const Profile& card) {
    const double listed = card.device.value(FigureId::dram_bytes).value_or(0);
    return card.device.arch == facts.arch && card.device.value(FigureId::sms) == sms &&
           std::abs(facts.reported[FigureId::dram_bytes].value_or(0) - listed) < kSameSize * listed;
  };
  if (std::ranges::count_if(catalogue, fits) != 1) return std::nullopt;
  return Profile{.device = std::ranges::find_if(catalogue, fits)->device};
}

// The card that the driver names, whatever it adds for a MIG slice or a pair of models.
std::optional<Profile> find_card(const DeviceFacts& facts, double sms, std::span<const Profile> catalogue) {
  if (is_nameless(facts)) return find_by_size(facts, sms, catalogue);
  std::string_view name = facts.name;
  for (const std::string_view mark : {" MIG ", "/"}) name = name.substr(0, name.find(mark));
  auto card = find_profile(catalogue, name);
  if (!card || card->device.arch != facts.arch) return std::nullopt;
  const double card_sms = card->device.value(FigureId::sms).value_or(0);
  const bool ambiguous = facts.name.find('/') != std::string::npos;
  if (sms > card_sms || (ambiguous && sms != card_sms)) return std::nullopt;
  return Profile{.device = std::move(card->device)};
}

// MIG and AMD's partitions both hand out memory, with its caches and channels, in eighths.
double memory_share(const Device& card, const DeviceFacts& facts) {
  const auto bytes = facts.reported[FigureId::dram_bytes];
  const auto whole = card.value(FigureId::dram_bytes);
  if (!bytes || !whole) return 1;
  return std::clamp(std::round(8 * *bytes / *whole), 1.0, 8.0) / 8;
}

std::string cut_to_part(Device& device, const DeviceFacts& facts, const Architecture& arch, double sms) {
  const double whole_sms = *device.value(FigureId::sms);
  const double compute = sms / whole_sms;
  const double memory = memory_share(device, facts);
  const bool amd = arch.vendor == Vendor::amd;
  for (const FigureId id : all_of<FigureId>()) {
    if (is_arithmetic_peak(id)) scale_probed(device, id, compute);
  }
  // The part's share of the power keeps the model's throttling as it is on the whole card.
  for (const FigureId id : {FigureId::power_watts, FigureId::l2_bytes_per_s})
    scale_probed(device, id, compute);
  for (const FigureId id : {FigureId::l2_partitions, FigureId::cluster_groups})
    scale_count(device, id, compute);
  for (const FigureId id : {FigureId::dram_bytes, FigureId::dram_bytes_per_s, FigureId::llc_bytes_per_s}) {
    scale_probed(device, id, memory);
  }
  scale_probed(device, FigureId::l2_bytes, amd ? compute : memory);
  // An AMD partition may reach every channel, so it has no bandwidth of its own to be held to.
  auto* bandwidth = std::get_if<Known>(&device.figures[FigureId::dram_bytes_per_s]);
  if (amd && bandwidth != nullptr) bandwidth->origin = Origin::estimated;
  set(device, FigureId::sms, sms, Origin::datasheet, kReported);

  std::string note = fmt::format(
      "This is a part of the {}: {:g} of its {:g} {} and {:g}/8 of its memory. The datasheet is scaled to "
      "match.",
      device.name, sms, whole_sms, amd ? "compute units" : "SMs", 8 * memory);
  device.id += fmt::format("-{:g}{}", sms, amd ? "cu" : "sm");
  device.name += fmt::format(" ({:g} {})", sms, amd ? "CUs" : "SMs");
  device.aliases.clear();
  return note;
}

// A card sold with several sizes of memory has one name, and ECC takes a sixteenth of GDDR. CUDA's total is
// up to 3% below nvidia-smi's, which the catalogue has.
void take_memory_size(Device& device, const DeviceFacts& facts) {
  constexpr double kSameSize = 1.04;
  const auto bytes = facts.reported[FigureId::dram_bytes];
  const double listed = device.value(FigureId::dram_bytes).value_or(0);
  if (bytes && (*bytes > listed * kSameSize || *bytes * kSameSize < listed)) {
    set(device, FigureId::dram_bytes, *bytes, Origin::datasheet, kReported);
  }
}

// Cards of one name differ in it, and datasheets often give the size of another edition. HIP reports one
// die's L2, in the releases that do not report them all.
void take_l2_size(Device& device, const DeviceFacts& facts) {
  const auto reported = facts.reported[FigureId::l2_bytes];
  const auto listed = device.value(FigureId::l2_bytes);
  if (!reported || reported == listed) return;
  const double dies = device.value(FigureId::l2_partitions).value_or(1);
  const bool of_one_die = dies > 1 && (!listed || *reported <= *listed / 2);
  const double bytes = *reported * (of_one_die ? dies : 1);
  if (bytes != listed) set(device, FigureId::l2_bytes, bytes, Origin::datasheet, kReported);
}

const Device* nearest_card(const Architecture& arch, double sms, std::span<const Profile> catalogue) {
  const Device* nearest = nullptr;
  std::tuple<bool, int, double> least;
  for (const Profile& profile : catalogue) {
    const auto other = parse_architecture(profile.device.arch);
    if (!other || other->vendor != arch.vendor) continue;
    const std::tuple distance(other->best_unit != arch.best_unit, std::abs(other->version - arch.version),
                              std::abs(profile.device.value(FigureId::sms).value_or(0) - sms));
    if (nearest == nullptr || distance < least)
      std::tie(nearest, least) = std::tuple(&profile.device, distance);
  }
  return nearest;
}

// HIP's limits are for a workgroup processor on some cards and a compute unit on others, so the
// architecture's own stand. A Jetson shares the host's memory, whose rate its driver's clock and width miss.
bool is_trusted(FigureId id, const Architecture& arch) {
  const bool jetson =
      arch.is_sm(72, 72) || arch.is_sm(87, 87) || arch.is_sm(101, 101) || arch.is_sm(110, 110);
  if (jetson && id == FigureId::dram_bytes_per_s) return false;
  return arch.vendor == Vendor::nvidia || id == FigureId::max_clock_hz || id == FigureId::dram_bytes;
}

void borrow_figures(Device& device, const Device& sibling, const DeviceFacts& facts, const Architecture& arch,
                    double sms) {
  const double sibling_clock = *sibling.value(FigureId::clock_hz);
  const double clock = facts.reported[FigureId::clock_hz].value_or(
      facts.reported[FigureId::max_clock_hz].value_or(sibling_clock));
  const double size = sms / *sibling.value(FigureId::sms);
  const std::string source = fmt::format("{}{}.", kBorrowed, sibling.name);
  for (const FigureId id : all_of<FigureId>()) {
    if (facts.reported[id] && is_trusted(id, arch)) continue;
    device.figures[id] = sibling.figures[id];
    const auto value = sibling.value(id);
    if (!value) continue;
    double factor = is_arithmetic_peak(id) ? size * clock / sibling_clock : 1;
    if (id == FigureId::power_watts || id == FigureId::l2_bytes_per_s) factor = size;
    if (id == FigureId::l2_partitions || id == FigureId::cluster_groups) {
      factor = std::max(1.0, std::round(*value * size)) / *value;
    }
    set(device, id, *value * factor, Origin::estimated, source);
  }
  set(device, FigureId::sms, sms, Origin::datasheet, kReported);
  set(device, FigureId::clock_hz, clock, Origin::estimated, "Taken to be the highest clock.");
  if (const auto l2 = facts.reported[FigureId::l2_bytes]; l2 && arch.vendor == Vendor::amd) {
    set(device, FigureId::l2_bytes, *l2 * device.value(FigureId::l2_partitions).value_or(1),
        Origin::estimated, "The driver's figure, for each die.");
  }
}

bool is_borrowed(const Figure& figure) {
  const auto* known = std::get_if<Known>(&figure);
  return known != nullptr && known->source.starts_with(kBorrowed);
}

}  // namespace

bool is_nameless(const DeviceFacts& facts) {
  return facts.name.empty() || facts.name == facts.arch || facts.name == "AMD Radeon Graphics";
}

Profile start_profile(const DeviceFacts& facts, std::span<const Profile> catalogue) {
  const std::string name = facts.name.empty() ? facts.arch : facts.name;
  Profile profile{.device = {.id = id_from(name), .name = name, .arch = facts.arch}, .probe = ProbeRun{}};
  Device& device = profile.device;
  for (const FigureId id : all_of<FigureId>()) {
    if (facts.reported[id] > 0) set(device, id, *facts.reported[id], Origin::datasheet, kReported);
  }
  const auto arch = parse_architecture(facts.arch);
  const auto reported_sms = device.value(FigureId::sms);
  if (!arch || !reported_sms) return profile;

  DeviceFacts known = facts;
  for (const FigureId id : all_of<FigureId>()) known.reported[id] = device.value(id);
  std::vector<std::string>& notes = profile.probe->notes;
  const double sms = *reported_sms * (is_rdna(*arch) ? 2 : 1);
  if (is_rdna(*arch)) {
    notes.push_back(fmt::format("The driver counts {:g} workgroup processors, which are {:g} compute units.",
                                *reported_sms, sms));
  }
  if (auto card = find_card(known, sms, catalogue)) {
    device = std::move(card->device);
    if (is_nameless(facts)) {
      notes.push_back(fmt::format("The driver names no model. Its architecture and size are those of the {}.",
                                  device.name));
    }
    if (device.id.ends_with("-gcd"))
      notes.emplace_back("This is one of the card's two dies, with half its datasheet.");
    if (sms < *device.value(FigureId::sms)) {
      notes.push_back(cut_to_part(device, known, *arch, sms));
    } else {
      take_memory_size(device, known);
    }
    take_l2_size(device, known);
  } else if (const Device* sibling = nearest_card(*arch, sms, catalogue)) {
    borrow_figures(device, *sibling, known, *arch, sms);
    notes.push_back(fmt::format(
        "The catalogue lacks this GPU. What was neither reported nor measured is assumed from the {}.",
        sibling->name));
  }
  device.driver_name = facts.name;
  return profile;
}

Profile finish_profile(Profile profile) {
  Device& device = profile.device;
  const auto arch = parse_architecture(device.arch);
  for (const Peak& peak : measured_peaks(profile)) {
    Figure& figure = device.figures[peak.figure];
    const auto usual = arch ? usual_share(*arch, peak.figure) : std::nullopt;
    const auto given = device.value(peak.figure);
    if (!usual) {
      // No datasheet has a cache's rate; the model reads the last level's as a peak, so a given one stands.
      if (!given || peak.figure == FigureId::l2_bytes_per_s) {
        set(device, peak.figure, peak.measured, Origin::measured, "The probe.");
      }
    } else if (!given ||
               (is_borrowed(figure) && (!peak.lower_bound || *given <= peak.measured / usual->usual))) {
      set(device, peak.figure, peak.measured / usual->usual, Origin::estimated,
          fmt::format("The probe's figure, over the usual share of {:g}.", usual->usual));
    }
  }
  return profile;
}

std::vector<std::string> measurement_warnings(std::span<const Measurement> measurements) {
  // A median this far above the best means that something else had the device for most of the samples.
  constexpr double kNoisySpread = 0.2;
  const auto sampled =
      std::ranges::count_if(measurements, [](const auto& each) { return each.samples.has_value(); });
  const auto noisy = std::ranges::count_if(measurements, [](const auto& each) {
    return each.samples && each.samples->relative_spread > kNoisySpread;
  });
  if (4 * noisy <= sampled) return {};
  return {fmt::format(
      "{} of {} results spread by over {:.0f}%, so something else may have been running. Stop it, then probe "
      "again with --refresh.",
      noisy, sampled, 100 * kNoisySpread)};
}

}  // namespace rooftile
