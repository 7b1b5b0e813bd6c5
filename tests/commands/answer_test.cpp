#include <catch2/catch_approx.hpp>

#include "core/device/catalogue.hpp"
#include "core/device/profile_json.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile {
namespace {

using test::ask;
using test::mentions;
using test::report;

TEST_CASE("A ranking has the contract's fields, best first") {
  const Json ranking = report({{"top", 5}});
  CHECK(ranking.at("schema_version") == 1);
  CHECK(ranking.at("candidates_scored") > 5);
  REQUIRE(ranking.at("configs").size() == 5);
  double previous = 0;
  for (const Json& config : ranking.at("configs")) {
    for (const char* key : {"block_m", "block_n", "block_k", "stages", "warps", "cluster_m", "cluster_n",
                            "split_k", "group_m"}) {
      CHECK(config.at(key) >= 1);
    }
    CHECK(config.at("limiter").is_string());
    CHECK(config.at("fit") != "fails");
    const double time = config.at("predicted_us");
    CHECK(time >= previous);
    previous = time;
    double sum = 0;
    for (const char* key : {"main_loop_us", "epilogue_us", "wave_loss_us", "launch_us", "correction_us"}) {
      sum += config.at("breakdown").at(key).get<double>();
    }
    CHECK(sum == Catch::Approx(time));
  }
}

TEST_CASE("Values may be typed as text, and empty ones take their defaults") {
  CHECK(report({{"m", " 4,096 "}, {"n", "4096.0"}, {"dtype", ""}, {"batch", "1"}, {"layout", "rc"}}) ==
        report());
  CHECK(report({{"m", 1}, {"shape", "4096 x 4096 \u00d7 4096"}}) == report());
  CHECK(report({{"device", "rtx2080ti"}}).at("problem").at("dtype") == "fp16");
}

TEST_CASE("A profile, as an object or as text, ranks as its catalogue entry does") {
  const std::string text = write_profile(find_profile(builtin_catalogue(), "h100-sxm").value());
  CHECK(report({{"device", text}}).at("configs") == report().at("configs"));
  CHECK(report({{"device", Json::parse(text)}}).at("configs") == report().at("configs"));
  CHECK(report({{"command", "devices"}, {"device", text}}).at("devices").size() == 1);
  CHECK(report({{"command", "devices"}, {"device", ""}}).at("devices").size() == builtin_catalogue().size());
}

TEST_CASE("A report carries its command line") {
  const Json ranking = report({{"dtype", "fp16"},
                               {"accumulate", true},
                               {"split_k", false},
                               {"batch", 1},
                               {"pins", "stages=3 warps=4"},
                               {"dram_gbps", 2400},
                               {"tokens", "unused"}});
  CHECK(ranking.at("command") ==
        "rooftile rank 4096x4096x4096 --device h100-sxm --dram-gbps 2400 --dtype fp16 --accumulate --pin "
        "'stages=3 warps=4'");
  CHECK(ranking.at("device").at("dram_gbps") == 2400);
}

TEST_CASE("An error names its field and its cause") {
  struct Case {
    const char* changes;
    const char* field;
    const char* says;
  };
  for (const auto& [changes, field, says] : std::initializer_list<Case>{
           {R"({"m": 0})", "m", "must be positive"},
           {R"({"n": "-4"})", "n", "must be positive"},
           {R"({"k": ""})", "k", "missing"},
           {R"({"k": 2147483648})", "k", "limit"},
           {R"({"m": "99999999999999999999"})", "m", "overflows"},
           {R"({"m": 1e300})", "m", "overflows"},
           {R"({"m": 1.9})", "m", "not a whole number"},
           {R"({"m": {}})", "m", "must be a string"},
           {R"({"device": "h101"})", "device", "h100-sxm"},
           {R"({"device": {"schema_version": 1}})", "device", "device is missing"},
           {R"({"device": "a100-sxm-80", "dtype": "fp8"})", "dtype", "no fp8"},
           {R"({"clock_mhz": "nan"})", "clock_mhz", "out of range"},
           {R"({"top": 0})", "top", "from 1"},
           {R"({"reserved_shared_bytes": -1})", "reserved_shared_bytes", "from 0"},
           {R"({"pins": "stages=x"})", "pins", "stages"},
           {R"({"dtyp": "fp8"})", "dtyp", "Did you mean dtype, b_dtype"},
           {R"({"command": "dance"})", "command", "rank"},
           {R"({"command": "why_not"})", "config", "Give a config"},
           {R"({"command": "why_not", "config": "x=1"})", "config", "Unknown parameter"},
           {R"({"command": "cover", "tokens": "1,024"})", "tokens", "\"024\""},
           {R"({"command": "cover", "tokens": "8", "max_loss": 5})", "max_loss", "5%"},
           {R"({"command": "export", "target": "pdf"})", "target", "csv or json"},
           {R"({"command": "evaluate", "text": "m,n,k,time_us\n0,1,1,1"})", "text", "Line 2: m is 0"},
           {R"({"command": "evaluate", "text": "m,n,k,time_us\n1,1,1,1", "family": "x"})", "family",
            "triton"},
       }) {
    CAPTURE(changes);
    const Json error = ask(Json::parse(changes)).at("error");
    CHECK(error.at("field") == field);
    CHECK(mentions(error.at("message").get<std::string>(), says));
  }
  CHECK(Json::parse(ask_json("{\"m\": \xFF")).at("error").at("code") == "bad_input");
}

TEST_CASE("A config of a report can be asked about and swept") {
  const Json third = report().at("configs").at(2);
  const Json asked = report({{"command", "why_not"}, {"config", third}});
  CHECK(asked.at("offered") == true);
  CHECK(asked.at("config").at("predicted_us") == third.at("predicted_us"));

  const Json points = report({{"command", "sweep"}, {"config", third}, {"max_m", 5000}}).at("points");
  const auto own =
      std::find_if(points.begin(), points.end(), [](const Json& point) { return point.at("m") == 4096; });
  REQUIRE(own != points.end());
  CHECK(own->at("chosen_us") == third.at("predicted_us"));
}

TEST_CASE("A library's stand-in tile is never shown") {
  const Json config = report({{"family", "library"}}).at("configs").at(0);
  CHECK(config.at("predicted_us") > 0);
  for (const char* key : {"block_m", "stages", "waves", "shared_bytes"}) CHECK(config.at(key).is_null());
  const Json sweep = report({{"command", "sweep"}, {"family", "library"}, {"config", config}});
  CHECK(sweep.at("points").at(0).at("best_text") == config.at("text"));
}

TEST_CASE("A range of tokens doubles, and keeps its ends") {
  const Json cover = report({{"command", "cover"}, {"tokens", "3..20 100"}, {"max_loss", "10%"}});
  Json tokens;
  for (const Json& point : cover.at("points")) tokens.push_back(point.at("tokens"));
  CHECK(tokens == Json{3, 6, 12, 20, 100});
  CHECK(cover.at("max_loss") == 0.1);
}

TEST_CASE("An export implies its family and type") {
  CHECK(report({{"command", "export"}, {"target", "cutlass"}}).at("family") == "cutlass3");
  CHECK(report({{"command", "export"}, {"target", "vllm"}, {"tokens", {1, 64}}}).at("problem").at("dtype") ==
        "fp8");
}

TEST_CASE("The csv export comes back as timings of the same configs") {
  const Json changes{
      {"command", "export"}, {"target", "csv"}, {"b_dtype", "fp8"}, {"groups", 4}, {"form", "persistent"}};
  std::string csv = report(changes).at("files").at(0).at("text");
  csv.replace(csv.find("predicted_us"), std::string_view("predicted_us").size(), "time_us");
  const Json evaluation = report({{"command", "evaluate"}, {"text", csv}});
  CHECK(evaluation.at("timings") == 10);
  CHECK(evaluation.at("problems") == 1);
  CHECK(evaluation.at("physical").at("p90_error") < 1e-6);
  CHECK_FALSE(evaluation.at("density").at("cells").empty());
}

}  // namespace
}  // namespace rooftile
