#include "core/device/peaks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/device/curve.hpp"
#include "core/device/usual.hpp"

namespace rooftile {
namespace {

// A smaller cold window keeps too few loads in flight to fill the bus.
constexpr double kLeastColdBytes = 64 << 20;
// A hot set this many times the last cache comes from DRAM.
constexpr double kBeyondCache = 8;

struct Best {
  double value = 0;
  bool lower_bound = false;
};
using Bests = EnumArray<FigureId, std::optional<Best>>;

void offer(std::optional<Best>& best, double value, bool lower_bound = false) {
  if (!best || value > best->value) best = Best{.value = value, .lower_bound = lower_bound};
}

void offer_dram(std::optional<Best>& best, const Profile& profile, Access access) {
  const Device& device = profile.device;
  const auto cache = std::max(device.value(FigureId::l2_bytes), device.value(FigureId::llc_bytes));
  for (const CurvePoint& point : memory_curve(profile.measurements, access, CacheState::cold)) {
    if (point.bytes >= kLeastColdBytes) offer(best, point.bytes_per_s);
  }
  if (best || !cache) return;
  for (const CurvePoint& point : memory_curve(profile.measurements, access, CacheState::hot)) {
    if (point.bytes >= kBeyondCache * *cache) offer(best, point.bytes_per_s);
  }
}

// The largest hot set that fits with room to spare, and that the level before cannot hold.
std::optional<Best> cache_plateau(const Profile& profile, double bytes, double inner_bytes) {
  std::optional<Best> plateau;
  for (const CurvePoint& point : memory_curve(profile.measurements, Access::read, CacheState::hot)) {
    if (point.bytes <= bytes / 2 && point.bytes >= std::max(bytes / 16, 2 * inner_bytes)) {
      plateau = Best{.value = point.bytes_per_s};
    }
  }
  return plateau;
}

// A GeForce card's block-scaled fp8 runs at twice the rate that its datasheet and the models mean.
bool is_off_datasheet(const Measurement& measurement) {
  return measurement.dtype == DType::fp8 && measurement.instruction.ends_with(".block_scale");
}

// Where a device lacks the figure `id`, a rate that only repeats `plain` does not give it one.
void drop_repeat(Bests& bests, const Device& device, FigureId id, FigureId plain) {
  constexpr double kDistinct = 1.5;
  if (!bests[id] || device.value(id)) return;
  const auto rate = bests[plain] ? bests[plain]->value : device.value(plain);
  if (rate && bests[id]->value < kDistinct * *rate) bests[id].reset();
}

Bests find_bests(const Profile& profile) {
  const Device& device = profile.device;
  Bests bests;
  auto& dram = bests[FigureId::dram_bytes_per_s];
  offer_dram(dram, profile, Access::read);
  offer_dram(dram, profile, Access::copy);
  // Writes that a cache still holds when the clock stops flatter the bus, so they come last.
  if (!dram) offer_dram(dram, profile, Access::write);
  // Every die reads the whole of a hot set, so the set must fit one die's L2.
  const double l2_bytes = device.value(FigureId::l2_bytes).value_or(0);
  bests[FigureId::l2_bytes_per_s] =
      cache_plateau(profile, l2_bytes / device.value(FigureId::l2_partitions).value_or(1), 0);
  bests[FigureId::llc_bytes_per_s] =
      cache_plateau(profile, device.value(FigureId::llc_bytes).value_or(0), l2_bytes);

  for (const Measurement& measurement : profile.measurements) {
    const auto figure = figure_of(measurement);
    if (!figure || !is_good(measurement) || is_off_datasheet(measurement)) continue;
    offer(bests[*figure], *measurement.value, is_lower_bound(measurement, profile));
  }
  // Most cards gain nothing from an fp16 accumulator, and many take fp64 matrix instructions without the
  // units.
  drop_repeat(bests, device, FigureId::matrix_fp16_acc16_ops_per_s, FigureId::matrix_fp16_ops_per_s);
  drop_repeat(bests, device, FigureId::matrix_fp64_ops_per_s, FigureId::vector_fp64_ops_per_s);
  return bests;
}

std::string label_of(FigureId id) {
  if (id == FigureId::dram_bytes_per_s) return "DRAM";
  if (id == FigureId::l2_bytes_per_s) return "L2";
  if (id == FigureId::llc_bytes_per_s) return "last-level cache";
  if (id == FigureId::matrix_fp16_acc16_ops_per_s) return "fp16 matrix, fp16 accumulator";
  const std::string_view name = name_of(id);
  const std::size_t type = name.find('_') + 1;
  return fmt::format("{} {}", name.substr(type, name.find('_', type) - type), name.substr(0, type - 1));
}

Peak rate(const Device& device, FigureId id, const Best& best) {
  Peak peak{.figure = id, .label = label_of(id), .measured = best.value, .lower_bound = best.lower_bound};
  const auto usual = usual_share(device, id);
  const auto* known = std::get_if<Known>(&device.figures[id]);
  if (!usual || known == nullptr || known->origin != Origin::datasheet) return peak;
  peak.datasheet = known->value;
  peak.usual_share = usual->usual;
  const double share = best.value / known->value;
  if (share >= usual->low) {
    peak.standing = share > usual->high ? Standing::fast : Standing::normal;
  } else if (!best.lower_bound) {
    peak.standing = Standing::slow;
  }
  return peak;
}

// The figure that a healthy card with this measurement would have on its datasheet.
std::optional<double> equivalent(const Device& device, const Peak& peak) {
  const auto usual = usual_share(device, peak.figure);
  if (!usual) return std::nullopt;
  const auto given = device.value(peak.figure);
  if (!given) return peak.measured / usual->usual;
  const double ratio = usual->pace(peak.measured / *given);
  if (peak.lower_bound && ratio <= 1) return std::nullopt;
  return *given * ratio;
}

// A unit does a fixed number of operations a cycle, so a slow one has a slow clock. The main matrix peak
// tells which, and whatever was not measured follows it.
double clock_ratio(const Device& device, const std::vector<Peak>& peaks) {
  for (const FigureId id : {FigureId::matrix_bf16_ops_per_s, FigureId::matrix_fp16_ops_per_s}) {
    const auto peak = std::ranges::find(peaks, id, &Peak::figure);
    if (peak == peaks.end() || peak->standing == Standing::unrated) continue;
    return equivalent(device, *peak).value_or(*peak->datasheet) / *peak->datasheet;
  }
  return 1;
}

void scale_clock(Device& device, double ratio) {
  const std::string source = fmt::format("For a card at {:.3g} times the usual matrix rate.", ratio);
  const auto scale = [&](FigureId id, double factor) {
    if (const auto given = device.value(id)) {
      device.figures[id] = Known{.value = *given * factor, .origin = Origin::estimated, .source = source};
    }
  };
  scale(FigureId::clock_hz, ratio);
  // The clock that the power limit allows must move too, and it goes as the root of the power.
  if (const auto watts = device.value(FigureId::power_watts))
    scale(FigureId::power_watts, std::max(ratio * ratio, 1 / *watts));
  for (const FigureId id : all_of<FigureId>()) {
    if (is_arithmetic_peak(id)) scale(id, ratio);
  }
}

std::vector<std::string> shares_text(const std::vector<Peak>& peaks, Standing standing) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> parts;
  for (const Peak& peak : peaks) {
    if (peak.standing != standing) continue;
    parts.push_back(fmt::format("{} reaches {:.0f}% of the datasheet (usually {:.0f}%)", peak.label,
                                100 * peak.measured / *peak.datasheet, 100 * *peak.usual_share));
  }
  if (parts.size() > kMostNamed + 1) {
    const std::size_t others = parts.size() - kMostNamed;
    parts.resize(kMostNamed);
    parts.push_back(fmt::format("{} more are like them", others));
  }
  return parts;
}

}  // namespace

std::vector<Peak> measured_peaks(const Profile& profile) {
  const Bests bests = find_bests(profile);
  std::vector<Peak> peaks;
  for (const FigureId id : all_of<FigureId>()) {
    if (bests[id]) peaks.push_back(rate(profile.device, id, *bests[id]));
  }
  return peaks;
}

// On an H100, mma.sync alone would pass for a card at two thirds of its speed.
bool is_lower_bound(const Measurement& measurement, const Profile& profile) {
  if (measurement.lower_bound || measurement.kind != MeasurementKind::matrix) return measurement.lower_bound;
  return std::ranges::any_of(profile.measurements, [&](const Measurement& other) {
    const bool failed =
        other.status != MeasurementStatus::ok && other.status != MeasurementStatus::unsupported;
    return failed && other.kind == measurement.kind && other.dtype == measurement.dtype &&
           other.acc_dtype == measurement.acc_dtype && other.instruction != measurement.instruction;
  });
}

std::string health_summary(const Profile& profile) {
  const std::vector<Peak> peaks = measured_peaks(profile);
  if (profile.measurements.empty()) return "Nothing was measured: these are published figures and estimates.";
  if (peaks.empty()) return "No peak was measured, so there is nothing to compare.";
  if (const auto slow = shares_text(peaks, Standing::slow); !slow.empty()) {
    return fmt::format(
        "Slower than usual: {}. Look for another process on the card, a power cap, a locked clock or poor "
        "cooling, then probe again with --refresh.",
        join_choices(slow, "and"));
  }
  if (const auto fast = shares_text(peaks, Standing::fast); !fast.empty()) {
    return fmt::format("Faster than usual: {}. The card may be overclocked.", join_choices(fast, "and"));
  }
  const auto normal = std::ranges::count(peaks, Standing::normal, &Peak::standing);
  if (normal == 0) return "There is no datasheet to compare with, so these figures stand alone.";
  return fmt::format("This card is normal: {} at the usual share of the datasheet.",
                     normal == 1 ? "its one rated peak is" : fmt::format("all {} rated peaks are", normal));
}

Device effective_device(const Profile& profile) {
  Device device = profile.device;
  if (profile.measurements.empty()) return device;
  const std::vector<Peak> peaks = measured_peaks(profile);
  if (const double ratio = clock_ratio(device, peaks); ratio != 1) scale_clock(device, ratio);
  for (const Peak& peak : peaks) {
    if (const auto value = equivalent(profile.device, peak)) {
      device.figures[peak.figure] = Known{
          .value = *value,
          .origin = Origin::measured,
          .source = fmt::format("The probe's {:.4g}, restated as a datasheet would give it.", peak.measured)};
    }
  }
  return device;
}

}  // namespace rooftile
