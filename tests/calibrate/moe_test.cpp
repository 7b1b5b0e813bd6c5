#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/calibrate/calibrate.hpp"
#include "core/ops/moe/cost/kernels.hpp"
#include "rooftile/search/moe.hpp"
#include "tests/moe/layers.hpp"
#include "tests/support/files.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

double layer_seconds(const Estimator& estimator, std::int64_t tokens) {
  return score(estimator, MoeRequest{.layer = plain_layer(tokens)}, {}).value().prediction.seconds;
}

// Of a card on which every layer takes a third longer.
std::vector<Timing> slow_layers(const Estimator& estimator) {
  std::vector<Timing> timings;
  for (std::int64_t tokens = 1; tokens <= 16384; tokens *= 2)
    timings.push_back({.layer = plain_layer(tokens), .seconds = layer_seconds(estimator, tokens) * 4 / 3});
  return timings;
}

TEST_CASE("timings of MoE layers are evaluated, without a closed form") {
  const Estimator& estimator = estimator_for("l40s");
  const Evaluation evaluation = evaluate(estimator, slow_layers(estimator)).value();
  CHECK_THAT(evaluation.physical.time_error.median, WithinRel(0.25, 1e-4));
  CHECK_FALSE(evaluation.closed_form);
}

TEST_CASE("a calibration of MoE layers moves their times, and no GEMM's") {
  const Estimator& shipped = estimator_for("l40s");
  const CalibrationReport report =
      calibrate(catalogue_profile("l40s"), builtin_model(), slow_layers(shipped)).value();
  REQUIRE(report.profile.calibrations.size() == 1);
  CHECK(report.profile.calibrations[0].family == "moe triton");
  CHECK(report.profile.calibrations[0].model_version == builtin_model_of(moe_operation()).version);

  const Estimator calibrated = make_estimator(report.profile, builtin_model()).value();
  CHECK(calibrated.warnings.empty());
  CHECK_THAT(layer_seconds(calibrated, 48), WithinRel(layer_seconds(shipped, 48) * 4 / 3, 0.06));
  const RankRequest gemm = request_for(48, 4096, 4096, Family::triton, DType::bf16);
  CHECK(score(calibrated, gemm, {}).value().prediction.seconds ==
        score(shipped, gemm, {}).value().prediction.seconds);
}

TEST_CASE("the MoE layer's published accuracy is that of its shipped constants") {
  CHECK_THAT(read_file(source_path("data/model/moe/accuracy.json")),
             ContainsSubstring("\"model_version\":\"" + builtin_model_of(moe_operation()).version));
}

}  // namespace
}  // namespace rooftile::test
