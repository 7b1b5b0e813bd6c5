// What must hold of every library family, on every device.
#include <algorithm>
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "core/importers/timings/timings.hpp"
#include "tests/families/workbench.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

constexpr std::array kLibraries{Family::cutlass2, Family::cutlass3, Family::deepgemm, Family::ck,
                                Family::tensile};

// Sizes are multiples of 128, so that no alignment rules a problem out.
std::vector<Problem> varied_problems() {
  std::vector<Problem> problems;
  for (const DType type : all_of<DType>()) {
    if (type != DType::int32) problems.push_back(make_problem(1024, 2048, 4096, type));
  }
  for (const DType type : {DType::fp16, DType::bf16, DType::fp8}) {
    const auto vary = [&](auto Problem::* field, auto value) {
      problems.push_back(make_problem(8192, 7168, 2048, type));
      problems.back().*field = value;
    };
    vary(&Problem::m, 1);
    vary(&Problem::batch, 12);
    vary(&Problem::groups, 64);
    vary(&Problem::accumulate, true);
    vary(&Problem::layout, Layout::cr);
    vary(&Problem::b_dtype, type == DType::fp8 ? DType::fp4 : DType::int8);
    if (type != DType::fp8) continue;
    for (const Scaling scales : {Scales::block, Scales::group, Scales::mx}) vary(&Problem::scales, scales);
  }
  problems.push_back(make_problem(kMaxDimension, 1 << 30, 128, DType::fp16));
  return problems;
}

void check_list(const Workbench& bench) {
  const FamilyRules& rules = rules_of(bench.family);
  std::vector<Config> configs = bench.list();
  CHECK(configs.size() <= 4000);
  CHECK(std::ranges::any_of(configs, [&](const Config& config) {
    return launch_verdict(bench.desc(), config, rules.resources(bench.desc(), config)) == Verdict::fits;
  }));
  CHECK(std::ranges::all_of(
      configs, [&](const Config& config) { return rules.complete(bench.desc(), config) == config; }));
  std::ranges::sort(configs);
  CHECK(std::ranges::adjacent_find(configs) == configs.end());
}

TEST_CASE("A library lists distinct, complete configs of which some fit, or refuses with a way out") {
  const auto device = GENERATE("v100-sxm2", "rtx2080ti", "a100-sxm-80", "l40s", "h100-sxm", "b200", "b300",
                               "gb10", "mi250x-gcd", "mi300x", "mi355x", "rx7900xtx", "rx9070xt", "gfx1250");
  for (const Family family : kLibraries) {
    Workbench bench(family, device, {});
    for (const Problem& problem : varied_problems()) {
      if (!check_types(bench.gpu, problem)) continue;
      bench.problem = problem;
      CAPTURE(device, name_of(family), shape_text(problem), name_of(problem.dtype), name_of(problem.b_dtype),
              name_of(problem.scales), name_of(problem.layout), problem.groups, problem.batch);
      if (const std::string refusal = bench.refusal(); !refusal.empty()) {
        CHECK(refusal.find(". ") != std::string::npos);  // A second sentence follows the cause.
      } else {
        check_list(bench);
      }
    }
  }
}

TEST_CASE("Absurd configs get resources that the model can divide by") {
  constexpr std::array<std::int16_t, 10> kValues{0, 1, 2, 3, 8, 24, 64, 256, 1000, 32767};
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  const std::vector<Problem> problems = varied_problems();
  for (const char* device : {"rtx2080ti", "h100-sxm", "b200", "rtx5090", "mi300x", "gfx1250"}) {
    for (const Family family : kLibraries) {
      Workbench bench(family, device, {});
      int faults = 0;
      for (int trial = 0; trial < 1000; ++trial) {
        bench.problem = problems[random() % problems.size()];
        Config config;
        for (const Parameter parameter : all_of<Parameter>()) {
          if (const auto field = field_of(parameter)) config.*field = kValues.at(random() % kValues.size());
        }
        config.schedule = {.mainloop = static_cast<Mainloop>(random() % 9),
                           .staged_epilogue = random() % 2 == 0,
                           .swap_ab = random() % 4 == 0};
        if (random() % 4 == 0)
          config.instruction = {.m = 255, .n = 1, .k = static_cast<std::uint8_t>(random())};
        config = rules_of(family).complete(bench.desc(), config);
        const Resources used = rules_of(family).resources(bench.desc(), config);
        const auto least =
            std::min<std::int64_t>({used.shared_bytes + 1, used.threads, used.registers, used.register_limit,
                                    used.warps_m, used.warps_n, used.pipeline_stages, config.block_k});
        if (least < 1) ++faults;
      }
      CAPTURE(device, name_of(family));
      CHECK(faults == 0);
    }
  }
}

TEST_CASE("No config that was really timed is judged to fail") {
  const auto [set, device] = GENERATE(table<std::string, std::string>({{"cutlass2-rtx2080ti", "rtx2080ti"},
                                                                       {"cutlass3-h100", "h100-sxm"},
                                                                       {"cutlass3-b200", "b200"},
                                                                       {"tensile-mi250x", "mi250x-gcd"},
                                                                       {"tensile-mi350x", "mi350x"}}));
  const std::string text = read_file(shared_path("truth/sweeps/" + set + ".csv"));
  Workbench bench(Family::cutlass2, device, {});
  auto source = TextSource::open(memory_source(text)).value();
  const TimingFile file = import_timings(source, {}, bench.gpu).value();
  REQUIRE(file.timings.size() > 600);
  for (const Timing& timing : file.timings) {
    bench.problem = timing.problem;
    const Config config = rules_of(timing.family).complete(bench.desc(), timing.config);
    const Fit fit = explain_launch(bench.desc(), timing.family, config);
    if (fit.verdict == Verdict::fails) FAIL(set << ": " << config_text(config) << " " << fit.reason);
  }
}

}  // namespace
}  // namespace rooftile::test
