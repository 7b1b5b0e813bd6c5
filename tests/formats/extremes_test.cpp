// Numbers at the edges of their types, and other input that the fuzzers bring.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/formats/builtin.hpp"
#include "core/formats/profile_json.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

Json report_of(const Json& request) {
  const Json answer = Json::parse(answer_json(request.dump()));
  INFO(answer.dump());
  REQUIRE(answer.contains("report"));
  return answer.at("report");
}

TEST_CASE("A time too short for any run is zero, and gives no rate") {
  const auto diagnosed = [](double duration_us) {
    return report_of(
        {{"command", "diagnose"}, {"device", "l4"}, {"shape", "64x64x64"}, {"duration_us", duration_us}});
  };
  CHECK(diagnosed(1e-310) == diagnosed(0));
}

TEST_CASE("A figure too large for any run is left out, with a warning") {
  const Json report =
      report_of({{"command", "diagnose"},
                 {"device", "mi210"},
                 {"text",
                  "Dispatch_ID,Kernel_Name,FETCH_SIZE,WRITE_SIZE,Start_Timestamp,End_Timestamp\n"
                  "0,copy,80000,80000,1e-20,2e-20\n"}});
  CHECK(mentions(report.at("warnings").dump(), "Left out 1 figure too large for any run."));
}

TEST_CASE("A warp has 32 or 64 lanes") {
  Profile profile = builtin_catalogue().front();
  profile.device.figures[FigureId::warp_size] = Known{.value = GENERATE(1.0, 48.0, 0x1p24)};
  const Json answer = ask({{"device", profile_json(profile)}, {"family", "library"}});
  CHECK(mentions(answer.at("error").at("message").get<std::string>(), "It must be 32 or 64."));
}

TEST_CASE("An override that overflows is not called infinite") {
  CHECK(ask({{"clock_mhz", 1.7e308}}).at("error").at("message") ==
        "That many MHz is out of range. Give a number from 10 to 100000.");
}

TEST_CASE("A profile's figures and measurements are within reach of a device") {
  const double value = GENERATE(5e-324, 1.7e308);
  Profile profile = builtin_catalogue().front();
  profile.measurements = {{.kind = MeasurementKind::launch, .status = MeasurementStatus::ok, .value = value}};
  CHECK(fails_with(read_profile(write_profile(profile)), "It must be from 1e-30 to 1e+30."));
  profile.measurements[0].status = MeasurementStatus::implausible;
  CHECK(read_profile(write_profile(profile)) == profile);
  profile.device.figures[FigureId::clock_hz] = Known{.value = value};
  CHECK(fails_with(read_profile(write_profile(profile)), "device.figures.clock_hz.value is "));
}

}  // namespace
}  // namespace rooftile::test
