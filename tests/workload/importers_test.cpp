#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/commands/workload/carried.hpp"
#include "core/importers/recognise.hpp"
#include "tests/support/files.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

using Catch::Approx;
using Numbers = std::vector<std::int64_t>;

TEST_CASE("A plain table is row-major, and its repeats merge") {
  const std::string table =
      "Shapes of the day\nM;N;K;dtype;count\n8;64;32;fp16;2\n8;64;32;torch.float16;3\n8;64;32;;1\n";
  const WorkloadInput input = reading(table, "dtype=fp8");
  CHECK(shapes_in(input) == Lines{"8x64x32 fp16 rc x5", "8x64x32 fp8 rc x1"});
  CHECK(input.rows_read == 3);
  CHECK(any_mentions(input.notes, "1 record with no type, taken as fp8"));
  CHECK(shapes_in(reading("m,n,k\n8,64,32\n", "column_major=true")) == Lines{"64x8x32 bf16 rc x1"});
  CHECK(shapes_in(reading("shape,B\n8x64x32,4\n")) == Lines{"4 of 8x64x32 bf16 rc x1"});
}

TEST_CASE("A bad row is skipped with its line and reason, and the others stay") {
  const WorkloadInput input = reading(
      "m,n,k,dtype,calls\n0,1,1,,\n1,x,1,,\n1,1\n1,1,1,fp6,\n1,1,4294967296,,\n1,1,1,fp16,0\n1,1,1,fp16,1,9\n"
      "2,3,4,,\n");
  CHECK(shapes_in(input) == Lines{"2x3x4 bf16 rc x1"});
  CHECK(skipped_lines(input) == Numbers{2, 3, 4, 5, 6, 7, 8});
  CHECK(mentions(input.skipped[3].reason, "\"fp6\" is not modelled"));
  CHECK(mentions(input.skipped[4].reason, "2^31 - 1"));
  CHECK(fails_with(try_reading("m,n,k\n0,1,1\n"), "Line 2: m is 0"));
  CHECK(fails_with(try_reading("m,n,k,M\n1,1,1,2\n"), "Two columns"));
}

TEST_CASE("A column about the kind of call does not hide a row") {
  CHECK(shapes_in(reading("type,function,M,N,K,dtype\nfwd,aten::linear,8,64,32,fp16\n")) ==
        Lines{"8x64x32 fp16 rc x1"});
  CHECK(shapes_in(reading("type,M,N,K\nfp8,8,64,32\n")) == Lines{"8x64x32 fp8 rc x1"});
}

TEST_CASE("A time that is no number keeps its shape, with a warning") {
  const WorkloadInput input = reading("m,n,k,us\n1,1,1,inf\n2,1,1,N/A\n3,1,1,12 ms\n4,1,1,fast\n5,1,1,2\n");
  CHECK(input.rows_read == 5);
  CHECK(!input.shapes[2].measured);
  CHECK(input.warnings == Lines{"2 records kept without a time, since it is not a plain number. The first is "
                                "\"12 ms\", on line 4."});
  CHECK(any_mentions(reading("GemmTunableOp_Half_TN,tn_64_8_32,Default,0.1.2\n").warnings,
                     "\"0.1.2\", on line 1"));
}

TEST_CASE("A list may be written in many ways") {
  const std::string list = GENERATE(
      "8x4096x32\n# a comment\n\n1X2X3", "8 × 4,096 × 32\r\n1*2*3", "8x4096x32, 1x2x3", "8 4096 32\n1\t2\t3",
      "[(8, 4096, 32), (1, 2, 3)]", "K M N\n32 8 4096\n3 1 2", "- M=8 N=4096 K=32\n- m = 1, n = 2, k = 3",
      "# N K M\n4096 32 8\n2 3 1", "# sorted by k, n, m\n8 4096 32\n1 2 3", "up: 8x4096x32\n1x2x3 bf16 rc",
      R"({"problems":[{"M":8,"N":4096,"K":32},{"M":1,"N":2,"K":3}]})");
  CAPTURE(list);
  CHECK(shapes_in(reading(list)) == Lines{"8x4096x32 bf16 rc x1", "1x2x3 bf16 rc x1"});
}

TEST_CASE("A list's line is read or skipped") {
  const WorkloadInput input = reading("     12 8x16x32 fp8\nnonsense\n2x8x16x32\n8x16x32 TN\n4x4x4 fp6\n");
  CHECK(shapes_in(input) == Lines{"8x16x32 fp8 rc x12", "16x8x32 bf16 rc x1"});
  CHECK(skipped_lines(input) == Numbers{2, 3, 5});
  CHECK(shapes_in(reading("N K M\n16 32 8 fp8\n")) == Lines{"8x16x32 fp8 rc x1"});
}

TEST_CASE("A run sheet's calls become row-major, and the sink gets them as given") {
  const std::string sheet =
      "id_csv_entry,transA,transB,m,n,k,batch_count,a_type,b_type,compute_type,gflops,us\n"
      "7,T,N,64,8,32,1,bf8_r,bf16_r,c_f32_r,1,5\n8,N,N,64,8,32,2,f32_r,f32_r,c_xf32_r,1,inf\n"
      "9,N,T,64,8,32,1,f16_r,f16_r,f32_r,1,0\n10,T,T,64,8,32,1,i8_r,i8_r,i32_r,1,\n11,X,N,64,8,32,1,f16_r,"
      "f16_r,f32_r,1,1\n";
  const WorkloadInput input = reading(sheet);
  CHECK(shapes_in(input) == Lines{"8x64x32 bf16 by fp8 rc x1", "2 of 8x64x32 tf32 rr x1",
                                  "8x64x32 fp16 cr x1", "8x64x32 int8 cc x1"});
  CHECK(skipped_lines(input) == Numbers{6});
  CHECK(any_mentions(input.notes, "m and n were swapped"));
  CHECK(input.shapes[0].measured->seconds == Approx(5e-6));
  CHECK(!input.shapes[1].measured);
  CHECK(recognise_kinds(sheet).back() == FileKind::workload);

  Lines given;
  auto source = TextSource::open(memory_source(sheet)).value();
  REQUIRE(import_shapes(source, {}, [&](std::int64_t line, const Result<GemmRecord>& record) -> Result<void> {
    given.push_back(fmt::format("{} {} {}{} {}x{} {}", line, record->id_csv_entry, record->trans_a,
                                record->trans_b, record->m, record->n, record->a_type));
    return {};
  }));
  CHECK(given.front() == "2 7 TN 64x8 bf8_r");
  CHECK(given.back() == "6 11 XN 64x8 f16_r");
}

TEST_CASE("A benchmark's output names its GPU and its kernels, and its commands do not count twice") {
  const std::string output = R"($ hipblaslt-bench -m 64 -n 8 -k 32 --transA T -r f8_fnuz_r
Device ID 0 : AMD Instinct MI300X gfx942:sramecc+:xnack-
[0]:transA,transB,grouped_gemm,batch_count,m,n,k,beta,a_type,b_type,d_type,hipblaslt-Gflops,us
    T,N,0,1,64,8,32,0,f8_fnuz_r,f8_fnuz_r,f16_r,1.2e+06,9
[1]:transA,transB,grouped_gemm,batch_count,m,n,k,beta,a_type,b_type,d_type,hipblaslt-Gflops,us
    T,N,0,1,64,8,32,0,f8_fnuz_r,f8_fnuz_r,f16_r,1.2e+06,7
    --Solution name:  Cijk_Alik_Bljk_MT64x16x32
Trans A,Trans B,M,N,K,d_type,hipblaslt-Gflops,us
T,N,16,24,32,f32_r, 415.2, 10.
M,N,alpha,incx,rocblas-Gflops,us
4,4,1,1,2,3
transA,transB,grouped_gemm,m,n,k,a_type,hipblaslt-Gflops,us
T,N,4,64,8,32,f16_r,1,2
)";
  const WorkloadInput input = reading(output, "", "mi300x");
  CHECK(shapes_in(input) ==
        Lines{"8x64x32 fp8 rc x2", "24x16x32 fp32 rc x1", "32x64x32 in 4 groups fp16 rc x1"});
  CHECK(skipped_lines(input) == Numbers{1, 11});
  const MeasuredTime& measured = *input.shapes[0].measured;
  CHECK(measured.seconds == Approx(7e-6));
  CHECK(measured.kernel == "Cijk_Alik_Bljk_MT64x16x32");
  CHECK(measured.comparable);
  CHECK(!reading(output, "", "mi325x").shapes[0].measured->comparable);
}

TEST_CASE("A result without types takes those of its own command") {
  const auto run = [](std::string_view type) {
    return fmt::format(
        "rocblas-bench -f gemm -r {} -m 64 -n 8 -k "
        "32\ntransA,transB,M,N,K,rocblas-Gflops,us\nN,N,64,8,32,1,5\n",
        type);
  };
  CHECK(shapes_in(reading(run("f32_r") + run("f64_r"))) == Lines{"8x64x32 fp32 rr x1", "8x64x32 fp64 rr x1"});
}

TEST_CASE("A log may have no-break spaces") {
  CHECK(shapes_in(reading("hipblaslt-bench\u00a0-m\u00a064 -n\u00a08 -k 32")) == Lines{"8x64x32 fp16 rr x1"});
}

TEST_CASE("Benchmark commands take their tool's defaults") {
  const WorkloadInput input = reading(R"(#!/bin/sh
# hipblaslt-bench -m 1 -n 1 -k 1
     40 ./rocblas-bench -f gemm_strided_batched -r h --transposeA T --transposeB N -m 64 -n 8 -k 32 --batch 3 --beta -1 >> out
./rocblas-bench -f gemv -r f32_r -m 4 -n 4
HIP_VISIBLE_DEVICES=0 hipblaslt-bench --sizem=16 \
   --sizen 24 --transB T --device 1
hipblaslt-bench --grouped_gemm -m 64 -m 64 -n 10 -n 20 -k 32 -k 32 --transA T --a_type f4_r --scaleA 3 --d_type bf16_r
hipblaslt-bench --yaml more.yaml
hipblaslt-bench -m 64 -n)");
  CHECK(shapes_in(input) ==
        Lines{"3 of 8x64x32 fp16 rc x40", "24x16x128 fp16 cr x1", "30x64x32 in 2 groups mxfp4 rc x1"});
  CHECK(input.shapes[0].problem.accumulate);
  CHECK(input.shapes[2].problem.scales == Scales::mx);
  CHECK(skipped_lines(input) == Numbers{4, 9});
}

TEST_CASE("Profile YAML is read in flow and block style") {
  const WorkloadInput input = reading(R"(Starting {the server}
- { function: matmul, M: 64, N: 8, K: 32, : , : , transA: T, transB: N, a_type: bf16_r, call_count: 40 }
- { rocblas_function: "rocblas_dgemm_strided_batched", transA: 'N', transB: 'T', M: 64, N: 8,
    K: 32, batch_count: 2, call_count: 3 }
- { rocblas_function: "rocblas_saxpy", N: 5, call_count: 1 }
- { rocblas_function: "rocblas_cgemm", transA: 'N', transB: 'N', M: 1, N: 1, K: 1 }
- function: matmul
  M: 16  # features
  N: 24
  K: 32
  a_type: f16_r
- { function: matmul, M: 64, N: 8, K: 3)");
  CHECK(shapes_in(input) == Lines{"8x64x32 bf16 rc x40", "2 of 8x64x32 fp64 cr x3", "24x16x32 fp16 rr x1"});
  CHECK(skipped_lines(input) == Numbers{5, 6, 12});
}

TEST_CASE("An Lt log counts a call once, whatever its level") {
  const auto line = [](std::string_view tags, std::string_view a, std::string_view d,
                       std::string_view compute) {
    return fmt::format(
        "[2024-01-01 00:00:00][cublasLt][7]{} A=0X1 Adesc=[type=R_16BF {}] B=0X2 Bdesc=[type=R_16BF rows=32 "
        "cols=8 ld=32] "
        "Ddesc=[type=R_16BF rows=64 cols=8 {}] computeDesc=[computeType=COMPUTE_32F {}] beta=0\n",
        tags, a, d, compute);
  };
  const auto linear = [&](std::string_view tags) { return line(tags, "rows=32 cols=64", "", "transa=OP_T"); };
  const std::string query = linear("[Api][cublasLtMatmulAlgoGetHeuristic]");
  const std::string log =
      query + linear("[Api][cublasLtMatmul]") + linear("[Trace][cublasLtMatmul]") +
      linear("[Trace][cublasLtTSTMatmul]") +
      line("[Trace][cublasLtMatmul]", "rows=64 cols=32 order=ORDER_ROW", "batchCount=5", "") +
      line("[Trace][cublasLtMatmul]", "rows=64 cols=32 order=ORDER_ROW", "order=ORDER_ROW", "");
  CHECK(shapes_in(reading(log)) ==
        Lines{"8x64x32 bf16 rc x2", "5 of 8x64x32 bf16 rc x1", "64x8x32 bf16 rc x1"});
  CHECK(shapes_in(reading(query)) == Lines{"8x64x32 bf16 rc x1"});
}

TEST_CASE("A cuBLAS log gives its types by name or by argument") {
  const auto call = [](std::string_view function, std::string_view extra, std::string_view mode) {
    return fmt::format(
        "I! cuBLAS (v12.4) function cublasStatus_t {}(cublasHandle_t, int) called:\n"
        "i!  transa: type=cublasOperation_t; val=CUBLAS_OP_T(1)\ni!  transb: type=cublasOperation_t; "
        "val=CUBLAS_OP_N(0)\n"
        "i!  m: type=int; val=64\ni!  n: type=int; val=8\ni!  k: type=int; val=32\ni!  B: type=void; "
        "val=POINTER (IN HEX:0x0x1)\n"
        "{}i!Process=1; GPU=0; MathMode={}\n",
        function, extra, mode);
  };
  const WorkloadInput input =
      reading("I! cuBLAS (v12.4) function cublasStatus_t cublasSetStream_v2(cublasHandle_t) called:\n" +
              call("cublasSgemm_v2", "", "CUBLAS_TF32_TENSOR_OP_MATH") +
              call("cublasGemmStridedBatchedEx",
                   "i!  Atype: type=cudaDataType_t; val=CUDA_R_16BF(14)\ni!  batchCount: type=int; val=3\n",
                   "CUBLAS_DEFAULT_MATH") +
              call("cublasSgemv_v2", "", "CUBLAS_DEFAULT_MATH"));
  CHECK(shapes_in(input) == Lines{"8x64x32 tf32 rc x1", "3 of 8x64x32 bf16 rc x1"});
  CHECK(skipped_lines(input) == Numbers{20});
}

TEST_CASE("TunableOp's scaled and batched operations are read, and inf keeps its shape") {
  const std::string file = R"(Validator,GCN_ARCH_NAME,gfx942:sramecc+:xnack-
GemmTunableOp_Half_TN,tn_64_8_32,Default,inf
GemmAndBiasTunableOp_float_TN,tn_64_8_32_ld_32_32_64,Gemm_Rocblas_1,0.25,- { function: matmul, M: 64, N: 8, K: 32 }
GemmStridedBatchedTunableOp_BFloat16_NT,nt_64_8_32_B_6_ld_64_8_64
ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e5m2fnuz_Half_TN,tn_64_8_32_ld_32_32_64_rw_1_bias_None,Default,0.5
GemmTunableOp_c10::complex<float>_NN,nn_1_1_1,Default,1
)";
  const WorkloadInput input = reading(file, "", "mi300x");
  CHECK(shapes_in(input) ==
        Lines{"8x64x32 fp16 rc x1", "8x64x32 fp32 rc x1", "6 of 8x64x32 bf16 cr x1", "8x64x32 fp8 rc x1"});
  CHECK(skipped_lines(input) == Numbers{6});
  CHECK(!input.shapes[0].measured);
  CHECK(input.shapes[1].measured->seconds == Approx(0.25e-3));
  CHECK(input.shapes[3].problem.out_dtype == DType::fp16);
  CHECK(!input.shapes[1].measured->comparable);
  CHECK(any_mentions(input.notes, "which several GPUs share"));
  CHECK(reading(file, "same_device=true", "mi300x").shapes[1].measured->comparable);
}

TEST_CASE("An Inductor block is one record, however much is logged before it") {
  const std::string blocks = "\x1b[36m(Worker pid=1)\x1b[0m AUTOTUNE addmm(8x64, 8x32, 32x64)\n" +
                             std::string(R"(strides: [0, 1], [32, 1], [64, 1]
dtypes: torch.float16, torch.float16, torch.float16
(Worker pid=1)   bias_addmm 0.0240 ms 100.0%
  triton_mm_1 0.0480 ms 50.0% BLOCK_K=32
SingleProcess AUTOTUNE benchmarking takes 1.0 seconds
AUTOTUNE convolution(1x64x56x56, 256x64x1x1)
AUTOTUNE bmm(4x8x32, 4x32x64)
AUTOTUNE scaled_mm(8x32, 32x64, , )
AUTOTUNE mm(8x32, 31x64)
)");
  const WorkloadInput input = reading(blocks);
  CHECK(shapes_in(input) == Lines{"8x64x32 fp16 rr x1", "4 of 8x64x32 bf16 rc x1", "8x64x32 fp8 rc x1"});
  CHECK(skipped_lines(input) == Numbers{7, 10});
  CHECK(mentions(input.skipped[0].reason, "convolution"));
  CHECK(input.shapes[0].measured->seconds == Approx(24e-6));
  CHECK(shapes_in(reading(std::string(kOpeningBytes, '.') + "\n" + blocks)) == shapes_in(input));
}

TEST_CASE("A file with no shapes is refused with how to capture them") {
  CHECK(fails_with(
      try_reading(
          "Triton autotuning for function f,\nwith key as (64, 64, 64),\nbest config selected: BLOCK_M: 32"),
      "Triton autotune log"));
  CHECK(fails_with(try_reading(""), "record_shapes=True"));
  CHECK(fails_with(try_reading("Block Size 512 512 512\nGrid Size 8 8 8\n"), "No GEMM shapes"));
  CHECK(fails_with(
      try_reading(
          R"({"traceEvents":[{"ph":"X","cat":"cpu_op","name":"aten::mm","ts":1,"dur":1,"args":{}}]})"),
      "record_shapes=True"));
}

TEST_CASE("A trace's float GEMM is tf32 if its kernel's name says so, on either vendor") {
  const auto shapes_with = [](const std::string& kernel) {
    return shapes_in(reading(R"({"traceEvents": [
      {"ph": "X", "cat": "cpu_op", "name": "aten::mm", "ts": 0, "dur": 9, "pid": 1, "tid": 1, "args": {"External id": 1,
       "Input Dims": [[64, 256], [256, 128]], "Input Strides": [[256, 1], [1, 256]], "Input type": ["float", "float"]}},
      {"ph": "X", "cat": "kernel", "ts": 5, "dur": 90, "args": {"External id": 1}, "name": ")" +
                             kernel + "\"}]}"));
  };
  CHECK(shapes_with("ampere_sgemm_64x64_tn") == Lines{"64x128x256 fp32 rc x1"});
  CHECK(shapes_with("cutlass_80_tensorop_s1688gemm_64x64_16x6_tn_align4") == Lines{"64x128x256 tf32 rc x1"});
  CHECK(shapes_with("Cijk_Alik_Bljk_S_MX_B_Bias_MT64x64x32") == Lines{"64x128x256 tf32 rc x1"});
}

TEST_CASE("The sample files give the records that their index counts") {
  const auto [name, records, first] = GENERATE(table<std::string, std::int64_t, std::string>({
      {"tunableop/gfx942_llama_no_ld.csv", 347, "64x32000x8192 fp16 rc x1"},
      {"hipblaslt_bench/gfx950_gpt_oss_tuning_file.txt", 12, "32768x32x2880 bf16 rc x1"},
      {"hipblaslt_bench/readme_demo.txt", 3, "128x128x128 fp32 rr x1"},
      {"hipblaslt_log/llama31_8b_profile.yaml", 15, "32768x128256x4096 bf16 rc x40"},
      {"hipblaslt_log/bench_command_lines.txt", 11, "1024x1024x1024 bf16 rr x1"},
      {"hipblaslt_log/trace_level_2023.log", 1, "2048x128x2400 fp32 rc x1"},
      {"rocblas_log/llama3_8b_profile.yaml", 40, "32 of 790x790x128 fp16 rc x32"},
      {"cublas_log/cublaslt_xla_fp16_fp8.log", 4, "64x32x16 fp16 rr x1"},
      {"cublas_log/cublas_loginfo_sgemm.log", 3, "1x2x2 fp32 rc x1"},
      {"inductor_autotune/mi210_conv_and_addmm.log", 3, "1x1000x2048 bf16 rc x1"},
      {"cutlass_profiler/sm90_512.gemm.csv", 78, "512x512x512 fp16 rc x78"},
      {"mnk_list/aiter_bf16_untuned.csv", 58, "1x256x7168 bf16 rc x1"},
      {"torch_trace/mi250_minitoy_train.json", 2, "128x128x5 fp32 cr x1"},
  }));
  CAPTURE(name);
  const WorkloadInput input = reading(read_file(shared_path("samples/" + name)));
  CHECK(input.rows_read + std::ssize(input.skipped) == records);
  CHECK(shapes_in(input).front() == first);
  CHECK(carry_workload({}, workload_query("h100-sxm", ""), input));
}

}  // namespace
}  // namespace rooftile::test
