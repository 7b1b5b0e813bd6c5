#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "core/calibrate/fitter/fit_model.hpp"
#include "core/calibrate/fitter/train.hpp"
#include "core/calibrate/outcomes.hpp"
#include "core/model/model_json.hpp"
#include "rooftile/ops/estimator.hpp"
#include "tests/calibrate/invented.hpp"
#include "tests/support/files.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

double median_error(const Model& model, const TimingSet& set) {
  const Estimator estimator = make_estimator(set.profile, model).value();
  std::vector<Outcomes> outcomes;
  outcomes.reserve(set.cases.size());
  for (const Case& one : set.cases) outcomes.push_back(predict_case(estimator, one));
  return summarise(outcomes).time_error.median;
}

TEST_CASE("fitting recovers a planted parameter") {
  Model planted = unfitted_model(gemm_operation());
  const std::size_t launch_us = find_parameter(gemm_operation().parameters, "launch_us").value();
  planted.shared[launch_us] *= 3;
  const Profile profile = catalogue_profile("a100-sxm-80");
  const auto timings =
      invent_timings(make_estimator(profile, planted).value(), Family::cutlass2, 12, 4, 1, 0);
  std::vector<TimingSet> sets{make_timing_set("invented", "nobody", profile, timings).value()};

  const Model model = fit_physics(sets);
  const FittedParameters fitted =
      select_parameters(model, describe_gpu(profile.device).value(), {.name = "cutlass2"}, DType::fp16);
  CHECK_THAT(fitted.values[launch_us], WithinRel(planted.shared[launch_us], 0.15));
  CHECK(median_error(model, sets[0]) < 0.02);
}

TEST_CASE("with the only GPU left out, fitting gives the priors") {
  std::vector<TimingSet> none;
  CHECK(fit_physics(none).shared == unfitted_model(gemm_operation()).shared);
}

TEST_CASE("the correction learns what the physics cannot see, and fades away from its data") {
  const Profile profile = catalogue_profile("a100-sxm-80");
  Model model = unfitted_model(gemm_operation());
  auto timings = invent_timings(make_estimator(profile, model).value(), Family::cutlass2, 12, 4, 1, 0);
  for (Timing& timing : timings) timing.seconds *= timing.problem.n > 2048 ? 1.1 : 1.2;
  const TimingSet set = make_timing_set("invented", "nobody", profile, timings).value();
  const Gpu gpu = describe_gpu(profile.device).value();

  TrainingSet training{.fitted = select_parameters(model, gpu, {.name = "cutlass2"}, DType::fp16)};
  for (const Case& one : set.cases) training.cases.push_back(&one);
  const Correction correction =
      train_corrections({&training, 1}, {.hidden_widths = {8}, .bound = 1.5F, .shared_steps = 150}).front();
  model.timed_gpus = {{.family = "cutlass2",
                       .device_id = gpu.id,
                       .arch = gpu.arch,
                       .fp16_flops_per_cycle = gpu.ops_per_cycle(DType::fp16, DType::fp32),
                       .sms = gpu.sms,
                       .clock_hz = gpu.clock_hz,
                       .dram_bytes_per_s = gpu.dram_bytes_per_s,
                       .correction = correction}};
  CHECK(median_error(model, set) < 0.02);

  const RankRequest far = request_for(1 << 24, 1 << 24, 8, Family::cutlass2, DType::fp16);
  const Prediction prediction =
      score(make_estimator(profile, model).value(), far, timings[0].config).value().prediction;
  CHECK(std::abs(prediction.breakdown.correction_s) < 0.01 * prediction.seconds);
}

TEST_CASE("the shipped constants are as fitting wrote them, and the published accuracy is theirs") {
  const std::string shipped = read_file(source_path("data/model/gemm/constants.json"));
  CHECK(model_version(Json::parse(shipped)) == builtin_model().version);
  // Unlike Json, this type ignores the order of keys.
  auto rewritten = nlohmann::json::parse(write_model(builtin_model()));
  rewritten["version"] = builtin_model().version;
  CHECK(nlohmann::json::diff(rewritten, nlohmann::json::parse(shipped)).empty());
  CHECK_THAT(read_file(source_path("data/model/gemm/accuracy.json")),
             ContainsSubstring("\"model_version\":\"" + builtin_model().version));
}

}  // namespace
}  // namespace rooftile::test
