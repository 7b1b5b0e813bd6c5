#include "core/model/reach.hpp"

#include <algorithm>

namespace rooftile {
namespace {

EnumArray<Axis, double> position_of(const Problem& problem, const Config& config) {
  const auto real = [](std::int64_t size) { return static_cast<double>(size); };
  return {{real(problem.m), real(problem.n), real(problem.k), real(problem.matrices()),
           real(bits_of(problem.math_dtype())), real(config.block_m) * config.block_n}};
}

std::string key_of(const char* limit, Axis axis) { return limit + std::string(name_of(axis)); }

}  // namespace

void Reach::include(const Problem& problem, const Config& config) {
  const auto position = position_of(problem, config);
  for (const Axis axis : all_of<Axis>()) {
    least[axis] = least[axis] > 0 ? std::min(least[axis], position[axis]) : position[axis];
    most[axis] = std::max(most[axis], position[axis]);
  }
}

double Reach::remoteness(const Problem& problem, const Config& config) const {
  const auto position = position_of(problem, config);
  double nearness = 1;
  for (const Axis axis : all_of<Axis>()) {
    nearness *= std::min({1.0, most[axis] / position[axis], position[axis] / std::max(least[axis], 1.0)});
  }
  return 1 - nearness;
}

void Reach::store(Calibration& calibration) const {
  for (const Axis axis : all_of<Axis>()) {
    calibration.constants[key_of("least_", axis)] = least[axis];
    calibration.constants[key_of("most_", axis)] = most[axis];
  }
}

bool Reach::load(const std::string& name, double value) {
  return std::ranges::any_of(all_of<Axis>(), [&](Axis axis) {
    const bool is_least = name == key_of("least_", axis);
    if (!is_least && name != key_of("most_", axis)) return false;
    (is_least ? least : most)[axis] = std::max(value, 0.0);
    return true;
  });
}

}  // namespace rooftile
