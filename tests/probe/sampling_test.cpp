#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <limits>
#include <map>
#include <set>

#include "native-probe/sweep.hpp"
#include "tests/probe/invented.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {
namespace {

using Catch::Approx;
using probe::Attempt;
using probe::LaunchShape;

constexpr std::int64_t kMiB = 1 << 20;

// Each shape has a rate of its own.
Invention with_rates(std::map<std::string, double> rates) {
  return {
      .time = [rates = std::move(rates)](const Measurement&, const LaunchShape& shape, std::int64_t count) {
        return static_cast<double>(count) * shape.work_per_iteration / rates.at(shape.name);
      }};
}

Invention two_is_best() { return with_rates({{"4 workers", 2e9}, {"2 workers", 3e9}, {"1 worker", 1e9}}); }

probe::Sampled sample(const Invention& invention, const probe::SamplingRules& rules = {},
                      std::optional<double> limit = {}, MeasurementKind kind = MeasurementKind::compute) {
  InventedDevice device(invention);
  return probe::measure(device, device.experiment({.kind = kind}), rules, limit);
}

Measurement point(Access access, CacheState cache, std::int64_t bytes) {
  return {.memory = MemoryPattern{access, cache, bytes}};
}

Device with_cache(double bytes) {
  Device device{.arch = "x86_64"};
  device.figures[FigureId::llc_bytes] = Known{.value = bytes};
  return device;
}

TEST_CASE("The spread is the median's distance above the best") {
  CHECK(probe::summarise_samples(std::vector{4.0, 400.0, 5.0}) == SampleSummary{3, 0.25});
  CHECK(probe::summarise_samples(std::vector{8.0, 4.0, 5.0, 7.0}) == SampleSummary{4, 0.5});
  CHECK(probe::summarise_samples(std::vector{4.0}) == SampleSummary{1, 0});
}

TEST_CASE("The fastest shape is reported, once its samples stop gaining") {
  const Measurement result = sample(two_is_best()).measurement;
  CHECK(result.launch_shape == "2 workers");
  CHECK(*result.value == Approx(3e9));
  CHECK(result.samples == SampleSummary{13, 0});
}

TEST_CASE("Launches grow until their overhead is lost, even after a slow first one") {
  int launches = 0;
  const Invention invention{.time =
                                [&](const Measurement&, const LaunchShape&, std::int64_t count) {
                                  return (++launches == 1 ? 0.5 : 20e-6) +
                                         (static_cast<double>(count) * 1e-6);
                                },
                            .shapes = {"only"}};
  CHECK(*sample(invention).measurement.value == Approx(1e9).epsilon(0.005));
}

TEST_CASE("Warming up outlasts a clock that rises in steps") {
  double now_s = 0;
  const Invention invention{.time =
                                [&](const Measurement&, const LaunchShape&, std::int64_t count) {
                                  const double seconds = static_cast<double>(count) * (now_s < 0.2   ? 2e-6
                                                                                       : now_s < 0.4 ? 1.5e-6
                                                                                                     : 1e-6);
                                  now_s += seconds;
                                  return seconds;
                                },
                            .shapes = {"only"}};
  CHECK(*sample(invention).measurement.value == Approx(0.5e9));
  now_s = 0;
  CHECK(*sample(invention, {.warm_up_s = 0.25}).measurement.value == Approx(1e9));
}

TEST_CASE("Slow launches end sampling by time, with the least count of samples") {
  const Invention slow{.time = [](const Measurement&, const LaunchShape&, std::int64_t) { return 1.0; }};
  CHECK(sample(slow).measurement.samples->count == 5);
}

TEST_CASE("A timer that gives nothing is no_timing, after few iterations") {
  const double reading =
      GENERATE(0.0, -1.0, std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity());
  std::int64_t most = 0;
  const Measurement result = sample({.time = [&](const Measurement&, const LaunchShape&, std::int64_t count) {
                               most = std::max(most, count);
                               return reading;
                             }}).measurement;
  CHECK(result.status == MeasurementStatus::no_timing);
  CHECK(!result.value);
  CHECK(most == 1024);
}

TEST_CASE("A shape that is too fast, wrong or refused gives way to the next") {
  CHECK(sample(two_is_best(), {}, 2.5e9).measurement.launch_shape == "4 workers");

  Invention wrong = two_is_best();
  wrong.has_correct_results = [](const LaunchShape& shape) { return shape.name == "1 worker"; };
  CHECK(*sample(wrong).measurement.value == Approx(1e9));

  for (const bool sticky : {false, true}) {
    const auto result = sample({.time = [&](const Measurement&, const LaunchShape& shape, std::int64_t) {
      return shape.name == "1 worker" ? Attempt<double>(1)
                                      : probe::fault({.reason = "No.", .needs_new_process = sticky});
    }});
    CHECK(result.needs_new_process == sticky);
    CHECK(result.measurement.status == (sticky ? MeasurementStatus::launch : MeasurementStatus::ok));
  }
}

TEST_CASE("What no hardware could do is implausible") {
  const Measurement rate = sample(two_is_best(), {}, 0.5e9).measurement;
  CHECK(rate.status == MeasurementStatus::implausible);
  CHECK(mentions(rate.reason, "6 times"));

  const auto launch = [](double limit) { return sample({}, {}, limit, MeasurementKind::launch).measurement; };
  CHECK(*launch(1e-7).value == Approx(1e-6));
  CHECK(launch(1e-7).status == MeasurementStatus::ok);
  CHECK(launch(1e-5).status == MeasurementStatus::implausible);
}

TEST_CASE("What the device lacks is never launched") {
  InventedDevice device;
  const probe::Experiment lacking = device.experiments()[3];
  CHECK(probe::measure(device, lacking, {}, {}).measurement == lacking.subject);
  CHECK(device.launches.empty());
}

TEST_CASE("A plan has six curves, over a pool beyond every cache") {
  const auto plan_for = [](double cache_bytes, std::int64_t cap_bytes, bool quick) {
    InventedDevice device({.cap_bytes = cap_bytes});
    return probe::plan_probe(device, with_cache(cache_bytes), quick);
  };
  CHECK(plan_for(32 * kMiB, 1 << 30, true).pool_bytes == 512 * kMiB);
  CHECK(plan_for(256 * kMiB, 100'000 * kMiB, false).pool_bytes == 2048 * kMiB);
  CHECK(plan_for(256 * kMiB, 1000 * kMiB, false).pool_bytes == 512 * kMiB);

  for (const std::int64_t cap : {kMiB, 2 * kMiB, 256 * kMiB}) {
    std::map<std::string, std::set<std::int64_t>> curves;
    for (const Measurement& subject : plan_for(kMiB, cap, true).subjects) {
      if (subject.memory) curves[probe::probe_name(subject)].insert(subject.memory->working_set_bytes);
    }
    CHECK(curves.size() == 6);
    for (const auto& [name, sizes] : curves) {
      CHECK(sizes.size() >= 5);
      CHECK(*sizes.begin() == 8192);
      CHECK(*sizes.rbegin() == cap);
    }
  }
}

TEST_CASE("A GPU's pool dwarfs its last cache, and a CPU's stays quick to pass over") {
  InventedDevice opened({.cap_bytes = 100'000 * kMiB});
  Device device = with_cache(260 * kMiB);
  CHECK(probe::plan_probe(opened, device, true).pool_bytes == 1024 * kMiB);
  device = with_cache(256 * kMiB);
  device.arch = "gfx942";
  CHECK(probe::plan_probe(opened, device, false).pool_bytes == 8192 * kMiB);
}

TEST_CASE("Each of a GPU's curves waits for a memory clock that fell during the last") {
  double busy_s = 0;
  InventedDevice opened({.time =
                             [&](const Measurement& subject, const LaunchShape& shape, std::int64_t count) {
                               const double seconds = static_cast<double>(count) * shape.work_per_iteration /
                                                      (busy_s < 0.2 ? 1e9 : 4e9);
                               busy_s = subject.memory->working_set_bytes < kMiB ? 0 : busy_s + seconds;
                               return seconds;
                             },
                         .shapes = {"only"}});
  probe::DeviceSweep sweep(opened, {.arch = "gfx1100"}, 16 * kMiB, false);
  for (const Access access : all_of<Access>()) {
    CHECK(*sweep.run(point(access, CacheState::cold, kMiB)).measurement.value == Approx(4e9));
    CHECK(*sweep.run(point(access, CacheState::cold, 8192)).measurement.value == Approx(1e9));
  }
}

TEST_CASE("A CPU's arithmetic peak outlasts a second at half speed") {
  double busy_s = 0;
  InventedDevice opened({.time =
                             [&](const Measurement&, const LaunchShape& shape, std::int64_t count) {
                               const double seconds = static_cast<double>(count) * shape.work_per_iteration /
                                                      (busy_s < 1 ? 1e9 : 2e9);
                               busy_s += seconds;
                               return seconds;
                             },
                         .shapes = {"only"}});
  const auto offered = opened.experiments();
  const auto compute =
      std::ranges::find(offered, MeasurementKind::compute, [](const auto& one) { return one.subject.kind; });
  REQUIRE(compute != offered.end());
  probe::DeviceSweep sweep(opened, {.arch = "x86_64"}, 16 * kMiB, false);
  CHECK(*sweep.run(compute->subject).measurement.value == Approx(2e9));
}

TEST_CASE("Probes are selected by the words of their names") {
  const auto selection = probe::ProbeSelection::parse("copy.cold, float32");
  REQUIRE(selection);
  CHECK(selection->takes(point(Access::copy, CacheState::cold, 8192)));
  CHECK(!selection->takes(point(Access::copy, CacheState::hot, 8192)));
  CHECK(selection->takes({.kind = MeasurementKind::matrix, .dtype = DType::fp32}));
  CHECK(!selection->takes({.kind = MeasurementKind::launch}));
  for (const char* bad : {"cpy", "copy,", "copy..hot"}) CHECK(!probe::ProbeSelection::parse(bad));
}

TEST_CASE("One pool serves a sweep, at half the size if it must, and is freed after it") {
  InventedDevice device({.free_bytes = 5 * kMiB});
  probe::DeviceSweep sweep(device, with_cache(3 * kMiB), 16 * kMiB, true);
  const auto status = [&](const Measurement& subject) { return sweep.run(subject).measurement.status; };
  CHECK(status(point(Access::read, CacheState::hot, 8 * kMiB)) == MeasurementStatus::allocation);
  CHECK(status(point(Access::read, CacheState::hot, 4 * kMiB)) == MeasurementStatus::ok);
  CHECK(status(point(Access::copy, CacheState::hot, 8192)) == MeasurementStatus::ok);
  // The cache would hold most of this pool.
  CHECK(status(point(Access::read, CacheState::cold, 8192)) == MeasurementStatus::allocation);
  CHECK(status(device.experiments().front().subject) == MeasurementStatus::ok);
  CHECK(device.pools == std::vector<std::int64_t>{4 * kMiB, 0});
}

TEST_CASE("A CPU's best count of workers is remembered for each access") {
  InventedDevice device(two_is_best());
  probe::DeviceSweep sweep(device, with_cache(kMiB), 16 * kMiB, false);
  const auto tried = [&](Access access, CacheState cache) {
    device.launches.clear();
    CHECK(sweep.run(point(access, cache, kMiB)).measurement.launch_shape == "2 workers");
    return std::set(device.launches.begin(), device.launches.end()).size();
  };
  CHECK(tried(Access::read, CacheState::cold) == 3);
  CHECK(tried(Access::read, CacheState::hot) == 2);
  CHECK(tried(Access::write, CacheState::cold) == 3);
}

}  // namespace
}  // namespace rooftile::test
