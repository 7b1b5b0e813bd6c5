// A model's folder, and the files that vLLM loads for its checkpoint.
#include <catch2/catch_test_macros.hpp>

#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

using namespace std::string_literals;

std::string checkpoint(std::string_view quantisation = "null") {
  return fmt::format(R"({{"model_type": "llama", "hidden_size": 256, "intermediate_size": 512,
    "num_hidden_layers": 2, "num_attention_heads": 2, "torch_dtype": "bfloat16", "quantization_config": {}}})",
                     quantisation);
}

std::string with_blocks(std::string_view sides) {
  return checkpoint(fmt::format(R"({{"quant_method": "fp8", "weight_block_size": {}}})", sides));
}

// The report or the error.
Json vllm_export(const Lines& texts, std::string_view pins = "") {
  Json request{{"command", "workload_export"},
               {"device", "h200"},
               {"target", "vllm"},
               {"tokens", "64"},
               {"pins", pins}};
  for (const std::string& text : texts) request["files"].push_back({{"text", text}});
  const Json answer = Json::parse(ask_json(request.dump()));
  return answer.contains("report") ? answer["report"] : answer["error"];
}

Result<WorkloadInput> read_together(const std::vector<InputFile>& files) {
  return read_workload(files, workload_query("h100-sxm", "tokens=5"));
}

TEST_CASE("vLLM's files are named for the checkpoint's blocks, and never step past a scale") {
  const std::string compressed = checkpoint(R"({"config_groups": {"g": {
    "weights": {"num_bits": 8, "type": "float", "strategy": "block", "block_structure": [32, 32]},
    "input_activations": {"num_bits": 8, "type": "float"}}}})");
  for (const auto& [config, side] : {std::pair(with_blocks("[128, 128]"), 128),
                                     {with_blocks("[64, 64]"), 64},
                                     {compressed, 32},
                                     {checkpoint(R"({"quant_algo": "FP8_PB_WO"})"), 128}}) {
    const Json exported = vllm_export({config});
    CAPTURE(config, exported);
    REQUIRE(exported.at("files").size() == 4);
    for (const Json& file : exported.at("files")) {
      CHECK(file.at("name").get<std::string>().ends_with(fmt::format("block_shape=[{0},{0}].json", side)));
      CHECK(side % Json::parse(file.at("text").get<std::string>()).at("64").at("BLOCK_SIZE_K").get<int>() ==
            0);
    }
    CHECK(mentions(exported.at("notes").dump(), "--linear-backend triton"));
  }
  CHECK(vllm_export({with_blocks("[128, 128]"), with_blocks("[64, 64]")}).at("files").size() == 8);
  CHECK(vllm_export({with_blocks("[64, 64]")}, "block_k=128").at("field") == "pins");
  CHECK(mentions(vllm_export({checkpoint()}).at("notes").dump(), "--quantization fp8_per_block"));
}

TEST_CASE("No vLLM file is written for a checkpoint that would load none") {
  const auto refusal = [](const std::string& config) { return vllm_export({config}).value("message", ""); };
  CHECK(mentions(refusal(checkpoint(R"({"quant_method": "fp8"})")), "no blocks of scales"));
  CHECK(mentions(refusal(checkpoint(R"({"quant_method": "mxfp8"})")), "no blocks of scales"));
  CHECK(mentions(refusal(checkpoint(R"({"quant_method": "unheard_of"})")), "no blocks of scales"));
  CHECK(mentions(refusal(with_blocks("[1, 128]")), "blocks of scales are 1x128"));
  CHECK(mentions(refusal(checkpoint(R"({"quant_method": "awq", "bits": 4})")), "no dense fp8 layer"));

  const Json mixed = vllm_export({with_blocks("[128, 128]"), checkpoint(R"({"quant_method": "fp8"})")});
  CHECK(mixed.at("files").size() == 4);
  CHECK(mentions(mixed.at("notes").dump(), "8 shapes left out"));
}

TEST_CASE("The other files of a model's folder are passed over, by name") {
  const InputFile config = memory_file("config.json", checkpoint());
  const Lines alone = shapes_in(read_together({config}).value());
  for (InputFile other :
       {memory_file("generation_config.json", R"({"temperature": 0.6})"),
        memory_file("vocab.json", R"({"K": 42, "M": 44, "N": 45})"),
        memory_file("README.md", "4096x4096x4096\n"),
        memory_file("preprocessor_config.json", R"({"model_type": "clip"})"),
        memory_file("model.safetensors", "\x10\0\0\0\0\0\0\0{\"w\":{}}"s),
        memory_file("LICENSE", "All rights reserved.\n"), memory_file("logo.png", "\x89PNG")}) {
    for (const bool in_folder : {false, true}) {
      CAPTURE(other.name, in_folder);
      other.in_folder = in_folder;
      const WorkloadInput input = read_together({other, config}).value();
      CHECK(shapes_in(input) == alone);
      CHECK(input.warnings ==
            Lines{fmt::format("Passed over 1 file with no GEMM shapes to add: {}.", other.name)});
    }
  }
  InputFile copy = memory_file("original/config.json", checkpoint());
  copy.in_folder = true;
  CHECK(shapes_in(read_together({config, copy}).value()) == alone);

  const InputFile list = memory_file("shapes.txt", "1x2x3\n");
  CHECK(read_together({config, list}).value().shapes.size() == alone.size() + 1);
  CHECK(
      fails_with(read_together({list, memory_file("notes.txt", "Nothing.\n")}), "notes.txt: No GEMM shapes"));
  CHECK(read_together({memory_file("README.md", "1x2x3\n")}).value().shapes.size() == 1);
}

TEST_CASE("A config without a quantisation takes that of the hf_quant_config.json beside it") {
  const auto beside = [](const std::string& config, const std::string& name, const std::string& scheme) {
    return read_together({memory_file(name, scheme), memory_file("m/config.json", config)});
  };
  const std::string fp8 = R"({"producer": {"name": "modelopt"}, "quantization": {"quant_algo": "FP8"}})";
  const WorkloadInput input = beside(checkpoint(), "m/hf_quant_config.json", fp8).value();
  CHECK(shapes_in(input).front() == "5x768x256 fp8 rc x2");
  CHECK(input.warnings.empty());
  CHECK(shapes_in(beside(checkpoint(), "other/hf_quant_config (1).json", fp8).value()) == shapes_in(input));
  CHECK(shapes_in(
            beside(checkpoint(R"({"quant_method": "modelopt"})"), "m/hf_quant_config.json", fp8).value()) ==
        shapes_in(input));
  // That of another model's folder is not this one's.
  const WorkloadInput two =
      read_together({memory_file("a/config.json", checkpoint()), memory_file("b/config.json", checkpoint()),
                     memory_file("b/hf_quant_config.json", fp8)})
          .value();
  CHECK(shapes_in(two).front() == "5x768x256 bf16 rc x2");
  CHECK(shapes_in(two).back() == "5x256x512 fp8 rc x2");
  CHECK(beside(with_blocks("[128, 128]"), "m/hf_quant_config.json", fp8).value().shapes[0].problem.scales ==
        Scales::block);
  CHECK(fails_with(beside(checkpoint(), "m/hf_quant_config.json", "{"), "hf_quant_config.json"));
}

}  // namespace
}  // namespace rooftile::test
