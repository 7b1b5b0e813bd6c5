// Verdicts, limiters and advice for one kernel.
#include <catch2/catch_test_macros.hpp>
#include <limits>

#include "core/diagnose/advice.hpp"
#include "core/diagnose/evidence.hpp"
#include "core/diagnose/wording.hpp"
#include "tests/diagnose/runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

using enum Metric;

struct Judged {
  std::string verdict;  // With the limiter: "memory l2".
  std::string limiter;
  std::string evidence;
  Advice advice;
};

Judged judge(const SeenLaunch& launch, const std::string& device = "",
             Profiler profiler = Profiler::metrics) {
  const Diagnosis diagnosis = diagnosed({capture_of({launch}, CaptureKind::counters, profiler)}, device);
  const KernelDiagnosis& kernel = diagnosis.kernels.at(0);
  const Hardware& hardware = diagnosis.gpus.at(0).hardware;
  return {
      .verdict = std::string(name_of(kernel.verdict())) + " " + std::string(name_of(kernel.findings.limiter)),
      .limiter = limiter_text(kernel.findings, hardware),
      .evidence = write_evidence(kernel.all, kernel.findings, hardware, diagnosis.thresholds),
      .advice = advise(kernel.all, kernel.findings, hardware)};
}

Judged judge(Percentages percentages, const std::string& device = "", std::string_view name = "work") {
  const Counters counters = counters_of(percentages);
  return judge({.name = name, .counters = &counters, .total_s = 200e-6}, device);
}

std::string joined_findings(const std::vector<std::string>& sentences) {
  return join_choices(sentences, "") + " ";
}

std::string all_advice(const Advice& advice) {
  return joined_findings(advice.prefer_first) + joined_findings(advice.consider) +
         joined_findings(advice.deprioritize);
}

std::string verdict_at(double compute_pct, double memory_pct, const FlowchartThresholds& thresholds = {}) {
  return std::string(
      name_of(classify({.compute = compute_pct / 100, .memory = memory_pct / 100}, thresholds).verdict));
}

TEST_CASE("The flowchart turns exactly at its thresholds") {
  CHECK(verdict_at(59.99, 59.99) == "latency");
  CHECK(verdict_at(60, 59) == "mixed");
  CHECK(verdict_at(60, 50) == "compute");
  CHECK(verdict_at(60, 70) == "memory");
  CHECK(verdict_at(60.01, 70) == "mixed");
  CHECK(verdict_at(79.99, 75) == "mixed");
  CHECK(verdict_at(79, 80) == "memory");
  CHECK(verdict_at(85, 85) == "compute");
  CHECK(verdict_at(0, 0) == "latency");
  CHECK(verdict_at(20, 55, {.low = 0.5}) == "memory");
  CHECK(verdict_at(70, 72, {.high = 0.7}) == "memory");
  CHECK(verdict_at(70, 75, {.margin = 0.05}) == "memory");
}

TEST_CASE("One side alone decides only when it is high") {
  CHECK(judge({{compute, 80}}).verdict == "compute pipe");
  CHECK(judge({{dram, 91}}).verdict == "memory dram");
  CHECK(judge({{compute, 79}}).verdict == "unknown unknown");
  CHECK(judge({{compute, 30}, {l1, 20}}).verdict == "unknown unknown");
  CHECK(judge({{compute, 30}, {dram, 0}}).verdict == "latency stalls");
  CHECK(judge({{compute, 30}, {dram, std::numeric_limits<double>::quiet_NaN()}}).verdict ==
        "unknown unknown");
}

TEST_CASE("The limiter is the busiest part") {
  CHECK(judge({{compute, 12}, {dram, 10}, {l2, 94}}).verdict == "memory l2");
  CHECK(judge({{compute, 12}, {memory, 70}, {dram, 70}, {l1, 75}}).verdict == "memory dram");
  CHECK(judge({{compute, 12}, {memory, 90}}).verdict == "memory memory_system");
  CHECK(judge({{compute, 12}, {memory, 90}, {dram, 9}, {l2, 20}}).verdict == "memory l1");
  CHECK(judge({{compute, 12}, {dram, 9}, {l1, 72}}).verdict == "latency stalls");
  CHECK(judge({{matrix, 70}, {dram, 30}, {shared, 65}}).verdict == "compute matrix");
  CHECK(judge({{compute, 12}, {dram, 9}, {shared, 88}}).verdict == "memory shared_memory");
  CHECK(judge({{compute, 12}, {memory, 90}, {l1, 90}, {bank_conflicts, 300}}).verdict ==
        "memory bank_conflicts");
  CHECK(judge({{compute, 17}, {dram, 8}, {shared, 97}, {bank_conflicts, 790}}).verdict ==
        "latency bank_conflicts");
  CHECK(judge({{compute, 47}, {memory, 40}, {matrix, 96}}).verdict == "compute matrix");
  CHECK(judge({{compute, 85}, {memory, 40}, {fp64, 85}, {matrix, 0}}).limiter == "the fp64 pipe");
  CHECK(judge({{compute, 9}, {memory, 20}, {waves, 70}}).verdict == "latency small_grid");
  CHECK(judge({{compute, 40}, {memory, 20}, {waves, 110}}).verdict == "latency tail_wave");
  CHECK(judge({{compute, 40}, {memory, 20}, {waves, 2010}, {stall_barrier, 60}}).limiter ==
        "stalls on barriers");
  CHECK(judge({{compute, 65}, {memory, 68}}).verdict == "mixed balanced");
}

TEST_CASE("What caps occupancy comes from the file, or from the kernel's resources") {
  Counters counters = counters_of({{compute, 20}, {memory, 20}, {occupancy, 12}});
  SeenLaunch launch{.name = "work",
                    .geometry = {.grid = {26'400, 1, 1}, .block = {256, 1, 1}},
                    .resources = {.registers = 32, .shared_bytes = 200'000},
                    .counters = &counters,
                    .total_s = 1e-3};
  CHECK(judge(launch).limiter == "low occupancy");
  CHECK(judge(launch, "h100-sxm").limiter == "occupancy, capped by shared memory");
  launch.resources = {.registers = 255};
  CHECK(mentions(judge(launch, "h100-sxm").evidence, "capped by registers (255 a thread)"));
  counters.block_limits = {{8, 16, 8, 4}};
  CHECK(judge(launch).limiter == "occupancy, capped by the SM's block slots");
}

TEST_CASE("A shape and a time place a GEMM on the roofline") {
  const auto gemm = [](std::int64_t m, double us, DType type = DType::bf16) {
    return SeenLaunch{
        .name = "gemm", .gemm = GemmCall{.m = m, .n = 8192, .k = 8192, .dtype = type}, .total_s = us / 1e6};
  };
  CHECK(judge(gemm(8192, 1700), "h100-sxm").verdict == "compute matrix");
  CHECK(mentions(judge(gemm(8192, 1700), "h100-sxm").evidence, "647 TFLOP/s"));
  CHECK(judge(gemm(8192, 1800), "mi300x").verdict == "compute matrix");
  CHECK(judge(gemm(1, 50), "h100-sxm").verdict == "memory dram");
  CHECK(judge(gemm(1, 500), "h100-sxm").verdict == "latency stalls");
  CHECK(judge(gemm(8192, 1700)).verdict == "unknown unknown");
  CHECK(mentions(judge(gemm(8192, 3400, DType::fp32), "h100-sxm").evidence, "tf32 peak"));
  CHECK(judge(gemm(8192, 22'000, DType::fp32), "h100-sxm").limiter == "the fp32 pipe");
  CHECK(judge(gemm(8192, 1700), "t4").verdict == "mixed unknown");

  SeenLaunch counted = gemm(8192, 1700);
  Counters counters = counters_of({{compute, 75}, {dram, 10}});
  counted.counters = &counters;
  CHECK(mentions(judge(counted, "h100-sxm").evidence, "The counters agree"));
  counters = counters_of({{compute, 10}, {dram, 85}});
  const Judged conflict = judge(counted, "h100-sxm");
  CHECK(conflict.verdict == "mixed unknown");
  CHECK(mentions(conflict.evidence, "but the counters say 10%"));
  CHECK(conflict.advice.tiers.empty());
}

TEST_CASE("Without a verdict the advice is one more pass, with that vendor's profiler") {
  const Advice nvidia =
      judge({.name = "void ns::scan<int>(int*); echo x"}, "", Profiler::nsight_systems).advice;
  CHECK(nvidia.next_command ==
        "ncu --set full --kernel-name-base demangled --kernel-name regex:scan --launch-count 5 "
        "--csv --page raw --log-file counters.csv ./your_app");
  CHECK(nvidia.prefer_first.size() == 1);
  CHECK(mentions(nvidia.prefer_first.at(0), nvidia.next_command));
  CHECK(mentions(nvidia.deprioritize.at(0), "Any rewrite"));
  CHECK(nvidia.tiers.empty());
  CHECK(judge({{compute, 65}, {memory, 65}}, "mi300x")
            .advice.next_command.starts_with("rocprof-compute profile"));
  CHECK(mentions(all_advice(judge({{compute, 30}}).advice), "on NVIDIA, or"));
}

TEST_CASE("Advice follows the verdict") {
  CHECK(judge({{compute, 10}, {dram, 90}}).advice.tiers == std::vector{1, 2, 3});
  CHECK(judge({{matrix, 90}, {dram, 10}}).advice.tiers == std::vector{3, 1, 5});
  CHECK(mentions(joined_findings(judge({{matrix, 90}}, "h100-sxm").advice.prefer_first), "WGMMA"));
  CHECK(mentions(joined_findings(judge({{matrix, 90}}, "mi300x").advice.prefer_first), "MFMA"));
  CHECK(mentions(joined_findings(judge({{fp32, 90}, {matrix, 0}}, "l40s", "sgemm").advice.prefer_first),
                 "without the tensor cores"));

  const Counters idle = counters_of({{compute, 10}, {dram, 10}});
  CHECK(mentions(judge({.name = "work", .counters = &idle, .total_s = 3e-6}).advice.prefer_first.at(0),
                 "Fuse"));
  CHECK(
      fold_name(all_advice(judge({.name = "work", .counters = &idle, .total_s = 3e-3}).advice)).find("fus") ==
      std::string::npos);

  const Advice library = judge({{matrix, 90}}, "mi300x", "Cijk_Alik_Bljk_BBS_MT256x256x64").advice;
  CHECK(mentions(library.prefer_first.at(0), "a library's kernel"));
  CHECK(joined_findings(library.prefer_first).find("inner loop") == std::string::npos);
}

TEST_CASE("A framework's long kernel is fused only where memory binds") {
  const auto fuses = [](Percentages percentages) {
    const Advice advice = judge(percentages, "", "void at::native::reduce_kernel<512, 1>(int)").advice;
    REQUIRE(!advice.prefer_first.empty());
    return fold_name(joined_findings(advice.prefer_first) + joined_findings(advice.consider)).find("fuse") !=
           std::string::npos;
  };
  CHECK(fuses({{compute, 10}, {dram, 90}}));
  CHECK(!fuses({{compute, 10}, {dram, 10}}));
  CHECK(!fuses({{compute, 90}, {dram, 10}}));
}

TEST_CASE("Advice never names a feature that the card lacks") {
  for (const Profile& profile : builtin_catalogue()) {
    const Gpu gpu = describe_gpu(profile.device).value();
    std::string text;
    for (const std::string_view name : {"my_gemm", "nvjet_gemm"}) {
      for (const Percentages& percentages :
           std::initializer_list<Percentages>{{{matrix, 90}},
                                              {{l2, 90}},
                                              {{dram, 70}, {compute, 9}},
                                              {{compute, 9}, {dram, 9}, {occupancy, 9}},
                                              {}}) {
        text += all_advice(judge(percentages, gpu.id, name).advice);
      }
    }
    const auto only_if = [&](bool has, std::initializer_list<std::string_view> words) {
      for (const std::string_view word : words) {
        CAPTURE(gpu.id, word);
        CHECK((has || text.find(word) == std::string::npos));
      }
    };
    const Architecture& arch = gpu.arch;
    only_if(arch.vendor == Vendor::nvidia,
            {"ncu ", "CUDA", "cuBLAS", "tensor core", "warp", "mma.sync", "shared memory"});
    only_if(arch.vendor == Vendor::amd, {"rocprof", "HIP", "hipblas", "LDS", "wavefront", "WMMA", "XCD"});
    only_if(arch.best_unit == MathUnit::mfma, {"MFMA"});
    only_if(arch.best_unit == MathUnit::wgmma, {"WGMMA"});
    only_if(arch.best_unit == MathUnit::tcgen05, {"tcgen05", "tensor memory"});
    only_if(arch.has_tma, {"TMA"});
    only_if(arch.has_async_copy, {"cp.async", "straight into LDS"});
    only_if(gpu.max_cluster_size > 1, {"cluster"});
    only_if(gpu.l2_partitions > 1, {"XCD"});
    for (const DType type : {DType::tf32, DType::bf16, DType::fp8, DType::fp4})
      only_if(gpu.supports(type), {name_of(type)});
  }
}

TEST_CASE("Every tier has its page") {
  for (std::size_t i = 0; i < kTierPages.size(); ++i) {
    CHECK(read_file(source_path(kTierPages[i].path)).starts_with("# Tier " + std::to_string(i + 1)));
  }
}

TEST_CASE("Without a prediction, a GEMM's headroom ends at what its card holds under the power limit") {
  const auto headroom = [](const std::string& device, double ops_per_s) {
    const SeenLaunch launch{.name = "gemm",
                            .gemm = GemmCall{.m = 8192, .n = 8192, .k = 8192, .dtype = DType::bf16},
                            .total_s = 2.0 * 8192 * 8192 * 8192 / ops_per_s};
    const Profile profile = find_profile(builtin_catalogue(), device).value();
    const auto diagnosis = diagnose(merge_captures({capture_of({launch})}), {.device = &profile});
    return diagnosis.value().kernels.at(0).headroom.value();
  };
  CHECK(headroom("h100-sxm", 0.79 * 989e12) < 0.1);
  CHECK(headroom("h20", 0.79 * 148e12) > 0.2);
}

}  // namespace
}  // namespace rooftile::test
