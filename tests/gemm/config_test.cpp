#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "rooftile/ops/gemm/config.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("pins read our names, Triton's, and a pasted triton.Config") {
  const Config expected{.block_m = 128, .block_n = 256, .block_k = 64, .stages = 3, .warps = 8, .group_m = 4};
  CHECK(config_of("128x256x64 stages=3, warps = 8; group_m=4") == expected);
  CHECK(config_of("triton.Config({'BLOCK_SIZE_M': 128, 'BLOCK_SIZE_N': 256, \"BLOCK_K\": 64, 'GROUP_SIZE_M': "
                  "4, 'waves_per_eu': 2}, num_stages=3, num_warps=8),") == expected);
  CHECK(config_of("cluster=2x1") == Config{.cluster_m = 2, .cluster_n = 1});
  CHECK(config_of("matrix_instr_nonkdim=16").instruction == Instruction{.m = 16, .n = 16});
  CHECK(parse_pins("").value().empty());
}

TEST_CASE("a bad pin names the parameter and what it takes") {
  CHECK_THAT(parse_pins("stages=0").error().message,
             ContainsSubstring("stages is \"0\"") && ContainsSubstring("from 1"));
  CHECK_THAT(parse_pins("block_m=99999999999999999999").error().message, ContainsSubstring("8,192"));
  CHECK_THAT(parse_pins("blok_m=64").error().message,
             ContainsSubstring("blok_m") && ContainsSubstring("block_m"));
  CHECK_THAT(parse_pins("schedule=fast").error().message, ContainsSubstring("pingpong"));
  for (const char* text :
       {"stages", "stages=", "warps=-4", "warps=4.5", "=3", "1x2x3x4", "instruction=16x0"}) {
    CAPTURE(text);
    CHECK(parse_pins(text).error().field == "pins");
  }
}

TEST_CASE("every schedule's text reads back") {
  for (const std::string text :
       {"warpspecialized_epi_nosmem", "warpspecialized_pingpong_epi_tma",
        "stream_k_cpasync_warpspecialized_cooperative_epi_nosmem", "2sm", "1sm_epi_tma_swap_ab",
        "compv4_cshuffle_intrawave", "mem_default_interwave_persistent"}) {
    CHECK(schedule_text(config_of("schedule=" + text).schedule) == text);
  }
  CHECK(config_of("schedule=tma_warpspecialized").schedule ==
        Schedule{.mainloop = Mainloop::warpspecialized});
}

TEST_CASE("a config's text leaves out defaults, and reads back") {
  CHECK(config_text(config_of("128x256x64 stages=1 warps=8 cluster=1x1 split_k=1 group_m=8")) ==
        "128x256x64 at 1 stage, 8 warps");
  const Config config = config_of(
      "64x64x32 stages=4 warps=4 cluster=2x1 split_k=2 group_m=16 schedule=2sm instruction=16x16x32");
  CHECK(config_text(config) ==
        "64x64x32 at 4 stages, 4 warps, cluster 2x1, split-K 2, group_m 16, 2sm, instruction 16x16x32");
  CHECK(config_of(config_text(config)) == config);
}

TEST_CASE("releases are read to the minor number") {
  CHECK(parse_release("3.5.1+git4d2a").value() == Release{.major_number = 3, .minor_number = 5});
  for (const char* text : {"", "3", "3.", "three", "3.6x", "-3.6"}) CHECK_FALSE(parse_release(text));
}

}  // namespace
}  // namespace rooftile::test
