// What a time says that it rests on, and the penalty on kinds of config that were never seen to be fast.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/search/gap.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

constexpr const char* kTimedConfig = "128x128x64 stages=3 warps=4";

Prediction square_on(const Estimator& estimator, std::string_view config = kTimedConfig,
                     Family family = Family::triton, DType dtype = DType::bf16) {
  return score(estimator, request_for(4096, 4096, 4096, family, dtype), config_of(config)).value().prediction;
}

double range_width(const Prediction& prediction) { return prediction.high_s / prediction.seconds; }

TEST_CASE("a time rests on this GPU, a sibling or physics alone, and its range widens in that order") {
  const Estimator h100 = estimator_for("h100-sxm");
  const Prediction home = square_on(h100);
  CHECK(home.basis.evidence() == Evidence::this_gpu);
  CHECK(home.validated);

  const Prediction sibling = square_on(estimator_for("h200"));
  CHECK(sibling.basis.evidence() == Evidence::sibling);
  CHECK_THAT(sibling.basis.text(), StartsWith("Timed on a sibling") && ContainsSubstring("H100"));
  CHECK_FALSE(sibling.validated);
  CHECK(range_width(sibling) > range_width(home));

  for (const Prediction& away :
       {square_on(estimator_for("mi300x"), "128x128x64 stages=2 warps=4"), square_on(estimator_for("h20")),
        square_on(h100, kTimedConfig, Family::triton, DType::fp8),
        square_on(h100, "128x128x64", Family::deepgemm)}) {
    CAPTURE(away.basis.text());
    CHECK(away.basis.evidence() == Evidence::physics);
    CHECK_FALSE(away.validated);
    CHECK_THAT(away.basis.text(), StartsWith("Physics alone"));
    CHECK(range_width(away) > range_width(sibling));
  }
}

TEST_CASE("a library's time rests on the timings of its own format") {
  const auto evidence = [](std::string_view device, DType dtype) {
    return square_on(estimator_for(device), "", Family::library, dtype).basis.evidence();
  };
  CHECK(evidence("h100-sxm", DType::fp8) == Evidence::this_gpu);
  CHECK(evidence("h200", DType::fp8) == Evidence::sibling);
  CHECK(evidence("a100-sxm-80", DType::int8) == Evidence::this_gpu);
  CHECK(evidence("h100-sxm", DType::tf32) == Evidence::physics);
}

TEST_CASE("a card far from the timed one, or a config that cannot launch, rests on physics alone") {
  CHECK(square_on(estimator_for("h100-sxm", {.dram_bytes_per_s = 2400e9})).validated);
  CHECK(square_on(estimator_for("h100-sxm", {.sms = 100})).basis.evidence() == Evidence::sibling);
  for (const Overrides& overrides :
       {Overrides{.sms = 8}, Overrides{.clock_hz = 1e8}, Overrides{.dram_bytes_per_s = 50e9}}) {
    const Prediction prediction = square_on(estimator_for("h100-sxm", overrides));
    CHECK(prediction.basis.evidence() == Evidence::physics);
    CHECK(range_width(prediction) > 1.2);
  }
  const Prediction refused = square_on(estimator_for("a100-sxm-80"), "100x128x64 warps=3");
  CHECK(refused.basis.evidence() == Evidence::physics);
  CHECK_FALSE(refused.validated);
}

TEST_CASE("a kind of config that was never fast pays a penalty, and says so") {
  const Estimator a100 = estimator_for("a100-sxm-80");
  CHECK(square_on(a100).basis.untimed_penalty == 0);
  const Prediction penalised = square_on(a100, "64x64x64 stages=3 warps=1");
  CHECK(penalised.basis.untimed_penalty > 0.05);
  CHECK_THAT(penalised.basis.text(), StartsWith("Physics alone") && ContainsSubstring("includes a penalty"));
  CHECK(penalised.low_s < penalised.seconds / (1 + penalised.basis.untimed_penalty));
}

TEST_CASE("a config that trails for the penalty alone is told so") {
  const ScoredConfig trusted =
      score(estimator_for("a100-sxm-80"), request_for(4096, 4096, 4096), config_of(kTimedConfig)).value();
  ScoredConfig slower = trusted;
  slower.prediction.seconds *= 1.2;
  slower.prediction.breakdown.correction_s += 0.2 * trusted.prediction.seconds;
  CHECK(find_gap(slower, trusted).cause == Cause::correction);
  slower.prediction.basis.untimed_penalty = 0.2;
  CHECK(find_gap(slower, trusted).cause == Cause::untimed_penalty);
}

TEST_CASE("no pick for decoding has a single warp or stage, or is sure to spill") {
  for (const char* device : {"h200", "a100-sxm-80"}) {
    const Estimator estimator = estimator_for(device);
    for (const std::int64_t m : {1, 8, 16, 32, 64}) {
      for (const auto& [n, k] :
           {std::pair(1024, 4096), std::pair(4096, 4096), std::pair(6144, 4096), std::pair(28672, 4096),
            std::pair(4096, 14336), std::pair(7168, 2048), std::pair(128256, 4096)}) {
        RankRequest request = request_for(m, n, k);
        request.top = 1;
        const RankedConfig best = rank(estimator, request).value().configs[0];
        CAPTURE(device, m, n, k, config_text(best.config));
        CHECK(best.config.warps > 1);
        CHECK(best.config.stages > 1);
        CHECK(best.fit.spill_risk != SpillRisk::certain);
      }
    }
  }
}

}  // namespace
}  // namespace rooftile::test
