// The quantisations that model configs, tables, logs and kernel names state.
#include <catch2/catch_test_macros.hpp>

#include "core/diagnose/kernel_tile.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

std::string quantised_model(std::string_view quantisation) {
  return fmt::format(
      R"({{"hidden_size": 256, "intermediate_size": 512, "num_hidden_layers": 2, "vocab_size": 512,
    "num_attention_heads": 2, "torch_dtype": "float16", "quantization_config": {}}})",
      quantisation);
}

// "awq/64", "nvfp4/16 quantising"
std::string scheme_text(const Problem& problem) {
  const auto scheme = scheme_of(types_of(problem));
  return fmt::format("{}/{}{}", scheme ? name_of(*scheme) : "other", problem.scales.b.group_k,
                     problem.quantises_a ? " quantising" : "");
}

std::string first_scheme(const std::string& text, const std::string& options = "",
                         std::string_view device = "b200") {
  return scheme_text(reading(text, options, device).shapes.front().problem);
}

TEST_CASE("A config's weights have its group size and zero points") {
  const auto weights = [](std::string_view settings) {
    return fmt::format(R"({{"config_groups": {{"g": {{"weights": {{{}}}, "input_activations": null}}}}}})",
                       settings);
  };
  using Case = std::pair<std::string, std::string>;
  for (const auto& [quantisation, meaning] : std::vector<Case>{
           {R"({"quant_method": "awq", "bits": 4, "group_size": 64, "zero_point": true})", "awq/64"},
           {R"({"quant_method": "awq", "w_bit": 4, "q_group_size": 32, "zero_point": false})", "w4a16/32"},
           {R"({"quant_method": "gptq", "bits": 4, "group_size": 32, "sym": true})", "w4a16/32"},
           {R"({"quant_method": "gptq", "bits": 4, "sym": false})", "awq/128"},
           {R"({"quant_method": "gptq", "bits": 8, "group_size": -1})", "w8a16/0"},
           {R"({"quant_method": "gptq", "bits": 8, "group_size": 64})", "other/64"},
           {weights(
                R"("num_bits": 4, "type": "int", "strategy": "group", "group_size": 64, "symmetric": false)"),
            "awq/64"},
           {weights(R"("num_bits": 8, "type": "int", "strategy": "channel", "group_size": null)"), "w8a16/0"},
           {weights(R"("num_bits": 4, "type": "float", "strategy": "tensor_group", "group_size": 16)"),
            "nvfp4_w4a16/16"},
           {weights(R"("num_bits": 4, "type": "float", "group_size": 32)"), "mxfp4_w4a16/32"},
           {R"({"quant_method": "modelopt", "quant_algo": "NVFP4"})", "nvfp4/16 quantising"},
           {R"({"quant_method": "fp8"})", "fp8_w8a8/0 quantising"}}) {
    CAPTURE(quantisation);
    CHECK(first_scheme(quantised_model(quantisation)) == meaning);
  }
  CHECK(any_mentions(
      reading(quantised_model(R"({"quant_method": "gptq", "bits": 4, "group_size": 100})")).warnings,
      "groups of 100"));
}

TEST_CASE("A model is quantised as asked, and runs weight-only on a GPU without its activations' type") {
  const std::string plain = quantised_model("null");
  CHECK(first_scheme(plain, "dtype=awq group_size=64") == "awq/64");
  CHECK(reading(plain, "dtype=awq").shapes.front().problem.dtype == DType::fp16);
  CHECK(first_scheme(plain, "dtype=nvfp4 quantises_a=false") == "nvfp4/16");
  CHECK(reading(plain, "dtype=w8a8 copies=3").shapes.back().problem.copies == 3);

  const std::string nvfp4 = quantised_model(R"({"quant_algo": "NVFP4"})");
  CHECK(first_scheme(nvfp4, "", "h100-sxm") == "nvfp4_w4a16/16");
  CHECK(first_scheme(nvfp4, "", "mi355x") == "nvfp4_w4a16/16");
  CHECK(first_scheme(quantised_model(R"({"quant_method": "fp8"})"), "", "a100-sxm-80") == "fp8_w8a16/0");
}

TEST_CASE("Lists, tables and logs name quantisations too") {
  CHECK(first_scheme("16x256x512 awq\n") == "awq/128");
  CHECK(first_scheme("16x256x512\n", "dtype=nvfp4 quantises_a=true") == "nvfp4/16 quantising");
  CHECK(first_scheme("m,n,k,dtype,group_size\n16,256,512,gptq,32\n", "column_major=true") == "w4a16/32");
  CHECK(fails_with(try_reading("16x256x512 w4a8\n"), "fp8_w4a8"));
  const std::string call =
      "[2025-01-01 00:00:00][cublasLt][1][Trace][cublasLtMatmul] A=0X1 Adesc=[type=R_4F_E2M1 rows=512 "
      "cols=256 ld=512] "
      "B=0X2 Bdesc=[type=R_4F_E2M1 rows=512 cols=16 ld=512] C=0X3 Cdesc=[type=R_16BF rows=256 cols=16 "
      "ld=256] "
      "computeDesc=[computeType=COMPUTE_32F transa=OP_T aScaleMode=";
  CHECK(first_scheme(call + "VEC16_UE4M3] beta=0\n") == "nvfp4/16");
  CHECK(first_scheme(call + "VEC32_UE8M0] beta=0\n") == "mxfp4/32");
}

TEST_CASE("A kernel's name tells NVFP4 from MXFP4") {
  for (const char* name : {"cutlass3x_sm120_bstensorop_s16864gemm_block_scaled_ue4m3xe2m1_ue4m3xe2m1_f32_"
                           "bf16_bf16_128x128x256_1x1x1_0_tnn_align32_o_vs16",
                           "nvjet_sm100_ootst_128x128_256x7_2x1_2cta_v_bz_Avec16UE4M3_Bvec16UE4M3_TNT"}) {
    const NamedTile tile = read_tile(name).value();
    CHECK(tile.scales == Scales::nvfp4);
    CHECK(tile.dtype == DType::fp4);
    CHECK(tile.out_dtype == DType::bf16);
  }
  CHECK(scales_in_name("cutlass3x_sm100_bstensorop_gemm_ue8m0xe2m1_ue8m0xe2m1_f32_void_ue4m3xe2m1") ==
        Scales::mx);
  CHECK_FALSE(scales_in_name("cutlass3x_sm100_tensorop_gemm_e4m3_e4m3_f32_void_ue8m0xe4m3"));
}

TEST_CASE("A served model is timed on the library unless a family is named, and its table reads back") {
  const std::vector files{
      memory_file("", quantised_model(R"({"quant_method": "awq", "bits": 4, "group_size": 64})"))};
  const auto planned = [&](const std::string& options) {
    return report_workload(files, workload_query("l40s", "tokens=8" + options), run_in_order).value();
  };
  CHECK(planned(" family=triton").family() == Family::triton);
  const WorkloadReport report = planned(" copies=2");
  CHECK(report.family() == Family::library);
  CHECK(any_mentions(report.input.notes, "as the engines run it"));

  std::string table;
  const std::vector<std::size_t> first{0};
  write_workload_csv(report, first, run_in_order, [&](std::string_view text) { table += text; });
  CHECK(reading(table).shapes.front().problem == report.row(0).shape.problem);
}

}  // namespace
}  // namespace rooftile::test
