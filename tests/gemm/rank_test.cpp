#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <set>

#include "core/base/text.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("a ranking answers in a sentence, and says why the first leads") {
  const Ranking ranking = rank(estimator_for("a100-sxm-80"), request_for(4096, 4096, 4096)).value();
  REQUIRE(ranking.configs.size() == 10);
  CHECK_THAT(ranking.answer, ContainsSubstring(tile_text(ranking.configs[0].config)) &&
                                 ContainsSubstring("limited by the matrix units"));
  CHECK_THAT(ranking.configs[0].why, ContainsSubstring("runner-up"));
  CHECK_THAT(ranking.configs[9].why, ContainsSubstring("slower than the best because"));
  CHECK(ranking.configs[9].rank >= 10);
}

TEST_CASE("the limiter follows the shape") {
  const Estimator estimator = estimator_for("h100-sxm");
  const auto limiter = [&](const RankRequest& request) {
    return rank(estimator, request).value().configs[0].prediction.limiter;
  };
  CHECK(limiter(request_for(1, 16384, 16384)) == Limiter::dram);
  CHECK(limiter(request_for(16, 16, 16)) == Limiter::launch);
  CHECK(limiter(request_for(16, 16, 65536)) == Limiter::waves);
}

TEST_CASE("a pin holds in every config, whether or not the family lists its value") {
  for (const char* text : {"block_k=32 split_k=1", "group_m=3", "stages=7 block_m=64", "split_k=3"}) {
    RankRequest request = request_for(2048, 2048, 2048);
    request.pins = parse_pins(text).value();
    const Ranking ranking = rank(estimator_for("h100-sxm"), request).value();
    for (const RankedConfig& ranked : ranking.configs) {
      CAPTURE(text, config_text(ranked.config));
      CHECK(parse_pins(text, Pins{.values = ranked.config}).value().values == ranked.config);
    }
  }
}

TEST_CASE("pins that nothing can meet give the nearest miss") {
  RankRequest request = request_for(4096, 4096, 4096);
  request.pins = parse_pins("128x256x64 stages=5").value();
  const Error error = rank(estimator_for("l40s"), request).error();
  CHECK(error.code == ErrorCode::no_candidate);
  CHECK(error.field == "pins");
  CHECK_THAT(error.message, ContainsSubstring("allows 101,376"));
}

TEST_CASE("Triton's configs split K only on request, and the ranking says what that would gain") {
  const Estimator h100 = estimator_for("h100-sxm");
  RankRequest request = request_for(64, 1024, 8192);
  request.top = 5000;
  const Ranking plain = rank(h100, request).value();
  CHECK(std::ranges::all_of(plain.configs, [](const RankedConfig& row) { return row.config.split_k == 1; }));

  request.top = 1;
  request.split_k = true;
  const Ranking split = rank(h100, request).value();
  const RankedConfig& best = split.configs[0];
  CHECK(best.config.split_k > 1);
  CHECK_THAT(best.needs, ContainsSubstring("split-K"));
  CHECK_FALSE(split.split_k_gain);
  const SplitKGain gain = plain.split_k_gain.value_or(SplitKGain{});
  CHECK(gain.speedup == plain.configs[0].prediction.seconds / best.prediction.seconds);
  CHECK_THAT(gain.text, ContainsSubstring(format_duration(best.prediction.seconds)));
  CHECK_FALSE(rank(h100, request_for(4096, 4096, 4096)).value().split_k_gain);
}

TEST_CASE("a kernel is listed once, at its best tile order") {
  for (const auto& [device, family] :
       {std::pair("h100-sxm", Family::triton), std::pair("b200", Family::cutlass3),
        std::pair("mi300x", Family::tensile)}) {
    CAPTURE(device);
    const Estimator estimator = estimator_for(device);
    RankRequest request = request_for(8192, 8192, 4096, family);
    request.portfolio = false;
    const std::vector<RankedConfig> rows = rank(estimator, request).value().configs;
    std::set<Config> kernels;
    for (const RankedConfig& row : rows) {
      Config kernel = row.config;
      kernel.group_m = kDefaultGroupM;
      kernels.insert(kernel);
      CHECK(row.rank == std::ssize(kernels));
      if (family == Family::triton)
        CHECK(row.prediction.seconds <= score(estimator, request, kernel).value().prediction.seconds);
    }
    CHECK(kernels.size() == 10);
    request.top = 100000;
    CHECK(shortlist(estimator, request).value()[9].config == rows[9].config);
  }
}

TEST_CASE("a sweep has both sides of a wave cliff") {
  // 16 tiles a row on 132 SMs: eight rows are one wave, and a ninth starts another.
  const auto points = sweep_m(estimator_for("h100-sxm"), request_for(2048, 4096, 4096),
                              config_of("128x256x64 stages=4 warps=8"), 4000)
                          .value();
  const auto before = std::ranges::find(points, 1024, &SweepPoint::m);
  REQUIRE(before != points.end());
  CHECK(before[1].m == 1025);
  CHECK(before[1].chosen_waves == before->chosen_waves + 1);
  CHECK(*before[1].chosen_s > 1.3 * *before->chosen_s);
  CHECK(std::ranges::all_of(
      points, [](const SweepPoint& point) { return point.m <= 128 || point.best_s <= *point.chosen_s; }));
}

TEST_CASE("a short k does not excuse spilling, and converting B is not free") {
  for (const char* device : {"h100-sxm", "a100-sxm-80", "l40s"}) {
    CAPTURE(device);
    const Estimator estimator = estimator_for(device);
    for (const RankRequest& request :
         {request_for(4096, 4096, 64), request_for(16384, 1024, 64), request_for(8192, 8192, 128)}) {
      CHECK(rank(estimator, request).value().configs[0].fit.spill_risk != SpillRisk::certain);
    }
    RankRequest large = request_for(8192, 8192, 8192);
    const double plain_s = shortlist(estimator, large).value()[0].seconds;
    large.problem.b_dtype = DType::int8;
    // On the L40S, large weight-only GEMMs were measured to be 8% faster than bf16 ones.
    const double least_share = estimator.gpu.id == "l40s" ? 0.85 : 0.95;
    CHECK(shortlist(estimator, large).value()[0].seconds > least_share * plain_s);
  }
}

TEST_CASE("Triton's list is a portfolio, which keeps the best and every time, and varies the tile") {
  const Estimator estimator = estimator_for("h100-sxm");
  const auto tiles = [](const std::vector<Timed>& list) {
    std::set<std::string> distinct;
    for (const Timed& timed : list) distinct.insert(tile_text(timed.config));
    return std::ssize(distinct);
  };
  std::int64_t more_tiles = 0;
  for (const std::int64_t m : {16, 64, 256, 1024, 4096}) {
    RankRequest request = request_for(m, 4096, 4096);
    request.top = 5;
    const auto portfolio = shortlist(estimator, request).value();
    request.portfolio = false;
    const auto top = shortlist(estimator, request).value();
    REQUIRE(portfolio.size() == 5);
    CHECK(portfolio[0].config == top[0].config);
    more_tiles += tiles(portfolio) - tiles(top);
    for (const Timed& timed : portfolio)
      CHECK(score(estimator, request, timed.config).value().prediction.seconds == timed.seconds);
  }
  CHECK(more_tiles > 0);
}

TEST_CASE("a library has one time and takes no pins") {
  RankRequest request = request_for(4096, 4096, 4096, Family::library);
  const Ranking ranking = rank(estimator_for("h100-sxm"), request).value();
  CHECK(ranking.configs.size() == 1);
  CHECK(score(estimator_for("h100-sxm"), request, {}).value().prediction.seconds ==
        ranking.configs[0].prediction.seconds);
  request.pins = parse_pins("block_m=64").value();
  CHECK(rank(estimator_for("h100-sxm"), request).error().field == "pins");
}

TEST_CASE("the extremes of size give finite times, and a warning if they cannot be stored") {
  for (const std::int64_t size : {std::int64_t{1}, kMaxDimension}) {
    for (const ModelKind model : all_of<ModelKind>()) {
      RankRequest request = request_for(size, size, size);
      request.model = model;
      const Ranking ranking = rank(estimator_for("mi300x"), request).value();
      CHECK(std::isfinite(ranking.configs[0].prediction.high_s));
      CHECK(ranking.configs[0].prediction.seconds >= ranking.roofline.compute_bound_s);
      CHECK(ranking.warnings.size() == (size == 1 ? 0 : 1));
    }
  }
}

TEST_CASE("the warning of too little memory counts C once") {
  const Estimator h100 = estimator_for("h100-sxm");
  const auto warns = [&](std::int64_t m, std::int64_t n, std::int64_t k) {
    RankRequest request = request_for(m, n, k);
    request.problem.accumulate = true;
    return std::ranges::any_of(rank(h100, request).value().warnings,
                               [](const std::string& text) { return text.starts_with("The operands take"); });
  };
  CHECK(warns(1024, 262144, 196608));      // B alone is 103 GB, of 85.5.
  CHECK_FALSE(warns(196608, 196608, 64));  // C is 77 GB.
}

}  // namespace
}  // namespace rooftile::test
