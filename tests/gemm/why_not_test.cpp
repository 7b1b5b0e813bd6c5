#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/ops/gemm/triton_config.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

WhyNot ask_about(std::string_view text, std::string_view device, const RankRequest& request) {
  return why_not(estimator_for(device), request, parse_pins(text).value()).value();
}

TEST_CASE("why not: it leads, it trails, or it cannot launch and has no rank") {
  const RankRequest request = request_for(4096, 4096, 4096);
  const Ranking ranking = rank(estimator_for("l40s"), request).value();
  CHECK(ask_about(tile_text(ranking.configs[0].config), "l40s", request).asked.rank == 1);
  CHECK(ask_about(config_text(ranking.configs[9].config), "l40s", request).asked.rank ==
        ranking.configs[9].rank);
  const WhyNot small = ask_about("32x32x32", "l40s", request);
  CHECK(small.offered);
  CHECK(small.asked.rank > 100);
  CHECK_THAT(small.asked.why, ContainsSubstring("L2"));
  const Gap gap = small.asked.gap.value();
  CHECK(gap.cause == Cause::l2);
  CHECK(gap.ratio == small.asked.prediction.seconds / ranking.configs[0].prediction.seconds);
  CHECK(gap.own_s > gap.rival_s);
  CHECK(ranking.configs[0].gap.value().ratio <= 1);
  const WhyNot large = ask_about("128x256x64 stages=4 warps=8", "l40s", request);
  CHECK_FALSE(large.offered);
  CHECK(large.asked.rank == 0);
  CHECK_FALSE(large.asked.gap);
  CHECK_THAT(large.asked.why, ContainsSubstring("cannot launch: needs 147,456 bytes"));
}

TEST_CASE("what a pasted triton.Config omits takes Triton's default, even where split-K is allowed") {
  constexpr std::string_view kPasted = "triton.Config({'BLOCK_M': 64, 'BLOCK_N': 128, 'BLOCK_K': 64})";
  RankRequest request = request_for(64, 1024, 8192);
  request.split_k = true;
  const RankedConfig asked = ask_about(kPasted, "h100-sxm", request).asked;
  CHECK(asked.config == config_of("64x128x64 stages=3 warps=4 cluster=1x1 split_k=1 group_m=1"));
  CHECK(asked.rank > 100);
  CHECK(ask_about("64x128x64", "h100-sxm", request).asked.config.split_k > 1);
  CHECK(ask_about(kPasted, "mi300x", request).asked.config.instruction == Instruction{});

  request.kernel.triton_release = parse_release("3.2").value();
  request.pins = parse_pins("group_m=8").value();
  CHECK(ask_about(kPasted, "h100-sxm", request).asked.config ==
        config_of("64x128x64 stages=2 warps=4 cluster=1x1 split_k=1 group_m=8"));
}

TEST_CASE("Triton's defaults fill neither pins nor another family's config") {
  RankRequest request = request_for(4096, 4096, 4096);
  const Estimator h100 = estimator_for("h100-sxm");
  const auto candidates = [&](std::string_view pins) {
    request.pins = parse_pins(pins).value();
    return rank(h100, request).value().candidates_scored;
  };
  CHECK(candidates("block_k=64 num_ctas=1") == candidates("block_k=64"));
  CHECK(candidates("{'BLOCK_K': 64}") == candidates("block_k=64"));
  CHECK(ask_about(R"({"block_m": 256, "block_n": 128, "block_k": 64})", "h100-sxm",
                  request_for(4096, 4096, 4096, Family::cutlass3))
            .offered);
}

TEST_CASE("a config reads the same however it is pasted") {
  const Config expected{.block_m = 128, .block_n = 256, .block_k = 64, .stages = 5, .warps = 8, .group_m = 4};
  for (
      const char* text : {
          R"(    triton.Config({"BM": 128, "BN": 256, "BK": 64, "GM": 4}, num_stages=5, num_warps=8),  # about 1.2 ms; may not launch)",
          "triton.Config(kwargs={'BLOCK_M': 128, 'BLOCK_N': 256, 'BLOCK_K': 64, 'GROUP_M': 4}, num_warps=8, "
          "num_stages=5, pre_hook=init_to_zero(\"C\"), num_ctas=1, maxnreg=None)",
          "Config(dict(BM=128, BN=256, BK=64, GM=4, EVEN_K=True, ACC=tl.float32, UNROLL=2), 8, 5,\n"
          "       pre_hook=lambda nargs: nargs['C'].zero_())",
          "configs = [\n  # The best.\n  triton.Config({'TM': 128, 'TN': 256, 'TK': 64, 'GM': 4},\n 8, "
          "5),\n]",
          "Config(128, 256, 64, stages=5, warps=8, group_m=4, waves_per_eu=0),",
          R"("16": {"BLOCK_SIZE_M": 128, "BLOCK_SIZE_N": 256, "BLOCK_SIZE_K": 64, "GROUP_SIZE_M": 4, "num_warps": 8, "num_stages": 5},)",
          "best config selected: BM: 128, BN: 256, BK: 64, GM: 4, num_warps: 8, num_ctas: 1, num_stages: 5, "
          "maxnreg: None;",
          "128×256×64 stages=5 warps=8 GM=4",
          "128 × 256 x 64 at 5 stages, 8 warps, group_m 4",
      }) {
    CAPTURE(text);
    CHECK(config_of(text) == expected);
  }
}

TEST_CASE("a pasted config that cannot be read says why") {
  constexpr std::string_view kOwnNames = "triton.Config({'ROWS': 64, 'BN': 32, 'BK': 16})";
  CHECK_THAT(parse_pins(kOwnNames).error().message, ContainsSubstring("block_m=ROWS"));
  CHECK(parse_triton_config(kOwnNames, {.block_m = "ROWS"}).value().values.block_m == 64);
  CHECK_THAT(parse_pins("triton.Config({'BM': bm})").error().message, ContainsSubstring("block_m is \"bm\""));
  CHECK_THAT(parse_pins("[Config({'BM': 64}), Config({'BM': 32})]").error().message,
             ContainsSubstring("one at a time"));
  for (const char* text : {"triton.Config(", "{}", "{{{", "Config(}})", "{'BM':}", "BM=64 num_ctas=2",
                           "Config({'BM': 64}, num_ctas=2)"}) {
    CAPTURE(text);
    CHECK(parse_pins(text).error().field == "pins");
  }
}

TEST_CASE("a config that spills heavily is blamed for that, and not for what multiplies it") {
  for (const char* device : {"a100-sxm-80", "h100-sxm", "rtx4090"}) {
    for (const char* tile : {"256x256x32 warps=4", "128x256x32 warps=4", "256x128x32 warps=2"}) {
      for (const std::int64_t k : {256, 4096}) {
        CAPTURE(device, tile, k);
        const RankedConfig asked =
            ask_about(fmt::format("{} stages=2", tile), device, request_for(4096, 4096, k)).asked;
        CHECK(asked.fit.spill_risk == SpillRisk::certain);
        CHECK_THAT(asked.why, ContainsSubstring("because it spills more registers"));
      }
    }
  }
  CHECK_THAT(ask_about("256x256x64 warps=4", "h100-sxm", request_for(64, 1024, 8192)).asked.why,
             ContainsSubstring("spills"));
  CHECK_THAT(ask_about("64x256x64 stages=3 warps=4", "h100-sxm", request_for(64, 1024, 8192)).asked.why,
             ContainsSubstring("leaves SMs idle"));
}

}  // namespace
}  // namespace rooftile::test
