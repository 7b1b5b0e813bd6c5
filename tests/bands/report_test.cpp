#include <catch2/catch_approx.hpp>

#include "core/bands/presets.hpp"
#include "core/bands/prices.hpp"
#include "core/device/probed.hpp"
#include "core/device/profile_json.hpp"
#include "core/device/wake_round.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"
#include "tests/support/measurements.hpp"

namespace rooftile::test {
namespace {

using Catch::Approx;

const Json kExample = Json::parse(R"({"workers": 4, "batch": 1, "channels": 32, "height": 64, "width": 64,
    "layers": [{"out_channels": 32, "kernel": 3, "stride": 1, "padding": 1}]})");

Json answer_to(Json request, const char* command = "bands") {
  request["command"] = command;
  return Json::parse(ask_json(request.dump()));
}

Json planned(const Json& request) {
  const Json answer = answer_to(request);
  if (answer.contains("error")) FAIL(answer.dump());
  return answer.at("report");
}

Json example_with(const char* changes) {
  Json network = kExample;
  network.merge_patch(Json::parse(changes));
  return network;
}

// Four cores.
Profile cpu_profile() {
  DeviceFacts facts{.name = "Example CPU", .arch = "x86_64"};
  facts.reported[FigureId::sms] = 4;
  facts.reported[FigureId::l2_bytes] = 4 << 20;
  Profile profile = start_profile(facts, {});
  profile.measurements = {
      arithmetic(MeasurementKind::compute, DType::fp64, 900e9),
      arithmetic(MeasurementKind::compute, DType::fp32, 400e9),
      memory_point(Access::copy, CacheState::hot, 1 << 20, 900e9),
      memory_point(Access::copy, CacheState::hot, 16 << 20, 160e9),
      {.kind = MeasurementKind::launch, .value = 9e-6},
      {.kind = MeasurementKind::launch, .value = 3e-6, .instruction = std::string(kWakeRound)}};
  profile.measurements[1].instruction = "512-bit fp32 multiply-add";
  return profile;
}

TEST_CASE("the report has the worked example's figures, and they add up") {
  const Json reference =
      planned({{"network", example_with(R"({"previous_depth": 1})")}, {"model", "reference"}});
  CHECK(reference["estimated_ns"] == 1'181'274.4);
  const Json& layer = reference["layers"][0];
  CHECK(layer["bands"] == 4);
  CHECK(layer["parallel"] == true);
  CHECK(layer["repartition_ns"] == 104'857.6);
  CHECK(layer["rows"]["window_begins"] == Json{0, 15, 31, 47});

  const Json unsplit = planned({{"text", kExample.dump()}, {"model", "reference"}});
  CHECK(unsplit["split_ns"] == 104'857.6);
  CHECK(unsplit["layers"][0]["repartition_ns"] == 0);

  for (const std::string_view preset : kNames<bands::Preset>) {
    const Json whole = planned({{"preset", preset}, {"workers", 3}});
    double sum = 0;
    for (const Json& each : whole["layers"]) sum += each["estimated_ns"].get<double>();
    CHECK(whole["estimated_ns"].get<double>() == Approx(sum));
    CHECK(whole["estimated_ns"] <= whole["reference_plan_ns"]);
    CHECK(planned({{"network", whole["network"]}, {"workers", 3}})["layers"] == whole["layers"]);
  }
}

TEST_CASE("the default planner counts no more bands than a layer has rows") {
  const Json report = planned({{"preset", "resnet-18"}, {"workers", 8}});
  for (const Json& layer : report["layers"]) CHECK(layer["bands"] <= layer["output"][1]);
}

TEST_CASE("a CPU's profile gives the prices and the workers, and each can be overridden") {
  Profile profile = cpu_profile();
  Json request{{"network", example_with(R"({"workers": null})")}, {"device", write_profile(profile)}};
  const auto price = [&](const char* name) {
    return planned(request)["prices"][name]["value"].get<double>();
  };
  CHECK(planned(request)["workers"] == 4);
  CHECK(planned(request)["warnings"].empty());
  CHECK(price("multiply_add_ns") == Approx(0.02 / 0.9));
  CHECK(price("scalar_ns") == Approx(16 * 0.02));
  CHECK(price("byte_ns") == Approx(0.05));
  CHECK(price("wake_ns") == Approx(3000));
  // The wake round is no launch overhead.
  const Json bound = answer_to({{"device", request["device"]}, {"flops", 1}}, "bound");
  CHECK(bound["report"]["launch_us"].get<double>() == Approx(9));

  profile.measurements.resize(2);
  request["device"] = write_profile(profile);
  request["workers"] = 5;
  CHECK(price("wake_ns") == 180'000);
  const std::string warnings = planned(request)["warnings"].dump();
  for (const char* part : {"byte_ns", "wake_ns", "4 cores"}) CHECK(mentions(warnings, part));

  for (const std::string_view name : kNames<bands::Price>) {
    request["network"]["prices"][name] = 7;
    CHECK(price(name.data()) == 7);
    request[name] = "0";
    CHECK(price(name.data()) == 0);
  }
  CHECK(planned(request)["estimated_ns"] == 0);
  CHECK(mentions(answer_to({{"network", kExample}, {"device", "h100-sxm"}}).dump(), "is a GPU"));
}

TEST_CASE("a bad network's error names the layer, the field and the cause") {
  const auto check = [](const char* changes, const char* field, const char* says) {
    const Json error = answer_to({{"network", example_with(changes)}}).value("error", Json::object());
    CAPTURE(changes);
    CHECK(error.value("field", "") == field);
    CHECK(mentions(error.value("message", ""), says));
  };
  check(R"({"layers": [{"out_channels": 8, "kernel": 1, "stride": 32}, {"name": "head", "out_channels": 8,
        "kernel": 5, "padding": 1}]})",
        "layers[1].kernel",
        "Layer 2 (head): the 5x5 kernel is larger than the padded input, which has 4 rows");
  check(R"({"width": 2, "layers": [{"out_channels": 8, "kernel": 3}]})", "layers[0].kernel", "2 columns");
  check(R"({"layers": [{"out_channels": 8, "kernel": 3, "stride": 0}]})", "layers[0].stride",
        "Layer 1: stride is 0");
  check(R"({"layers": [{"out_channels": 8, "kernel": 3, "padding": -1}]})", "layers[0].padding", "from 0");
  check(R"({"layers": [{"out_channels": 8, "kernel": 2.5}]})", "layers[0].kernel", "Layer 1");
  check(R"({"layers": [{"out_channels": 8, "kernel": [3, 100]}]})", "layers[0].kernel", "one whole number");
  check(R"({"layers": [{"out_channels": 8}]})", "layers[0].kernel", "is missing");
  check(R"({"layers": [{"out_channels": 8, "kernel": 3, "strides": 2}]})", "layers[0].strides",
        "Did you mean stride");
  check(R"({"layers": [3]})", "layers[0]", "must be an object");
  check(R"({"layers": []})", "layers", "no layers");
  check(R"({"layers": null})", "layers", "must be a list");
  check(R"({"workers": 0})", "workers", "from 1");
  check(R"({"height": null})", "height", "does not give");
  check(R"({"height": 3000000000})", "height", "2,147,483,647");
  check(R"({"batch": 2000000000})", "batch", "limit of 10,000,000 bands");
  check(R"({"previous_depth": -1})", "previous_depth", "from 0");
  check(R"({"prices": {"wake_ns": -1}})", "wake_ns", "Give nanoseconds");
}

TEST_CASE("the largest sizes give finite times") {
  const Json network = example_with(R"({"channels": 2147483647, "height": 2147483647, "width": 2147483647,
      "batch": 3, "layers": [{"out_channels": 2147483647, "kernel": 2147483647, "padding": 1073741823}]})");
  for (const char* model : {"default", "reference"})
    CHECK(planned({{"network", network}, {"model", model}})["estimated_ns"].get<double>() > 1e50);
}

TEST_CASE("a network is recognised by its content") {
  CHECK(answer_to({{"text", kExample.dump()}}, "recognise")["report"]["kind"] == "network");
}

}  // namespace
}  // namespace rooftile::test
