#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/calibrate/calibrate.hpp"
#include "core/ops/attention/kernels.hpp"
#include "core/ops/collective/kernels.hpp"
#include "core/ops/operation_fits.hpp"
#include "tests/support/files.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

LibraryOp decode_of(std::int64_t kv_len) {
  return AttentionLayer{.batch = {{.count = 16, .kv_len = kv_len}},
                        .heads = 32,
                        .kv_heads = 8,
                        .head_dim = 128,
                        .v_head_dim = 128};
}

LibraryOp all_reduce_of(std::int64_t tokens) { return Collective{.gpus = 4, .bytes = 8192 * tokens}; }

TEST_CASE("timings of attention and of all-reduce each calibrate their own model") {
  const Estimator shipped = estimator_for("h100-sxm");
  const auto seconds = [](const Estimator& estimator, const LibraryOp& op) {
    return predict(estimator, op).value().seconds;
  };
  std::vector<Timing> timings;
  for (std::int64_t size = 16; size <= 32768; size *= 2) {
    for (const LibraryOp& op : {decode_of(size), all_reduce_of(size)})
      timings.push_back({.family = Family::library, .op = op, .seconds = 1.5 * seconds(shipped, op)});
  }
  CHECK_FALSE(evaluate(shipped, timings).value().closed_form);

  Profile profile = calibrate(catalogue_profile("h100-sxm"), builtin_model(), timings).value().profile;
  REQUIRE(profile.calibrations.size() == 2);
  CHECK(profile.calibrations[0].family == "all_reduce library");
  CHECK(profile.calibrations[1].family == "attention library");
  const Estimator calibrated = make_estimator(profile, builtin_model()).value();
  CHECK(calibrated.warnings.empty());
  for (const LibraryOp& op : {decode_of(3000), all_reduce_of(3000)}) {
    CHECK_THAT(seconds(calibrated, op), Catch::Matchers::WithinRel(1.5 * seconds(shipped, op), 0.15));
    CHECK(predict(calibrated, op).value().basis.evidence() == Evidence::calibration);
  }

  profile.calibrations[1].model_version = "00000000";
  const Estimator stale = make_estimator(profile, builtin_model()).value();
  CHECK(seconds(stale, decode_of(3000)) == seconds(shipped, decode_of(3000)));
  REQUIRE(stale.warnings.size() == 1);
  CHECK_THAT(stale.warnings[0], Catch::Matchers::ContainsSubstring("attention library"));

  profile.calibrations[0].constants["sync_us"] = -1;
  CHECK_THAT(make_estimator(profile, builtin_model()).error().message,
             Catch::Matchers::ContainsSubstring("sync_us"));
}

TEST_CASE("the published accuracy of attention and of all-reduce is that of their shipped constants") {
  for (const Operation* operation : {&attention_operation(), &collective_operation()}) {
    CHECK_THAT(
        read_file(source_path("data/model/" + std::string(operation->name) + "/accuracy.json")),
        Catch::Matchers::ContainsSubstring("\"model_version\":\"" + builtin_model_of(*operation).version));
  }
}

}  // namespace
}  // namespace rooftile::test
