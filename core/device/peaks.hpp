// Measured peaks beside published ones: whether a card is normal, and what the models then take it to be.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rooftile/device/profile.hpp"

namespace rooftile {

// `unrated` has no datasheet figure to go by, or a measurement that is only a lower bound.
enum class Standing : std::uint8_t { normal, slow, fast, unrated };
constexpr auto enum_names(Standing /*tag*/) { return name_list("normal", "slow", "fast", "unrated"); }

// The best measurement of one figure.
struct Peak {
  FigureId figure = FigureId::dram_bytes_per_s;
  std::string label;  // "DRAM", "bf16 matrix"
  double measured = 0;
  bool lower_bound = false;
  std::optional<double> datasheet;    // Of this part of the card, at `clock_hz`.
  std::optional<double> usual_share;  // Of the datasheet, on a healthy card.
  Standing standing = Standing::unrated;
};

// In the order of FigureId.
std::vector<Peak> measured_peaks(const Profile& profile);

// Whether the device may multiply these types faster: it is marked so, or another instruction for them
// failed.
bool is_lower_bound(const Measurement& measurement, const Profile& profile);

// "Is my card normal?", in a sentence or two.
std::string health_summary(const Profile& profile);

// The figures that the models use. A peak is the measured one divided by the usual share, because the fitted
// constants already hold that loss.
Device effective_device(const Profile& profile);

}  // namespace rooftile
