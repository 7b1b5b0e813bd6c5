// Measurements against datasheets, and how they move the models. Every measurement here is invented.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/device/catalogue.hpp"
#include "core/device/peaks.hpp"
#include "core/device/probed.hpp"
#include "core/device/profile_json.hpp"
#include "core/device/usual.hpp"
#include "rooftile/ops/estimator.hpp"
#include "tests/support/measurements.hpp"
#include "tests/support/ranking.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using Catch::Matchers::WithinRel;

// The card as a probe would find it, at these multiples of a healthy one's speed.
Profile probed(Profile profile, double compute, double dram) {
  const Device& device = profile.device;
  const auto usual = [&](FigureId id) { return *device.value(id) * usual_share(device, id)->usual; };
  profile.measurements.push_back(
      memory_point(Access::read, CacheState::cold, 1 << 30, usual(FigureId::dram_bytes_per_s) * dram));
  for (const MeasurementKind kind : {MeasurementKind::matrix, MeasurementKind::compute}) {
    for (const DType type : all_of<DType>()) {
      const auto id = figure_of({.kind = kind, .dtype = type});
      if (id && device.value(*id))
        profile.measurements.push_back(arithmetic(kind, type, usual(*id) * compute));
    }
  }
  return profile;
}

double seconds(const Profile& profile, std::int64_t m, std::int64_t n, std::int64_t k) {
  const Estimator estimator = make_estimator(profile, builtin_model()).value();
  const RankRequest request = request_for(m, n, k, Family::triton, DType::fp16);
  const Config config = config_of(m < 64 ? "16x64x128 stages=3 warps=4" : "128x128x32 stages=2 warps=4");
  return score(estimator, request, config).value().prediction.seconds;
}

DeviceFacts facts_of(std::string name, std::string arch, double sms, double dram_bytes) {
  DeviceFacts facts{.name = std::move(name), .arch = std::move(arch)};
  facts.reported[FigureId::sms] = sms;
  facts.reported[FigureId::dram_bytes] = dram_bytes;
  return facts;
}

Profile started(const DeviceFacts& facts) { return start_profile(facts, builtin_catalogue()); }

Measurement matrix(DType type, DType accumulator, std::string instruction, double ops_per_s) {
  Measurement measurement = arithmetic(MeasurementKind::matrix, type, ops_per_s);
  measurement.acc_dtype = accumulator;
  measurement.instruction = std::move(instruction);
  return measurement;
}

// Whether the models would see the catalogue's figures, and no others.
bool keeps_figures(const Profile& profile) {
  const Device effective = effective_device(finish_profile(profile));
  return std::ranges::all_of(all_of<FigureId>(),
                             [&](FigureId id) { return effective.value(id) == profile.device.value(id); });
}

double share_of(const Profile& part, std::string_view card, FigureId id) {
  return *part.device.value(id) / *catalogue_profile(card).device.value(id);
}

TEST_CASE("a card at the usual shares of its datasheet keeps its times") {
  for (const Profile& card : builtin_catalogue()) {
    for (const double pace : {0.96, 1.0, 1.04}) {
      CAPTURE(card.device.id, pace);
      const Profile healthy = probed(card, pace, pace);
      CHECK_THAT(seconds(healthy, 8192, 8192, 8192), WithinRel(seconds(card, 8192, 8192, 8192), 0.01));
      CHECK_THAT(seconds(healthy, 16, 32768, 32768), WithinRel(seconds(card, 16, 32768, 32768), 0.01));
    }
  }
  CHECK_THAT(health_summary(probed(catalogue_profile("mi300x"), 1, 1)), StartsWith("This card is normal"));
}

TEST_CASE("a slow card is slower in proportion") {
  const Profile card = catalogue_profile(GENERATE("h100-sxm", "a100-sxm-80", "rtx4090", "mi300x", "b200"));
  const double pace = GENERATE(0.5, 0.65);
  CAPTURE(card.device.id, pace);
  const auto slowdown = [&](double compute, double dram, std::int64_t m, std::int64_t size) {
    return seconds(probed(card, compute, dram), m, size, size) / seconds(card, m, size, size);
  };
  CHECK_THAT(slowdown(pace, pace, 8192, 8192), WithinRel(1 / pace, 0.03));
  CHECK_THAT(slowdown(pace, pace, 16, 32768), WithinRel(1 / pace, 0.03));
  CHECK_THAT(slowdown(pace, 1, 8192, 8192), WithinRel(1 / pace, 0.1));
  // Part of a decode step is latency, which slower memory does not stretch.
  CHECK_THAT(slowdown(1, pace, 16, 32768), WithinRel(1 / pace, 0.15));
  CHECK_THAT(health_summary(probed(card, 1, pace)), StartsWith("Slower than usual: DRAM reaches"));
}

TEST_CASE("the pace has no step, and never falls as the card gets faster") {
  const UsualShare usual{.low = 0.87, .usual = 0.95, .high = 1.2};
  for (int step = 100; step < 2000; ++step) {
    const double rise = usual.pace((step + 1) / 1000.0) - usual.pace(step / 1000.0);
    REQUIRE((rise >= 0 && rise < 0.004));
  }
}

TEST_CASE("failed, cached and lower-bound measurements do not slow a card") {
  Profile profile = catalogue_profile("h100-sxm");
  profile.measurements = {memory_point(Access::read, CacheState::cold, 8192, 1e9),
                          memory_point(Access::read, CacheState::hot, 16 << 20, 6e12),
                          arithmetic(MeasurementKind::matrix, DType::bf16, 600e12),
                          arithmetic(MeasurementKind::matrix, DType::fp16, 9e15)};
  profile.measurements[2].lower_bound = true;
  profile.measurements[3].status = MeasurementStatus::implausible;
  CHECK(effective_device(profile) == profile.device);
  const auto peaks = measured_peaks(profile);
  REQUIRE(peaks.size() == 2);
  CHECK(peaks[0].label == "L2");
  CHECK(peaks[1].standing == Standing::unrated);
}

TEST_CASE("a slower instruction does not stand for the card when a faster one failed") {
  Profile h100 = catalogue_profile("h100-sxm");
  h100.measurements = {matrix(DType::bf16, DType::fp32, "mma.sync.m16n8k16", 620e12),
                       matrix(DType::bf16, DType::fp32, "wgmma.m64n256k16", 600e12)};
  CHECK(measured_peaks(h100).at(0).standing == Standing::slow);
  h100.measurements.back().status = GENERATE(MeasurementStatus::launch, MeasurementStatus::implausible);
  CHECK(measured_peaks(h100).at(0).standing == Standing::unrated);
  CHECK(keeps_figures(h100));
}

TEST_CASE("a boost clock, a power limit and instructions beyond the datasheet leave a healthy card normal") {
  Profile geforce = catalogue_profile("rtx5090");
  constexpr double kBoost = 2950.0 / 2407;
  geforce.measurements = {matrix(DType::bf16, DType::fp32, "mma.sync.m16n8k16", 209.5e12 * kBoost),
                          matrix(DType::fp8, DType::fp32, "mma.sync.m16n8k32", 419e12 * kBoost),
                          matrix(DType::fp8, DType::fp32, "mma.sync.m16n8k32.block_scale", 838e12 * kBoost),
                          matrix(DType::fp4, DType::fp32, "mma.sync.m16n8k64.block_scale", 1676e12 * kBoost),
                          matrix(DType::fp64, DType::fp64, "mma.sync.m8n8k4", 1.637e12 * kBoost)};
  CHECK_THAT(health_summary(geforce), StartsWith("This card is normal: all 3"));
  CHECK(keeps_figures(geforce));

  Profile b200 = catalogue_profile("b200");
  b200.measurements = {matrix(DType::bf16, DType::fp32, "tcgen05.m128n256k16", 1800e12),
                       matrix(DType::fp16, DType::fp16, "tcgen05.m128n256k16", 1850e12)};
  CHECK_THAT(health_summary(b200), StartsWith("This card is normal"));
  CHECK(keeps_figures(b200));

  Profile mi300x = catalogue_profile("mi300x");
  mi300x.measurements = {matrix(DType::bf16, DType::fp32, "mfma.16x16x16", 304 * 2048 * 1250e6)};
  CHECK(keeps_figures(mi300x));
}

TEST_CASE("the L2 plateau fits one die's L2") {
  Profile mi300x = catalogue_profile("mi300x");
  mi300x.measurements = {memory_point(Access::read, CacheState::hot, 2 << 20, 25e12),
                         memory_point(Access::read, CacheState::hot, 16 << 20, 12e12),
                         memory_point(Access::read, CacheState::hot, 128 << 20, 11e12)};
  const auto peaks = measured_peaks(mi300x);
  REQUIRE(peaks.size() == 2);
  CHECK(peaks[0].measured == 25e12);
  CHECK(peaks[1].measured == 11e12);
}

TEST_CASE("an override of a slow card keeps it slow, and replaces what it outdates") {
  const Profile slow = probed(catalogue_profile("h100-sxm"), 0.5, 0.5);
  const Device halved = effective_device(apply_overrides(slow, {.sms = 66}).value());
  CHECK_THAT(*halved.value(FigureId::matrix_bf16_ops_per_s), WithinRel(989.43e12 / 4, 1e-6));
  CHECK_THAT(*halved.value(FigureId::dram_bytes_per_s), WithinRel(3.35e12 / 2, 1e-6));
  CHECK(effective_device(apply_overrides(slow, {.dram_bytes_per_s = 3e12}).value())
            .value(FigureId::dram_bytes_per_s) == 3e12);
  CHECK(apply_overrides(slow, {}).value() == slow);
}

TEST_CASE("a whole card is the catalogue's") {
  CHECK(started(facts_of("NVIDIA H100 80GB HBM3", "sm_90", 132, 85e9)).device ==
        catalogue_profile("h100-sxm").device);
  CHECK(started(facts_of("AMD Instinct MI300X VF", "gfx942", 304, 205e9)).device.id == "mi300x");
  CHECK(started(facts_of("Tesla V100-SXM2-16GB", "sm_70", 80, 16.9e9)).device.value(FigureId::dram_bytes) ==
        16.9e9);
  // With ECC off.
  CHECK(started(facts_of("NVIDIA L40S", "sm_89", 142, 50.9e9)).device.value(FigureId::dram_bytes) == 50.9e9);

  const Profile die = started(facts_of("AMD Instinct MI250X/MI250", "gfx90a", 110, 68.7e9));
  CHECK(die.device.id == "mi250x-gcd");
  CHECK_THAT(die.probe->notes.at(0), ContainsSubstring("two dies"));
  const Profile rdna = started(facts_of("Radeon RX 7900 XTX", "gfx1100", 48, 25.7e9));
  CHECK(rdna.device.id == "rx7900xtx");
  CHECK(rdna.device.value(FigureId::sms) == 96);
}

TEST_CASE("a card without a name is known by its size, if only one has it") {
  const auto id_of = [](const char* arch, double sms, double bytes) {
    return started(facts_of("AMD Radeon Graphics", arch, sms, bytes)).device.id;
  };
  CHECK(id_of("gfx942", 304, 206e9) == "mi300x");
  CHECK(id_of("gfx942", 304, 274e9) == "mi325x");
  CHECK(id_of("gfx1100", 48, 25.7e9) == "rx7900xtx");
  CHECK(id_of("gfx1100", 48, 48.3e9) == "amd-radeon-graphics");
  CHECK(id_of("gfx950", 256, 309e9) == "amd-radeon-graphics");
}

TEST_CASE("a GPU that the catalogue lacks may beat its driver's bandwidth and its sibling's instructions") {
  DeviceFacts orin = facts_of("Orin", "sm_87", 16, 64e9);
  orin.reported[FigureId::dram_bytes_per_s] = 41.6e9;
  CHECK(plausible_limit(started(orin).device, memory_point(Access::read, CacheState::cold, 1 << 30, 1)) >
        205e9);

  Profile geforce = started(facts_of("NVIDIA GeForce RTX 4070 SUPER", "sm_89", 56, 12.6e9));
  geforce.measurements = {matrix(DType::fp16, DType::fp32, "", 60e12),
                          matrix(DType::fp16, DType::fp16, "", 120e12)};
  CHECK(finish_profile(geforce).device.value(FigureId::matrix_fp16_acc16_ops_per_s) > 120e12);
}

TEST_CASE("a part of a card is held to its part of the datasheet") {
  const Profile mig = started(facts_of("NVIDIA H100 80GB HBM3 MIG 3g.40gb", "sm_90", 60, 42.4e9));
  CHECK(mig.device.id == "h100-sxm-60sm");
  CHECK_THAT(share_of(mig, "h100-sxm", FigureId::matrix_bf16_ops_per_s), WithinRel(60.0 / 132, 1e-9));
  CHECK(share_of(mig, "h100-sxm", FigureId::dram_bytes_per_s) == 0.5);
  CHECK(share_of(mig, "h100-sxm", FigureId::l2_bytes) == 0.5);
  CHECK_THAT(health_summary(probed(mig, 1, 1)), StartsWith("This card is normal"));

  const Profile cpx = started(facts_of("AMD Instinct MI300X", "gfx942", 38, 25.7e9));
  CHECK(share_of(cpx, "mi300x", FigureId::matrix_fp8_ops_per_s) == 0.125);
  CHECK(cpx.device.value(FigureId::l2_bytes) == 4 << 20);
  CHECK(cpx.device.value(FigureId::l2_partitions) == 1);
  CHECK_THAT(health_summary(probed(cpx, 1, 2)), StartsWith("This card is normal"));
  CHECK(seconds(cpx, 8192, 8192, 8192) > 5 * seconds(catalogue_profile("mi300x"), 8192, 8192, 8192));
}

TEST_CASE("a GPU that the catalogue lacks ranks from its probe and its architecture") {
  const std::string arch = GENERATE("sm_89", "sm_130", "gfx942", "gfx1101");
  CAPTURE(arch);
  DeviceFacts facts = facts_of("Invented Card 9", arch, 76, 17e9);
  facts.reported[FigureId::max_clock_hz] = 2e9;
  facts.reported[FigureId::l2_bytes] = 4 << 20;
  Profile profile = started(facts);
  profile.measurements = {memory_point(Access::copy, CacheState::cold, 1 << 30, 600e9),
                          arithmetic(MeasurementKind::matrix, DType::fp16, 100e12)};
  profile = read_profile(write_profile(finish_profile(profile))).value();
  CHECK(profile.device.id == "invented-card-9");
  CHECK_THAT(profile.probe->notes.back(), ContainsSubstring("catalogue lacks"));
  CHECK_THAT(health_summary(profile), ContainsSubstring("no datasheet"));
  const double ops_per_s = 2.0 * 8192 * 8192 * 8192 / seconds(profile, 8192, 8192, 8192);
  CHECK((ops_per_s > 40e12 && ops_per_s < 145e12));
}

TEST_CASE("twice the datasheet is implausible, and a boost clock is not") {
  const Device h100 = catalogue_profile("h100-sxm").device;
  const double bf16 = plausible_limit(h100, arithmetic(MeasurementKind::matrix, DType::bf16, 1)).value();
  CHECK((bf16 > 132 * 4096 * 1980e6 && bf16 < 2 * 989e12));
  const double dram = plausible_limit(h100, memory_point(Access::read, CacheState::cold, 1 << 30, 1)).value();
  CHECK((dram > 3.35e12 && dram < 2 * 3.35e12));
  CHECK(plausible_limit(h100, memory_point(Access::read, CacheState::hot, 1 << 20, 1)) > 10e12);
  // AMD's own benchmark reaches 105e12 here.
  CHECK(plausible_limit(catalogue_profile("mi300x").device,
                        arithmetic(MeasurementKind::compute, DType::fp64, 1)) > 105e12);
}

TEST_CASE("a card at its power limit is normal, and one with power to spare is held to its peak") {
  const auto standing = [](std::string_view card, DType type, double share) {
    Profile profile = catalogue_profile(card);
    const FigureId peak = figure_of({.kind = MeasurementKind::matrix, .dtype = type}).value();
    profile.measurements = {arithmetic(MeasurementKind::matrix, type, share * *profile.device.value(peak))};
    const Standing found = measured_peaks(profile).at(0).standing;
    CHECK(keeps_figures(profile) == (found == Standing::normal));
    return found;
  };
  for (const auto* card : {"h100-sxm", "h200"}) {
    CHECK(standing(card, DType::bf16, 0.78) == Standing::normal);
    CHECK(standing(card, DType::fp8, 0.71) == Standing::normal);
    CHECK(standing(card, DType::bf16, 0.65) == Standing::slow);
  }
  CHECK(standing("h100-pcie", DType::bf16, 0.65) == Standing::normal);
  CHECK(standing("gb200", DType::bf16, 0.729) == Standing::normal);
  CHECK(standing("a100-pcie-80", DType::bf16, 0.81) == Standing::normal);
  CHECK(standing("l40s", DType::bf16, 0.63) == Standing::normal);
  CHECK(standing("l4", DType::bf16, 0.5) == Standing::normal);
  CHECK(standing("rtx5090", DType::bf16, 2407.0 / 2870) == Standing::normal);
  CHECK(standing("rtx5090", DType::bf16, 0.65) == Standing::slow);
  CHECK(standing("h20", DType::fp16, 0.78) != Standing::normal);
}

TEST_CASE("the driver's L2 size beats the catalogue's") {
  constexpr double kMib = 1 << 20;
  const auto l2_mib = [&](DeviceFacts facts, double reported_mib) {
    facts.reported[FigureId::l2_bytes] = reported_mib * kMib;
    return *started(facts).device.value(FigureId::l2_bytes) / kMib;
  };
  CHECK(l2_mib(facts_of("NVIDIA H200", "sm_90", 132, 150e9), 50) == 50);
  CHECK(l2_mib(facts_of("NVIDIA H100 80GB HBM3 MIG 3g.40gb", "sm_90", 60, 42.4e9), 20) == 20);
  // HIP reports one die's, or all of them.
  const DeviceFacts mi300x = facts_of("AMD Instinct MI300X", "gfx942", 304, 205e9);
  CHECK(l2_mib(mi300x, 4) == 32);
  CHECK(l2_mib(mi300x, 32) == 32);
  CHECK(l2_mib(mi300x, 2) == 16);
  CHECK(l2_mib(facts_of("AMD Radeon 8060S Graphics", "gfx1151", 20, 128e9), 4) == 4);
}

}  // namespace
}  // namespace rooftile::test
