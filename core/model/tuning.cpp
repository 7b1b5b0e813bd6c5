#include "core/model/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace rooftile {
namespace {

// How much of an anchor's correction carries to another GPU or family.
constexpr float kSiblingStrength = 1;
constexpr float kCutDownStrength = 0.5F;  // The same architecture, with a far lower or higher matrix rate.
constexpr float kForeignStrength = 0.5F;
constexpr float kBorrowedStrength = 0.5F;  // Times the above, for a family that has no timings.

// Ratios within which a card is like the timed one. Two of those ran 1.4 times under their datasheets.
constexpr double kSameSms = 1.1;
constexpr double kSameRate = 1.4;
constexpr double kSamePace = 1.5;
constexpr double kSiblingPace = 2.1;

bool is_near(double value, double timed, double ratio) {
  return value <= timed * ratio && timed <= value * ratio;
}

bool has_pace(const Gpu& gpu, const Anchor& anchor, double ratio) {
  return is_near(gpu.clock_hz, anchor.clock_hz, ratio) &&
         is_near(gpu.dram_bytes_per_s, anchor.dram_bytes_per_s, ratio);
}

// Lower is nearer. Instructions matter more than age.
std::tuple<bool, bool, bool, int> separation(const Architecture& a, const Architecture& b) {
  return {a.vendor != b.vendor, a.best_unit != b.best_unit, a.has_async_copy != b.has_async_copy,
          std::abs(a.version - b.version)};
}

bool has_width(const Anchor& anchor, DType dtype) {
  return std::ranges::any_of(anchor.dtypes, [&](DType timed) { return bits_of(timed) == bits_of(dtype); });
}

const Anchor* nearest_anchor(const Model& model, const Gpu& gpu, Family family, DType dtype) {
  const auto distance = [&](const Anchor& anchor) {
    return std::tuple(separation(anchor.arch, gpu.arch), !has_width(anchor, dtype),
                      anchor.device_id != gpu.id);
  };
  const Anchor* nearest = nullptr;
  for (const Anchor& anchor : model.anchors) {
    if (anchor.family == family && (nearest == nullptr || distance(anchor) < distance(*nearest)))
      nearest = &anchor;
  }
  return nearest;
}

// An architecture that was never timed takes the factors of the nearest with the same instructions.
const Factors* architecture_factors(const Model& model, const Architecture& arch) {
  const Anchor* nearest = nullptr;
  for (const Anchor& anchor : model.anchors) {
    if (anchor.arch.best_unit != arch.best_unit) continue;
    if (nearest == nullptr || separation(anchor.arch, arch) < separation(nearest->arch, arch))
      nearest = &anchor;
  }
  const auto found = model.architectures.find(nearest != nullptr ? nearest->arch.name : arch.name);
  return found != model.architectures.end() ? &found->second : nullptr;
}

// All but those of one timed card.
Factors general_factors(const Model& model, const Architecture& arch, Family family) {
  Factors factors = model.shared;
  if (model.families.contains(family)) factors = factors * model.families.at(family);
  if (model.vendors.contains(arch.vendor)) factors = factors * model.vendors.at(arch.vendor);
  if (const Factors* own = architecture_factors(model, arch)) factors = factors * *own;
  return factors;
}

bool has_matrix_rate(const Gpu& gpu, const Anchor& anchor) {
  return is_near(gpu.ops_per_cycle(DType::fp16, DType::fp32), anchor.half_ops_per_cycle, kSameRate);
}

Kinship kinship_of(const Gpu& gpu, const Anchor& anchor) {
  if (anchor.arch.name != gpu.arch.name) return Kinship::foreign;
  const bool as_timed = anchor.device_id == gpu.id && is_near(gpu.sms, anchor.sms, kSameSms) &&
                        has_pace(gpu, anchor, kSamePace);
  return as_timed ? Kinship::same : Kinship::sibling;
}

float strength_of(const Gpu& gpu, const Anchor& anchor) {
  if (anchor.arch.name == gpu.arch.name)
    return has_matrix_rate(gpu, anchor) ? kSiblingStrength : kCutDownStrength;
  return anchor.arch.best_unit == gpu.arch.best_unit ? kForeignStrength : 0;
}

// Whether a card of the anchor's architecture is near enough for the anchor's errors to be a guide to its
// own.
bool is_comparable(const Gpu& gpu, const Anchor& anchor) {
  return has_matrix_rate(gpu, anchor) && is_near(gpu.sms, anchor.sms, kSiblingPace) &&
         has_pace(gpu, anchor, kSiblingPace);
}

// What the timings of the same architecture add.
void take_from_kin(Tuning& tuning, const Model& model, const Gpu& gpu, Family family, DType dtype) {
  const Anchor& anchor = *tuning.anchor;
  tuning.factors = tuning.factors * anchor.factors;
  if (!has_width(anchor, dtype)) return;
  tuning.repertoire = anchor.repertoire;
  if (anchor.family == family && is_comparable(gpu, anchor))
    tuning.transfer_spread = tuning.kinship == Kinship::same ? 0 : model.spreads.sibling;
}

}  // namespace

Family fitted_family(Family family) {
  if (family == Family::deepgemm) return Family::cutlass3;
  return family == Family::ck ? Family::tensile : family;
}

Tuning tune(const Model& model, const Gpu& gpu, Family family, DType dtype) {
  const Family fitted = fitted_family(family);
  Tuning tuning{.factors = general_factors(model, gpu.arch, fitted),
                .anchor = nearest_anchor(model, gpu, fitted, dtype),
                .transfer_spread = model.spreads.foreign,
                .foreign_spread = model.spreads.foreign};
  if (const Anchor* anchor = tuning.anchor) {
    tuning.kinship = kinship_of(gpu, *anchor);
    tuning.correction_strength = strength_of(gpu, *anchor) * (fitted == family ? 1 : kBorrowedStrength);
    if (tuning.kinship != Kinship::foreign) take_from_kin(tuning, model, gpu, family, dtype);
  }
  tuning.constants = to_constants(tuning.factors);
  return tuning;
}

}  // namespace rooftile
