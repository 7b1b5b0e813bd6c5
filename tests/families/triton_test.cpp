// Triton's candidates, and its resource rules against real compiles.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>
#include <sstream>

#include "core/base/names.hpp"
#include "core/device/catalogue.hpp"
#include "core/ops/gemm/families/families.hpp"
#include "core/ops/gemm/launch_check.hpp"
#include "tests/support/files.hpp"

namespace rooftile {
namespace {

using Catch::Matchers::ContainsSubstring;

// A problem and a kernel on the catalogue's first GPU of an architecture.
struct Setup {
  Gpu gpu;
  Problem problem = make_problem(4096, 4096, 4096, DType::bf16);
  KernelOptions kernel;

  explicit Setup(const std::string& arch) {
    const auto profiles = builtin_catalogue();
    const auto found =
        std::ranges::find(profiles, arch, [](const Profile& profile) { return profile.device.arch; });
    REQUIRE(found != profiles.end());
    gpu = describe_gpu(found->device).value();
  }

  [[nodiscard]] GemmDesc desc() const { return {gpu, problem, kernel}; }
  [[nodiscard]] Config config(std::string_view pins) const {
    return kTritonRules.complete(desc(), parse_pins(pins).value().values);
  }
  [[nodiscard]] Resources resources(std::string_view pins) const {
    return kTritonRules.resources(desc(), config(pins));
  }
  [[nodiscard]] Fit fit(std::string_view pins) const {
    return explain_launch(desc(), Family::triton, config(pins));
  }
  [[nodiscard]] std::vector<Config> candidates() const {
    std::vector<Config> configs;
    kTritonRules.list(desc(), configs);
    return configs;
  }
  [[nodiscard]] bool lists(std::string_view pins) const {
    return std::ranges::count(candidates(), config(pins)) == 1;
  }
};

// A row of triton_compiles.csv, which tests/compilers/triton_compile.py made. Its registers are 0 where no
// binary was built.
struct Compile {
  std::string row;
  Resources ours;
  std::int64_t shared_bytes = 0;
  int tensor_memory_columns = 0;
  int registers = 0;
  int spill_bytes = 0;
};

Compile read_compile(std::string row) {
  std::ranges::replace(row, ',', ' ');
  std::istringstream cells(row);
  const auto word = [&cells] {
    std::string text;
    cells >> text;
    return text;
  };
  const Release release = parse_release(word()).value();
  Setup setup(word());
  setup.kernel.triton_release = release;
  setup.kernel.form = find_name<KernelForm>(word()).value();
  Problem& problem = setup.problem;
  for (DType* type : {&problem.dtype, &problem.b_dtype, &problem.out_dtype})
    *type = parse_dtype(word()).value();
  problem.acc_dtype = default_acc_dtype(problem.math_dtype());
  problem.layout = find_name<Layout>(word()).value();
  problem.scales = find_name<Scales>(word()).value();
  Config config;
  int nonkdim = 0;
  Compile compile{.row = row, .ours = {}};
  cells >> problem.accumulate >> problem.m >> problem.n >> problem.k >> config.block_m >> config.block_n >>
      config.block_k >> config.stages >> config.warps >> config.split_k >> nonkdim >> compile.shared_bytes >>
      compile.tensor_memory_columns >> compile.registers >> compile.spill_bytes;
  REQUIRE(cells);
  config.instruction.m = config.instruction.n = static_cast<std::uint8_t>(nonkdim);
  compile.ours = kTritonRules.resources(setup.desc(), kTritonRules.complete(setup.desc(), config));
  return compile;
}

std::vector<Compile> read_compiles() {
  std::istringstream rows(test::read_file(test::source_path("tests/families/triton_compiles.csv")));
  std::string row;
  std::getline(rows, row);
  std::vector<Compile> compiles;
  while (std::getline(rows, row)) compiles.push_back(read_compile(row));
  return compiles;
}

TEST_CASE("Triton's compiled sizes lie within the stated doubt, and nearly all are exact") {
  const auto compiles = read_compiles();
  REQUIRE(compiles.size() > 150);
  int inexact = 0;
  for (const Compile& compile : compiles) {
    CAPTURE(compile.row, compile.ours.shared_bytes);
    CHECK(compile.shared_bytes >= compile.ours.shared_bytes - compile.ours.shared_error_below);
    CHECK(compile.shared_bytes <= compile.ours.shared_bytes + compile.ours.shared_error_above);
    CHECK(compile.tensor_memory_columns == compile.ours.tensor_memory_columns);
    CHECK(compile.ours.broken_rule == nullptr);
    inexact += compile.shared_bytes == compile.ours.shared_bytes ? 0 : 1;
  }
  CHECK(inexact <= 10);
}

TEST_CASE("Triton's registers are near those of real binaries") {
  std::vector<double> errors;
  for (const Compile& compile : read_compiles()) {
    if (compile.registers == 0) continue;
    CAPTURE(compile.row);
    const Resources& ours = compile.ours;
    errors.push_back(std::abs(std::min(ours.registers, ours.register_limit) - compile.registers) /
                     double(compile.registers));
    if (compile.spill_bytes > 256) CHECK(ours.registers > ours.register_limit);
  }
  REQUIRE(errors.size() > 30);
  std::ranges::sort(errors);
  CHECK(errors[errors.size() / 2] < 0.15);
}

TEST_CASE("spills never decide a Triton verdict") {
  const Setup a100("sm_80");
  const Fit crowded = a100.fit("256x256x32 stages=3 warps=4");
  CHECK(crowded.verdict == Verdict::fits);
  CHECK(crowded.spill_risk == SpillRisk::certain);
  const Resources usual = a100.resources("128x256x64 stages=3 warps=8");
  CHECK(usual.registers <= usual.register_limit);
}

TEST_CASE("a persistent kernel's epilogue lives beside its buffers (sgl-project/sglang#34486)") {
  Setup l40s("sm_89");
  CHECK(l40s.fit("128x256x64 stages=3 warps=8").verdict == Verdict::fits);
  l40s.kernel.form = KernelForm::persistent;
  const Fit fit = l40s.fit("128x256x64 stages=3 warps=8");
  CHECK(fit.shared_bytes == 106'496);
  CHECK(fit.verdict == Verdict::fails);
}

TEST_CASE("a persistent bf16 by fp8 kernel is not said to fit (triton-lang/triton#8773)") {
  Setup h100("sm_90");
  h100.problem.b_dtype = DType::fp8;
  h100.kernel.form = KernelForm::persistent;
  const Resources used = h100.resources("64x256x128 stages=4 warps=8");
  CHECK(used.shared_bytes + used.shared_error_above >= 263'356);
  CHECK(h100.fit("64x256x128 stages=4 warps=8").verdict == Verdict::borderline);
  h100.kernel.form = KernelForm::persistent_tma;
  CHECK(h100.fit("64x256x128 stages=4 warps=8").verdict == Verdict::fails);
}

TEST_CASE("Triton pipelines only what it knows to be aligned") {
  constexpr std::string_view kPins = "128x256x64 stages=4 warps=8";
  Setup l40s("sm_89");
  CHECK(l40s.fit(kPins).shared_bytes == 147'456);
  SECTION("as the user says") {
    l40s.kernel.divisible_by_16 = false;
    CHECK(l40s.fit("128x256x64 stages=4 warps=4").shared_bytes == 49'152);
    CHECK(l40s.fit(kPins).shared_bytes == 65'536);  // Unaligned stores need the whole tile as scratch.
    CHECK(l40s.resources(kPins).pipeline_stages == 1);
  }
  SECTION("only contiguous dimensions count") {
    l40s.problem.m = l40s.problem.n = 4097;
    CHECK(l40s.fit(kPins).shared_bytes == 147'456);
    l40s.problem.n = 4096;
    l40s.problem.k = 4097;
    CHECK(l40s.fit(kPins).shared_bytes == 49'152);
    CHECK(l40s.fit(kPins).verdict == Verdict::fits);
  }
  SECTION("a multiple of 16 bytes alone depends on the kernel") {
    l40s.problem.k = 4104;
    CHECK(l40s.fit(kPins).shared_bytes == 147'456);
    CHECK(l40s.fit(kPins).verdict == Verdict::borderline);
    CHECK_FALSE(l40s.lists(kPins));
  }
}

TEST_CASE("a persistent kernel takes two accumulators in tensor memory") {
  Setup b200("sm_100");
  CHECK(b200.fit("256x256x32 stages=3 warps=8").verdict == Verdict::fits);
  b200.kernel.form = KernelForm::persistent;
  CHECK(b200.fit("128x256x32 stages=3 warps=8").tensor_memory_columns == 512);
  CHECK_THAT(b200.fit("256x256x32 stages=3 warps=8").reason,
             ContainsSubstring("1,024 tensor-memory columns"));
}

TEST_CASE("a near miss is borderline in a Triton release that was not compiled") {
  Setup l40s("sm_89");
  for (const char* release : {"3.1", "3.7", "4.0"}) {
    l40s.kernel.triton_release = parse_release(release).value();
    CHECK(l40s.fit("64x64x32 stages=3").verdict == Verdict::fits);
    CHECK(l40s.fit("128x256x64 stages=3 warps=8").verdict == Verdict::borderline);
    CHECK(l40s.fit("128x128x32 stages=8").verdict == Verdict::borderline);
    CHECK(l40s.fit("128x256x64 stages=6 warps=8").verdict == Verdict::fails);
  }
}

TEST_CASE("Triton's instruction and warps follow the tile") {
  const auto plan = [](const std::string& arch, std::string_view pins) {
    const Resources used = Setup(arch).resources(pins);
    return std::string(name_of(used.unit)) + " " + std::to_string(used.warps_m) + "x" +
           std::to_string(used.warps_n);
  };
  CHECK(plan("sm_80", "128x256x64 warps=8") == "mma 2x4");
  CHECK(plan("sm_90", "64x256x64 warps=8") == "wgmma 4x2");
  CHECK(plan("sm_90", "128x128x64 warps=16") == "wgmma 8x2");
  CHECK(plan("sm_100", "128x256x64 warps=8") == "tcgen05 4x2");
  CHECK(plan("sm_100", "128x128x64 warps=16") == "mma 4x4");
  CHECK(plan("gfx942", "128x64x64 warps=4") == "mfma 2x2");
  Setup a100("sm_80");
  a100.problem = make_problem(4096, 4096, 4096, DType::fp32);
  CHECK(a100.resources("128x128x32").unit == MathUnit::vector);
}

TEST_CASE("a config that Triton refuses fails, and keeps a size") {
  Setup h100("sm_90");
  for (const char* pins :
       {"96x128x64", "128x128x8", "128x128x64 warps=3", "2048x1024x16", "128x128x64 warps=64",
        "1x1x1 stages=1 warps=1", "4096x4096x4096 stages=1000 warps=1000"}) {
    CAPTURE(pins);
    CHECK(h100.fit(pins).verdict == Verdict::fails);
    CHECK(h100.resources(pins).registers > 0);
  }
  CHECK(h100.fit("8x128x64").verdict == Verdict::fits);
  h100.kernel.triton_release = parse_release("3.4").value();
  CHECK_THAT(h100.fit("8x128x64").reason, ContainsSubstring("at least 16"));
  h100.kernel.form = KernelForm::tma;
  h100.problem.k = 4097;
  CHECK_THAT(h100.fit("128x128x64").reason, ContainsSubstring("multiple of 8"));
}

TEST_CASE("Triton says what it cannot compile") {
  const auto refusal = [](const Setup& setup) {
    return check_support(setup.desc(), Family::triton).error().message;
  };
  Setup a100("sm_80");
  CHECK(kTritonRules.supports(a100.desc()));
  a100.kernel.form = KernelForm::persistent_tma;
  CHECK_THAT(refusal(a100), ContainsSubstring("no TMA"));
  a100.kernel = {.triton_release = parse_release("3.4").value(), .divisible_by_16 = {}};
  a100.problem = make_problem(64, 64, 64, DType::fp64);
  CHECK_THAT(refusal(a100), ContainsSubstring("3.5 or later"));
  a100.problem = make_problem(64, 64, 64, DType::int4);
  CHECK_THAT(refusal(a100), ContainsSubstring("no int4"));
  Setup turing("sm_75");
  turing.problem = make_problem(64, 64, 64, DType::int8);
  CHECK_THAT(refusal(turing), ContainsSubstring("cutlass2"));
}

TEST_CASE("Triton's candidates are distinct, complete, legal and few") {
  for (const char* arch : {"sm_75", "sm_80", "sm_90", "sm_100", "gfx942", "gfx950", "gfx1201"}) {
    for (const auto [m, n, k] : {std::array{1, 1, 1},
                                 {1, 4096, 12288},
                                 {64, 16, 8192},
                                 {512, 512, 32768},
                                 {333, 777, 1111},
                                 {16384, 16384, 16384}}) {
      CAPTURE(arch, m, n, k);
      Setup setup(arch);
      setup.problem = make_problem(m, n, k, DType::fp16);
      auto configs = setup.candidates();
      CHECK(!configs.empty());
      CHECK(configs.size() < 8000);
      CHECK(std::ranges::all_of(configs, [&](const Config& config) {
        return config == kTritonRules.complete(setup.desc(), config) &&
               kTritonRules.resources(setup.desc(), config).broken_rule == nullptr;
      }));
      std::ranges::sort(configs);
      CHECK(std::ranges::adjacent_find(configs) == configs.end());
    }
  }
}

TEST_CASE("Triton's candidates include the configs that are known to win") {
  Setup l40s("sm_89");
  l40s.problem = make_problem(1, 4096, 12288, DType::fp8);
  CHECK(l40s.lists("16x32x1024 stages=3 warps=4"));  // sgl-project/sglang#34331
  CHECK_FALSE(l40s.lists("64x32x128"));
  l40s.problem.scales = Scales::block;
  CHECK(std::ranges::max(l40s.candidates(), {}, &Config::block_k).block_k == 128);

  Setup h100("sm_90");
  h100.problem = make_problem(16384, 16384, 2560, DType::bf16);
  CHECK(h100.lists("128x256x64 stages=3 warps=8"));
  CHECK(h100.lists("128x256x64 stages=3 warps=8 group_m=16"));
  CHECK(std::ranges::max(h100.candidates(), {}, &Config::split_k).split_k == 1);
  h100.problem = make_problem(64, 16, 8192, DType::bf16);
  CHECK(h100.lists("16x16x128 stages=3 warps=2 split_k=32"));

  CHECK(Setup("gfx942").lists("256x256x64 stages=2 warps=8 instruction=16"));
}

}  // namespace
}  // namespace rooftile
