#include <catch2/catch_test_macros.hpp>

#include "tests/workload/planning.hpp"

namespace rooftile::test {
namespace {

std::string config_with(const Json& changes) {
  Json config{{"hidden_size", 1024},       {"intermediate_size", 3072}, {"num_hidden_layers", 6},
              {"num_attention_heads", 16}, {"num_key_value_heads", 2},  {"vocab_size", 2001},
              {"torch_dtype", "bfloat16"}};
  config.merge_patch(changes);
  return config.dump();
}

Lines layers_of(const Json& changes, const std::string& options = "tokens=5") {
  return shapes_in(reading(config_with(changes), options));
}

bool has(const Lines& layers, const std::string& layer) { return std::ranges::count(layers, layer) == 1; }

TEST_CASE("A dense model's layers are fused and split as a server does it") {
  CHECK(layers_of(Json::object()) == Lines{"5x1280x1024 bf16 rc x6", "5x1024x1024 bf16 rc x6",
                                           "5x6144x1024 bf16 rc x6", "5x1024x3072 bf16 rc x6",
                                           "5x2048x1024 bf16 rc x1"});
  // Each of four GPUs holds a copy of one of the two key heads.
  CHECK(layers_of(Json::object(), "tokens=5 tp=4") == Lines{"5x384x1024 bf16 rc x6", "5x1024x256 bf16 rc x6",
                                                            "5x1536x1024 bf16 rc x6", "5x1024x768 bf16 rc x6",
                                                            "5x512x1024 bf16 rc x1"});
  CHECK(has(layers_of(Json::object(), "tokens=5 unfused=true"), "5x3072x1024 bf16 rc x12"));
  CHECK(has(layers_of({{"head_dim", 128}}), "5x1024x2048 bf16 rc x6"));
  CHECK(has(layers_of({{"hidden_act", "SiLU"}}), "5x6144x1024 bf16 rc x6"));
  CHECK(has(layers_of({{"hidden_act", "gelu"}}), "5x3072x1024 bf16 rc x6"));
  CHECK(has(layers_of({{"hidden_act", "gelu"}, {"model_type", "gemma2"}}), "5x6144x1024 bf16 rc x6"));
  CHECK(layers_of(Json::object(), "tokens=1..8").size() == 20);
  CHECK(fails_with(try_reading(config_with(Json::object()), "tp=3"),
                   "cannot share the model's 16 attention heads"));
  CHECK(fails_with(try_reading(config_with({{"hidden_size", -4}})), "hidden_size is \"-4\""));
  CHECK(
      fails_with(try_reading(config_with({{"num_attention_heads", nullptr}})), "has no num_attention_heads"));
}

TEST_CASE("Experts are a grouped problem, with a group for each that is touched") {
  const Json moe{{"num_experts", 32},
                 {"num_experts_per_tok", 4},
                 {"moe_intermediate_size", 256},
                 {"mlp_only_layers", {0}},
                 {"shared_expert_intermediate_size", 768}};
  const Lines layers = layers_of(moe, "tokens=2,100");
  CHECK(has(layers, "8x512x1024 in 8 groups bf16 rc x5"));
  CHECK(has(layers, "400x512x1024 in 32 groups bf16 rc x5"));
  CHECK(has(layers, "400x1024x256 in 32 groups bf16 rc x5"));
  CHECK(has(layers, "100x32x1024 bf16 rc x5"));
  CHECK(has(layers, "100x1536x1024 bf16 rc x5"));
  CHECK(has(layers, "100x6144x1024 bf16 rc x1"));
  // Llama 4 alternates, and its intermediate_size is an expert's.
  const Lines mixed = layers_of({{"model_type", "llama4_text"},
                                 {"num_local_experts", 4},
                                 {"num_experts_per_tok", 1},
                                 {"interleave_moe_layer_step", 2},
                                 {"intermediate_size_mlp", 4096}});
  CHECK(has(mixed, "5x6144x1024 in 3 groups bf16 rc x3"));
  CHECK(has(mixed, "5x6144x1024 bf16 rc x3"));
  CHECK(has(mixed, "5x8192x1024 bf16 rc x3"));
}

TEST_CASE("Experts may be in listed layers, or beside the dense MLP") {
  Json moe{{"num_experts", 4}, {"top_k_experts", 2}, {"moe_intermediate_size", 256}, {"moe_layers", {1, 4}}};
  CHECK(has(layers_of(moe), "10x512x1024 in 4 groups bf16 rc x2"));
  CHECK(has(layers_of(moe), "5x6144x1024 bf16 rc x4"));
  moe.merge_patch({{"moe_layers", nullptr}, {"enable_moe_block", true}});
  CHECK(has(layers_of(moe), "10x512x1024 in 4 groups bf16 rc x6"));
  CHECK(has(layers_of(moe), "5x6144x1024 bf16 rc x6"));
}

TEST_CASE("Nemotron-H's layers are named by letters or by words, and its experts may be latent") {
  Json config = Json::parse(R"({"model_type": "nemotron_h", "hybrid_override_pattern": "MEM*E-",
    "mlp_hidden_act": "relu2", "mamba_num_heads": 8, "mamba_head_dim": 64, "n_groups": 2, "ssm_state_size": 16,
    "n_routed_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 384, "moe_latent_size": 128,
    "moe_shared_expert_intermediate_size": 768})");
  const Lines layers = layers_of(config);
  CHECK(layers == Lines{"5x1096x1024 bf16 rc x2", "5x1024x512 bf16 rc x2", "5x8x1024 bf16 rc x2",
                        "5x768x1024 bf16 rc x2", "5x1024x768 bf16 rc x2", "5x128x1024 bf16 rc x2",
                        "10x384x128 in 6 groups bf16 rc x2", "10x128x384 in 6 groups bf16 rc x2",
                        "5x1024x128 bf16 rc x2", "5x1280x1024 bf16 rc x1", "5x1024x1024 bf16 rc x1",
                        "5x3072x1024 bf16 rc x1", "5x1024x3072 bf16 rc x1", "5x2048x1024 bf16 rc x1"});
  config["hybrid_override_pattern"] = config["num_hidden_layers"] = nullptr;
  config["layers_block_type"] = {"mamba", "moe", "linear_attention", "full_attention", "moe", "mlp"};
  CHECK(layers_of(config) == layers);
}

TEST_CASE("Latent attention keeps its down projections whole") {
  Json latent{{"q_lora_rank", 384},
              {"kv_lora_rank", 256},
              {"qk_nope_head_dim", 64},
              {"qk_rope_head_dim", 32},
              {"v_head_dim", 48}};
  Lines layers = layers_of(latent, "prompts=5 tp=2");
  layers.resize(4);
  CHECK(layers == Lines{"5x672x1024 bf16 rc x6", "5x768x384 bf16 rc x6", "5x896x256 bf16 rc x6",
                        "5x1024x384 bf16 rc x6"});
  latent["q_lora_rank"] = nullptr;
  layers = layers_of(latent, "prompts=5 tp=2");
  CHECK(has(layers, "5x768x1024 bf16 rc x6"));
  CHECK(has(layers, "5x288x1024 bf16 rc x6"));
}

TEST_CASE("Linear attention takes the place of attention in its layers") {
  const Lines layers = layers_of({{"full_attention_interval", 3},
                                  {"linear_num_key_heads", 4},
                                  {"linear_num_value_heads", 8},
                                  {"linear_key_head_dim", 32},
                                  {"linear_value_head_dim", 32}});
  CHECK(has(layers, "5x1280x1024 bf16 rc x2"));
  CHECK(has(layers, "5x768x1024 bf16 rc x4"));
  CHECK(any_mentions(reading(config_with({{"attn_layer_period", 2}})).warnings, "In 3 layers"));
  CHECK(has(layers_of({{"attn_layer_indices", {1, 4}}}), "5x1280x1024 bf16 rc x2"));
  const Lines both = layers_of({{"model_type", "falcon_h1"}, {"mamba_n_heads", 8}, {"mamba_d_head", 64}});
  CHECK(has(both, "5x1280x1024 bf16 rc x6"));
  CHECK(has(both, "5x1024x512 bf16 rc x6"));
}

TEST_CASE("A nested config gives its language model, and says what it left out") {
  const WorkloadInput input =
      reading(R"({"torch_dtype": "float16", "limit": [0.0, Infinity], "vision_config": {"hidden_size": 7},
                                          "text_config": {"model_type": "llama", "num_hidden_layers": 2}})",
              "tokens=5");
  CHECK(shapes_in(input).front() == "5x12288x4096 fp16 rc x2");
  CHECK(any_mentions(input.steps.front().served.model->left_out, "vision"));
  CHECK(any_mentions(input.notes, "are fused, as in vLLM"));
  CHECK(any_mentions(input.notes, "Quantisation: none"));
}

TEST_CASE("Quantisation follows the config, and spares the output head") {
  const auto first = [](const std::string& quantisation, const std::string& options = "") {
    const WorkloadInput input =
        reading(config_with({{"quantization_config", Json::parse(quantisation)}}), options, "b200");
    CHECK(input.shapes.back().problem.b_dtype == DType::bf16);
    return fmt::format("{} {}", operand_types_text(input.shapes[0].problem),
                       name_of(input.shapes[0].problem.scales));
  };
  CHECK(first(R"({"quant_method": "fp8", "weight_block_size": [128, 128]})") == "fp8 block");
  CHECK(first(R"({"quant_method": "fp8"})", "dtype=int8") == "fp8 none");
  CHECK(first(R"({"quant_method": "awq", "bits": 4})") == "bf16 by int4 group");
  CHECK(first(R"({"quant_method": "mxfp4"})") == "bf16 by mxfp4 mx");
  CHECK(first(R"({"quant_method": "mxfp4", "modules_to_not_convert": ["model.layers.*.self_attn"]})") ==
        "bf16 none");
  CHECK(
      first(
          R"({"config_groups": {"group_0": {"weights": {"num_bits": 8, "type": "int"}, "input_activations": {"num_bits": 8, "type": "int"}}}})") ==
      "int8 none");
  CHECK(first(R"({"quant_algo": "W4A8_NVFP4_FP8"})") == "fp8 by nvfp4 nvfp4");
  CHECK(first(R"({"quant_algo": "W4A16_AWQ"})") == "bf16 by int4 group");
  CHECK(first(R"({"quant_algo": "W4A8_AWQ"})") == "fp8 by int4 group");
  CHECK(first(R"({"quant_algo": "W8A8_SQ_PER_CHANNEL"})") == "int8 none");
  CHECK(first(R"({"quant_algo": "FP8_BLOCK_SCALES"})") == "fp8 block");
  const Json older =
      Json::parse(R"({"compression_config": {"quant_method": "fp8", "weight_block_size": [64, 64]}})");
  CHECK(layers_of(older).front() == "5x1280x1024 fp8 rc x6");
  CHECK(any_mentions(reading(config_with(older)).warnings, "64x64, but are timed as 128x128"));
  CHECK(first("null", "dtype=fp8") == "fp8 block");
  CHECK(shapes_in(reading(config_with(Json::object()), "tokens=5", "t4")).front() ==
        "5x1280x1024 fp16 rc x6");
}

}  // namespace
}  // namespace rooftile::test
