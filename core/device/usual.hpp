// What healthy cards reach of their datasheets. usual.cpp has the sources.
#pragma once

#include "rooftile/device/architecture.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

// Measured over datasheet.
struct UsualShare {
  double low = 0;
  double usual = 0;
  double high = 0;

  // The card's speed as a multiple of a healthy one's. Healthy cards and methods differ by the width of the
  // band, so inside it this is 1. A tenth beyond it is `share / usual`, and in between it is continuous.
  [[nodiscard]] double pace(double share) const;
};

// Of a card with power to spare. For DRAM and the arithmetic peaks; absent for any other figure.
std::optional<UsualShare> usual_share(const Architecture& arch, FigureId figure);

// The same, at this card's own power limit. Absent for a CPU too.
std::optional<UsualShare> usual_share(const Device& device, FigureId figure);

// The share of its matrix peak for this type that a healthy card holds at its power limit; 1 if it has power
// to spare.
double attainable_share(const Device& device, DType type);

// The figure that a `compute` or `matrix` measurement measures, if there is one.
std::optional<FigureId> figure_of(const Measurement& measurement);

inline bool is_arithmetic_peak(FigureId id) { return name_of(id).ends_with("_ops_per_s"); }

}  // namespace rooftile
