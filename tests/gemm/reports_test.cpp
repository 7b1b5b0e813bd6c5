// The model against what kernel engineers have reported. None of these figures was used in the fit.
#include <catch2/catch_test_macros.hpp>

#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

double seconds(const Estimator& estimator, const RankRequest& request, std::string_view config) {
  return score(estimator, request, config_of(config)).value().prediction.seconds;
}

RankRequest scaled_fp8(std::int64_t m, std::int64_t n, std::int64_t k, Family family) {
  RankRequest request = request_for(m, n, k, family, DType::fp8);
  request.problem.scales = Scales::block;
  return request;
}

// deepseek-ai/DeepGEMM#158: 58 us against 12.
TEST_CASE("a skinny problem on H20 wants a small tile") {
  const Estimator h20 = estimator_for("h20");
  const RankRequest request = scaled_fp8(64, 16, 8192, Family::deepgemm);
  CHECK(seconds(h20, request, "256x48x128") > 3 * seconds(h20, request, "64x16x128"));
  CHECK(tile_text(shortlist(h20, request).value()[0].config) == "64x16x128");
}

// deepseek-ai/DeepGEMM#25: 128x72 gives 128 blocks on 132 SMs.
TEST_CASE("a tile that fills one wave beats those on either side") {
  const Estimator h800 = estimator_for("h800");
  const RankRequest request = scaled_fp8(2048, 576, 7168, Family::deepgemm);
  CHECK(seconds(h800, request, "128x72x128") < seconds(h800, request, "128x64x128"));
  CHECK(seconds(h800, request, "128x72x128") < seconds(h800, request, "128x128x128"));
}

// vllm-project/vllm#55180: 52 TFLOP/s against 152.
TEST_CASE("tile order matters once B outgrows L2") {
  const Estimator gb10 = estimator_for("gb10");
  const RankRequest request = scaled_fp8(16384, 16384, 2560, Family::cutlass3);
  const double ratio =
      seconds(gb10, request, "128x128x128 group_m=1") / seconds(gb10, request, "128x128x128 group_m=8");
  CHECK((ratio > 2 && ratio < 4));
}

// NVIDIA/cutlass#1921.
TEST_CASE("large clusters strand SMs") {
  const Estimator h100 = estimator_for("h100-sxm");
  const RankRequest request = request_for(8192, 8192, 8192, Family::cutlass3);
  CHECK(score(h100, request, config_of("128x256x64 cluster=4x2")).value().prediction.waves.usable_sms == 120);
  CHECK(seconds(h100, request, "128x256x64 cluster=4x2") > seconds(h100, request, "128x256x64 cluster=2x1"));
}

// sgl-project/sglang#34331: 16x32x1024 won.
TEST_CASE("decode on L40S wants a deep tile") {
  const Estimator l40s = estimator_for("l40s");
  const RankRequest request = request_for(1, 4096, 12288, Family::triton, DType::fp8);
  const Timed best = shortlist(l40s, request).value()[0];
  CHECK(best.config.block_k >= 256);
  // No timing has so deep a tile, so its time includes a penalty.
  const Prediction won = score(l40s, request, config_of("16x32x1024 stages=3 warps=4")).value().prediction;
  CHECK(won.seconds / (1 + won.basis.untimed_penalty) < 1.1 * best.seconds);
}

// pytorch/pytorch#150654: over three times faster.
TEST_CASE("split-K pays on a deep, narrow problem") {
  for (const auto& [device, family] :
       {std::pair("h100-sxm", Family::triton), std::pair("mi300x", Family::ck)}) {
    const Estimator estimator = estimator_for(device);
    RankRequest request = request_for(32, 32, 65536, family);
    request.split_k = true;
    const double split = shortlist(estimator, request).value()[0].seconds;
    request.pins = parse_pins("split_k=1").value();
    CHECK(shortlist(estimator, request).value()[0].seconds > 3 * split);
  }
}

// deepseek-ai/DeepGEMM#191.
TEST_CASE("SMs kept back for communication change the best tile") {
  const RankRequest request = scaled_fp8(2048, 1024, 7168, Family::deepgemm);
  const Prediction fewer = rank(estimator_for("h800", {.sms = 112}), request).value().configs[0].prediction;
  CHECK(rank(estimator_for("h800"), request).value().configs[0].prediction.waves.blocks == 128);
  CHECK(fewer.waves.blocks != 128);
  CHECK(fewer.waves.usable_sms == 112);
}

}  // namespace
}  // namespace rooftile::test
