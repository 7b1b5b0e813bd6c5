// Whole runs: folding, merging, the order of work, GPUs and baselines.
#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "core/diagnose/comparison.hpp"
#include "core/diagnose/match_gpu.hpp"
#include "tests/diagnose/runs.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {
namespace {

using Catch::Approx;
using enum Metric;

Capture trace_of(const std::vector<SeenLaunch>& launches, Profiler profiler = Profiler::rocprofv3) {
  return capture_of(launches, CaptureKind::trace, profiler);
}

Capture statistics_of(const std::vector<SeenLaunch>& rows, Profiler profiler = Profiler::rocprofv3) {
  Capture capture = capture_of(rows, CaptureKind::statistics, profiler);
  capture.gpus.at(0).key.clear();
  return capture;
}

std::string matches(const CapturedGpu& gpu) {
  std::string ids;
  for (const Profile* profile : matching_profiles(builtin_catalogue(), gpu)) ids += profile->device.id + " ";
  return ids;
}

TEST_CASE("Launches fold into one record, with gaps from any order") {
  auto launches = train_of("add", 100, 4, 6);
  std::ranges::reverse(launches);
  launches.push_back({.name = "overlaps", .total_s = 2e-6, .start_ns = 1'001'000});
  launches.push_back({.name = "late", .total_s = 6e-6, .start_ns = 9'000'000});
  const Capture capture = trace_of(launches);
  REQUIRE(capture.kernels.size() == 3);
  CHECK(capture.gpus.size() == 1);
  CHECK(capture.kernels[0].calls == 100);
  CHECK(capture.kernels[0].gaps_s.value_or(0) == Approx(99 * 6e-6));
  CHECK(capture.timelines.at(0).busy_s == Approx(406e-6));
  CHECK(capture.timelines.at(0).pauses_s == Approx(7006e-6));
}

TEST_CASE("Times alone give latency or unknown") {
  const auto verdict = [](int count, std::int64_t each_us, std::int64_t gap_us) {
    return name_of(diagnosed({trace_of(train_of("work", count, each_us, gap_us))}).verdict);
  };
  CHECK(verdict(10, 4, 0) == "latency");
  CHECK(verdict(9, 4, 50) == "unknown");
  CHECK(verdict(100, 10, 1) == "unknown");
  CHECK(verdict(100, 30, 90) == "latency");
  CHECK(verdict(100, 30, 5000) == "unknown");
}

TEST_CASE("Launches of one kernel are grouped by geometry and verdict") {
  const Counters hot = counters_of({{compute, 10}, {memory, 90}});
  const Counters hotter = counters_of({{compute, 10}, {memory, 94}});
  const Counters cold = counters_of({{compute, 10}, {memory, 20}});
  const auto launch = [](const Counters& counters, std::int64_t blocks) {
    return SeenLaunch{
        .name = "copy", .geometry = {.grid = {blocks, 1, 1}}, .counters = &counters, .total_s = 1e-3};
  };
  const Diagnosis diagnosis =
      diagnosed({capture_of({launch(hot, 8), launch(hotter, 8), launch(cold, 8), launch(hot, 9)})});
  REQUIRE(diagnosis.kernels.size() == 3);
  CHECK(diagnosis.kernels[1].all.calls == 2);
  CHECK(diagnosis.kernels[1].findings.signals.memory.value_or(0) == Approx(0.92));
  CHECK(diagnosis.verdict == Bottleneck::memory);
}

TEST_CASE("Kernels are ordered by the time that they could save") {
  const Counters at_roof = counters_of({{matrix, 95}, {dram, 10}});
  const Counters roomy = counters_of({{compute, 25}, {dram, 10}});
  const Counters streaming = counters_of({{compute, 5}, {dram, 80}});
  const Diagnosis diagnosis =
      diagnosed({capture_of({{.name = "large", .counters = &at_roof, .total_s = 0.4},
                             {.name = "small", .counters = &roomy, .total_s = 0.2},
                             {.name = "stream", .counters = &streaming, .total_s = 0.4}})});
  CHECK(diagnosis.kernels.at(0).all.name == "small");
  CHECK(diagnosis.kernels.at(2).all.name == "large");
  CHECK(diagnosis.kernels[0].speedup.value_or(0) == Approx(1 / 0.85));
  CHECK(diagnosis.plan.at(0).speedup_if_doubled == Approx(1 / 0.9));
  CHECK(diagnosis.plan.back().speedup.value_or(0) == Approx(1 / 0.75));
  CHECK(diagnosis.verdict == Bottleneck::mixed);
  CHECK(mentions(diagnosis.answer, "Work on small first (20% of kernel time)"));
}

TEST_CASE("A partial summary keeps its printed shares") {
  const Diagnosis diagnosis =
      diagnosed({statistics_of({{.name = "a", .calls = 100'000, .total_s = 0.3, .printed_share = 0.3},
                                {.name = "b", .total_s = 0.1, .printed_share = 0.1}})});
  CHECK(diagnosis.kernels.at(0).share == 0.3);
  CHECK(diagnosis.plan.at(0).speedup_if_doubled == Approx(1 / 0.85));
  CHECK(diagnosis.kernels[0].verdict() == Bottleneck::latency);
  CHECK(diagnosis.verdict == Bottleneck::unknown);
}

TEST_CASE("Files of one run count each launch once") {
  const Capture trace = trace_of(train_of("void ns::scale<4, true>(float*)", 5, 100, 1));
  const Capture statistics =
      statistics_of({{.name = "void ns::scale<4, true>(float*) [clone .kd]", .calls = 23, .total_s = 1}});
  const auto calls = [](std::vector<Capture> captures) { return diagnosed(std::move(captures)).tally.calls; };
  CHECK(calls({statistics, trace}) == 5);
  CHECK(calls({trace, trace}) == 5);
  CHECK(calls({trace_of(train_of("void ns::scale<4, true>(float*)", 3, 100, 1)), trace}) == 5);
  CHECK(calls({statistics, statistics}) == 23);
  CHECK(calls({trace, statistics_of({{.name = "other", .calls = 2, .total_s = 1}})}) == 7);

  auto later = train_of("void ns::scale<4, true>(float*)", 5, 100, 1);
  for (SeenLaunch& launch : later) launch.start_ns = launch.start_ns.value_or(0) + 1'000'000'000;
  CHECK(calls({trace, trace_of(later)}) == 10);
}

TEST_CASE("Counters from other files go to the launches that a summary counts") {
  const Counters first = counters_of({{compute, 10}});
  const Counters second = counters_of({{dram, 70}});
  const auto pass = [](std::string_view name, const Counters& counters) {
    return capture_of({{.name = name, .counters = &counters, .total_s = 1e-4}}, CaptureKind::counters,
                      Profiler::nsight_compute);
  };
  const Capture summary =
      statistics_of({{.name = "void ns::scale<(int)4, (bool)1>(T1 *)", .calls = 50, .total_s = 5e-3}},
                    Profiler::nsight_systems);
  const Diagnosis diagnosis =
      diagnosed({pass("void scale<4, true>(float *)", first), pass("scale", second), summary});
  REQUIRE(diagnosis.kernels.size() == 1);
  CHECK(diagnosis.gpus.size() == 1);
  CHECK(diagnosis.tally.calls == 50);
  CHECK(diagnosis.kernels[0].all.sampled_calls == 1);
  CHECK(diagnosis.verdict == Bottleneck::memory);
  CHECK(diagnosed({pass("scale", first), pass("scale", second)}).tally.calls == 1);
}

TEST_CASE("GPUs stay apart") {
  const auto first = train_of("work", 20, 4, 0);
  auto second = train_of("work", 20, 400, 0);
  for (SeenLaunch& launch : second) launch.gpu = 1;
  auto both = first;
  both.insert(both.end(), second.begin(), second.end());
  const Capture statistics = statistics_of({{.name = "work", .calls = 40, .total_s = 8080e-6}});
  for (const auto& captures :
       {std::vector{trace_of(both), statistics}, std::vector{trace_of(first), trace_of(second)}}) {
    const Diagnosis diagnosis = diagnosed(captures);
    REQUIRE(diagnosis.gpus.size() == 2);
    CHECK(diagnosis.tally.calls == 40);
    CHECK(diagnosis.gpus[0].verdict == Bottleneck::latency);
    CHECK(diagnosis.gpus[1].verdict == Bottleneck::unknown);
    CHECK(gpu_label(diagnosis, diagnosis.kernels.at(0).all.gpu) == "GPU 1 (AMD GPU)");
    CHECK(diagnosis.plan.at(0).speedup_if_doubled == Approx(2));
  }
}

TEST_CASE("A file's GPU is matched to the catalogue, or to nothing") {
  CHECK(matches({.name = "NVIDIA H100 80GB HBM3", .arch = "sm_90", .sms = 132}) == "h100-sxm ");
  CHECK(matches({.name = "AMD Instinct MI300X VF"}) == "mi300x ");
  CHECK(matches({.name = "MI300X_A1", .arch = "gfx942", .sms = 304}) == "mi300x ");
  CHECK(matches({.name = "MI300", .arch = "gfx942", .sms = 304}) == "mi300x mi325x ");
  CHECK(matches({.name = "H100"}) == "h100-nvl h100-pcie h100-sxm ");
  CHECK(matches({.name = "NVIDIA H100 NVL", .arch = "sm_90", .sms = 132}) == "h100-nvl ");
  CHECK(matches({.name = "NVIDIA H800 NVL", .arch = "sm_90", .sms = 132}).empty());
  CHECK(matches({.name = "NVIDIA H100 80GB HBM3", .sms = 16}).empty());
  CHECK(matches({.arch = "sm_89"}).empty());

  const auto on = [](const CapturedGpu& gpu, const std::string& device) {
    Capture capture = trace_of(train_of("work", 1, 1, 0), Profiler::pytorch);
    capture.gpus.at(0) = gpu;
    return diagnosed({capture}, device);
  };
  CHECK(!on({.arch = "sm_75", .sms = 40}, "").gpus.at(0).hardware.gpu);
  CHECK(mentions(on({.arch = "gfx90a", .sms = 104}, "").gpus.at(0).hardware.note, "taken from the MI210"));
  CHECK(mentions(on({.name = "NVIDIA H200"}, "h100-sxm").warnings.at(0), "as asked"));
  const Diagnosis other = on({.arch = "sm_89"}, "mi300x");
  CHECK(other.gpus.at(0).hardware.is_nvidia());
  CHECK(mentions(other.warnings.at(0), "not used"));
}

TEST_CASE("A baseline is compared kernel by kernel") {
  const GemmCall shape{.m = 64, .n = 64, .k = 64};
  const Diagnosis before = diagnosed({capture_of({{.name = "kept", .calls = 2, .total_s = 0.2},
                                                  {.name = "gemm_64x64", .gemm = shape, .total_s = 0.6},
                                                  {.name = "void f<2>(int)", .total_s = 0.1},
                                                  {.name = "gone", .total_s = 0.05}})});
  const Diagnosis after =
      diagnosed({capture_of({{.name = "kept", .geometry = {.grid = {9, 1, 1}}, .calls = 2, .total_s = 0.202},
                             {.name = "gemm_32x32", .gemm = shape, .total_s = 0.3},
                             {.name = "void f<4>(int)", .total_s = 0.2},
                             {.name = "new", .total_s = 0.01}})});
  const RunComparison comparison = compare_runs(before, after);
  std::string changes;
  for (const KernelChange& change : comparison.changes)
    changes += change.name() + " " + std::string(name_of(change.kind)) + "; ";
  CHECK(changes == "gemm_32x32 faster; void f<4>(int) slower; gone removed; new added; kept same; ");
  CHECK(comparison.changes.at(0).speedup.value_or(0) == Approx(2));
  CHECK(mentions(comparison.answer, "from 950 ms to 712 ms: 1.33× as fast"));
}

}  // namespace
}  // namespace rooftile::test
