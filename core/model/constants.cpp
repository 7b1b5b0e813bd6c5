#include "core/model/constants.hpp"

namespace rooftile {

Factors unit_factors() {
  Factors factors;
  factors.slots.fill(1);
  return factors;
}

Factors operator*(Factors left, const Factors& right) {
  for (const Constant constant : all_of<Constant>()) left[constant] *= right[constant];
  return left;
}

Constants to_constants(const Factors& product) {
  static constexpr auto kIsFraction = [] {
    EnumArray<Constant, bool> flags;
    for (const Constant constant : all_of<Constant>()) flags[constant] = is_fraction(constant);
    return flags;
  }();
  Constants constants;
  for (const Constant constant : all_of<Constant>()) {
    const double value = product[constant];
    constants[constant] = static_cast<float>(kIsFraction[constant] ? value / (1 + value) : value);
  }
  return constants;
}

}  // namespace rooftile
