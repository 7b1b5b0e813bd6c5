// A model's experts: their place in a plan, and the files that the engines load for them.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <set>

#include "rooftile/search/moe.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

using Catch::Matchers::WithinRel;

constexpr auto kBlockFp8 = R"({"quant_method": "fp8", "weight_block_size": [128, 128]})";
constexpr auto kAwq = R"({"quant_method": "awq", "bits": 4, "group_size": 128})";

std::string compressed(std::string_view weights, std::string_view activations = "null") {
  return fmt::format(R"({{"quant_method": "compressed-tensors",
    "config_groups": {{"g": {{"weights": {{{}}}, "input_activations": {}}}}}}})",
                     weights, activations);
}

std::string moe_config(std::string_view quantisation = "null", const Json& changes = Json::object()) {
  Json config{{"hidden_size", 512},       {"num_hidden_layers", 3},
              {"num_attention_heads", 8}, {"num_experts", 128},
              {"num_experts_per_tok", 4}, {"moe_intermediate_size", 1024},
              {"dtype", "bfloat16"},      {"quantization_config", Json::parse(quantisation)}};
  config.merge_patch(changes);
  return config.dump();
}

// The report or the error.
Json ask_about(const std::string& text, const Json& changes = Json::object()) {
  Json request{{"command", changes.contains("target") ? "workload_export" : "workload"},
               {"device", "h200"},
               {"tokens", "32"},
               {"tp", 4}};
  request["files"].push_back({{"text", text}});
  request.merge_patch(changes);
  const Json answer = Json::parse(ask_json(request.dump()));
  return answer.contains("report") ? answer["report"] : answer["error"];
}

// The first GEMM's entry, then the second's.
std::vector<Json> expert_shapes(const Json& report) {
  std::vector<Json> found(2);
  for (const Json& shape : report.at("shapes")) {
    if (!shape.at("moe").is_null()) found[shape["moe"]["gemm"] == "up" ? 0 : 1] = shape;
  }
  return found;
}

// An MoE file comes first.
std::string first_file(const Json& exported) {
  return exported.contains("files") ? exported["files"][0]["name"] : exported["message"];
}

TEST_CASE("The experts' two GEMMs add up to the fused layer, on the experts that are touched") {
  const Json report = ask_about(moe_config(), {{"compare", "l40s"}});
  const std::vector<Json> both = expert_shapes(report);
  CHECK(both[0]["work"] == "32 tokens x 512x512 on 82 of 128 experts");
  CHECK(both[1]["work"] == "32 tokens x 512x256 on 82 of 128 experts");
  CHECK(both[0]["m"] == 128);
  CHECK(both[0]["groups"] == 82);
  CHECK(both[0]["calls"] == 3);
  CHECK(both[0]["config"] == both[1]["config"]);
  CHECK(both[0]["moe"]["layer"] == both[1]["moe"]["layer"]);
  CHECK(both[0]["other"]["predicted_us"] > both[0]["predicted_us"]);

  const MoeRequest request{
      .layer = {.tokens = 32, .hidden = 512, .intermediate = 1024, .experts = 128, .top_k = 4, .tp = 4}};
  Config config;
  for (const Parameter parameter : {Parameter::block_m, Parameter::block_n, Parameter::block_k,
                                    Parameter::stages, Parameter::warps, Parameter::group_m})
    config.*field_of(parameter) = both[0]["config"][std::string(name_of(parameter))];
  CHECK_THAT(both[0]["predicted_us"].get<double>() + both[1]["predicted_us"].get<double>(),
             WithinRel(score(estimator_for("h200"), request, config).value().prediction.seconds * 1e6, 1e-4));

  CHECK(both[0]["cover"].is_null());
  CHECK(report["cover"]["shapes_unserved"] == 0);
  CHECK(mentions(report["cover"]["answer"].get<std::string>(), "all 3 dense shapes"));
}

TEST_CASE("Expert parallelism takes its GPUs from those of tensor parallelism") {
  const auto split = [](int tp, int ep) {
    const Json layer = expert_shapes(
        ask_about(moe_config(), {{"tp", tp}, {"ep", ep}, {"family", "library"}}))[0]["moe"]["layer"];
    return std::pair<int, int>(1024 / layer["local_intermediate"].get<int>(), layer["ep"]);
  };
  CHECK(split(8, 8) == std::pair(1, 8));
  CHECK(split(8, 2) == std::pair(4, 2));
  CHECK(split(1, 16) == std::pair(1, 16));
  CHECK(fails_with(try_reading(moe_config(), "tp=4 ep=3"), "4 GPUs cannot form 3 equal groups"));
  CHECK(fails_with(try_reading(moe_config(), "ep=3"), "does not divide the 128 experts"));
  CHECK(fails_with(try_reading(moe_config("null", {{"num_experts", 2}})), "top_k is 4"));
}

TEST_CASE("Experts that Triton's fused kernel does not run have a library's time") {
  const Json report = ask_about(moe_config(R"({"quant_method": "mxfp4"})"), {{"family", "triton"}});
  CHECK(expert_shapes(report)[0]["family"] == "library");
  CHECK(expert_shapes(report)[0]["config"]["block_m"].is_null());
  CHECK(mentions(report["notes"].dump(), "a library's"));
  CHECK(expert_shapes(ask_about(moe_config(), {{"family", "cutlass3"}}))[0]["family"] == "library");
}

TEST_CASE("A workload's CSV reads back with its MoE layers") {
  const Json options{{"ep", 2}, {"routing", "power-law-1.2"}, {"family", "library"}};
  Json exporting = options;
  exporting["target"] = "csv";
  const std::string csv = ask_about(moe_config(kBlockFp8), exporting)["files"][0]["text"];
  const Json before = ask_about(moe_config(kBlockFp8), options);
  const Json after = ask_about(csv, {{"family", "library"}});
  CHECK(expert_shapes(after)[1]["moe"] == expert_shapes(before)[1]["moe"]);
  CHECK(after["totals"]["predicted_us"] == before["totals"]["predicted_us"]);
}

TEST_CASE("An MoE file has the name that each engine looks for") {
  const std::string channels = compressed(R"("num_bits": 8, "type": "float", "strategy": "channel")",
                                          R"({"num_bits": 8, "type": "float"})");
  const std::string int8 = compressed(R"("num_bits": 8, "type": "int", "strategy": "channel")",
                                      R"({"num_bits": 8, "type": "int"})");
  struct Case {
    std::string quantisation, vllm, sglang;
  };
  for (const auto& [quantisation, vllm, sglang] :
       {Case{"null", "", ""}, Case{R"({"quant_method": "fp8"})", ",dtype=fp8_w8a8", ",dtype=fp8_w8a8"},
        Case{channels, ",dtype=fp8_w8a8", ",dtype=fp8_w8a8,per_channel_quant=True"},
        Case{kBlockFp8, ",dtype=fp8_w8a8,block_shape=[128,128]", ",dtype=fp8_w8a8,block_shape=[128, 128]"},
        Case{int8, "", ",dtype=int8_w8a8,per_channel_quant=True"},
        Case{R"({"quant_method": "gptq", "bits": 8, "group_size": 128})", ",dtype=int8_w8a16",
             ",dtype=int8_w8a16"}}) {
    CAPTURE(quantisation);
    CHECK(first_file(ask_about(moe_config(quantisation), {{"target", "vllm"}})) ==
          "E=128,N=256,device_name=NVIDIA_H200" + vllm + ".json");
    CHECK(first_file(ask_about(moe_config(quantisation), {{"target", "sglang"}})) ==
          "configs/triton_3_6_0/E=128,N=256,device_name=NVIDIA_H200" + sglang + ".json");
  }
  CHECK(first_file(ask_about(moe_config(kAwq), {{"target", "vllm"}, {"ep", 4}})) ==
        "E=32,N=1024,device_name=NVIDIA_H200,dtype=int4_w4a16.json");
  CHECK(
      first_file(ask_about(moe_config(kAwq), {{"target", "sglang"}, {"ep", 2}, {"triton_release", "3.5"}})) ==
      "configs/triton_3_5_0/E=64,N=256,device_name=NVIDIA_H200,dtype=int4_w4a16.json");
}

TEST_CASE("An MoE file holds the tuner's batch sizes, keys and values, and its gains are given") {
  const Json exported = ask_about(moe_config(), {{"target", "vllm"}, {"tokens", nullptr}});
  REQUIRE(exported["files"].size() == 1);  // The checkpoint has no block-fp8 layer.
  CHECK(exported["variable"] == "VLLM_TUNED_CONFIG_FOLDER");
  const Json file = Json::parse(exported["files"][0]["text"].get<std::string>());
  const Json space =
      Json::parse(R"({"BLOCK_SIZE_M": [16, 32, 64, 128, 256], "BLOCK_SIZE_N": [32, 64, 128, 256],
    "BLOCK_SIZE_K": [64, 128, 256], "GROUP_SIZE_M": [1, 16, 32, 64], "num_warps": [4, 8], "num_stages": [2, 3, 4, 5]})");
  REQUIRE(file.size() == 18);
  REQUIRE(exported["gains"][0]["entries"].size() == 18);
  for (const Json& gain : exported["gains"][0]["entries"]) {
    const Json& entry = file.at(gain["tokens"].dump());
    CHECK(entry.size() == space.size());
    for (const auto& range : space.items())
      CHECK(std::ranges::count(range.value(), entry.at(range.key())) == 1);
    CHECK(entry["BLOCK_SIZE_N"] == gain["config"]["block_n"]);
    CHECK(gain["speedup"] >= 1);  // vLLM's default is in the space.
  }
}

TEST_CASE("A model's token counts add to its files' batch sizes, and never replace them") {
  const Json exported = ask_about(moe_config(kBlockFp8), {{"target", "vllm"}, {"tokens", "16,20"}});
  REQUIRE(exported["files"].size() > 1);  // The dense layers' too.
  for (const Json& file : exported["files"]) {
    const Json entries = Json::parse(file["text"].get<std::string>());
    CHECK(entries.size() == 19);
    CHECK((entries.contains("20") && entries.contains("4096")));
  }
}

TEST_CASE("SGLang's down file has the down GEMM's best config at the main file's block_m") {
  const auto files_with = [](const Json& top) {
    const Json files = ask_about(moe_config(), {{"target", "sglang"}, {"top", top}}).at("files");
    REQUIRE(files.size() == 2);
    CHECK(files[1]["name"] == "configs/triton_3_6_0/E=128,N=256,device_name=NVIDIA_H200_down.json");
    return std::pair(Json::parse(files[0]["text"].get<std::string>()),
                     Json::parse(files[1]["text"].get<std::string>()));
  };
  const auto [both, down] = files_with(nullptr);
  CHECK(down != both);
  for (const auto& item : both.items())
    CHECK(down.at(item.key())["BLOCK_SIZE_M"] == item.value()["BLOCK_SIZE_M"]);

  Json request = Json::parse(R"({"command": "moe_rank", "device": "h200", "engine": "sglang", "tokens": 512,
    "hidden": 512, "intermediate": 1024, "experts": 128, "top_k": 4, "tp": 4, "part": "down", "top": 1})");
  request["pins"] = "block_m=" + both["512"]["BLOCK_SIZE_M"].dump();
  const Json best = Json::parse(ask_json(request.dump())).at("report").at("configs").at(0);
  CHECK(down["512"]["BLOCK_SIZE_N"] == best.at("block_n"));
  CHECK(down["512"]["BLOCK_SIZE_K"] == best.at("block_k"));

  const auto [few, few_down] = files_with(2);
  CHECK(few_down == few);
}

TEST_CASE("An export for GPUs that cannot hold the model says which would") {
  const auto warnings = [](int tp) {
    // 412 GB of experts.
    const std::string config = moe_config("null", {{"num_hidden_layers", 1024}});
    return ask_about(config, {{"target", "vllm"}, {"tp", tp}}).at("warnings").dump();
  };
  CHECK(mentions(warnings(1), "such as --tp 4"));
  CHECK(!mentions(warnings(4), "--tp"));
}

TEST_CASE("An entry has the further keys that its kernel and its GPU take") {
  const auto further = [](const std::string& quantisation, const char* device, const char* target) {
    const Json exported = ask_about(moe_config(quantisation), {{"target", target}, {"device", device}});
    const Json entry = Json::parse(exported.at("files")[0]["text"].get<std::string>())["32"];
    std::set<std::string> keys;
    for (const auto& item : entry.items()) {
      if (!item.key().starts_with("num_") && item.key().find("_SIZE_") == std::string::npos)
        keys.insert(item.key());
    }
    return Lines(keys.begin(), keys.end());
  };
  CHECK(further(kAwq, "l40s", "vllm") == Lines{"SPLIT_K"});
  CHECK(further(kAwq, "l40s", "sglang").empty());
  CHECK(further("null", "mi300x", "vllm") == Lines{"kpack", "matrix_instr_nonkdim", "waves_per_eu"});
  CHECK(further("null", "mi300x", "sglang") == Lines{"waves_per_eu"});
  CHECK(further(R"({"quant_method": "fp8"})", "mi300x", "vllm") == Lines{"waves_per_eu"});
}

TEST_CASE("vLLM's 4-bit entries for few rows suit its CUDA kernel too") {
  // An expert's slice is 384 deep, so of the steps that hold whole groups, only 128 divides it.
  const std::string config = moe_config(kAwq, {{"moe_intermediate_size", 1536}});
  for (const Json& top : {Json(), Json(1)}) {
    const Json exported = ask_about(config, {{"target", "vllm"}, {"tokens", "1,256,4096"}, {"top", top}});
    const Json file = Json::parse(exported.at("files")[0]["text"].get<std::string>());
    for (const char* tokens : {"1", "256"}) {
      CHECK(file[tokens]["BLOCK_SIZE_K"] == 128);
      CHECK(file[tokens]["BLOCK_SIZE_M"] <= 64);
    }
  }
}

TEST_CASE("An export says how to start the engine, or why it would load no file") {
  const auto said = [](const std::string& quantisation, Json changes = Json::object()) {
    if (!changes.contains("target")) changes["target"] = "vllm";
    const Json exported = ask_about(moe_config(quantisation), changes);
    return exported.contains("notes") ? exported["notes"].dump() : "Error: " + exported["message"].dump();
  };
  CHECK(mentions(said(kAwq, {{"ep", 4}}),
                 "`--moe-backend triton --quantization moe_wna16 --enable-expert-parallel`"));
  CHECK(mentions(said("null", {{"target", "sglang"}, {"device", "mi300x"}}), "SGLANG_USE_AITER=0"));
  CHECK(mentions(said(kAwq), "on a library's kernel"));  // Marlin.
  CHECK(!mentions(said("null"), "on a library's kernel"));
  CHECK(mentions(said(kBlockFp8, {{"target", "sglang"}}), "--fp8-gemm-backend triton"));
  for (const auto& [message, cause] :
       {std::pair(said(R"({"quant_method": "mxfp4"})"), "MXFP4 weights run on"),
        {said(R"({"quant_algo": "NVFP4"})", {{"device", "b200"}}), "NVFP4 weights run on"},
        {said(kBlockFp8, {{"device", "a100-sxm-80"}}), "has no fp8 units"},
        {said(R"({"quant_method": "gptq", "bits": 4, "desc_act": true})"), "activation order"},
        {said(compressed(R"("num_bits": 4, "type": "int", "symmetric": false)")), "without zero points"},
        {said(R"({"quant_method": "gptq", "bits": 3})"), "a way that is not known"},
        {said("null", {{"ep", 2}}), "this layer does both"},
        {said("null", {{"engine", "sglang"}}), "Leave the engine out"}}) {
    CHECK(message.starts_with("Error"));
    CHECK(mentions(message, cause));
  }
  CHECK(mentions(
      first_file(ask_about(moe_config(kBlockFp8, {{"moe_intermediate_size", 768}}), {{"target", "vllm"}})),
      "cuts through a block"));
  CHECK(mentions(
      first_file(ask_about(moe_config(kBlockFp8, {{"expert_dtype", "fp4"}}), {{"target", "vllm-tuner"}})),
      "MXFP4"));
  CHECK(mentions(first_file(ask_about("8x64x64", {{"target", "vllm-tuner"}})), "this workload has none"));
}

TEST_CASE("SGLang's file counts a shared expert where SGLang fuses it") {
  const auto experts = [](const std::string& options, const Json& changes = Json::object(),
                          std::string_view device = "h200") {
    Json model{{"architectures", {"DeepseekV3ForCausalLM"}}, {"num_experts", 256}, {"n_shared_experts", 1}};
    model.merge_patch(changes);
    const WorkloadInput input = reading(moe_config(kBlockFp8, model), "tokens=8 tp=4 " + options, device);
    const auto fused =
        std::ranges::find_if(input.shapes, [](const WorkShape& shape) { return shape.experts != nullptr; });
    const bool apart = std::ranges::any_of(
        input.shapes, [](const WorkShape& shape) { return shape.label.find("shared") != std::string::npos; });
    return fmt::format("{}{}", fused->experts->layer.local_experts(), apart ? " and an MLP" : "");
  };
  CHECK(experts("target=sglang") == "257");
  CHECK(experts("target=vllm") == "256 and an MLP");
  CHECK(experts("target=sglang fuse_shared_experts=false") == "256 and an MLP");
  CHECK(experts("target=sglang ep=4") == "64 and an MLP");
  CHECK(experts("target=sglang ep=4", Json::object(), "mi300x") == "65");
  CHECK(experts("target=sglang", {{"num_experts", 384}}) == "384 and an MLP");
  CHECK(experts("target=sglang", {{"architectures", {"Glm4MoeForCausalLM"}}, {"num_experts", 160}}) == "161");
  CHECK(fails_with(
      try_reading(moe_config("null", {{"shared_expert_intermediate_size", 768}}), "fuse_shared_experts=true"),
      "no engine fuses them"));
}

TEST_CASE("SGLang's dense files have its own names") {
  const Json dense{{"num_experts", nullptr}, {"intermediate_size", 1024}};
  const auto name = [&](std::string_view quantisation) {
    return first_file(ask_about(moe_config(quantisation, dense), {{"target", "sglang"}}));
  };
  CHECK(name(kBlockFp8).ends_with(",device_name=NVIDIA_H200,dtype=fp8_w8a8,block_shape=[128, 128].json"));
  CHECK(name(R"({"quant_method": "blockwise_int8", "weight_block_size": [128, 128]})")
            .ends_with("dtype=int8_w8a8,block_shape=[128, 128].json"));
  CHECK(mentions(name("null"), "no dense fp8 layer and no experts"));
}

TEST_CASE("A model's config gives its MoE layer") {
  const auto layer_of = [](const std::string& text) {
    return memory_file("", text).open_text().and_then(
        [](TextSource source) { return import_moe_layer(source, {.tensor_parallel = 2}); });
  };
  const MoeLayer layer = layer_of(moe_config(kAwq)).value().layer;
  CHECK(std::vector{layer.tokens, layer.hidden, layer.intermediate, layer.experts, layer.top_k, layer.tp} ==
        std::vector<std::int64_t>{1, 512, 1024, 128, 4, 2});
  CHECK(layer_of(moe_config(kAwq)).value().checkpoint.format == WeightFormat::awq);
  CHECK(fails_with(layer_of(moe_config("null", {{"num_experts", nullptr}})), "has no experts"));
  CHECK(fails_with(layer_of("8x64x64"), "not a model's config"));
}

}  // namespace
}  // namespace rooftile::test
