// tests/compilers/check-cutlass compares many more sizes with nvcc's.
#include <algorithm>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/ops/gemm/exports/writers.hpp"
#include "tests/families/workbench.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string exported(const Workbench& bench, std::string_view config) {
  REQUIRE(bench.failure(config).empty());
  const std::vector<ChosenConfig> chosen{{.config = bench.config(config), .remark = "a remark"}};
  return write_cutlass({{.configs = chosen}, bench.desc(), bench.family, {}})->files.front().text;
}

TEST_CASE("A 2.x kernel holds its stages, or its epilogue if that is larger") {
  const Workbench bench(Family::cutlass2, "l40s", cube(DType::bf16));
  CHECK(bench.fit("128x256x32 stages=3").shared_bytes == 73'728);
  CHECK_THAT(bench.failure("128x256x64 stages=3"), ContainsSubstring("147,456"));
  CHECK(bench.fit("128x128x32 stages=2 warps=16").shared_bytes == 34'816);  // 64 rows of 136 floats.
  CHECK(bench.config("128x256x32").warps == 8);
  CHECK(bench.config("16x64x32").warps == 2);
}

TEST_CASE("2.x kernels narrow their loads to suit the problem") {
  Workbench bench(Family::cutlass2, "a100-sxm-80", make_problem(512, 512, 1002, DType::fp16));
  CHECK(bench.resources("128x128x32 stages=3").a_alignment == 2);
  bench.problem.k = 1001;
  CHECK_THAT(bench.failure("128x128x32 stages=3"), ContainsSubstring("pad it to 1,002"));
  CHECK(bench.failure("128x128x32 stages=2").empty());
  CHECK_THAT(bench.failure("32x128x64 stages=2 warps=2"), ContainsSubstring("64 loads"));
}

TEST_CASE("2.x kernels say what they cannot build") {
  const Workbench turing(Family::cutlass2, "rtx2080ti", cube(DType::fp16));
  CHECK_THAT(turing.failure("128x128x32 stages=3"), ContainsSubstring("sm_80"));
  CHECK_THAT(turing.failure("128x96x32"), ContainsSubstring("powers of two"));
  CHECK_THAT(turing.failure("128x128x128"), ContainsSubstring("block_k"));
  CHECK_THAT(turing.failure("32x128x32 warps=8"), ContainsSubstring("fewer warps"));
}

TEST_CASE("3.x kernels on Hopper take the stages that CUTLASS's builder would") {
  Workbench bench(Family::cutlass3, "h100-sxm", cube(DType::fp16));
  CHECK(bench.config("128x128x64 schedule=warpspecialized_cooperative_epi_nosmem").stages == 7);
  CHECK(bench.config("128x128x64 schedule=warpspecialized_cooperative_epi_tma").stages == 6);
  CHECK(bench.config("64x16x64 schedule=warpspecialized").stages == 22);
  CHECK(bench.config("64x128x64").schedule == Schedule{.mainloop = Mainloop::pingpong});
  CHECK(bench.config("128x128x64").schedule == Schedule{.mainloop = Mainloop::cooperative});
  CHECK(bench.fit("128x128x64 schedule=cpasync_warpspecialized").threads == 384);
  CHECK(bench.fit("256x256x64 schedule=warpspecialized_cooperative").spill_risk == SpillRisk::certain);
  CHECK_THAT(bench.failure("64x128x64 schedule=warpspecialized_cooperative"), ContainsSubstring("128"));
  CHECK_THAT(bench.failure("64x128x64 schedule=warpspecialized_pingpong split_k=2"),
             ContainsSubstring("split k"));
  CHECK_THAT(bench.failure("128x128x64 schedule=2sm"), ContainsSubstring("schedule"));
}

TEST_CASE("3.x kernels on Hopper fall back on cp.async, and put a narrow operand first") {
  Workbench bench(Family::cutlass3, "h100-sxm", make_problem(512, 512, 1002, DType::bf16));
  CHECK(std::ranges::all_of(bench.list(), [](const Config& config) { return config.schedule.cp_async; }));
  bench.problem = cube(DType::bf16);
  bench.problem.b_dtype = DType::int4;
  CHECK(std::ranges::all_of(bench.list(), [](const Config& config) { return config.schedule.swap_ab; }));
  CHECK(bench.resources("16x128x64").b_alignment == 32);
}

TEST_CASE("Under 2sm a block holds half of B") {
  const Workbench bench(Family::cutlass3, "b200", cube(DType::bf16));
  const Config pair = bench.config("block_m=128 block_n=256 schedule=2sm");
  CHECK(config_text(pair) == config_text(bench.config("128x256x64 stages=6 warps=8 cluster=2x1")));
  CHECK(bench.config("128x256x64 schedule=1sm").stages == 4);
  CHECK(bench.fit("128x64x64").tensor_memory_columns == 512);
  CHECK_THAT(bench.failure("256x256x64 schedule=2sm"), ContainsSubstring("half of CUTLASS's tile"));
  CHECK_THAT(bench.failure("128x256x64 schedule=2sm cluster=1x2"), ContainsSubstring("even cluster_m"));
}

TEST_CASE("3.x refuses the GPUs and types that its builders lack") {
  CHECK_THAT(Workbench(Family::cutlass3, "a100-sxm-80", cube(DType::bf16)).refusal(),
             ContainsSubstring("Use cutlass2"));
  CHECK_THAT(Workbench(Family::cutlass3, "rtx5090", cube(DType::bf16)).refusal(),
             ContainsSubstring("only fp8 and fp4"));
  CHECK_THAT(Workbench(Family::cutlass3, "gb10", cube(DType::fp8)).failure("128x128x128 cluster=2x1"),
             ContainsSubstring("multicast"));
}

TEST_CASE("The 2.x export swaps the profiler's operands, but not its tile") {
  Workbench bench(Family::cutlass2, "a100-sxm-80", make_problem(512, 1024, 2048, DType::bf16));
  bench.problem.layout = Layout::rr;
  const std::string text = exported(bench, "128x256x32 stages=3 split_k=2");
  CHECK_THAT(text, ContainsSubstring("WarpShape = cutlass::gemm::GemmShape<64, 64, 32>"));
  CHECK_THAT(text,
             ContainsSubstring("--kernels='cutlass_tensorop_bf16_s16816gemm_bf16_128x256_32x3_nn_align8'"));
  CHECK_THAT(text, ContainsSubstring("--m=1024 --n=512 --k=2048 --beta=0 --split_k_slices=2"));
}

TEST_CASE("The 3.x export gives a 2sm tile for the pair") {
  const std::string text =
      exported({Family::cutlass3, "b200", cube(DType::bf16)}, "128x128x64 cluster=2x1 schedule=2sm");
  CHECK_THAT(text, ContainsSubstring("cute::Shape<cute::Int<256>, cute::Int<128>, cute::Int<64>>"));
  CHECK_THAT(text,
             ContainsSubstring(
                 "cutlass3x_sm100_tensorop_gemm_bf16_bf16_f32_void_bf16_256x128x64_2x1x1_0_tnt_align8_2sm"));
  CHECK_THAT(text, ContainsSubstring("--raster_order=along_n --swizzle_size=4"));
}

TEST_CASE("The 3.x export transposes a swapped config, and only that") {
  const Workbench bench(Family::cutlass3, "h100-sxm", make_problem(13, 4096, 2048, DType::bf16));
  const std::string swapped =
      exported(bench, "16x128x64 cluster=1x2 schedule=warpspecialized_cooperative_epi_tma");
  CHECK_THAT(swapped, ContainsSubstring("_128x16x64_2x1x1_0_tnn_align8_warpspecialized_cooperative_epi_tma"));
  CHECK_THAT(swapped, ContainsSubstring("--m=4096 --n=13 "));
  CHECK_THAT(swapped,
             ContainsSubstring("cutlass::bfloat16_t, cutlass::layout::ColumnMajor, 8, EpilogueSchedule"));
  const std::string plain = exported(bench, "64x32x64 schedule=warpspecialized_pingpong_epi_tma");
  CHECK_THAT(plain, ContainsSubstring("_64x32x64_1x1x1_"));
  CHECK_THAT(plain, ContainsSubstring("--m=16 --n=4096 "));
}

}  // namespace
}  // namespace rooftile::test
