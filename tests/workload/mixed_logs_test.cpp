// Logs with several kinds of record.
#include <catch2/catch_test_macros.hpp>

#include "tests/support/files.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

// Each is a call of `rows`x64x32 in fp16, as one tool logs it.
std::string command(int rows) { return fmt::format("hipblaslt-bench -m 64 -n {} -k 32 --transA T\n", rows); }

std::string result(int rows) {
  return fmt::format("transA,transB,m,n,k,a_type,hipblaslt-Gflops,us\nT,N,64,{},32,f16_r,1,5\n", rows);
}

std::string yaml(int rows, std::string_view more = "") {
  return fmt::format("- {{ function: matmul, M: 64, N: {}, K: 32, transA: T, transB: N, a_type: f16_r{} }}\n",
                     rows, more);
}

std::string profile(int rows, int calls) { return yaml(rows, fmt::format(", call_count: {}", calls)); }

std::string lt(std::string_view library, int rows) {
  return fmt::format(
      "[2024-01-01 00:00:00][{0}][7][Trace][{0}Matmul] A=0X1 Adesc=[type=R_16F rows=32 cols=64] B=0X2 "
      "Bdesc=[type=R_16F rows=32 cols={1}] Ddesc=[type=R_16F rows=64 cols={1}] "
      "computeDesc=[computeType=COMPUTE_32F transa=OP_T] beta=0\n",
      library, rows);
}

std::string cublas(int rows) {
  return fmt::format(
      "I! cuBLAS (v12.4) function cublasStatus_t cublasGemmEx(cublasHandle_t, int) called:\n"
      "i!  transa: type=cublasOperation_t; val=CUBLAS_OP_T(1)\n"
      "i!  transb: type=cublasOperation_t; val=CUBLAS_OP_N(0)\n"
      "i!  m: type=int; val=64\ni!  n: type=int; val={}\ni!  k: type=int; val=32\n"
      "i!  Atype: type=cudaDataType_t; val=CUDA_R_16F(2)\ni!Process=1; GPU=0; MathMode=CUBLAS_DEFAULT_MATH\n",
      rows);
}

std::string tunable(int rows) { return fmt::format("GemmTunableOp_Half_TN,tn_64_{}_32,Default,0.5\n", rows); }

std::string inductor(int rows) {
  return fmt::format(
      "AUTOTUNE mm({}x32, 32x64)\nstrides: [32, 1], [1, 32]\ndtypes: torch.float16, torch.float16\n"
      "  triton_mm_1 0.0480 ms 100.0% BLOCK_K=32, BLOCK_M=16, BLOCK_N=32, num_stages=2, num_warps=2\n",
      rows);
}

Lines sorted_shapes(const WorkloadInput& input) {
  Lines lines = shapes_in(input);
  std::ranges::sort(lines);
  return lines;
}

TEST_CASE("A table under a log's records counts too") {
  for (const std::string& first :
       {command(8), result(8), profile(8, 1), lt("cublasLt", 8), tunable(8), inductor(8)}) {
    CAPTURE(first);
    CHECK(sorted_shapes(reading(first + "M,N,K,dtype\n9,64,32,fp16\n")) ==
          Lines{"8x64x32 fp16 rc x1", "9x64x32 fp16 rc x1"});
  }
}

TEST_CASE("Any two kinds of record in one file both count") {
  const auto kinds = [](int rows) {
    return Lines{command(rows),        result(rows),          profile(rows, 1),
                 lt("cublasLt", rows), lt("HIPBLASLT", rows), cublas(rows),
                 tunable(rows),        inductor(rows),        fmt::format("{}x64x32 fp16\n", rows)};
  };
  for (const std::string& first : kinds(8)) {
    for (const std::string& second : kinds(9)) {
      CAPTURE(first, second);
      const WorkloadInput input = reading(first + second);
      CHECK(sorted_shapes(input) == Lines{"8x64x32 fp16 rc x1", "9x64x32 fp16 rc x1"});
      CHECK(input.skipped.empty());
    }
  }
}

TEST_CASE("A call that a log has twice counts once, and no other is dropped") {
  const auto calls = [](const std::string& log) {
    const WorkloadInput input = reading(log);
    CHECK(input.shapes.size() == 1);
    return input.calls;
  };
  const std::string hip = lt("HIPBLASLT", 8);
  const std::string cuda = lt("cublasLt", 8);
  CHECK(calls(command(8) + result(8)) == 1);
  CHECK(calls(command(8) + command(8) + result(8) + result(8)) == 2);
  CHECK(calls(command(8) + command(8) + result(8)) == 2);
  CHECK(calls("40 " + command(8) + result(8)) == 40);
  CHECK(calls(result(8) + command(8)) == 2);
  CHECK(calls(yaml(8) + result(8)) == 1);
  CHECK(calls(hip + command(8) + hip + command(8)) == 2);
  CHECK(calls(cublas(8) + cuda + cuda + cublas(8) + cuda) == 3);
  CHECK(calls(cuda + command(8)) == 2);
  CHECK(calls(tunable(8) + command(8) + inductor(8)) == 3);

  // A profile is printed at exit, so it sums only the calls above it.
  CHECK(calls(command(8) + hip + command(8) + hip + profile(8, 2)) == 2);
  CHECK(calls(command(8) + profile(8, 40)) == 40);
  CHECK(calls(profile(8, 40) + command(8)) == 41);
  CHECK(calls(profile(8, 40) + result(8)) == 41);
  CHECK(calls(command(8) + profile(8, 1) + profile(8, 5)) == 6);

  const WorkloadInput timed = reading(command(8) + result(8));
  CHECK(timed.shapes.at(0).measured);
  CHECK(timed.skipped.at(0).reason == "It is the same call as that on line 3, which is counted.");
  CHECK(reading("hipblaslt-bench -m 64 -n 8 -k 32 --transA T -r bf16_r\n" + result(8)).shapes.size() == 2);
}

TEST_CASE("A sample profile and a command give the same shapes in one file as in two") {
  const std::string first = read_file(shared_path("samples/hipblaslt_log/llama31_8b_profile.yaml"));
  const std::string second = read_file(shared_path("samples/hipblaslt_log/log_mask_32_line.log"));
  const auto apart = read_workload(std::vector{memory_file("a", first), memory_file("b", second)},
                                   workload_query("mi300x", ""));
  CHECK(apart.value().shapes.size() == 16);
  CHECK(shapes_in(reading(first + "\n" + second)) == shapes_in(*apart));
}

}  // namespace
}  // namespace rooftile::test
