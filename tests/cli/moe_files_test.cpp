// The engines' MoE files on disk, and the short list's script, with engine_tuner.py standing in for a tuner.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/cli/program.hpp"
#include "tests/support/errors.hpp"

namespace rooftile::test {
namespace {

constexpr auto kMoeConfig =
    R"({"hidden_size": 256, "num_hidden_layers": 2, "num_attention_heads": 2, "num_experts": 8,
  "num_experts_per_tok": 2, "moe_intermediate_size": 512,
  "quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]}})";

constexpr auto kStandIn = ROOFTILE_SOURCE_DIR "/tests/cli/engine_tuner.py";

TEST_CASE("workload writes an MoE file where the variable that it prints leads the engine") {
  const Shell shell;
  shell.write("config.json", kMoeConfig);
  const std::string command =
      "rooftile workload config.json --device h200 --tp 2 --export sglang -o 'my dir'";
  const Outcome written = shell.run(command + " --tokens 1,64");
  CHECK(mentions(written.err, "against the engine's default rule"));
  CHECK(mentions(written.err, "--moe-runner-backend triton"));
  const std::string list =
      written.out + "cd / && LC_ALL=C ls \"$SGLANG_MOE_CONFIG_DIR\"/configs/triton_3_6_0";
  CHECK(shell.output_of(list) ==
        "E=8,N=256,device_name=NVIDIA_H200,dtype=fp8_w8a8,block_shape=[128, 128].json\n"
        "E=8,N=256,device_name=NVIDIA_H200,dtype=fp8_w8a8,block_shape=[128, 128]_down.json\n");

  shell.check_refused(command + " --tokens 3", "--force");
  CHECK(shell.output_of(command + " --tokens 3 --force") == written.out);
}

TEST_CASE("workload's next step ranks the costliest MoE layer, and rank writes the same MoE file") {
  const Shell shell;
  shell.write("config.json", kMoeConfig);
  const std::string workload = "rooftile workload config.json --device h200 --tp 2 --tokens 512";
  const std::string steps = shell.run(workload).err;
  CHECK(mentions(steps, "add --export vllm"));
  std::string rank = steps.substr(steps.find("rooftile rank"));
  rank.erase(rank.find('\n'));
  CHECK(mentions(rank, "--top-k 2"));
  shell.output_of(workload + " --export vllm -o a/ && " + rank + " --export vllm -o b/");
  const auto entry = [&](const std::string& folder) {
    return nlohmann::json::parse(shell.output_of("cat " + folder + "/E=8,*")).at("512");
  };
  CHECK(entry("a") == entry("b"));
}

TEST_CASE("a short list's script has the tuner time it, and writes the fastest") {
  const Shell shell;
  shell.write("config.json", kMoeConfig);
  struct Tuner {
    std::string engine, folder, modules, options, file;
  };
  for (const auto& [engine, folder, modules, options, file] :
       {Tuner{"vllm", "benchmarks/kernels", "benchmark_moe", "", "vllm"},
        Tuner{"sglang", "benchmark/kernels/fused_moe_triton", "tuning_fused_moe_triton common_utils",
              " --model m", "sglang/configs/triton_3_7_1"}}) {
    CAPTURE(engine);
    shell.output_of(
        fmt::format("rm -f calls.jsonl; mkdir -p src/{0}; for name in {1}; do cp {2} src/{0}/$name.py; done",
                    folder, modules, kStandIn));
    shell.output_of(
        "rooftile workload config.json --device h200 --tp 2 --ep 2 --tokens 70 --top 4 --export " + engine +
        "-tuner -o moe_tuner.py");
    const std::string run = fmt::format("python3 moe_tuner.py src -o {}{}", engine, options);
    CHECK(mentions(shell.output_of(run),
                   engine == "vllm" ? "VLLM_TUNED_CONFIG_FOLDER=/" : "SGLANG_MOE_CONFIG_DIR=/"));

    int calls = 0;
    int narrowest = 1024;
    std::istringstream lines(shell.output_of("cat calls.jsonl"));
    for (std::string line; std::getline(lines, line);) {
      const auto call = nlohmann::json::parse(line);
      // One of two ranks has half of the experts, whole, and half of the rows.
      CHECK(call["num_experts"] == 4);
      CHECK(call["shard_intermediate_size"] == 1024);
      if (call["num_tokens"] != 35) continue;
      ++calls;
      if (call["num_stages"] != 2) narrowest = std::min(narrowest, call["BLOCK_SIZE_N"].get<int>());
    }
    CHECK((calls == 4 || calls == 5));  // The default may be on the list.
    const auto tuned =
        nlohmann::json::parse(shell.output_of("cat '" + file + "/4 512 fp8_w8a8 [128, 128] False.json'"));
    CHECK(tuned.size() == 19);  // The tuner's own batch sizes, and 70.
    CHECK(tuned["70"]["BLOCK_SIZE_N"] == narrowest);
    if (engine == "sglang") shell.output_of("cd " + file + " && cmp *False.json *False_down.json");
    CHECK(mentions(shell.run(run).err, "add --force"));
    CHECK(mentions(shell.run("python3 moe_tuner.py elsewhere" + options).err, "Name a checkout"));
  }
}

}  // namespace
}  // namespace rooftile::test
