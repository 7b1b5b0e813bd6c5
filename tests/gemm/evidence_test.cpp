// What a time says that it rests on, and the penalty on kinds of config that were never seen to be fast.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/ops/gemm/args.hpp"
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

TEST_CASE("scales or a quantising kernel that a set of timings lacks are named, and rest on physics") {
  const auto untimed = [](std::string_view device, Scheme scheme, bool quantises_a = false,
                          std::optional<Scales> scales = {}, Family family = Family::library) {
    const Estimator estimator = estimator_for(device);
    const ProblemArgs args{.m = make_arg<std::int64_t>(1024),
                           .n = make_arg<std::int64_t>(4096),
                           .k = make_arg<std::int64_t>(4096),
                           .dtype = {type_name(scheme), std::string(name_of(scheme))},
                           .scales = scales ? make_arg(*scales) : Arg<Scales>{},
                           .quantises_a = make_arg(quantises_a)};
    const Ranking ranking =
        rank(estimator, {.problem = args.problem(estimator.gpu).value(), .family = family}).value();
    const Basis& basis = ranking.configs.front().prediction.basis;
    CHECK((basis.evidence() == Evidence::this_gpu) == basis.untimed_variant.empty());
    return basis.untimed_variant;
  };
  CHECK(untimed("a100-sxm-80", Scheme::w4a16, false, Scales::none).empty());
  CHECK(untimed("a100-sxm-80", Scheme::awq) == "group scales");
  CHECK(untimed("b200", Scheme::mxfp8) == "mx scales");
  CHECK(untimed("b200", Scheme::mxfp4) == "mx scales");
  CHECK(untimed("mi355x", Scheme::mxfp4).empty());

  CHECK(untimed("b200", Scheme::nvfp4, true).empty());
  CHECK(untimed("h100-sxm", Scheme::fp8_block, true).empty());
  CHECK(untimed("mi300x", Scheme::fp8_block).empty());
  CHECK(untimed("mi300x", Scheme::fp8_block, true) == "the kernel that quantises A");
  CHECK(untimed("a100-sxm-80", Scheme::w8a8, true) == "the kernel that quantises A");
  CHECK(untimed("b200", Scheme::fp8_w8a8, true, {}, Family::cutlass3) == "the kernel that quantises A");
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

TEST_CASE("where Triton cannot pipeline, its one stage costs no penalty, and no pick has a single warp") {
  for (const char* device : {"t4", "v100-sxm2"}) {
    const Estimator estimator = estimator_for(device);
    for (const std::int64_t m : {1, 16, 128}) {
      const Ranking ranking =
          rank(estimator, request_for(m, 4096, 4096, Family::triton, DType::fp16)).value();
      CAPTURE(device, m);
      CHECK(ranking.configs.front().prediction.basis.untimed_penalty == 0);
      for (const RankedConfig& ranked : ranking.configs) {
        CHECK(ranked.config.stages == 1);
        CHECK(ranked.config.warps > 1);
      }
    }
    RankRequest pinned = request_for(16, 4096, 4096, Family::triton, DType::fp16);
    pinned.pins = parse_pins("warps=1").value();
    CHECK(rank(estimator, pinned).value().configs.front().config.stages == 1);
  }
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
