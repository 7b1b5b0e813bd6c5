#include "core/importers/timings/timings.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "core/commands/score/score.hpp"
#include "core/device/catalogue.hpp"
#include "rooftile/ops/estimator.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile {
namespace {

using Catch::Approx;
using test::fails_with;
using test::mentions;

Result<TimingFile> read(const std::string& text, const RowDefaults& defaults = {},
                        const char* device = "h100-sxm") {
  auto source = TextSource::open(memory_source(text)).value();
  return import_timings(source, defaults,
                        describe_gpu(find_profile(builtin_catalogue(), device)->device).value());
}

Timing only(const std::string& text, const RowDefaults& defaults = {}, const char* device = "h100-sxm") {
  return read(text, defaults, device).value().timings.at(0);
}

TEST_CASE("Every column of a table reaches the timing") {
  const Timing timing = only(
      "family,dtype,b_dtype,acc_dtype,out_dtype,layout,batch,groups,scales,accumulate,triton_release,form,m,"
      "n,k,"
      "BLOCK_SIZE_M,block_n,block_k,num_stages,warps,cluster_m,cluster_n,split_k,group_m,schedule,"
      "instruction,model,time_us\n"
      "CK,torch.float16,e4m3,fp16,fp32,cr,2,4,mx,yes,3.5,tma,100,200,300,64,128,32,3,8,2,1,4,16,compv3,"
      "16x16x32,llama,12.5\n",
      {}, "mi300x");
  CHECK(timing.family == Family::ck);
  CHECK(timing.problem == Problem{100,
                                  200,
                                  300,
                                  2,
                                  4,
                                  DType::fp16,
                                  DType::fp8,
                                  DType::fp16,
                                  DType::fp32,
                                  Layout::cr,
                                  {{}, kMxGroups},
                                  true});
  CHECK(timing.kernel == KernelOptions{.triton_release = {3, 5}, .form = KernelForm::tma});
  CHECK(timing.config ==
        Config{64, 128, 32, 3, 8, 2, 1, 4, 16, {.mainloop = Mainloop::compv3}, {16, 16, 32}});
  CHECK(timing.seconds == Approx(12.5e-6));
}

TEST_CASE("A row names its quantisation, and says how it was timed") {
  const std::string header = "family,m,n,k,time_us,dtype,b_dtype,quantises_a,copies\nlibrary,16,256,512,9,";
  const Problem block = only(header + "fp8-block,,true,6\n").problem;
  CHECK(block.scales == Scales::block);
  CHECK(block.quantises_a);
  CHECK(block.copies == 6);

  RowDefaults defaults;
  defaults.gemm.problem.quantises_a = make_arg(true);
  CHECK(only(header + "w8a8,,,\n", defaults).problem.quantises_a);
  CHECK_FALSE(only(header + "awq,,,\n", defaults).problem.quantises_a);

  // A BLAS call has the weights first.
  defaults.column_major = make_arg(true);
  defaults.gemm.problem.scales = make_arg(Scales::group);
  for (const char* types : {"w4a16,,,\n", "int4,bf16,,\n"}) {
    const Problem problem = only(header + types, defaults).problem;
    CHECK(problem.b_dtype == DType::int4);
    CHECK(problem.scales.of_b_alone());
  }
}

TEST_CASE("Timings of a family that the GPU cannot run are set aside, and other doubts are told") {
  const auto table = [](const std::string& family) {
    return "family,m,n,k,block_m,block_n,block_k,time_us\n" + family + ",512,512,512,128,128,64,9\n";
  };
  for (const auto& [family, device] : {std::pair("tensile", "h100-sxm"),
                                       {"ck", "l40s"},
                                       {"cutlass2", "mi300x"},
                                       {"cutlass3", "a100-sxm-80"},
                                       {"deepgemm", "l40s"}}) {
    CHECK(fails_with(read(table(family), {}, device),
                     "The " + std::string(family) + " family has no kernels for"));
  }
  CHECK(read(table("tensile"), {}, "mi300x").value().warnings.empty());

  const TimingFile mixed = read(table("tensile") + "triton,512,512,512,128,128,64,9\n").value();
  CHECK(mixed.timings.size() == 1);
  CHECK(mentions(mixed.warnings.at(0), "1 row skipped (line 2). The tensile family"));

  // Its shared memory is more than an L4 has.
  const TimingFile large = read(table("triton") + "triton,512,512,512,256,256,128,9\n", {}, "l4").value();
  CHECK(large.timings.size() == 2);
  CHECK(mentions(large.warnings.at(0), "1 row kept in doubt (line 3)"));
}

TEST_CASE("A scored row of a family that the GPU cannot run comes with a warning") {
  const std::string table = "family,m,n,k\ntriton,64,64,64\ntensile,64,64,64\n";
  auto source = TextSource::open(memory_source(table)).value();
  const auto estimator = make_estimator(find_profile(builtin_catalogue(), "l4").value(), builtin_model());
  CHECK(mentions(score_table(source, {}, estimator.value()).value().warnings.at(0),
                 "1 row cannot run on this GPU (line 3). The tensile family"));
}

TEST_CASE("A spreadsheet's numbers read as what they show") {
  const Timing timing = only("M;N;K;Block M;Triton release;Time (ms)\n4.096;32.000;1 024;128,0;3,5;1,25\n");
  CHECK(timing.problem == make_problem(4096, 32000, 1024, DType::bf16));
  CHECK(timing.config == Config{.block_m = 128});
  CHECK(timing.kernel.triton_release == Release{3, 5});
  CHECK(timing.seconds == Approx(1.25e-3));
}

TEST_CASE("Defaults fill only absent cells") {
  RowDefaults defaults;
  defaults.gemm.problem.dtype = type_arg(DType::fp8);
  defaults.gemm.kernel.family = make_arg(Family::cutlass3);
  const auto timings =
      read("m,n,k,dtype,family,time_us\n1,2,3,fp16,triton,1\n1,2,3,,NA,1\n", defaults).value().timings;
  CHECK(timings.at(0).problem == make_problem(1, 2, 3, DType::fp16));
  CHECK(timings.at(0).family == Family::triton);
  CHECK(timings.at(1).problem == make_problem(1, 2, 3, DType::fp8));
  CHECK(timings.at(1).family == Family::cutlass3);
  CHECK(read("m,n,k,time_us\n1,2,3,1\n", {}, "rtx2080ti")->timings.at(0).problem.dtype == DType::fp16);
}

TEST_CASE("Column-major rows are swapped, and the file says so") {
  RowDefaults defaults;
  defaults.column_major = make_arg(true);
  const std::string text =
      "m,n,k,layout,block_m,block_n,time_us\n1,2,3,TN,64,128,1\n1,2,3,NN,,,1\n1,2,3,NT,,,1\n1,2,3,TT,,,1\n";
  const TimingFile file = read(text, defaults).value();
  CHECK(file.timings.at(0).problem == make_problem(2, 1, 3, DType::bf16));
  CHECK(file.timings.at(0).config == Config{.block_m = 128, .block_n = 64});
  CHECK(file.timings.at(1).problem.layout == Layout::rr);
  CHECK(file.timings.at(2).problem.layout == Layout::cr);
  CHECK(file.timings.at(3).problem.layout == Layout::cc);
  CHECK(mentions(file.warnings.at(0), "m and n were swapped"));
  CHECK(fails_with(read(text), "--column-major"));
}

TEST_CASE("Rows without a time are skipped, with their lines") {
  const TimingFile file = read("m,n,k,time_us\n1,1,1,0\n1,1,1,5\n1,1,1,inf\n1,1,1,\n1,1,1,#DIV/0!\n").value();
  CHECK(file.timings.size() == 1);
  CHECK(file.rows_skipped == 4);
  CHECK(mentions(file.warnings.at(0), "4 rows skipped (lines 2, 4, 5 and 6)"));
  CHECK(fails_with(read("m,n,k,time_us\n1,1,1,0\n"), "No row holds a usable timing"));
}

TEST_CASE("A time that the GPU cannot reach is set aside, with its line") {
  const TimingFile file = read(
                              "m,n,k,time_us\n4096,4096,4096,200\n4096,4096,4096,1.33\n"
                              "1,128256,4096,30\n64,64,64,0.004\n1,4096,4096,4\n")
                              .value();
  CHECK(file.timings.size() == 2);  // The last one's weights may have stayed in L2.
  CHECK(mentions(file.warnings.at(0), "3 rows skipped (lines 3, 4 and 5). The time is shorter than the"));
  // Under the peak at the datasheet's clock, as a card that boosts is.
  CHECK(read("m,n,k,dtype,time_us\n8192,8192,8192,fp16,6000\n", {}, "rtx4090").value().warnings.empty());
}

TEST_CASE("A time of another GPU is set aside, and one of an unknown GPU is kept") {
  const std::string table =
      "m,n,k,time_us,gpu\n64,64,64,5,NVIDIA H100 80GB HBM3\n64,64,64,6,NVIDIA "
      "L40S\n64,64,64,7,0\n64,64,64,8,\n";
  const TimingFile file = read(table).value();
  CHECK(file.timings.size() == 3);
  CHECK(mentions(file.warnings.at(0), "(line 3). The column gpu says that it was timed on l40s"));
  CHECK(only(table, {}, "l40s").seconds == Approx(6e-6));
}

TEST_CASE("Each timing is read under its own header, in the file's one number style") {
  const TimingFile file =
      read("m;n;k;time_us\n4.096;512;64;1.330\nk;m;n;time_ms\n64;4.096;512;2\n64;4.096").value();
  REQUIRE(file.timings.size() == 2);
  CHECK(file.timings[0].problem == file.timings[1].problem);
  CHECK(file.timings[0].seconds == Approx(1330e-6));
  CHECK(file.timings[1].seconds == Approx(2e-3));
  CHECK(mentions(file.warnings.at(0), "(line 5). It has 2 cells"));
  CHECK(only("     M     N     K  time_us\n0  8.0  16.0  32.0     5.25\n").problem ==
        make_problem(8, 16, 32, DType::bf16));
  CHECK(only("(M, K, N),A,B,ms\n(8, 32, 16),fp8,fp8,1\n").problem == make_problem(8, 16, 32, DType::fp8));
}

TEST_CASE("A scored table has one header") {
  const auto estimator = make_estimator(find_profile(builtin_catalogue(), "l4").value(), builtin_model());
  const auto scored = [&](std::string_view table) {
    auto source = TextSource::open(memory_source(table)).value();
    return score_table(source, {}, estimator.value());
  };
  CHECK(mentions(scored("m,n,k\n1,2,3\nk,n,m\n6,5,4\n").value().csv, "\n4,5,6,"));
  CHECK(fails_with(scored("m,n,k\n1,2,3\nm,n,k,batch\n4,5,6,2\n"),
                   "Line 3: This header has the column \"batch\""));
}

TEST_CASE("A bad table names the line, the value and the fix") {
  CHECK(fails_with(read(""), "empty"));
  CHECK(fails_with(read("a,b\n1,2\n"), "columns m, n and k"));
  CHECK(fails_with(read("m,n,k,time_us\n"), "no rows"));
  CHECK(fails_with(read("m,n,k\n1,1,1\n"), "Add time_us"));
  CHECK(fails_with(read("m,n,k,M,time_us\n1,1,1,1,1\n"), "\"m\" and \"M\" mean the same"));
  CHECK(fails_with(read("m,n,k,time_us\n1,1,1,1\n\n1,0,1,1\n"), "Line 4: n is 0"));
  CHECK(fails_with(read("m,n,k,time_us\n1,1,,1\n"), "Line 2: k is missing"));
  CHECK(fails_with(read("m,n,k,time_us\n1,1,1,-3\n"), "Line 2: time_us is \"-3\""));
  CHECK(fails_with(read("m,n,k,time_us\n1,1,1,\"1,250\"\n"), "Line 2: time_us is \"1,250\", whose mark"));
  CHECK(fails_with(read("m,n,k,stages,time_us\n1,1,1,2.5,1\n"), "Line 2: stages is \"2.5\""));
  CHECK(fails_with(read("m,n,k,dtype,time_us\n1,1,1,fp17,1\n"), "Line 2: Unknown dtype \"fp17\""));
}

TEST_CASE("The CUTLASS profiler's rows take our conventions") {
  const TimingFile file =
      read(test::read_file(test::source_path("tests/commands/fixtures/profiler.gemm.csv"))).value();
  CHECK(file.format == "cutlass_profiler");
  REQUIRE(file.timings.size() == 4);
  CHECK(file.rows_skipped == 2);

  const Timing& hopper = file.timings[0];
  CHECK(hopper.family == Family::cutlass3);
  CHECK(hopper.problem == Problem{.m = 1024, .n = 2048, .k = 512, .out_dtype = DType::fp32});
  CHECK(config_text(hopper.config) ==
        "128x256x64 at 4 stages, cluster 2x1, stream_k_warpspecialized_cooperative_epi_tma");
  CHECK(hopper.seconds == Approx(25e-6));

  const Timing& pair = file.timings[1];
  CHECK(config_text(pair.config) == "128x128x128, cluster 2x1, 2sm");
  CHECK(pair.problem.dtype == DType::fp8);
  CHECK(pair.problem.batch == 3);

  const Timing& swapped = file.timings[2];
  Problem expected = make_problem(2048, 1024, 512, DType::tf32);
  expected.layout = Layout::rr;
  expected.accumulate = true;
  CHECK(swapped.family == Family::cutlass2);
  CHECK(swapped.problem == expected);
  CHECK(config_text(swapped.config) == "256x128x16 at 3 stages, 8 warps, split-K 2");

  CHECK(file.timings[3].family == Family::library);
  CHECK(file.timings[3].config == Config{});
}

TEST_CASE("A profiler file that has lost a column does not pass for a plain table") {
  std::string text = test::read_file(test::source_path("tests/commands/fixtures/profiler.gemm.csv"));
  text.replace(text.find("Status"), 1, "X");
  CHECK(fails_with(read(text), "lacks the column Status"));
}

TEST_CASE("A real run of the CUTLASS profiler reads whole") {
  const TimingFile file =
      read(test::read_file(test::shared_path("samples/cutlass_profiler/sm90_512.gemm.csv"))).value();
  REQUIRE(file.timings.size() == 78);
  CHECK(shape_text(file.timings[0].problem) == "512x512x512");
  CHECK(config_text(file.timings[0].config) == "128x256x64 at 4 stages, cluster 2x1");
  CHECK(file.timings[0].seconds == Approx(13.08e-6).epsilon(1e-3));
}

}  // namespace
}  // namespace rooftile
