#include "core/model/calibrated_range.hpp"

#include <algorithm>

namespace rooftile {

void CalibratedRange::include(Position position) {
  for (const auto& [axis, size] : position) {
    Limits& limits = axes_.try_emplace(axis, Limits{.least = size, .most = size}).first->second;
    limits = {.least = std::min(limits.least, size), .most = std::max(limits.most, size)};
  }
}

double CalibratedRange::distance(Position position) const {
  double nearness = 1;
  for (const auto& [axis, size] : position) {
    const auto found = axes_.find(axis);
    if (found == axes_.end()) return 1;
    nearness *= std::min({1.0, found->second.most / size, size / std::max(found->second.least, 1.0)});
  }
  return 1 - nearness;
}

void CalibratedRange::store(Calibration& calibration) const {
  for (const auto& [axis, limits] : axes_) {
    calibration.constants["least_" + std::string(axis)] = limits.least;
    calibration.constants["most_" + std::string(axis)] = limits.most;
  }
}

bool CalibratedRange::load(const Operation& operation, const std::string& name, double value) {
  const bool is_least = name.starts_with("least_");
  if (!is_least && !name.starts_with("most_")) return false;
  const auto axis = std::ranges::find(operation.axes, name.substr(name.find('_') + 1));
  if (axis == operation.axes.end()) return false;
  (is_least ? axes_[*axis].least : axes_[*axis].most) = std::max(value, 0.0);
  return true;
}

}  // namespace rooftile
