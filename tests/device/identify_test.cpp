// From what a driver reports to a profile.
#include "core/device/identify.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/device/catalogue.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Json identify(Json request) {
  request["command"] = "identify";
  return Json::parse(ask_json(request.dump()));
}

Json identified_figure(const Json& answer, const char* name) {
  return answer.at("report").at("profile").at("device").at("figures").at(name);
}

std::string notice_of(const Json& answer) { return answer.at("report").at("notice"); }

TEST_CASE("Every card of the catalogue is known by its driver's name, without a notice") {
  for (const Profile& card : builtin_catalogue()) {
    if (card.device.driver_name.empty()) continue;
    INFO(card.device.id);
    DeviceFacts facts{.name = card.device.driver_name, .arch = card.device.arch};
    CHECK(identify_gpu(facts, builtin_catalogue()).value().profile == card);

    const bool counts_pairs = card.device.arch.starts_with("gfx1");
    facts.reported[FigureId::sms] = *card.device.value(FigureId::sms) / (counts_pairs ? 2 : 1);
    const IdentifiedGpu gpu = identify_gpu(facts, builtin_catalogue()).value();
    CHECK(gpu.profile == card);
    CHECK_FALSE(gpu.notice);
  }
}

TEST_CASE("A card that the catalogue lacks keeps what was reported, and the rest is marked as estimated") {
  const Json answer = identify({{"name", "NVIDIA RTX A4000"},
                                {"arch", "sm_86"},
                                {"sms", 48},
                                {"clock_khz", 1'560'000},
                                {"memory_clock_khz", 7'000'000},
                                {"memory_bus_bits", 256}});
  CHECK_THAT(notice_of(answer), ContainsSubstring("RTX A4000") && ContainsSubstring("catalogue lacks"));
  CHECK(identified_figure(answer, "sms").at("value") == 48);
  CHECK(identified_figure(answer, "dram_bytes_per_s").at("value") == 448e9);
  const Json peak = identified_figure(answer, "matrix_bf16_ops_per_s");
  CHECK(peak.at("origin") == "estimated");
  CHECK_THAT(peak.at("source").get<std::string>(), ContainsSubstring("Assumed from the"));
  CHECK(report({{"device", answer.at("report").at("profile")}}).at("device").at("id") == "nvidia-rtx-a4000");
}

TEST_CASE("A part of a card, an unnamed card and a bare target each come with a notice") {
  CHECK_THAT(
      notice_of(identify({{"name", "NVIDIA H100 80GB HBM3 MIG 3g.40gb"}, {"arch", "sm_90"}, {"sms", 60}})),
      ContainsSubstring("a part of the H100 SXM"));
  CHECK_THAT(notice_of(identify({{"arch", "sm_90"}, {"sms", 132}})),
             ContainsSubstring("unnamed sm_90") && ContainsSubstring("H100 SXM"));
  CHECK_THAT(notice_of(identify(
                 {{"name", "AMD Radeon Graphics"}, {"arch", "gfx942"}, {"sms", 304}, {"dram_bytes", 206e9}})),
             ContainsSubstring("MI300X"));
  const Json target = identify({{"arch", "sm_80"}});
  CHECK_THAT(notice_of(target), ContainsSubstring("A100 SXM 80 GB"));
  CHECK(identified_figure(target, "sms").at("origin") == "estimated");
}

TEST_CASE("A GPU that cannot be identified is an error") {
  for (const Json& request : {Json{{"name", "NVIDIA RTX A4000"}}, Json{{"arch", "sm_61"}, {"sms", 28}},
                              Json{{"arch", "sm_87"}}, Json{{"arch", "sm_90"}, {"sms", 0}}, Json::object()}) {
    INFO(request.dump());
    CHECK(identify(request).contains("error"));
  }
}

}  // namespace
}  // namespace rooftile::test
