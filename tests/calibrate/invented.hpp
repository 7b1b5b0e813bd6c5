// Timings of a card that does not exist: the model's own times, on other hardware than it is told.
#pragma once

#include <vector>

#include "core/calibrate/evaluate.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {

// `configs` of each problem, spread over its ranking. `noise` is the relative standard deviation.
inline std::vector<Timing> invent_timings(const Estimator& truth, Family family, int problems, int configs,
                                          std::uint64_t seed, float noise = 0.01F) {
  Dice dice(seed);
  std::vector<Timing> timings;
  for (int i = 0; i < problems; ++i) {
    const std::int64_t m = (16 << dice.below(9)) + (16 * i);
    const std::int64_t n = 512 << dice.below(5);
    RankRequest request = request_for(m, n, 512 << dice.below(5), family, DType::fp16);
    request.top = std::int64_t{20} * configs;
    const std::vector<Timed> ranked = shortlist(truth, request).value();
    for (std::size_t place = 0; place < ranked.size(); place += 20) {
      const double error = 1 + (noise * splitmix_normal((seed << 16U) + timings.size()));
      timings.push_back({.family = family,
                         .problem = request.problem,
                         .config = ranked[place].config,
                         .seconds = ranked[place].seconds * error});
    }
  }
  return timings;
}

}  // namespace rooftile::test
