// What a kernel's name and launch give to the ranking.
#include <catch2/catch_test_macros.hpp>

#include "core/diagnose/kernel_config.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

// The family, and the config as it is handed over. The ranking must place that, and hold to all of it.
std::string handed(std::string_view name, std::string_view device, const Geometry& geometry = {}) {
  const Estimator estimator = estimator_for(device);
  const NamedTile tile = read_tile(name).value();
  const Problem problem = make_problem(512, 2048, 1024, tile.dtype.value_or(DType::fp16));
  const KernelConfig kernel = kernel_config(estimator, problem, name, tile, geometry).value();
  const std::string text = kernel_config_text(kernel);
  const RankedConfig placed =
      why_not(estimator, {.problem = problem, .family = kernel.family}, parse_pins(text).value())
          .value()
          .asked;
  CAPTURE(name, text);
  CHECK(placed.fit.verdict == Verdict::fits);
  CHECK(placed.rank >= 1);
  for (const Parameter parameter : all_of<Parameter>()) {
    if (kernel.pins.given[parameter])
      CHECK(parameter_text(placed.config, parameter) == parameter_text(kernel.pins.values, parameter));
  }
  return std::string(name_of(kernel.family)) + ": " + text;
}

Json ranking_of(const std::string& name, const char* device) {
  const Json request{
      {"command", "diagnose"},
      {"device", device},
      {"shape", "512x2048x1024"},
      {"text", "Time (%),Total Time (ns),Instances,Avg (ns),Name\n100,90000,1,90000," + name + "\n"}};
  return Json::parse(ask_json(request.dump())).at("report").at("kernels").at(0).at("tile").at("ranking");
}

TEST_CASE("All that a name and a launch give is handed over, and the kernel launches") {
  CHECK(handed("cutlass_80_wmma_tensorop_bf16_s161616gemm_bf16_32x32_128x2_tn_align8", "h100-sxm",
               {.block = {128, 1, 1}}) == "cutlass2: 32x32x128 stages=2 warps=4 split_k=1 ran");
  CHECK(handed("cutlass_80_wmma_tensorop_bf16_s161616gemm_bf16_16x16_32x1_tn_align2", "rtx5090") ==
        "cutlass2: 16x16x32 stages=1 split_k=1 ran");
  CHECK(handed("ampere_fp16_s16816gemm_fp16_256x128_ldg8_f2f_stages_32x3_tn", "a100-sxm-80",
               {.grid = {8, 4, 3}, .block = {256, 1, 1}}) ==
        "cutlass2: 128x256x32 stages=3 warps=8 split_k=3 ran");
  CHECK(handed("sm80_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize96x128x32_stage4_warpsize2x2x1",
               "a100-sxm-80") == "cutlass2: 128x96x32 stages=4 warps=4 split_k=1 ran");
  CHECK(handed("cutlass3x_sm100_tensorop_s64x256x32gemm_f8_f8_f32_f16_f16_64x256x128_1x1x1_0_tnn_align4_1sm",
               "b200", {.block = {384, 1, 1}}) ==
        "cutlass3: 256x64x128 warps=12 cluster_m=1 cluster_n=1 split_k=1 schedule=1sm_swap_ab ran");
  CHECK(handed("cutlass3x_sm90_tensorop_gemm_f16_f16_f32_f16_f16_128x256x64_2x1x1_0_tnt_align8_stream_k_"
               "warpspecialized_cooperative_epi_tma",
               "h100-sxm") ==
        "cutlass3: 128x256x64 cluster_m=2 cluster_n=1 split_k=1 "
        "schedule=stream_k_warpspecialized_cooperative_epi_tma ran");
  CHECK(handed("nvjet_hsh_192x128_64x5_2x1_v_bz_coopB_TNN", "h100-sxm")
            .starts_with("cutlass3: 128x192x64 stages=5 cluster_m=1 cluster_n=2 split_k=1 "
                         "schedule=warpspecialized_cooperative"));
  CHECK(handed("Cijk_Alik_Bljk_BBS_BH_MT16x32x256_MI16x16x1_SN_LDSB1_GSUAMB_GSU4_PGR2_SK0_WS64_WG16_4_4_WGM6",
               "mi300x") ==
        "tensile: 32x16x256 stages=1 warps=4 split_k=4 group_m=6 instruction=16x16x16 ran");
  CHECK(handed("Cijk_Alik_Bljk_SB_MT128x64x16_MI32x32x2x1_SN_1LDSB0_PGR2_SK3_WG64_4_1", "mi300x") ==
        "tensile: 64x128x16 stages=2 warps=4 split_k=1 schedule=stream_k instruction=32x32x2 ran");
  CHECK(handed("gemm_fp16_rcr_compv3_cshuffle_intrawave_False_128x256x32_2x2x1_32x32x16", "mi300x") ==
        "ck: 128x256x32 warps=4 split_k=1 schedule=compv3_cshuffle_intrawave instruction=32x32x16 ran");
}

TEST_CASE("A config launches on the word that it ran, and not otherwise") {
  const auto fit = [](const char* config) {
    const RankRequest request{.problem = make_problem(512, 512, 512, DType::bf16),
                              .family = Family::cutlass2};
    return why_not(estimator_for("h100-sxm"), request, parse_pins(config).value()).value().asked;
  };
  CHECK(fit("32x32x128 stages=2").fit.verdict == Verdict::fails);
  const RankedConfig ran = fit("32x32x128 stages=2 ran");
  CHECK(ran.fit.verdict == Verdict::fits);
  CHECK_FALSE(ran.prediction.validated);
  CHECK_FALSE(mentions(ran.why + ran.fit.reason + ran.prediction.basis.text(), "cannot launch"));
}

TEST_CASE("A kernel whose own family has no config for its problem is still placed") {
  const Estimator estimator = estimator_for("b200");
  constexpr std::string_view kName =
      "cutlass3x_sm100_tensorop_gemm_f8_f8_f32_f16_f16_64x256x128_1x1x1_0_tnn_align4_1sm";
  // TMA needs rows of whole 16 bytes.
  const Problem problem = make_problem(512, 512, 1000, DType::fp8);
  const KernelConfig kernel = kernel_config(estimator, problem, kName, read_tile(kName).value(), {}).value();
  CHECK(kernel.family == Family::triton);
  CHECK(kernel_config_text(kernel) == "256x64x128 split_k=1 ran");
}

TEST_CASE("A workload hands over the kernel that it timed on this GPU, the right way round") {
  const Estimator estimator = estimator_for("h100-sxm");
  const auto text = [&](bool comparable, bool in_kernel_order) {
    const MeasuredTime measured{.comparable = comparable,
                                .kernel = "cutlass_tensorop_f16_s16816gemm_f16_256x128_32x3_tn_align8",
                                .in_kernel_order = in_kernel_order};
    const auto kernel = measured_config(estimator, make_problem(512, 512, 512, DType::fp16), measured);
    return measured_tile(measured).value() + ", " + (kernel ? kernel_config_text(*kernel) : "none");
  };
  CHECK(text(true, false) == "128x256x32, 128x256x32 stages=3 split_k=1 ran");
  CHECK(text(true, true) == "256x128x32, 256x128x32 stages=3 split_k=1 ran");
  CHECK(text(false, false) == "128x256x32, none");
}

TEST_CASE("A shape that is typed takes the types and the layout of its kernel's name") {
  const auto types = [](const std::string& name, const char* device) {
    const Json problem = ranking_of(name, device).at("problem");
    std::string text;
    for (const char* key : {"dtype", "acc_dtype", "out_dtype", "layout"})
      text += problem.at(key).get<std::string>() + " ";
    return text;
  };
  CHECK(types("cutlass3x_sm100_tensorop_gemm_f8_f8_f32_f16_f16_64x256x128_1x1x1_0_tnn_align4_1sm", "b200") ==
        "fp8 fp32 fp16 rc ");
  CHECK(types("cutlass_80_tensorop_s16816gemm_f16_128x128_32x3_nn_align8", "l4") == "fp16 fp32 fp32 rr ");
  CHECK(types("ampere_h16816gemm_128x128_ldg8_stages_32x3_nt", "l4") == "fp16 fp16 fp16 cr ");
  CHECK(types("nvjet_qqhsh_128x128_128x6_2x1_v_bz_TNT", "h200") == "fp8 fp32 fp16 rc ");
  CHECK(read_tile("Cijk_Ailk_Bljk_BSS_BH_MT128x128x64").value().out_dtype == DType::fp32);
  CHECK(read_tile("Cijk_Ailk_Bljk_BSS_BH_MT128x128x64").value().order == OperandOrder{.a_k_major = false});
}

}  // namespace
}  // namespace rooftile::test
