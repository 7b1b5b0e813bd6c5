#include "core/ops/moe/candidates.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <set>

#include "tests/moe/layers.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

std::vector<Config> space_of(std::string_view device, const MoeLayer& layer) {
  return tuner_space(MoeKernel(estimator_for(device).gpu, {.layer = layer}));
}

Config completed(std::string_view device, const MoeLayer& layer, std::string_view text = "") {
  return MoeKernel(estimator_for(device).gpu, {.layer = layer})
      .complete(text.empty() ? Config{} : config_of(text));
}

std::string rule_text(std::string_view device, MoeLayer layer, Engine engine) {
  layer.engine = engine;
  const Config config = completed(device, layer);
  return tile_text(config) + " " + std::to_string(config.group_m) + " " + std::to_string(config.warps) + " " +
         std::to_string(config.stages);
}

TEST_CASE("A layer's GEMMs are one GPU's") {
  MoeLayer layer = block_layer(32);
  layer.ep = 2;
  CHECK(shape_text(layer.up()) == "128x512x7168");
  CHECK(shape_text(layer.down()) == "128x7168x256");
  CHECK(layer.up().groups == 128);
  layer.gated = false;
  CHECK(layer.up().n == 256);
}

TEST_CASE("A bad layer names the cause and the way out") {
  const auto refuses = [](auto change, std::string_view field, std::string_view says) {
    MoeLayer layer = block_layer(32);
    change(layer);
    const auto checked = validate(layer).and_then([&] { return check_shard(layer); });
    return fails_with(checked, says) && checked.error().field == field;
  };
  CHECK(refuses([](MoeLayer& layer) { layer.top_k = 300; }, "top_k", "at most 256"));
  CHECK(refuses([](MoeLayer& layer) { layer.tp = 3; }, "tp", "Leave 1, 2, 4, 8 or 16 to each"));
  CHECK(refuses([](MoeLayer& layer) { layer.ep = 5; }, "ep", "does not divide the 256 experts"));
  CHECK(refuses([](MoeLayer& layer) { layer.intermediate = 1536; }, "tp", "the 8 GPUs with --tp 8 --ep 2"));
  CHECK(refuses([](MoeLayer& layer) { layer.intermediate = 2880; }, "intermediate", "Pad it to 2,944"));
  CHECK(refuses([](MoeLayer& layer) { layer.tokens = 0; }, "tokens", "from 1"));
  CHECK(
      refuses([](MoeLayer& layer) { layer.tokens = kMaxDimension; }, "tokens", "at most 268,435,455 tokens"));
  CHECK(refuses([](MoeLayer& layer) { layer.ep = 0; }, "ep", "from 1"));
}

TEST_CASE("The space on NVIDIA is the tuners' 1,920 configs, less the steps that run as another") {
  const std::vector<Config> space = space_of("h100-sxm", plain_layer(8));
  CHECK(std::set(space.begin(), space.end()).size() == 1920);
  CHECK(space_of("h100-sxm", block_layer(8)).size() == 1280);
}

TEST_CASE("On AMD, vLLM's tuner prunes by the rows, and SGLang's starts at 32 of them") {
  const auto all = [](const MoeLayer& layer, auto holds) {
    const std::vector<Config> space = space_of("mi300x", layer);
    return !space.empty() && std::ranges::all_of(space, holds);
  };
  CHECK(all(plain_layer(1),
            [](const Config& c) { return c.block_m == 16 && c.group_m == 1 && c.instruction.m == 16; }));
  CHECK(all(plain_layer(4096),
            [](const Config& c) { return c.block_k == 64 && c.warps >= 4 && c.stages == 2; }));
  CHECK(all(block_layer(64),
            [](const Config& c) { return c.block_k >= 32 && c.instruction == Instruction{}; }));
  MoeLayer layer = plain_layer(1);
  layer.engine = Engine::sglang;
  CHECK(all(layer, [](const Config& c) { return c.block_m >= 32; }));
  CHECK(all({.tokens = 4, .hidden = 100, .intermediate = 100, .experts = 4, .top_k = 2},
            [](const Config& c) { return c.stages == 2; }));
}

TEST_CASE("The default rules are the engines'") {
  CHECK(rule_text("h100-sxm", plain_layer(32), Engine::vllm) == "16x64x128 1 4 4");
  CHECK(rule_text("h100-sxm", plain_layer(96), Engine::vllm) == "32x128x64 1 4 3");
  CHECK(rule_text("h100-sxm", plain_layer(20'000), Engine::vllm) == "128x128x64 16 8 3");
  CHECK(rule_text("h100-sxm", block_layer(8), Engine::vllm) == "16x64x128 1 4 3");
  CHECK(rule_text("mi300x", block_layer(8), Engine::vllm) == "16x128x128 1 4 2");
  CHECK(rule_text("h100-sxm", plain_layer(128), Engine::sglang) == "16x32x64 1 4 3");
  CHECK(rule_text("h100-sxm", plain_layer(129), Engine::sglang) == "64x64x32 8 4 3");
  CHECK(rule_text("h100-sxm", block_layer(1), Engine::sglang) == "64x128x128 32 4 3");
}

TEST_CASE("A config runs with its step capped at the scale block, and swapped on Hopper in fp8") {
  CHECK(completed("h100-sxm", block_layer(8), "16x128x256").block_k == 128);
  CHECK(completed("h100-sxm", plain_layer(8), "16x128x256").block_k == 256);
  CHECK(completed("h100-sxm", block_layer(8), "32x64x128").schedule.swap_ab);
  CHECK_FALSE(completed("h100-sxm", block_layer(8), "64x64x128").schedule.swap_ab);
  CHECK_FALSE(completed("h100-sxm", block_layer(8), "16x32x128").schedule.swap_ab);
  CHECK_FALSE(completed("h100-sxm", plain_layer(8), "16x64x128").schedule.swap_ab);
  CHECK_FALSE(completed("b200", block_layer(8), "16x64x128").schedule.swap_ab);
}

TEST_CASE("Candidates are sure to launch, and meet the pins") {
  const Gpu gpu = estimator_for("l40s").gpu;
  MoeRequest request{.layer = plain_layer(64)};
  const MoeKernel kernel(gpu, request);
  const MoeCandidates all = list_candidates(gpu, request).value();
  CHECK(all.dropped > 0);
  CHECK(all.dropped + std::ssize(all.configs) == 1920);
  CHECK(
      std::ranges::all_of(all.configs, [&](const Config& c) { return kernel.verdict(c) == Verdict::fits; }));

  request.pins = parse_pins("block_k=32 stages=3").value();
  CHECK(std::ranges::all_of(list_candidates(gpu, request).value().configs,
                            [](const Config& c) { return c.block_k == 32 && c.stages == 3; }));
  request.pins = parse_pins("256x256x256").value();
  CHECK(fails_with(list_candidates(gpu, request), "the L40S allows 101,376"));
  request.pins = parse_pins("schedule=pingpong").value();
  CHECK(fails_with(list_candidates(gpu, request), "no such schedule"));
  request.pins = parse_pins("split_k=2").value();
  CHECK(fails_with(list_candidates(gpu, request), "does not split K"));
}

TEST_CASE("Shared memory is what Triton 3.6 allocates for a kernel of the engines' form") {
  const auto check = [](std::string_view device, DType weights, StatedScales scales,
                        std::string_view config) {
    MoeRequest request{.layer = plain_layer(64)};
    request.layer.b_dtype = weights;
    request.layer.scales = scaling_of(scales, DType::bf16, weights).value();
    const Gpu gpu = estimator_for(device).gpu;
    const MoeKernel kernel(gpu, request);
    return kernel.explain_launch(kernel.complete(config_of(config)));
  };
  const StatedScales groups{.name = Scales::group};
  // From bench/moe_kernel.py. The dense weight-only kernel would fit in the first two.
  CHECK(check("l40s", DType::int4, groups, "128x128x256 stages=2 warps=4").shared_bytes == 131'072);
  CHECK(check("l40s", DType::int8, groups, "16x256x128 stages=3 warps=4").shared_bytes == 139'264);
  CHECK(check("h100-sxm", DType::int4, groups, "128x256x128 stages=5 warps=4").shared_bytes == 229'376);
  CHECK(check("mi300x", DType::int8, groups, "32x64x64 stages=2 warps=4").shared_bytes == 16'384);
  const Fit older = check("h100-sxm", DType::int8, {}, "256x128x128 stages=3 warps=8");
  CHECK(older.shared_bytes == 262'144);
  CHECK(older.verdict == Verdict::borderline);
}

TEST_CASE("What the fused kernel does not run is refused, with the way out") {
  const Gpu gpu = estimator_for("b200").gpu;
  CHECK(
      fails_with(list_candidates(gpu, {.layer = plain_layer(8), .family = Family::cutlass3}), "Use triton"));
  MoeLayer layer = plain_layer(8);
  layer.dtype = layer.b_dtype = DType::fp4;
  layer.scales = Scales::nvfp4;
  CHECK(fails_with(list_candidates(gpu, {.layer = layer}), "Use library"));
  CHECK(list_candidates(gpu, {.layer = layer, .family = Family::library}));
  CHECK(fails_with(list_candidates(estimator_for("a100-sxm-80").gpu, {.layer = block_layer(8)}),
                   "no fp8 units"));
}

}  // namespace
}  // namespace rooftile::test
