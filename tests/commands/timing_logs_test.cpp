// Timings from the logs of the CUTLASS profiler, TorchInductor and Triton.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "core/commands/score/score.hpp"
#include "core/device/catalogue.hpp"
#include "core/importers/recognise.hpp"
#include "core/importers/timings/timings.hpp"
#include "rooftile/ops/estimator.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

using Catch::Approx;

std::string seed(const std::string& name) { return read_file(source_path("tests/fuzz/seeds/" + name)); }

const Estimator& h100() {
  static const Estimator estimator =
      make_estimator(find_profile(builtin_catalogue(), "h100-sxm").value(), builtin_model()).value();
  return estimator;
}

Result<TimingFile> log_timings(const std::string& text, const RowDefaults& defaults = {}) {
  auto source = TextSource::open(memory_source(text)).value();
  return import_timings(source, defaults, h100().gpu);
}

std::string notes_of(const TimingFile& file) {
  std::string all;
  for (const std::string& warning : file.warnings) all += warning + "\n";
  return all;
}

std::string with(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.rfind(from), from.size(), to);
}

TEST_CASE("The CUTLASS profiler's console gives what its CSV does, and the two together count once") {
  const std::string console = seed("tables/cutlass-console");
  const std::size_t start = console.find("cutlass3x");
  const std::string csv =
      "Problem,Provider,OperationKind,Operation,Disposition,Status,m,n,k,A,B,C,D,accum,cta_m,cta_n,cta_k,"
      "cluster_m,"
      "cluster_n,stages,Runtime,GFLOPs\n1,CUTLASS,gemm," +
      console.substr(start, console.find('\n', start) - start) +
      ",not_verified,success,1024,2048,14336,f16:row,f16:column,f16:column,f16:column,f32,128,256,64,2,1,4,0."
      "125,9\n";
  const Timing wanted = log_timings(csv).value().timings.at(0);
  const std::string ending = "\n=============================\n\nCSV Results:\n\n" + csv;
  for (const std::string& text :
       {console, console + ending, with(console, "CUTLASS", "\x1b[1;37mCUTLASS\x1b[0m")}) {
    const TimingFile file = log_timings(text).value();
    REQUIRE(file.timings.size() == 1);
    CHECK(file.timings[0].problem == wanted.problem);
    CHECK(file.timings[0].config == wanted.config);
    CHECK(file.timings[0].seconds == Approx(125e-6));
    CHECK(file.rows_skipped == 0);
  }
  // A run whose block is missing.
  CHECK(log_timings(console + with(ending, "0.125", "0.25")).value().timings.size() == 2);

  auto source = TextSource::open(memory_source(console)).value();
  CHECK(mentions(score_table(source, {}, h100()).value().csv, ",Runtime,predicted_us,"));
}

TEST_CASE("A run on the CUTLASS profiler's console that failed, is wrapped or is cut off is set aside") {
  const std::string run = seed("tables/cutlass-console");
  for (const std::string& bad :
       {with(run, "14336", "14\n336"), with(run, "--k=", "--\nk="),
        with(run, "_cooperative", "_coop\nerative"), with(run, "f16:row", "f\n16:row"),
        with(run, "0.125", "0.1\n25"), with(run, "Not verified", "Incorrect"), run.substr(0, run.find("336")),
        run.substr(0, run.find("25  ms")), run.substr(0, run.find("Runtime"))}) {
    const TimingFile file = log_timings(run + bad).value();
    CHECK(file.timings.size() == 1);
    CHECK(mentions(notes_of(file), "1 row skipped (line 30)"));
  }
  CHECK(log_timings(with(run, " --k=", "\n--k=")).value().timings.at(0).problem.k == 14336);
}

TEST_CASE("Each kernel of an Inductor block is a timing, however much is logged before it") {
  std::string talk;
  while (talk.size() < 2 * kOpeningBytes) talk += "compiling, 50% done\n";
  RowDefaults defaults;
  defaults.column_major = make_arg(true);
  const TimingFile file = log_timings(talk + seed("tables/inductor"), defaults).value();
  CHECK(file.format == "inductor_autotune");
  REQUIRE(file.timings.size() == 4);
  Problem problem = make_problem(512, 2048, 1024, DType::fp16);
  problem.layout = Layout::rr;
  for (const Timing& timing : file.timings) CHECK(timing.problem == problem);
  CHECK(file.timings[0].family == Family::library);
  CHECK(file.timings[1].family == Family::triton);
  CHECK(file.timings[1].config ==
        Config{.block_m = 64, .block_n = 128, .block_k = 32, .stages = 3, .warps = 4, .group_m = 8});
  CHECK(file.timings[1].seconds == Approx(25e-6));
  CHECK(file.timings[2].kernel.form == KernelForm::persistent_tma);
  CHECK(file.timings[3].family == Family::cutlass3);
  CHECK(tile_text(file.timings[3].config) == "128x256x64");
  CHECK(file.timings[3].config.schedule.mainloop == Mainloop::cooperative);
}

TEST_CASE("An Inductor block without types takes the option's, and says so") {
  RowDefaults defaults;
  defaults.gemm.problem.dtype = type_arg(DType::fp16);
  const TimingFile file =
      log_timings(
          "AUTOTUNE bmm(4x64x32, 4x32x128)\n"
          "  BLOCK_K=32, BLOCK_M=64, BLOCK_N=64, num_stages=0, num_warps=4 0.0100 ms 100.0%\n"
          "  triton_bmm_3 0.0200 ms 50.0%\n  decompose_k_mm_2_split_1 0.0400 ms 25.0% k_split=2\n",
          defaults)
          .value();
  REQUIRE(file.timings.size() == 1);
  CHECK(file.timings[0].problem.dtype == DType::fp16);
  CHECK(file.timings[0].problem.batch == 4);
  CHECK(file.timings[0].config == Config{.block_m = 64, .block_n = 64, .block_k = 32, .warps = 4});
  CHECK(mentions(notes_of(file), "no types"));
  CHECK(mentions(notes_of(file), "(line 3). The log does not give this kernel's config"));
  CHECK(file.rows_skipped == 2);
}

TEST_CASE("Wrapped, cut or mixed lines of an Inductor log are set aside") {
  const std::string log = seed("tables/inductor");
  for (const std::string& bad :
       {with(log, "num_warps=16", "num_warps=1\n6"), with(log, "BLOCK_M=128", "BLOCK_M=1\n28"),
        log.substr(0, log.find("6\n  cutlass")), log.substr(0, log.find("00 ms 50")),
        log.substr(0, log.find("on_mm_pers"))}) {
    const TimingFile file = log_timings(bad).value();
    CHECK(mentions(notes_of(file), "1 row skipped (line 6)"));
  }
  for (const std::string& bad : {with(log, "1024x2048", "1024x20\n48"), with(log, "[2048, 1]", "[2048, \n1]"),
                                 with(log, " torch.float16\n", "\ntorch.float16\n")})
    CHECK(fails_with(log_timings(bad), "4 rows skipped"));

  const TimingFile mixed =
      log_timings(
          "AUTOTUNE mm(64x64, 64x64)\n  mm 0.0100 ms 100.0%\nAUTOTUNE mm(64x4096, 4096x64)\n"
          "  mm 0.0300 ms 100.0%\n  triton_mm_1 0.0200 ms 50.0% BLOCK_K=32, BLOCK_M=64, BLOCK_N=64, "
          "num_warps=4\n")
          .value();
  CHECK(mentions(notes_of(mixed), "(line 5). The lines of several processes"));
}

TEST_CASE("Triton's cached timings are read, joined end to end too") {
  std::string cache = seed("tables/triton-cache");
  cache.pop_back();
  const TimingFile file = log_timings(cache + with(cache, "512,", "\"768\",")).value();
  CHECK(file.format == "triton_autotune");
  REQUIRE(file.timings.size() == 2);
  Problem problem = make_problem(512, 2048, 1024, DType::fp16);
  problem.out_dtype = DType::fp32;
  CHECK(file.timings[0].problem == problem);
  CHECK(file.timings[0].config ==
        Config{.block_m = 64, .block_n = 128, .block_k = 32, .stages = 3, .warps = 4, .group_m = 8});
  CHECK(file.timings[0].seconds == Approx(25e-6));
  CHECK(file.timings[1].problem.m == 768);
  CHECK(file.rows_skipped == 2);
  CHECK(mentions(notes_of(file), "--autotune-key"));
  CHECK(mentions(notes_of(log_timings(cache.substr(0, cache.rfind("256"))).value()), "cut off"));
}

TEST_CASE("A Triton key's first type is the output's if it is wider than the two that follow") {
  const auto problem_of_types = [](std::string_view types) {
    const std::string_view seeded = R"("torch.float16", "torch.float16", "torch.float32")";
    return log_timings(with(seed("tables/triton-cache"), seeded, types)).value().timings.at(0).problem;
  };
  const Problem first = problem_of_types(R"("torch.float16", "torch.float8_e4m3fn", "torch.float8_e4m3fn")");
  CHECK(first == problem_of_types(R"("torch.float8_e4m3fn", "torch.float8_e4m3fn", "torch.float16")"));
  CHECK((first.dtype == DType::fp8 && first.out_dtype == DType::fp16));
  CHECK(problem_of_types(R"("torch.float16", "torch.int8", "torch.float16")").b_dtype == DType::int8);
}

TEST_CASE("A Triton key that is not three numbers must be named") {
  const std::string cache = with(seed("tables/triton-cache"), "512,", "2, 7, 512,");
  CHECK(fails_with(log_timings(cache), "\"2, 7, 512, 2048, 1024\". Give --autotune-key"));
  RequestForm<RowDefaults> form;
  REQUIRE(form.fields["autotune_key"].read("batch,mode,N,K,M"));
  const Problem problem = log_timings(cache, form.args).value().timings.at(0).problem;
  CHECK(shape_text(problem) == "1024x512x2048");
  CHECK(problem.batch == 2);
  CHECK(fails_with(
      log_timings("Triton autotuning for function f finished after 2s; best config selected: BM: 32"),
      "TRITON_CACHE_AUTOTUNING=1"));
}

TEST_CASE("A dropped log or report goes to the views that read it, the best first") {
  using enum FileKind;
  using Kinds = std::vector<FileKind>;
  CHECK(recognise_kinds(seed("tables/cutlass-console")) == Kinds{timings, workload});
  CHECK(recognise_kinds(seed("tables/inductor")) == Kinds{workload, timings});
  CHECK(recognise_kinds(seed("tables/triton-cache")) == Kinds{timings});
  CHECK(recognise_kinds(seed("profilers/key-averages")) == Kinds{profiler, workload});
  for (const std::string name : {"nsys-trace-text", "nsys-trace-json", "rocprofv3-json"})
    CHECK(recognise_kinds(seed("profilers/" + name)) == Kinds{profiler});
}

TEST_CASE("The sample Inductor logs give a timing for each kernel with a config") {
  for (const auto& [name, count] :
       {std::pair("l40s_square_and_skinny.log", 7U), {"vllm_mm_8x2048x3072.log", 10U}}) {
    const std::string text = read_file(shared_path(std::string("samples/inductor_autotune/") + name));
    CHECK(log_timings(text).value().timings.size() == count);
  }
}

}  // namespace
}  // namespace rooftile::test
