// Attention, collectives and elementwise kernels.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/device/catalogue.hpp"
#include "core/ops/collective/interconnect.hpp"
#include "rooftile/rooftile.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

AttentionLayer grouped_attention(std::int64_t count, std::int64_t q_len, std::int64_t kv_len) {
  return {.batch = {{.count = count, .q_len = q_len, .kv_len = kv_len}},
          .heads = 32,
          .kv_heads = 8,
          .head_dim = 128,
          .v_head_dim = 128};
}

TEST_CASE("attention counts the pairs that the mask and the window leave") {
  AttentionLayer layer = grouped_attention(1, 1, 1);
  for (const std::int64_t window : {0, 1, 3, 7, 20}) {
    layer.window = window;
    for (std::int64_t kv_len = 1; kv_len <= 9; ++kv_len) {
      for (std::int64_t q_len = 1; q_len <= kv_len; ++q_len) {
        std::int64_t pairs = 0;
        for (std::int64_t seen = kv_len - q_len + 1; seen <= kv_len; ++seen)
          pairs += window > 0 ? std::min(seen, window) : seen;
        CHECK(layer.pairs({.q_len = q_len, .kv_len = kv_len}) == static_cast<double>(pairs));
      }
    }
  }
}

TEST_CASE("on every GPU, a long prefill is near its matrix peak and a long decode near its bandwidth") {
  for (const Profile& profile : builtin_catalogue()) {
    const Estimator estimator = estimator_for(profile.device.id);
    const Gpu& gpu = estimator.gpu;
    INFO(gpu.id);
    AttentionLayer prefill = grouped_attention(4, 4096, 4096);
    AttentionLayer decode = grouped_attention(64, 1, 4096);
    prefill.dtype = prefill.kv_dtype = decode.dtype = decode.kv_dtype = gpu.default_dtype();
    const double peak = gpu.ops_per_cycle(prefill.dtype, DType::fp32) * gpu.sms * gpu.clock_hz;
    const double matrix_share = prefill.flops() / peak / predict(estimator, prefill).value().seconds;
    CHECK((matrix_share > 0.2 && matrix_share < 1));
    const Prediction step = predict(estimator, decode).value();
    const double dram_share = decode.bytes() / gpu.dram_bytes_per_s / step.seconds;
    CHECK((dram_share > 0.3 && dram_share < 1));
    CHECK((step.low_s <= step.seconds && step.seconds < step.high_s));
    if (gpu.arch.vendor == Vendor::amd) CHECK(step.basis.evidence() == Evidence::physics);
  }
}

TEST_CASE("a window, an fp8 cache and a latent head each shorten a long decode") {
  const Estimator estimator = estimator_for("h100-sxm");
  const AttentionLayer plain = grouped_attention(64, 1, 8192);
  const Prediction whole = predict(estimator, plain).value();
  CHECK(whole.limiter == Limiter::dram);
  CHECK(whole.basis.evidence() == Evidence::this_gpu);
  AttentionLayer windowed = plain;
  windowed.window = 128;
  CHECK(predict(estimator, windowed).value().seconds < 0.1 * whole.seconds);
  AttentionLayer narrow = plain;
  narrow.kv_dtype = DType::fp8;
  CHECK(predict(estimator, narrow).value().seconds < 0.8 * whole.seconds);
  const AttentionLayer latent{
      .batch = plain.batch, .heads = 16, .kv_heads = 1, .head_dim = 576, .v_head_dim = 512, .latent = true};
  CHECK(latent.cache_bytes_per_token() == 1152);
  CHECK(predict(estimator, latent).value().seconds < 0.6 * whole.seconds);
}

TEST_CASE("attention without a KV cache is quicker by one small kernel") {
  for (const std::string_view id : {"a100-sxm-80", "h100-sxm", "b200", "l40s"}) {
    CAPTURE(id);
    const Estimator estimator = estimator_for(id);
    AttentionLayer layer = grouped_attention(1, 128, 128);
    const double with_write_s = predict(estimator, layer).value().seconds;
    layer.writes_cache = false;
    const Prediction alone = predict(estimator, layer).value();
    CHECK(with_write_s - alone.seconds > 1e-6);
    CHECK(with_write_s - alone.seconds < 10e-6);
    CHECK(alone.seconds > alone.breakdown.launch_s + 1e-6);
    CHECK(alone.high_s >= with_write_s - alone.breakdown.launch_s);
  }
}

TEST_CASE("a batch's time does not depend on how its sequences are listed") {
  const Estimator estimator = estimator_for("h100-sxm");
  const AttentionLayer merged = grouped_attention(4, 2048, 2048);
  AttentionLayer listed = merged;
  listed.batch.assign(4, {.q_len = 2048, .kv_len = 2048});
  CHECK_THAT(predict(estimator, listed).value().seconds,
             Catch::Matchers::WithinRel(predict(estimator, merged).value().seconds, 1e-4));
}

TEST_CASE("attention that cannot be is refused by its field") {
  const Estimator estimator = estimator_for("a100-sxm-80");
  CHECK(predict(estimator, grouped_attention(1, 9, 8)).error().field == "kv_len");
  CHECK(predict(estimator, grouped_attention(0, 1, 8)).error().field == "batch");
  AttentionLayer layer = grouped_attention(1, 1, 8);
  layer.dtype = DType::fp8;
  CHECK(predict(estimator, layer).error().code == ErrorCode::unsupported_type);
  layer.kv_heads = 64;
  CHECK(predict(estimator, layer).error().field == "kv_heads");
}

TEST_CASE("an all-reduce waits for latency when small, and never beats its links") {
  for (const Profile& profile : builtin_catalogue()) {
    const Estimator estimator = estimator_for(profile.device.id);
    INFO(estimator.gpu.id);
    const Collective large{.gpus = 2, .bytes = 1 << 28};
    const Prediction streamed = predict(estimator, large).value();
    CHECK(streamed.limiter == Limiter::interconnect);
    CHECK(streamed.seconds > large.sent_bytes() / interconnect_of(estimator.gpu).bytes_per_s);
    CHECK(predict(estimator, Collective{.gpus = 2, .bytes = 256}).value().limiter == Limiter::latency);
  }
}

TEST_CASE("a collective's time follows the interconnect, and says when that is not known") {
  const Collective exchange{.gpus = 8, .bytes = 1 << 28};
  const auto seconds_on = [&](std::string_view id) {
    return predict(estimator_for(id), exchange).value().seconds;
  };
  CHECK(seconds_on("h800") > 1.7 * seconds_on("h100-sxm"));
  CHECK(seconds_on("h100-pcie") > 3 * seconds_on("h800"));

  // How more than two PCIe cards are joined is not known, so the range reaches down to a good machine's time.
  CHECK(predict(estimator_for("l40s"), exchange).value().low_s < 2 * exchange.sent_bytes() / 31.5e9);

  Estimator unknown = estimator_for("h100-sxm");
  unknown.gpu.id = "h100-sxm-114sm";
  CHECK(interconnect_of(unknown.gpu).topology == Topology::switched);
  unknown.gpu.id = "my-card";
  CHECK_THAT(predict(unknown, exchange).value().basis.text(),
             Catch::Matchers::ContainsSubstring("not known"));

  const Prediction two_nodes =
      predict(estimator_for("h100-sxm"), Collective{.gpus = 16, .bytes = 1 << 28}).value();
  CHECK(two_nodes.basis.evidence() == Evidence::physics);
  CHECK(two_nodes.seconds > seconds_on("h100-sxm"));
}

TEST_CASE("one machine's PCIe slots set the time of the card that was timed in it, and only others' ranges") {
  const Collective exchange{.gpus = 8, .bytes = 1 << 28};
  const auto on = [&](std::string_view id) { return predict(estimator_for(id), exchange).value(); };
  const double slow_machine_s = on("l40s").seconds;
  CHECK(exchange.sent_bytes() / slow_machine_s < 3e9);
  // Each of these is on PCIe 4.0, as the A40 is.
  for (const std::string_view id : {"l4", "l20", "l40", "rtx4090", "rtx-6000-ada"}) {
    CAPTURE(id);
    CHECK_THAT(on(id).seconds, Catch::Matchers::WithinRel(on("a40").seconds, 0.1));
    CHECK_THAT(on(id).high_s, Catch::Matchers::WithinRel(slow_machine_s, 0.1));
  }
  CHECK_THAT(on("a40").high_s, Catch::Matchers::WithinRel(slow_machine_s, 0.1));
}

TEST_CASE("an elementwise kernel takes its latency, and then its bytes") {
  const Estimator estimator = estimator_for("h100-sxm");
  const Prediction tiny = predict(estimator, Elementwise{.read_bytes = 8192, .written_bytes = 8192}).value();
  CHECK((tiny.seconds > 1e-6 && tiny.seconds < 5e-6));
  const Prediction huge = predict(estimator, Elementwise{.read_bytes = 1e9, .written_bytes = 1e9}).value();
  CHECK(huge.limiter == Limiter::dram);
  CHECK(huge.seconds > 2e9 / estimator.gpu.dram_bytes_per_s);
  CHECK(huge.basis.evidence() == Evidence::physics);
}

}  // namespace
}  // namespace rooftile::test
