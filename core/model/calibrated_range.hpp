// The box around the problems and configs that a user timed. Their calibration's range holds only inside it.
#pragma once

#include <map>
#include <span>
#include <string>

#include "core/model/operation.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

// A kernel's positive size along each of its operation's axes.
using Position = std::span<const Named<double>>;

class CalibratedRange {
 public:
  void include(Position position);

  // 0 inside, a half at twice the limit along one axis, and towards 1 beyond.
  [[nodiscard]] double distance(Position position) const;

  // In a Calibration's constants, as "least_AXIS" and "most_AXIS".
  void store(Calibration& calibration) const;
  // Returns whether the name was one of those.
  bool load(const Operation& operation, const std::string& name, double value);

 private:
  struct Limits {
    double least = 0;
    double most = 0;
  };

  std::map<std::string_view, Limits> axes_;  // The names are static.
};

}  // namespace rooftile
