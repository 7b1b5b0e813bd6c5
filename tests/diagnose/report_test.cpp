// Kernel names, the join to the ranking, and the request with its digest and Markdown.
#include <fmt/format.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/kernel_reports.hpp"
#include "tests/diagnose/runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

// The library and tile; then the stages, the cluster and the type, or "-".
std::string tile_in(std::string_view name) {
  const auto tile = read_tile(name);
  if (!tile) return "none";
  return fmt::format(
      "{} {} {} {} {}", name_of(tile->library), named_tile_text(*tile),
      tile->stages ? std::to_string(*tile->stages) : "-",
      tile->cluster_m ? fmt::format("{}x{}", *tile->cluster_m, tile->cluster_n.value_or(0)) : "-",
      tile->dtype ? name_of(*tile->dtype) : "-");
}

KernelReport joined(std::string_view name, const GemmCall& gemm, const std::string& device,
                    std::int64_t blocks = 0) {
  const SeenLaunch launch{.name = name, .geometry = {.grid = {blocks, 1, 1}}, .gemm = gemm, .total_s = 1e-3};
  return report_kernels(diagnosed({capture_of({launch})}, device), builtin_model(), 1).at(0);
}

Json answer(Json request) {
  request["command"] = "diagnose";
  return Json::parse(ask_json(request.dump()));
}

std::string statistics(int kernels, int slowdown = 1) {
  std::string text = "Name,Calls,TotalDurationNs,AverageNs,Percentage\n";
  for (int i = 1; i <= kernels; ++i)
    text += fmt::format("step_{},100,{},{},\n", i, i * i * 10'000 * slowdown, i * i * 100 * slowdown);
  return text;
}

TEST_CASE("A kernel's name is shortened to what tells it apart") {
  CHECK(short_kernel_name("void at::native::(anonymous namespace)::gather<float, 2>(int)") == "gather");
  CHECK(short_kernel_name(
            "void at::native::elementwise_kernel<128, 4, gpu_kernel_impl<at::MulFunctor<float>>>(int)") ==
        "elementwise_kernel<MulFunctor>");
  CHECK(short_kernel_name("void cutlass::Kernel2<cutlass_80_gemm_64x64>(T1::Params)") ==
        "cutlass_80_gemm_64x64");
  CHECK(short_kernel_name("enable_if<!T7, void>::type kernel<int, gemvParams<float>>(T13)") ==
        "kernel<gemvParams>");
  CHECK(short_kernel_name("Cijk_Ailk_Bljk_SB_MT128x64x16_MI32x32x2x1_SN") == "Cijk_Ailk_Bljk_SB_MT128x64x16");
  CHECK(short_kernel_name("my fused step") == "my fused step");
  CHECK(short_kernel_name("((<<") == "((<<");
}

TEST_CASE("The tile is read from each library's names") {
  CHECK(
      tile_in(
          "void cutlass::Kernel2<cutlass_80_tensorop_bf16_s16816gemm_relu_bf16_256x128_32x3_tn_align8>(P)") ==
      "cutlass2 256x128x32 3 - bf16");
  CHECK(tile_in("cutlass_80_simt_sgemm_128x64_8x5_nn_align1") == "cutlass2 128x64x8 5 - fp32");
  CHECK(tile_in("cutlass_80_tensorop_s1688gemm_128x128_16x5_nt_align4") == "cutlass2 128x128x16 5 - tf32");
  CHECK(tile_in("void Kernel<Gemm<MmaPipelined<GemmShape<(int)128, (int)256, (int)32>, half_t>>>") ==
        "cutlass2 128x256x32 2 - fp16");
  CHECK(tile_in("_ZN7cutlass6KernelINS_4gemm9GemmShapeILi64ELi128ELi32EEEEEv") == "cutlass2 64x128x32 - - -");
  CHECK(tile_in("cutlass3x_sm90_tensorop_s64x128x16gemm_f16_f16_f32_f16_f16_128x256x64_2x1x1_0_tnn_align8") ==
        "cutlass3 128x256x64 - 2x1 fp16");
  CHECK(
      tile_in("cutlass3x_sm100_tensorop_gemm_e4m3_e4m3_f32_void_bf16_256x128x128_2x1x1_0_tnt_align16_2sm") ==
      "cutlass3 128x128x128 - 2x1 fp8");
  CHECK(tile_in("device_kernel<GemmUniversal<tuple<int, int, int>, CollectiveMma<MainloopSm90TmaGmma<4, "
                "tuple<C<2>, "
                "C<1>, C<1>>, Pingpong>, tuple<C<64>, C<256>, C<64>>, bfloat16_t>>>") ==
        "cutlass3 64x256x64 4 2x1 bf16");
  CHECK(tile_in("sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x256x64_warpgroupsize2x1x1_execute") ==
        "cublas 128x256x64 - - bf16");
  CHECK(tile_in("sm80_xmma_gemm_f16f16_f16f32_f32_nn_n_tilesize96x128x32_stage4_warpsize2x2x1") ==
        "cublas 96x128x32 4 - fp16");
  CHECK(tile_in("nvjet_hsh_192x128_64x5_2x1_v_bz_coopB_TNN") == "cublas 192x128x64 5 2x1 fp16");
  CHECK(tile_in("nvjet_sm100_tst_128x8_64x12_4x1_v_bz_TNT") == "cublas 128x8x64 12 4x1 bf16");
  CHECK(tile_in("ampere_bf16_s16816gemm_bf16_128x256_ldg8_f2f_stages_64x3_tn") ==
        "cublas 128x256x64 3 - bf16");
  CHECK(tile_in("volta_sgemm_128x32_sliced1x4_nn") == "cublas 128x32 - - fp32");
  CHECK(tile_in("Cijk_Alik_Bljk_HHS_BH_MT256x224x64_MI16x16x1_SN_GSU2") == "tensile 256x224x64 - - fp16");
  CHECK(tile_in("Cijk_Alik_Bljk_B_BS_BH_MT16x16x128_MI16x16x1") == "tensile 16x16x128 - - bf16");
  CHECK(
      tile_in(
          "void ck::kernel_gemm_xdl_cshuffle_v3<ck::GridwiseGemm_xdl_cshuffle_v3<RowMajor, _Float16, float, "
          "(GemmSpecialization)0, 256, 224, 128, 64, 8, 8, 16, 16>>(Argument)") == "ck 224x128x64 - - fp16");
  CHECK(tile_in("ck_tile::kentry<256, 1, GemmKernel<TileGemmShape<ck_tile::sequence<256, 128, 32>, "
                "sequence<2, 2, 1>>>>") == "ck 256x128x32 - - -");
  CHECK(tile_in("gemm_fp16_rcr_compv3_cshuffle_intrawave_False_128x256x32_2x2x1_32x32x16") ==
        "ck 128x256x32 - - fp16");
  CHECK(tile_in("a8w8_rowwise_256x64x128x256_32x32_1x2_intrawave_v3") == "ck 64x128x256 - - -");
  for (const char* name :
       {"", "Cijk_SS_PostGSU4", "volta_scudnn_128x64_relu_nn_v1", "fmha_cutlassF_bf16_aligned_64x64_rf_sm80",
        "volta_h884cudnn_128x128_ldg8_relu_tn_v1", "nvjet_tst", "Cijk_MT99999999999x1x1",
        "ampere_sgemm_0x0_nn"}) {
    CHECK(tile_in(name) == "none");
  }
}

TEST_CASE("A poor tile gets its rank and a better one that fits") {
  const GemmCall large{.m = 4096, .n = 4096, .k = 4096, .dtype = DType::fp16};
  const KernelReport report =
      joined("void Kernel<Gemm<GemmShape<32, 32, 32>>>(Params)", large, "a100-sxm-80");
  const Retiling retiling = report.retiling.value_or(Retiling{});
  CHECK(tile_text(retiling.current.config) == "32x32x32");
  CHECK(retiling.current.rank > 100);
  CHECK(retiling.best.fit.verdict != Verdict::fails);
  CHECK(retiling.gain.ratio ==
        Catch::Approx(retiling.current.prediction.seconds / retiling.best.prediction.seconds));
  CHECK((1 < retiling.gain.low && retiling.gain.low < retiling.gain.ratio &&
         retiling.gain.ratio < retiling.gain.high));
  CHECK(report.advice.prefer_first.at(0).starts_with("Use " + config_text(retiling.best.config)));

  CHECK(mentions(joined("ampere_h16816gemm_32x32_ldg8_stages_32x3_tn", large, "a100-sxm-80").tile_note,
                 "another back end"));
  CHECK(mentions(joined("Cijk_Alik_Bljk_HHS_MT32x32x32", large, "mi300x").tile_note, "Tune hipBLASLt"));
  CHECK(mentions(joined("Cijk_Alik_Bljk_HHS_MT32x32x32", large, "").tile_note, "Name the device"));
}

TEST_CASE("No other tile is advised for a kernel that already beats the best one's prediction") {
  const SeenLaunch launch{.name = "void Kernel<Gemm<GemmShape<32, 32, 32>>>(Params)",
                          .gemm = GemmCall{.m = 4096, .n = 4096, .k = 4096, .dtype = DType::fp16},
                          .total_s = 445e-6};
  const KernelReport report =
      report_kernels(diagnosed({capture_of({launch})}, "a100-sxm-80"), builtin_model(), 1).at(0);
  CHECK(report.retiling.value_or(Retiling{}).gain.ratio > 2);
  CHECK(report.tile_note.ends_with("so keep it."));
  for (const std::string& sentence : report.advice.prefer_first) CHECK_FALSE(mentions(sentence, "it fits"));
}

TEST_CASE("A BLAS tile is turned to the row-major sense, and an odd size is padded") {
  constexpr std::string_view kName =
      "void cutlass::Kernel2<cutlass_80_tensorop_s16816gemm_f16_256x128_32x3_tn_align1>(P)";
  const GemmCall odd{.m = 384, .n = 4095, .k = 4095, .dtype = DType::fp16};
  const auto tile = [&](std::int64_t blocks) {
    return tile_text(joined(kName, odd, "a100-sxm-80", blocks).retiling.value_or(Retiling{}).current.config);
  };
  CHECK(tile(0) == "128x256x32");
  CHECK(tile(64) == "256x128x32");  // 2 by 32 tiles: only this way round do they make the grid.
  CHECK(mentions(joined(kName, odd, "a100-sxm-80").tile_note, "Pad the problem to 384x4096x4096"));
}

TEST_CASE("Only types that are narrower than a GEMM's own are advised") {
  const auto advised = [](const std::string& device, DType type) -> std::string {
    const Counters counters =
        counters_of({{Metric::compute, 70}, {Metric::matrix, 70}, {Metric::memory, 10}});
    const SeenLaunch launch{
        .name = "gemm", .gemm = GemmCall{.m = 512, .n = 512, .k = 512, .dtype = type}, .counters = &counters};
    const Diagnosis diagnosis = diagnosed({capture_of({launch})}, device);
    REQUIRE(diagnosis.kernels.at(0).findings.decision.verdict == Bottleneck::compute);
    const auto reports = report_kernels(diagnosis, builtin_model(), 1);
    for (const std::string& sentence : reports.at(0).advice.prefer_first) {
      if (mentions(sentence, "narrowest")) return sentence;
    }
    return "";
  };
  CHECK(mentions(advised("a100-sxm-80", DType::fp32), "(tf32, bf16 or fp16)"));
  CHECK(mentions(advised("a100-sxm-80", DType::tf32), "(bf16 or fp16)"));
  CHECK(advised("a100-sxm-80", DType::bf16).empty());
  CHECK(mentions(advised("h100-sxm", DType::bf16), "(fp8)"));
}

TEST_CASE("The request takes typed figures, and names the field at fault") {
  const Json typed = answer({{"compute_pct", "12%"}, {"dram_pct", 10}, {"l2_pct", "94"}}).at("report");
  CHECK(typed.at("verdict") == "memory");
  CHECK(typed.at("kernels").at(0).at("total_us").is_null());
  CHECK(answer({{"compute_pct", 12}, {"l2_pct", 55}, {"low_pct", 50}}).at("report").at("verdict") ==
        "memory");

  const auto blamed = [](const Json& request) { return answer(request).at("error").at("field"); };
  CHECK(blamed(Json::object()) == "files");
  CHECK(blamed({{"compute_pct", 140}}) == "compute_pct");
  CHECK(blamed({{"dram_pct", "nan"}}) == "dram_pct");
  CHECK(blamed({{"dram_pct", 5}, {"low_pct", 90}}) == "low_pct");
  CHECK(blamed({{"dram_pct", 5}, {"shape", "4x0x4"}}) == "shape");
  CHECK(blamed({{"dram_pct", 5}, {"text", statistics(1)}}) == "files");
  CHECK(blamed({{"text", statistics(1)}, {"shape", "4x4x4"}, {"kernel", "absent"}}) == "kernel");
  CHECK(blamed({{"text", statistics(1)}, {"baseline_files", 2}}) == "baseline_files");
  CHECK(blamed({{"digest", {{"version", 2}}}}) == "digest.version");
}

TEST_CASE("A digest gives the same diagnosis, without the file") {
  const Json files = Json::array({{{"name", "secret.csv"}, {"text", statistics(40)}},
                                  {{"name", "old.csv"}, {"text", statistics(40, 2)}}});
  const Json whole = answer({{"files", files}, {"baseline_files", 1}}).at("report");
  Json digest = whole.at("digest");
  CHECK(digest.dump().find("secret") == std::string::npos);

  const Json again = answer({{"digest", digest}}).at("report");
  CHECK(again.at("kernels").size() == 12);
  for (const char* key : {"verdict", "answer", "summary", "calls", "kernel_count"})
    CHECK(again.at(key) == whole.at(key));
  CHECK(again.at("kernels").at(3).at("evidence") == whole.at("kernels").at(3).at("evidence"));
  CHECK(again.at("baseline").at("answer") == whole.at("baseline").at("answer"));
  CHECK(again.at("baseline").at("kernels").at(0) == whole.at("baseline").at("kernels").at(0));

  digest["run"]["kernels"][0]["gpu"] = 7;
  CHECK(answer({{"digest", digest}}).contains("error"));
}

TEST_CASE("A name stays text in Markdown") {
  const std::string text = statistics(1) + "a|b`c*d https://x.example @me,1,900000000,900000000,\n";
  const auto markdown = answer({{"text", text}}).at("report").at("markdown").get<std::string>();
  CHECK(mentions(markdown, R"(| a\|b\`c\*d https\://x.example \@me |)"));
  CHECK(mentions(markdown, "**Prefer First**"));
  CHECK(mentions(markdown, "Read next, in Rooftile's manual: tier 4 (Scheduling)"));
  CHECK_FALSE(mentions(markdown, "docs/"));
}

TEST_CASE("Markdown keeps the space after a command") {
  const auto reply = answer({{"text", "sm: 85%\ndram: 20%\n"}});
  CHECK(mentions(reply.at("report").at("markdown").get<std::string>(), "./your_app` on NVIDIA"));
}

}  // namespace
}  // namespace rooftile::test
