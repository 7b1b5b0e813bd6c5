// What must hold on every device, family and problem, tried on seeded ones.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>
#include <set>

#include "core/model/scorer.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::WithinRel;

constexpr std::uint64_t kScenarios = 150;

template <class Check>
void for_each_scenario(Check check) {
  for (std::uint64_t seed = 0; seed < kScenarios; ++seed) {
    const Scenario scenario = random_scenario(seed);
    CAPTURE(seed, scenario.profile.device.id, name_of(scenario.request.family),
            shape_text(scenario.request.problem));
    check(scenario);
  }
}

// Of every candidate, in the order listed.
std::vector<float> all_times(const Estimator& estimator, const RankRequest& request) {
  std::vector<float> seconds;
  time_all(fitted_for(estimator, request.family, request.problem),
           GemmKernels(desc_of(estimator, request), list_candidates(estimator, request).value().packed),
           seconds);
  return seconds;
}

TEST_CASE("a time is finite, and never beats the roofline") {
  for_each_scenario([](const Scenario& s) {
    const Gpu& gpu = s.estimator.gpu;
    const Roofline roofline = rank(s.estimator, s.request).value().roofline;
    const std::vector<float> seconds = all_times(s.estimator, s.request);
    CHECK(std::ranges::all_of(seconds, [](float time) { return std::isfinite(time) && time > 0; }));
    CHECK(std::ranges::min(seconds) >= roofline.compute_bound_s);
    if (roofline.compulsory_bytes > 2 * std::max(gpu.l2_bytes, gpu.llc ? gpu.llc->bytes : 0))
      CHECK(std::ranges::min(seconds) >= roofline.dram_bound_s);
  });
}

TEST_CASE("more bandwidth or clock never raises a time, correction included") {
  for_each_scenario([](const Scenario& s) {
    const Gpu& gpu = s.estimator.gpu;
    const std::vector<float> before = all_times(s.estimator, s.request);
    for (const Overrides& faster :
         {Overrides{.clock_hz = gpu.clock_hz * 1.001}, Overrides{.clock_hz = gpu.clock_hz * 2},
          Overrides{.dram_bytes_per_s = gpu.dram_bytes_per_s * 1.001},
          Overrides{.dram_bytes_per_s = gpu.dram_bytes_per_s * 3}}) {
      CHECK(
          std::ranges::equal(all_times(estimator_for(gpu.id, faster), s.request), before, std::less_equal{}));
    }
  });
}

TEST_CASE("cold operands are never faster than those that a timing loop keeps, correction included") {
  for_each_scenario([](const Scenario& s) {
    const std::vector<float> cold = all_times(s.estimator, s.request);
    for (const int copies : {1, 6}) {
      RankRequest looped = s.request;
      looped.problem.copies = copies;
      CHECK(std::ranges::equal(all_times(s.estimator, looped), cold,
                               [](float warm_s, float cold_s) { return warm_s <= 1.0001F * cold_s; }));
    }
  });
}

TEST_CASE("skipping the correction for hopeless candidates changes nothing") {
  for_each_scenario([](const Scenario& s) {
    const Candidates candidates = list_candidates(s.estimator, s.request).value();
    const std::vector<float> seconds = all_times(s.estimator, s.request);
    std::vector<Timed> all;
    all.reserve(seconds.size());
    for (std::size_t i = 0; i < seconds.size(); ++i)
      all.push_back({.config = candidates.configs[i], .seconds = seconds[i]});
    std::ranges::sort(all, precedes);
    for (const std::int64_t top : {1, 10}) {
      const std::vector<Timed> pruned = fastest(s.estimator, s.request, candidates, top);
      CHECK(std::ranges::equal(
          pruned, std::span(all).first(std::min<std::size_t>(all.size(), static_cast<std::size_t>(top))), {},
          &Timed::config, &Timed::config));
    }
    CHECK(std::set<Config>(candidates.configs.begin(), candidates.configs.end()).size() ==
          candidates.configs.size());
  });
}

TEST_CASE("a ranked config launches, has the time that it has alone, and its parts add up") {
  for_each_scenario([](const Scenario& s) {
    const Ranking ranking = rank(s.estimator, s.request).value();
    const std::vector<Timed> listed = shortlist(s.estimator, s.request).value();
    const Correction* correction = fitted_for(s.estimator, s.request.family, s.request.problem).correction;
    const double bound = correction != nullptr ? correction->bound * 1.0001 : 1.0001;
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const Prediction& p = ranking.configs[i].prediction;
      const Breakdown& b = p.breakdown;
      CHECK(ranking.configs[i].fit.verdict != Verdict::fails);
      CHECK(p.seconds == listed[i].seconds);
      CHECK((p.low_s <= p.seconds && p.seconds < p.high_s));
      CHECK(std::min({b.main_loop_s, b.epilogue_s, b.wave_loss_s, b.launch_s, b.latency_s}) >= 0);
      CHECK_THAT(b.main_loop_s + b.epilogue_s + b.wave_loss_s + b.launch_s + b.correction_s,
                 WithinRel(p.seconds, 1e-5));
      const double multiplier = p.seconds / (1 + p.basis.untimed_penalty) / (p.seconds - b.correction_s);
      CHECK((multiplier <= bound && multiplier >= 1 / bound));
    }
  });
}

TEST_CASE("even an absurd config gets a time") {
  for_each_scenario([](const Scenario& s) {
    for (const char* text :
         {"1x1x1 stages=1 warps=1",
          "8192x8192x8192 stages=1024 warps=1024 cluster=1024x1024 split_k=1024 group_m=1024",
          "8192x3x7 warps=1024 instruction=255x255x255 schedule=2sm"}) {
      const double seconds = score(s.estimator, s.request, config_of(text)).value().prediction.seconds;
      CHECK((std::isfinite(seconds) && seconds > 0));
    }
  });
}

}  // namespace
}  // namespace rooftile::test
