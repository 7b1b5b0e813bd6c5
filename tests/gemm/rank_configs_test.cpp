#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <vector>

#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("a caller's configs come back fastest first, each with its index, and failures last") {
  const std::vector<Config> configs{config_of("128x256x64 stages=4 warps=8"), config_of("32x32x32"),
                                    config_of("128x128x32"), config_of("100x128x32"), config_of("32x32x32")};
  const Estimator l40s = estimator_for("l40s");
  RankRequest request = request_for(4096, 4096, 4096);
  request.top = 1;
  request.pins = parse_pins("block_m=64").value();
  for (const ModelKind model : all_of<ModelKind>()) {
    request.model = model;
    const std::vector<GivenConfig> ranked = rank_configs(l40s, request, configs).value();
    REQUIRE(ranked.size() == configs.size());
    CHECK(std::vector{ranked[0].index, ranked[1].index, ranked[2].index} ==
          std::vector<std::size_t>{2, 1, 4});
    CHECK(std::ranges::find(ranked, 0U, &GivenConfig::index)->fit.obstacle == Obstacle::shared_memory);
    CHECK(std::ranges::find(ranked, 3U, &GivenConfig::index)->fit.obstacle == Obstacle::family_rule);
    for (const GivenConfig& given : ranked) {
      const ScoredConfig scored = score(l40s, request, configs[given.index]).value();
      CHECK(given.config == scored.config);
      CHECK(given.seconds == scored.prediction.seconds);
      CHECK(given.fit.verdict == scored.fit.verdict);
    }
  }
}

TEST_CASE("a shortlist that is handed back reversed keeps its order and its times") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const auto [profile, estimator, request] = random_scenario(seed);
    if (request.family == Family::library) continue;
    const std::vector<Timed> listed = shortlist(estimator, request).value();
    std::vector<Config> reversed(listed.size());
    std::ranges::transform(listed, reversed.rbegin(), &Timed::config);
    const std::vector<GivenConfig> ranked = rank_configs(estimator, request, reversed).value();
    for (std::size_t i = 0; i < listed.size(); ++i) {
      CHECK(ranked.at(i).index == listed.size() - 1 - i);
      CHECK(ranked.at(i).seconds == listed[i].seconds);
    }
  }
}

TEST_CASE("a list that cannot be ranked names the cause") {
  const Estimator h100 = estimator_for("h100-sxm");
  const RankRequest request = request_for(512, 512, 512);
  const std::vector<Config> configs{Config{}, Config{.block_m = -64}};
  CHECK(rank_configs(h100, request, {})->empty());
  CHECK_THAT(rank_configs(h100, request, configs).error().message,
             ContainsSubstring("index 1, block_m is \"-64\""));
  CHECK(score(h100, request, configs[1]).error().field == "block_m");
  CHECK(rank_configs(h100, request_for(0, 512, 512), {}).error().field == "m");
  for (const Family family : {Family::library, Family::ck})
    CHECK(rank_configs(h100, request_for(512, 512, 512, family), {}).error().code ==
          ErrorCode::unsupported_family);
}

}  // namespace
}  // namespace rooftile::test
