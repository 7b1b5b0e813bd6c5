#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <utility>

#include "core/base/strings.hpp"
#include "core/commands/workload/json.hpp"
#include "core/importers/shapes/traced_gpu.hpp"
#include "core/workload/workload_cover.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

using Catch::Approx;

constexpr auto kTable =
    "m,n,k,calls,name,time_us\n16,4096,4096,100,decode,90\n2048,4096,4096,10,prefill,900\n512,512,512,1,"
    "small,0.1\n";

Json asked(Json request, const std::string& text = kTable) {
  if (!request.contains("command")) request["command"] = "workload";
  if (!request.contains("device")) request["device"] = "h100-sxm";
  request["text"] = text;
  const Json answer = Json::parse(ask_json(request.dump()));
  return answer.contains("report") ? answer["report"] : answer["error"];
}

Json ranked(const Json& shape) {
  return report({{"m", shape["m"]}, {"n", shape["n"]}, {"k", shape["k"]}, {"top", 1}});
}

TEST_CASE("Each shape gets the first of its ranking, in order of the time of all its calls") {
  const Json plan = asked(Json::object());
  double share = 0;
  double before = 1;
  std::int64_t candidates = 0;
  for (const Json& shape : plan["shapes"]) {
    const Json ranking = ranked(shape);
    CHECK(shape["config"]["text"] == ranking["configs"][0]["text"]);
    for (const char* key : {"predicted_us", "low_us", "high_us", "limiter"})
      CHECK(shape[key] == ranking["configs"][0][key]);
    CHECK(shape["share"] <= before);
    share += before = shape["share"];
    candidates += ranking["candidates_scored"].get<std::int64_t>();
  }
  CHECK(plan["shapes"][0]["label"] == "decode");
  CHECK(share == Approx(1));
  CHECK(plan["candidates_scored"] == candidates);
}

TEST_CASE("The plan does not depend on the order in which the host works") {
  const ParallelFor backwards = [](std::size_t count, const auto& work) {
    while (count > 0) work(--count);
  };
  const auto json_by = [](const ParallelFor& run) {
    std::string json;
    write_workload_json(
        report_workload(std::vector{memory_file("", kTable)}, workload_query("l40s", ""), run).value(),
        kAllRows, JsonLayout::indented, run, [&](std::string_view text) { json += text; });
    return Json::parse(json);
  };
  CHECK(json_by(backwards) == json_by(run_in_order));
}

TEST_CASE("A type that the GPU lacks has no time, and a reason") {
  const Json plan =
      asked({{"device", "a100-sxm-80"}, {"compare", "h100-sxm"}}, "64x64x64 fp8\n64x64x64 fp16\n");
  CHECK(plan["shapes"][1]["predicted_us"].is_null());
  CHECK(mentions(plan["shapes"][1]["reason"].get<std::string>(), "no fp8 units"));
  CHECK(plan["shapes"][1]["other"]["predicted_us"] > 0);
  CHECK(plan["shapes"][0]["share"] == 1);
  CHECK(plan["comparison"]["shapes"] == 1);
  CHECK(plan["comparison"]["other_us"] == asked(Json::object(), "64x64x64 fp16")["totals"]["predicted_us"]);
  CHECK(asked({{"device", "a100-sxm-80"}}, "64x64x64 fp8")["totals"]["predicted_us"].is_null());
  CHECK(asked({{"family", "ck"}})["code"] == "unsupported_family");
}

TEST_CASE("The answer names no shape where none stands out") {
  std::string list;
  for (int m = 1; m <= 120; ++m) list += std::to_string(m) + "x64x64\n";
  CHECK(mentions(asked({{"family", "library"}}, list)["answer"].get<std::string>(),
                 "None holds 1% of that, and the top"));
}

TEST_CASE("No nearby size trims a trained weight") {
  // A few columns of the weight, or rows of its gradient, take a whole row of tiles.
  for (const char* shape : {"8192x144x8192", "144x8192x8192 cr"})
    CHECK(asked(Json::object(), shape)["shapes"][0]["nearby"].is_null());
}

TEST_CASE("A nearby size is what a ranking of it confirms") {
  const auto [shape, change] = GENERATE(table<std::string, std::string>(
      {{"129x8192x8192", "trim m to 128"}, {"2048x2048x4095", "pad k to 4096"}, {"16x4096x4096", ""}}));
  const Json row = asked(Json::object(), shape)["shapes"][0];
  const Json& nearby = row["nearby"];
  REQUIRE(nearby.is_null() == change.empty());
  if (change.empty()) return;
  CHECK(nearby["text"] == change);
  CHECK(nearby["predicted_us"] == ranked(nearby)["configs"][0]["predicted_us"]);
  CHECK(nearby["predicted_us"] < row["predicted_us"]);
}

TEST_CASE("Times are compared only on the same GPU") {
  const Json apart = asked(Json::object());
  CHECK(apart["tuning"]["basis"] == "measured");
  CHECK(apart["worklist"][0]["saving_us"].is_null());
  CHECK(apart["worklist"].size() == 3);

  const Json same = asked({{"same_device", true}});
  REQUIRE(same["worklist"].size() == 2);  // The third already beats its prediction.
  const Json& first = same["worklist"][0];
  CHECK(first["label"] == "prefill");
  CHECK(first["saving_us"].get<double>() == Approx(10 * (900 - first["predicted_us"].get<double>())));
  CHECK(asked(Json::object(), "m,n,k,us,gpu\n64,64,64,90,NVIDIA H100 80GB HBM3\n")["tuning"]["basis"] ==
        "saving");
  CHECK(asked(Json::object(), "m,n,k,us,calls\n8,8,8,10,1\n8,8,8,30,3\n")["shapes"][0]["measured_us"]
            .get<double>() == Approx(25));
}

TEST_CASE("A cover's times are its configs' own, and more configs lose less") {
  const Json one = asked({{"top", 1}});
  REQUIRE(one["cover"]["configs"].size() == 1);
  double total_us = 0;
  for (const Json& shape : one["shapes"]) {
    const Json scored = report({{"m", shape["m"]},
                                {"n", shape["n"]},
                                {"k", shape["k"]},
                                {"pins", one["cover"]["configs"][0]}})["configs"][0];
    CHECK(shape["cover"]["predicted_us"] == scored["predicted_us"]);
    total_us += scored["predicted_us"].get<double>() * shape["calls"].get<double>();
  }
  CHECK(one["cover"]["predicted_us"].get<double>() == Approx(total_us));
  CHECK(one["cover"]["loss"] > 0.05);
  CHECK(asked({{"top", 3}})["cover"]["loss"].get<double>() == Approx(0).margin(1e-9));
  CHECK(asked(Json::object())["cover"]["loss"] <= 0.05);
}

TEST_CASE("A cover that is chosen on a sample still serves every shape") {
  std::string list;
  for (std::size_t i = 1; i <= kCoverSample + 50; ++i)
    list += fmt::format("{}x16x{}\n", 1 + (i % 16), 128 * (1 + (i / 16)));
  const Json plan = asked({{"family", "deepgemm"}, {"limit", 0}}, list);
  CHECK(plan["totals"]["shapes_timed"] == kCoverSample + 50);
  CHECK(plan["cover"]["shapes_unserved"] == 0);
  CHECK(plan["cover"]["loss"] < 0.06);
}

TEST_CASE("A config from an unscaled shape does not serve a scaled one with a step deeper than its scales") {
  RankRequest request = request_for(16, 4096, 4096, Family::triton, DType::fp8);
  const Estimator estimator = estimator_for("h100-sxm");
  const std::vector deep{score(estimator, request, config_of("16x32x256")).value().config};
  CHECK(time_on_shape(estimator, request, deep)[0] < 1);
  request.problem.scales = Scales::block;
  CHECK(time_on_shape(estimator, request, deep)[0] == kCannotLaunch);
}

TEST_CASE("Exports hold the cover, in the target's terms") {
  const auto exported = [](Json request, const std::string& text) {
    request["command"] = "workload_export";
    return asked(request, text);
  };
  const std::string triton = exported({{"target", "triton"}, {"top", 2}}, kTable)["files"][0]["text"];
  CHECK(mentions(triton, "# 2 configs run all 3 shapes"));
  CHECK(!mentions(triton, "SPLIT_K"));
  CHECK(exported({{"target", "cutlass"}}, "512x512x512 fp16\n1024x512x512 fp16\n512x512x512 fp8\n")["files"]
            .size() == 2);
  CHECK(mentions(exported({{"target", "ck"}, {"device", "mi300x"}}, "512x512x512")["files"][0]["text"]
                     .get<std::string>(),
                 R"("pad_k": {"values": [true]})"));
  CHECK(mentions(
      exported({{"target", "triton-bench"}}, "8x64x64\n16x64x64")["files"][0]["text"].get<std::string>(),
      "M_VALUES = [8, 16]"));

  const Json vllm =
      exported({{"target", "vllm"}, {"tokens", "1,64"}},
               "m,n,k,groups,dtype\n8,256,128,1,\n9,256,128,1,\n8,512,128,4,\n8,128,128,1,bf16\n");
  REQUIRE(vllm["files"].size() == 1);
  CHECK(
      vllm["files"] ==
      report(
          {{"command", "export"}, {"target", "vllm"}, {"n", 256}, {"k", 128}, {"tokens", "1,64"}})["files"]);
  CHECK(mentions(exported({{"target", "vllm"}}, "8x64x64 fp16")["message"].get<std::string>(),
                 "no dense fp8 layer"));
}

TEST_CASE("The CSV keeps text as text, and reads back as the same workload") {
  const std::string table = "m,n,k,layout,calls,name\n8,64,32,rr,3,=1+1\n16,64,32,cr,1,\"a;@b, \"\"c\"\"\"\n";
  const std::string csv =
      asked({{"command", "workload_export"}, {"target", "csv"}}, table)["files"][0]["text"];
  CHECK(mentions(csv, ",'=1+1,"));
  CHECK(mentions(csv, R"(,"a;'@b, ""c""",)"));
  CHECK(shapes_in(reading(csv)) == shapes_in(reading(table)));
}

TEST_CASE("Rows are filtered, sorted and paged, and every one is on the roofline") {
  const auto labels = [](const Json& filter, int offset = 0) {
    Lines found;
    const Json rows = asked({{"command", "workload_rows"},
                             {"family", "library"},
                             {"filter", filter},
                             {"offset", offset},
                             {"limit", 2}});
    for (const Json& shape : rows["shapes"]) found.push_back(shape["label"]);
    return found;
  };
  CHECK(labels({{"sort", "m"}}) == Lines{"prefill", "small"});
  CHECK(labels({{"sort", "m"}, {"rising", true}}, 2) == Lines{"prefill"});
  CHECK(labels({{"search", "4096 m>=17"}}) == Lines{"prefill"});
  CHECK(labels({{"search", "DEC"}}) == Lines{"decode"});
  CHECK(labels({{"dtype", "fp8"}}).empty());
  for (const char* search : {"m <= 16", "M ≤16", "calls>10", "calls >= 100, n == 4,096", "512 > m",
                             "1 < m < 17", "m != 2048 and k>512", "16 × 4096 calls=100"}) {
    CAPTURE(search);
    CHECK(labels({{"search", search}}) == Lines{"decode"});
  }
  for (const char* search : {"k <=", "> 5", "time>5", "k<=4k", "m<n", "k <<< 4", "dtype=fp8", "m=1 or m=2"}) {
    CAPTURE(search);
    CHECK(asked({{"command", "workload_rows"}, {"filter", {{"search", search}}}}).at("field") ==
          "filter.search");
  }

  const WorkloadReport plan = report_workload(std::vector{memory_file("", kTable)},
                                              workload_query("l40s", "family=library"), run_in_order)
                                  .value();
  for (const std::size_t most : {1U, 3U}) {
    const auto dots = roofline_dots(plan.input.shapes, plan.plan,
                                    select_shapes(plan.input.shapes, plan.plan, nullptr, {}), most);
    CHECK(dots.size() == most);
    CHECK(dots[0].shapes == 4 - std::ssize(dots));
  }
}

TEST_CASE("A trace that lists its GPU last is opened again, unless it is a pipe") {
  const InputFile kept =
      memory_file("", R"({"traceEvents": [{"ph": "X", "cat": "cpu_op", "ts": 0, "dur": 1, "name": ")" +
                          std::string(200'000, 'x') + R"("}], "deviceProperties": [{"name": "NVIDIA L4"}]})");
  for (const bool is_pipe : {false, true}) {
    int opened = 0;
    InputFile file{.open = [&] { return ++opened, kept.open(); }, .is_pipe = is_pipe};
    DeviceArgs device;
    REQUIRE(take_traced_gpu(device, {&file, 1}));
    CHECK(device.source.text == "l4");
    CHECK(file.open_text().and_then([](TextSource text) { return read_all(text, 1'000'000, {}); })->size() >
          200'000);
    CHECK(opened == (is_pipe ? 1 : 2));
  }
}

TEST_CASE("A session reads its files again only when the plan would change") {
  int opened = 0;
  const InputFile kept = memory_file("shapes.txt", "64x64x64");
  const std::vector<InputFile> files{{.name = kept.name, .open = [&] { return ++opened, kept.open(); }}};
  WorkloadSession session;
  const auto opens = [&](const Json& changes) {
    Json request{{"command", "workload"}, {"device", "l40s"}, {"key", "a"}};
    request.merge_patch(changes);
    CHECK(mentions(answer_json_in_session(request.dump(), files, session, run_in_order), "report"));
    return std::exchange(opened, 0) > 0;
  };
  CHECK(opens(Json::object()));
  CHECK(!opens({{"command", "workload_rows"}, {"top", 2}}));
  CHECK(!opens({{"command", "workload_export"}, {"target", "triton"}}));
  CHECK(opens({{"command", "workload_export"}, {"target", "vllm"}, {"tokens", 1}}));
  CHECK(!opens(Json::object()));
  CHECK(opens({{"sms", 64}}));
  CHECK(opens({{"sms", 64}, {"key", "b"}}));

  const auto warns = [&](const Json& top) {
    const Json request{
        {"command", "workload"}, {"device", "l4"}, {"family", "library"}, {"key", "c"}, {"top", top}};
    return contains(answer_json_in_session(request.dump(), files, session, run_in_order),
                    "no configs to count");
  };
  CHECK(warns(3));
  CHECK_FALSE(warns(""));
}

}  // namespace
}  // namespace rooftile::test
