// What a table shows is what every export writes, in that order.
#include <catch2/catch_test_macros.hpp>
#include <regex>
#include <set>

#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

using Texts = std::vector<std::string>;

Texts texts_of(const Json& configs) {
  Texts texts;
  for (const Json& config : configs) texts.push_back(config.at("text"));
  return texts;
}

Json with(Json request, const Json& changes) {
  request.update(changes);
  return request;
}

// Each line of a Triton export that holds a config.
Texts config_lines(const Json& file) {
  const std::regex line(R"(Config\(\{?["\d].*)");
  const std::string text = file.at("text");
  return {std::sregex_token_iterator(text.begin(), text.end(), line), {}};
}

TEST_CASE("Every export holds the ranking's configs, in its order") {
  const Json skinny{{"m", 64}, {"n", 1024}, {"k", 8192}, {"top", 5}};
  for (const char* changes :
       {"{}", R"({"split_k": true})", R"({"names": "SPLIT_K"})", R"({"portfolio": false})",
        R"({"names": "group_m=none"})", R"({"pins": "split_k=2"})"}) {
    const Json request = with(skinny, Json::parse(changes));
    for (const char* target : {"triton", "triton-bench", "csv", "json"}) {
      CAPTURE(changes, target);
      CHECK(texts_of(report(with(request, {{"command", "export"}, {"target", target}})).at("configs")) ==
            texts_of(report(request).at("configs")));
    }
  }
  for (const auto& [device, family, target] :
       {std::tuple("h100-sxm", "cutlass3", "cutlass"), {"mi300x", "ck", "ck"}}) {
    const Json request = with(skinny, {{"device", device}, {"family", family}});
    CHECK(texts_of(report(with(request, {{"command", "export"}, {"target", target}})).at("configs")) ==
          texts_of(report(request).at("configs")));
  }
}

TEST_CASE("A line of an export, pasted back, is its row of the table") {
  for (const char* changes :
       {R"({"names": "X,Y,Z,W,V"})", R"({"names": "BM,BN,BK,none"})", R"({"device": "mi300x"})"}) {
    const Json request = with({{"m", 64}, {"top", 3}}, Json::parse(changes));
    const Json rows = report(request).at("configs");
    for (const char* target : {"triton", "triton-bench"}) {
      const Texts lines =
          config_lines(report(with(request, {{"command", "export"}, {"target", target}})).at("files").at(0));
      REQUIRE(lines.size() == rows.size());
      CAPTURE(changes, lines.back());
      const Json asked = report(with(request, {{"command", "why_not"}, {"config", lines.back()}}));
      CHECK(asked.at("config") == rows.back());
      CHECK(asked.at("configs") == rows);
    }
  }
  CHECK(
      report({{"command", "why_not"}, {"config", "256x256x256 stages=6"}}).at("config").at("rank").is_null());
}

TEST_CASE("A number of configs bounds a cover and a vLLM file") {
  const Json range{{"command", "cover"}, {"tokens", "1..1024"}, {"pins", "block_k=128 stages=3"}};
  const auto worst_loss = [](const Json& cover) {
    double worst = 0;
    for (const Json& point : cover.at("points")) worst = std::max(worst, point.at("loss").get<double>());
    return worst;
  };
  const Json one = report(with(range, {{"top", 1}}));
  const Json two = report(with(range, {{"top", 2}, {"max_loss", "1%"}}));
  CHECK(one.at("configs").size() == 1);
  CHECK(two.at("configs").size() == 2);
  CHECK(worst_loss(two) < worst_loss(one));
  CHECK(worst_loss(report(with(range, {{"top", 20}}))) == 0);
  CHECK(report(with(range, {{"command", "export"}, {"target", "vllm"}, {"top", 2}})).at("configs").size() ==
        2);
  CHECK(report({{"family", "library"}, {"top", 3}}).at("warnings").size() == 1);
}

TEST_CASE("A workload's exports hold the cover that it shows") {
  const auto ask = [](const Json& changes) {
    const Json request{{"command", "workload"},
                       {"device", "h100-sxm"},
                       {"text", "m,n,k,calls\n64,1024,8192,90\n1024,1024,8192,9\n2048,2048,512,9\n"}};
    return Json::parse(ask_json(with(request, changes).dump())).at("report");
  };
  CHECK(ask(Json::object()).at("split_k_gain").at("speedup") > 1.1);
  CHECK(ask({{"split_k", true}}).at("split_k_gain").is_null());
  for (const char* changes : {"{}", R"({"split_k": true})", R"({"names": "SK"})", R"({"top": 1})"}) {
    CAPTURE(changes);
    const Json request = Json::parse(changes);
    const Json cover = ask(request).at("cover").at("configs");
    const auto written = [&](const char* target) {
      Texts texts;
      const Json exported = ask(with(request, {{"command", "workload_export"}, {"target", target}}));
      for (const Json& file : exported.at("files")) {
        for (const std::string& line : config_lines(file))
          texts.push_back(report({{"command", "why_not"}, {"config", line}}).at("config").at("text"));
      }
      return texts;
    };
    const Texts shown = texts_of(cover);
    CHECK(written("triton") == shown);
    const Texts timed = written("triton-bench");
    CHECK(std::set(timed.begin(), timed.end()) == std::set(shown.begin(), shown.end()));
  }
}

}  // namespace
}  // namespace rooftile::test
