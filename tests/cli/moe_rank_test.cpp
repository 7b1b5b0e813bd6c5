#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"

namespace rooftile::test {
namespace {

std::string rank_layer(const std::string& options) {
  return "rooftile rank --device h100-sxm --hidden 1024 --intermediate 1536 --experts 16 --top-k 2 " +
         options;
}

Json layer_report(const char* changes) {
  Json request =
      Json::parse(R"({"command": "moe_rank", "m": null, "n": null, "k": null, "tokens": 32, "hidden": 1024,
      "intermediate": 1536, "experts": 16, "top_k": 2, "pins": "stages=3,warps=4"})");
  request.update(Json::parse(changes));
  return report(request);
}

constexpr const char* kExpertModel =
    R"({"hidden_size": 1024, "num_hidden_layers": 2, "num_attention_heads": 8,
    "num_experts": 16, "num_experts_per_tok": 2, "moe_intermediate_size": 1536, "vocab_size": 1000,
    "quantization_config": {"quant_method": "awq", "bits": 4, "group_size": 64, "zero_point": true}})";

TEST_CASE("A layer's command line prints that same report") {
  const Shell shell;
  for (
      const char* changes : {
          R"({"dtype": "fp8_block", "tp": 8, "ep": 4, "routing": "power-law-1.2", "engine": "sglang", "top": 2})",
          R"({"family": "library", "pins": "", "gated": false, "part": "up", "copies": 2})",
          R"({"command": "moe_why_not", "config": "64x64x64", "top": 2})",
          R"({"command": "moe_cover", "tokens": "1,64"})",
          R"({"command": "moe_sweep", "tokens": ""})",
          R"({"command": "moe_export", "target": "triton", "top": 2})",
          R"({"command": "moe_export", "target": "sglang", "tokens": "1,64"})",
      }) {
    const Json expected = layer_report(changes);
    CHECK(Json::parse(shell.output_of(expected.at("command").get<std::string>() + " --json")) == expected);
  }
}

TEST_CASE("A layer's ranking says how its tokens fall, and what the default rule would do") {
  const std::string text = Shell().output_of(rank_layer("--tokens 8 --top 3"));
  for (const char* part :
       {"vLLM's default rule runs 16x64x128", "8 tokens put 16 rows on about 11 of 16 experts", "up GEMM",
        "Padding", "row tiles"})
    CHECK(mentions(text, part));
}

TEST_CASE("A layer's sweep takes in its own batch, and ends where it is told to") {
  const Json points = layer_report(R"({"command": "moe_sweep", "tokens": 5, "max_tokens": 20})").at("points");
  Json tokens = Json::array();
  for (const Json& point : points) tokens.push_back(point.at("tokens"));
  CHECK(tokens == Json{1, 2, 4, 5, 8, 16, 20});
  CHECK(points.at(3).at("chosen_us") == points.at(3).at("best_us"));
}

TEST_CASE("A model's config gives its layer, and the file that workload writes") {
  const Shell shell;
  shell.write("config.json", kExpertModel);
  const Json ranked =
      Json::parse(shell.output_of("rooftile rank config.json --device h100-sxm --tokens 4 --tp 2 --json"));
  CHECK(ranked.at("layer").at("group_size") == 64);
  CHECK(ranked.at("layer").at("tp") == 2);
  // tp and ep mean the same with a config as with sizes.
  for (const std::string& layer :
       {std::string("rooftile rank config.json --device h100-sxm "), rank_layer("")}) {
    const Json split = Json::parse(shell.output_of(layer + " --tokens 4 --tp 4 --ep 2 --json")).at("layer");
    CHECK(split.at("tp") == 4);
    CHECK(split.at("local_intermediate") == split.at("intermediate").get<int>() / 2);
  }
  CHECK(Json::parse(shell.output_of(ranked.at("command").get<std::string>() + " --json")) == ranked);

  const std::string options =
      " config.json --device h100-sxm --tp 4 --ep 2 --tokens 1,64 --export sglang -o ";
  shell.output_of("rooftile rank" + options + "one/ && rooftile workload" + options +
                  "all/ && diff -r one all");

  const Json settings =
      report(
          {{"command", "moe_layer"}, {"text", kExpertModel}, {"m", nullptr}, {"n", nullptr}, {"k", nullptr}})
          .at("settings");
  CHECK(settings.at("experts") == "16");
  CHECK(settings.at("checkpoint") == "awq");
  CHECK(layer_report(settings.dump().c_str()).at("layer").at("zero_points") == true);
}

TEST_CASE("A layer's CSV comes back from score with the same times") {
  const Shell shell;
  const std::string table =
      rank_layer("--tokens 8 --dtype awq --tp 4 --ep 2 --routing balanced --no-gated --top 3 --export csv");
  const std::string pick =
      "awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == \"predicted_us\") c = i } { print $c }'";
  // The reason holds commas, and comes after the time.
  const std::string plain = " | sed 's/\"[^\"]*\"//g'";
  const std::string times = shell.output_of(table + plain + " | " + pick);
  CHECK(std::ranges::count(times, '\n') == 4);
  CHECK(shell.output_of(table + " | rooftile score - --device h100-sxm" + plain + " | " + pick) == times);
}

TEST_CASE("score takes layers among GEMMs, and no other operation") {
  const Shell shell;
  const std::string header = "op,m,n,k,tokens,hidden,intermediate,experts,top_k,tp\n";
  shell.write("rows.csv", header + ",64,64,64,mine,,,,,\nmoe,,,,8,512,512,8,2,2\n");
  CHECK_FALSE(mentions(shell.output_of("rooftile score rows.csv --device l40s"), "fails"));
  shell.write("rows.csv", header + "conv,64,64,64,,,,,,\n");
  shell.check_refused("rooftile score rows.csv --device l40s", "Unknown op \"conv\"");
  shell.write("rows.csv", header + "moe,,,,8,512,512,8,9,1\n");
  shell.check_refused("rooftile score rows.csv --device l40s", "top_k is 9");
}

TEST_CASE("rank refuses what does not go with a layer") {
  const Shell shell;
  shell.write("dense.json", R"({"hidden_size": 512, "num_hidden_layers": 2, "num_attention_heads": 8,
                                "intermediate_size": 1024, "vocab_size": 1000})");
  shell.check_refused(rank_layer("--tokens 8 --tp 5"), "does not divide the intermediate size");
  shell.check_refused(rank_layer("--tokens 8 --tp 8 --dtype fp8_block"), "--tp 8 --ep 2");
  shell.check_refused(rank_layer("--tokens 8 --layout rr"), "--layout is for a GEMM");
  shell.check_refused(rank_layer("--why-not 64x64x64"), "tokens is missing");
  shell.check_refused(rank_layer("64x64x64"), "is for an MoE layer");
  shell.check_refused(rank_layer("--export vllm --engine sglang"), "Leave the engine out");
  shell.check_refused("rooftile rank --device l40s --op moe --tokens 8", "hidden is missing");
  shell.check_refused("rooftile rank --device l40s", "Give a shape");
  shell.check_refused("rooftile rank dense.json --device l40s", "has no experts");
}

}  // namespace
}  // namespace rooftile::test
