// Requests and estimators for tests of the models.
#pragma once

#include <cstdint>
#include <string_view>

#include "rooftile/search/rank.hpp"
#include "tests/support/dice.hpp"

namespace rooftile::test {

Profile catalogue_profile(std::string_view device);

// With the shipped model.
Estimator estimator_for(std::string_view device, const Overrides& overrides = {});

RankRequest request_for(std::int64_t m, std::int64_t n, std::int64_t k, Family family = Family::triton,
                        DType dtype = DType::bf16);

// "128x256x64 stages=3". What it leaves out stays zero.
Config config_of(std::string_view text);

struct Scenario {
  Profile profile;
  Estimator estimator;
  RankRequest request;
};

// Some device, family and problem that has candidates: tiny to huge, odd-sized, batched, grouped or mixed.
Scenario random_scenario(std::uint64_t seed);

}  // namespace rooftile::test
