#include "core/model/parameters.hpp"

namespace rooftile {

Factors prior_factors(ParameterTable table) {
  Factors factors;
  factors.reserve(table.size());
  for (const ParameterSpec& spec : table)
    factors.push_back(spec.transform == Transform::logit ? spec.prior / (1 - spec.prior) : spec.prior);
  return factors;
}

void multiply(Factors& product, const Factors& factors) {
  for (std::size_t row = 0; row < factors.size(); ++row) product[row] *= factors[row];
}

std::vector<float> parameter_values(ParameterTable table, const Factors& product) {
  std::vector<float> values(table.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    const double value = product[row];
    values[row] = static_cast<float>(table[row].transform == Transform::logit ? value / (1 + value) : value);
  }
  return values;
}

}  // namespace rooftile
