#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Fit fit_on(std::string_view device, const RankRequest& request, std::string_view config) {
  return score(estimator_for(device), request, config_of(config)).value().fit;
}

TEST_CASE("a config over the limit shows the arithmetic and what would fit") {
  const Fit fit = fit_on("l40s", request_for(4096, 4096, 4096), "128x256x64 stages=4 warps=8");
  CHECK(fit.verdict == Verdict::fails);
  CHECK(fit.obstacle == Obstacle::shared_memory);
  CHECK(fit.needed == 147'456);
  CHECK(fit.available == 101'376);
  CHECK(fit.reason == "needs 147,456 bytes, the L40S allows 101,376; three stages would fit");
}

TEST_CASE("reserved bytes count against the limit, to the byte") {
  RankRequest request = request_for(4096, 4096, 4096);
  request.kernel.reserved_shared_bytes = 101'376 - 98'304;
  CHECK(fit_on("l40s", request, "128x256x64 stages=3 warps=8").verdict == Verdict::fits);
  ++request.kernel.reserved_shared_bytes;
  const Fit fit = fit_on("l40s", request, "128x256x64 stages=3 warps=8");
  CHECK(fit.verdict == Verdict::fails);
  CHECK_THAT(fit.reason, ContainsSubstring("101,377 bytes (3,073 of them reserved)"));
}

TEST_CASE("each other limit is named") {
  const RankRequest request = request_for(4096, 4096, 4096);
  CHECK_THAT(fit_on("mi300x", request, "128x128x32 stages=2 warps=32").reason,
             ContainsSubstring("2,048 threads"));
  CHECK_THAT(fit_on("b200", request, "256x512x16 stages=2 warps=8").reason,
             ContainsSubstring("1,024 tensor-memory columns"));
  CHECK_THAT(fit_on("h100-sxm", request_for(4096, 4096, 4100, Family::cutlass3),
                    "128x128x64 schedule=warpspecialized")
                 .reason,
             ContainsSubstring("multiple of 8") && ContainsSubstring("4,104"));
}

TEST_CASE("spilling costs time but does not stop a launch") {
  const Estimator estimator = estimator_for("a100-sxm-80");
  const RankRequest request = request_for(4096, 4096, 4096);
  const ScoredConfig spilling = score(estimator, request, config_of("128x256x32 stages=3 warps=4")).value();
  const ScoredConfig roomy = score(estimator, request, config_of("128x256x32 stages=3 warps=8")).value();
  CHECK(spilling.fit.verdict == Verdict::fits);
  CHECK(spilling.fit.spill_risk == SpillRisk::certain);
  CHECK(roomy.fit.spill_risk == SpillRisk::low);
  CHECK(spilling.prediction.seconds > 1.2 * roomy.prediction.seconds);
}

TEST_CASE("each kind of obstacle is a value") {
  const RankRequest square = request_for(4096, 4096, 4096);
  CHECK(fit_on("h100-sxm", square, "128x128x64").obstacle == Obstacle::none);
  CHECK_THAT(std::string(fit_on("h100-sxm", square, "100x128x64").broken_rule),
             ContainsSubstring("powers of two"));
  CHECK(fit_on("h100-sxm", request_for(64, 64, 64, Family::ck), "64x64x64").obstacle ==
        Obstacle::unsupported);
  const Fit odd = fit_on("a100-sxm-80", request_for(512, 512, 511, Family::cutlass2), "128x128x32 stages=3");
  CHECK(odd.obstacle == Obstacle::a_alignment);
  CHECK(odd.needed == 2);
  CHECK(odd.available == 511);
}

}  // namespace
}  // namespace rooftile::test
