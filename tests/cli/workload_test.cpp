#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {
namespace {

constexpr auto kConfig =
    R"({"hidden_size": 256, "intermediate_size": 512, "num_hidden_layers": 2, "num_attention_heads": 2,
  "vocab_size": 1000, "quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]}})";

TEST_CASE("workload merges its files, and gives the same bytes on any number of threads") {
  const Shell shell;
  shell.write("a.csv", "M,N,K\n8,64,32\n16,64,32\nx,1,1\n");
  const std::string command = "echo 8x64x32 | gzip | rooftile workload a.csv - --device l40s --json";
  const std::string output = shell.output_of(command + " --threads 3");
  const auto report = nlohmann::json::parse(output);
  CHECK(report["rows_read"] == 3);
  CHECK(report["rows_skipped"][0]["line"] == 4);
  CHECK(report["shapes"][0]["calls"] == 2);
  CHECK(shell.output_of(command + " --threads 1") == output);

  const std::string text = shell.output_of("rooftile workload a.csv --device l40s --compare t4 --rows 1");
  CHECK(mentions(text, "2 shapes take about"));
  CHECK(mentions(text, "And 1 more"));
  CHECK(mentions(text, "Skipped line 4"));
}

TEST_CASE("a comparison says what would mislead, on either side") {
  const Shell shell;
  const auto compared = [&](const std::string& options) {
    return shell.output_of("echo 512x512x512 fp16 | rooftile workload - " + options);
  };
  CHECK(mentions(compared("--family library --device mi355x --compare gfx1250"), "early kernels"));
  CHECK(mentions(compared("--family library --device gfx1250 --compare mi355x"), "early kernels"));
  CHECK(mentions(compared("--device l4 --compare t4"), "no tensor cores"));
}

TEST_CASE("workload writes every file that vLLM loads for a model") {
  const Shell shell;
  shell.write("config.json", kConfig);
  const std::string command =
      "rooftile workload config.json --device h200 --tp 2 --tokens 1,16 --export vllm";
  shell.output_of(command + " -o configs");
  CHECK(shell.output_of("ls configs | cut -d, -f1,2") ==
        "N=256,K=128\nN=256,K=256\nN=384,K=256\nN=512,K=256\n");
  shell.check_refused(command, "Give them a folder");
}

TEST_CASE("A model's answer leads with its steps, then their split, then what to tune") {
  const Shell shell;
  shell.write("config.json", R"({"model_type": "llama", "hidden_size": 4096, "intermediate_size": 8192,
    "num_hidden_layers": 32, "num_attention_heads": 32})");
  const std::string text =
      shell.output_of("rooftile workload config.json --device h200 --tp 2 --prompts 3x100");
  CHECK(text.starts_with("On 2 H200 GPUs, a prefill of 3 prompts of 100 tokens takes about "));
  CHECK(text.find("communication") < text.find("for each output token"));
  CHECK(mentions(text, "qkv_proj"));
}

TEST_CASE("A review is Markdown in which a file's text stays text") {
  const Shell shell;
  shell.write("a.csv", "M,N,K,name\n8,64,32,[x](y) | <b>\n");
  const std::string command = "rooftile workload a.csv --device l40s ";
  const std::string markdown = shell.output_of(command + "--markdown --site https://example.com/tool");
  CHECK(mentions(markdown, R"(| \[x\](y) \| \<b\> |)"));
  CHECK(mentions(markdown, "```sh\nrooftile workload a.csv --device l40s\n```"));
  CHECK(mentions(markdown, "(<https://example.com/tool/#1."));
  CHECK(mentions(shell.output_of(command + "--markdown --form persistent"), "There is no link."));
  shell.check_refused(command + "--link --form persistent", "has no --form");
  CHECK(shell.output_of(command + "--link --max-loss 9%") != shell.output_of(command + "--link"));
  shell.check_refused(command + "--markdown --json", "Ask one at a time");
  shell.check_refused(command + "--link --site 'javascript:alert(1)'", "Give the page's address");
  CHECK(mentions(shell.output_of("rooftile rank 64x64x64 --device l40s --why-not 32x32x32 --markdown"),
                 "### Why not"));
}

TEST_CASE("workload finds the hf_quant_config.json beside a config") {
  const Shell shell;
  shell.write("config.json", R"({"model_type": "llama", "hidden_size": 256, "intermediate_size": 512,
    "num_hidden_layers": 2, "num_attention_heads": 2})");
  shell.write("hf_quant_config.json", R"({"quantization": {"quant_algo": "FP8"}})");
  const Json plan =
      Json::parse(shell.output_of("rooftile workload config.json --device h200 --tokens 1 --json"));
  CHECK(plan.at("shapes").at(0).at("b_dtype") == "fp8");
}

TEST_CASE("workload refuses what it cannot use") {
  const Shell shell;
  shell.write("a.txt", "8x64x32\n");
  shell.check_refused("rooftile workload a.txt missing.csv --device l40s", "missing.csv");
  shell.check_refused("echo hello | rooftile workload - --device l40s", "record_shapes=True");
  shell.check_refused("rooftile workload a.txt --device l40s --tp 0", "tp is 0");
  shell.check_refused("rooftile workload a.txt --device l40s -o out.csv", "--output is for an export");
  shell.check_refused("rooftile workload a.txt --device l40s --family cutlass2 --compare mi300x",
                      "--compare-family");
}

}  // namespace
}  // namespace rooftile::test
