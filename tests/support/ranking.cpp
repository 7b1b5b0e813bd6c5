#include "tests/support/ranking.hpp"

#include <array>

#include "core/device/catalogue.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile::test {
namespace {

std::int64_t random_size(Dice& dice) {
  const std::int64_t octave = std::int64_t{1} << dice.below(16);
  const std::int64_t size = octave + dice.below(octave);
  return dice.below(4) == 0 ? size : (size + 31) / 32 * 32;
}

Problem random_problem(Dice& dice) {
  using enum DType;
  const std::int64_t m = random_size(dice);
  const std::int64_t n = random_size(dice);
  const std::int64_t k = random_size(dice);
  Problem problem = make_problem(
      m, n, k, dice.pick(std::array{bf16, bf16, fp16, fp16, fp8, fp8, int8, tf32, fp32, fp64, fp4}));
  if (dice.below(2) == 0) problem.layout = dice.pick(all_of<Layout>());
  if (dice.below(8) == 0) problem.batch = 2 + dice.below(30);
  if (dice.below(8) == 0) problem.groups = 2 + dice.below(200);
  if (dice.below(8) == 0 && bits_of(problem.dtype) == 16) problem.b_dtype = dice.pick(std::array{fp8, int4});
  if (dice.below(3) == 0 && problem.dtype == fp8) problem.scales = Scales::block;
  problem.accumulate = dice.below(8) == 0;
  return problem;
}

}  // namespace

Profile catalogue_profile(std::string_view device) {
  return find_profile(builtin_catalogue(), device).value();
}

Estimator estimator_for(std::string_view device, const Overrides& overrides) {
  return make_estimator(apply_overrides(catalogue_profile(device), overrides).value(), builtin_model())
      .value();
}

RankRequest request_for(std::int64_t m, std::int64_t n, std::int64_t k, Family family, DType dtype) {
  return {.problem = make_problem(m, n, k, dtype), .family = family};
}

Config config_of(std::string_view text) { return parse_pins(text).value().values; }

Scenario random_scenario(std::uint64_t seed) {
  Dice dice(seed);
  const Profile profile = dice.pick(builtin_catalogue());
  Scenario scenario{.profile = profile, .estimator = make_estimator(profile, builtin_model()).value()};
  do {
    scenario.request = {.problem = random_problem(dice), .family = dice.pick(all_of<Family>())};
  } while (!shortlist(scenario.estimator, scenario.request));
  return scenario;
}

}  // namespace rooftile::test
