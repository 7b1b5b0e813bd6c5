// The problems and tiles that a user's timings covered. Their calibration's range holds only there.
#pragma once

#include <cstdint>
#include <string>

#include "rooftile/ops/gemm/config.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

enum class Axis : std::uint8_t { m, n, k, matrices, bits, tile_area };
constexpr auto enum_names(Axis /*tag*/) { return name_list("m", "n", "k", "matrices", "bits", "tile_area"); }

struct Reach {
  EnumArray<Axis, double> least;  // Zeros while it covers nothing.
  EnumArray<Axis, double> most;

  void include(const Problem& problem, const Config& config);

  // From 0 inside, towards 1 far outside. It is a half at twice the limit along one axis.
  [[nodiscard]] double remoteness(const Problem& problem, const Config& config) const;

  // In a Calibration's constants, as "least_m", "most_m" and so on.
  void store(Calibration& calibration) const;
  // Returns whether the name was one of those.
  bool load(const std::string& name, double value);
};

}  // namespace rooftile
