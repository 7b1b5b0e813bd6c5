// Overrides, and the checks between a profile and the models.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>

#include "core/device/catalogue.hpp"
#include "rooftile/device/gpu.hpp"

namespace rooftile {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

Profile h100() { return find_profile(builtin_catalogue(), "h100-sxm").value(); }

Device overridden(const Overrides& overrides) { return apply_overrides(h100(), overrides).value().device; }

double growth(const Device& device, FigureId id) { return *device.value(id) / *h100().device.value(id); }

TEST_CASE("no override changes nothing") { CHECK(apply_overrides(h100(), {}).value() == h100()); }

TEST_CASE("fewer SMs lower the peaks, and leave the memory alone") {
  const Device device = overridden({.sms = 66});
  CHECK(growth(device, FigureId::matrix_bf16_ops_per_s) == 0.5);
  CHECK(growth(device, FigureId::vector_fp32_ops_per_s) == 0.5);
  CHECK(growth(device, FigureId::dram_bytes_per_s) == 1);
  CHECK(growth(device, FigureId::l2_bytes) == 1);
  CHECK_FALSE(device.value(FigureId::matrix_fp4_ops_per_s));
}

TEST_CASE("another clock moves what runs on it") {
  const Device device = overridden({.clock_hz = 915e6});
  CHECK(growth(device, FigureId::matrix_fp8_ops_per_s) == 0.5);
  CHECK(growth(device, FigureId::l2_bytes_per_s) == 0.5);
  CHECK(growth(device, FigureId::dram_bytes_per_s) == 1);
  CHECK(device.value(FigureId::max_clock_hz) == 915e6);
}

TEST_CASE("overrides keep each unit's operations a cycle") {
  const Device device = overridden({.sms = 101, .clock_hz = 1234e6, .dram_bytes_per_s = 2400e9});
  const Gpu gpu = describe_gpu(device).value();
  CHECK(gpu.matrix_ops_per_cycle == describe_gpu(h100().device).value().matrix_ops_per_cycle);
  CHECK(gpu.dram_bytes_per_s == 2400e9);
  CHECK_THAT(*device.value(FigureId::matrix_bf16_ops_per_s), WithinRel(101 * 4096 * 1234e6, 1e-5));
}

TEST_CASE("an overridden figure no longer claims its datasheet") {
  const Device device = overridden({.sms = 66});
  CHECK(std::get<Known>(device.figures[FigureId::sms]).origin == Origin::estimated);
  CHECK(std::get<Known>(device.figures[FigureId::matrix_bf16_ops_per_s]).origin == Origin::estimated);
  CHECK(std::get<Known>(device.figures[FigureId::l2_bytes]).origin == Origin::datasheet);
}

TEST_CASE("an override out of range names its field") {
  const auto field = [](const Overrides& overrides) {
    return apply_overrides(h100(), overrides).error().field;
  };
  CHECK(field({.sms = 0}) == "sms");
  CHECK(field({.sms = -4}) == "sms");
  CHECK(field({.clock_hz = 1.8e6}) == "clock_mhz");  // GHz, typed as MHz.
  CHECK(field({.clock_hz = std::numeric_limits<double>::quiet_NaN()}) == "clock_mhz");
  CHECK(field({.dram_bytes_per_s = std::numeric_limits<double>::infinity()}) == "dram_gbps");
}

TEST_CASE("a figure that ranking needs is named when it is absent or absurd") {
  Device device = h100().device;
  SECTION("absent") { device.figures[FigureId::shared_bytes_per_block] = Absent{}; }
  SECTION("too large") { device.figures[FigureId::shared_bytes_per_block] = Known{.value = 1e12}; }
  SECTION("too small") { device.figures[FigureId::shared_bytes_per_block] = Known{.value = 0.5}; }
  CHECK_THAT(describe_gpu(device).error().message, ContainsSubstring("shared_bytes_per_block"));
}

TEST_CASE("a last-level cache needs its bandwidth") {
  Device device = h100().device;
  device.figures[FigureId::llc_bytes] = Known{.value = 256e6};
  CHECK_THAT(describe_gpu(device).error().message, ContainsSubstring("llc_bytes_per_s"));
}

}  // namespace
}  // namespace rooftile
