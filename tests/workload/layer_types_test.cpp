// Each layer's own type, from the names and patterns of a checkpoint.
#include <catch2/catch_test_macros.hpp>

#include "core/importers/models/module_rules.hpp"
#include "core/workload/weight_shard.hpp"
#include "tests/workload/models.hpp"

namespace rooftile::test {
namespace {

// A dense layer, and then two with routed and shared experts.
constexpr std::string_view kMixedLayers =
    R"("model_type": "glm4_moe", "num_hidden_layers": 3, "first_k_dense_replace": 1,
  "n_routed_experts": 8, "n_shared_experts": 1, "num_experts_per_tok": 2, "moe_intermediate_size": 256)";

std::string with_quantisation(std::string_view settings, std::string_view model = kMixedLayers) {
  return fmt::format(R"({}, "quantization_config": {{{}}})", model, settings);
}

// The bits of each block's last projections, or a dash for 16: attention, an MLP, or shared and then routed
// experts. The head comes last.
std::string bits_in(const Transformer& model) {
  std::string text;
  const auto add = [&](const Weight* weight) {
    if (weight != nullptr)
      text += bits_of(weight->types.b) == 16 ? "-" : std::to_string(bits_of(weight->types.b));
  };
  for (const std::size_t place : model.order) {
    for (const LayerRole role :
         {LayerRole::mixer_out, LayerRole::mlp_down, LayerRole::shared_down, LayerRole::experts_down})
      add(find_weight(model.blocks[place], role));
    if (!model.blocks[place].attention) text += ' ';
  }
  add(&*model.head);
  return text;
}

TEST_CASE("An ignore list spares what it names, as names, globs or regular expressions") {
  using Case = std::pair<std::string, std::string>;
  for (const auto& [ignored, bits] : std::vector<Case>{
           {R"("lm_head", "mlp.gate", "model.layers.1.mlp.gate", "re:.*mlp\\.gate$")", "44 444 444 -"},
           {R"("model.layers.0*", "model.layers.2.self_attn*")", "-- 444 -44 -"},
           {R"("model.layers.1.", "layers.2.mlp.shared_experts")", "44 --- 4-4 -"},
           {R"("model.layers.*.self_attn")", "-4 -44 -44 -"},
           {R"("*mlp.shared_expert*", "model.layers.[01].self_attn.o_proj")", "-4 --4 4-4 -"},
           {R"("re:.*\\.mlp\\.(up|gate|down)_proj$")", "4- 444 444 -"},
           {R"("re:^(?!.*mlp\\.experts\\.\\d+).*")", "-- --4 --4 -"},
           {R"("re:.*(?<!shared_)experts")", "44 44- 44- -"},
           {R"(".*self_attn.*")", "-4 -44 -44 -"},
           {R"("model.layers.1.mlp.experts.5.up_proj", "model.layers.1.mlp.experts.5.down_proj.weight")",
            "44 44- 444 -"},
           {R"("model.language_model.layers.0.mlp", "language_model.model.layers.1.self_attn*",
               "re:model\\.language_model\\.layers\\.2\\.self_attn")",
            "4- -44 -44 -"},
           {R"("model.visual.layers.0.self_attn.o_proj", "vision_tower*", "re:.*visual.*", "mtp.layers.0*",
               "model.layers.10", "")",
            "44 444 444 -"}}) {
    CAPTURE(ignored);
    CHECK(bits_in(model_of(
              with_quantisation(fmt::format(R"("quant_algo": "NVFP4", "ignore": [{}])", ignored)))) == bits);
  }
}

TEST_CASE("Groups, listed layers and overrides each have their own scheme") {
  using Case = std::pair<std::string, std::string>;
  for (
      const auto& [settings, bits] : std::vector<Case>{
          {R"("config_groups": {"a": {"targets": ["Linear"], "weights": {"num_bits": 8, "type": "float"}},
               "b": {"targets": ["re:.*\\.experts\\..*", "lm_head"], "weights": {"num_bits": 4, "type": "int"}},
               "c": {"targets": ["LlamaAttention"], "weights": null}}, "ignore": ["model.layers.0.mlp"])",
           "8- 884 884 4"},
          {R"("quant_algo": "MIXED_PRECISION", "quantized_layers": {"model.layers.0.self_attn.o_proj": {"quant_algo": "FP8"},
               "model.layers.2.mlp.experts": {"quant_algo": "NVFP4", "group_size": 16}})",
           "8- --- --4 -"},
          {R"("quant_method": "gptq", "bits": 4, "lm_head": true, "dynamic": {"-:.*shared.*": {}, "+:.*\\.1\\..*": {"bits": 8}})",
           "44 8-8 4-4 4"},
          {R"("quant_method": "gptq", "bits": 4, "modules_in_block_to_quantize": [["self_attn.o_proj"], ["mlp.down_proj"]])",
           "44 4-- 4-- -"},
          {R"("quant_method": "quark", "exclude": ["*shared_experts*"],
               "global_quant_config": {"weight": {"dtype": "fp4", "qscheme": "per_group", "group_size": 32}},
               "layer_quant_config": {"*self_attn*": {"weight": {"dtype": "fp8_e4m3"}, "input_tensors": {"dtype": "fp8_e4m3"}}})",
           "84 8-4 8-4 -"},
          {R"("quant_method": "auto-round", "bits": 4, "extra_config": {"model.layers.0.mlp.down_proj": {"bits": 16},
               "model.layers.1.self_attn.o_proj": {"bits": 8}})",
           "4- 844 444 -"},
          {R"("quant_method": "bitsandbytes", "load_in_4bit": true, "llm_int8_skip_modules": ["self_attn"])",
           "-4 -44 -44 -"},
          {R"("quant_method": "awq", "bits": 4.0, "group_size": 64.0)", "44 444 444 -"},
          {R"("quant_method": "mxfp4")", "-- --4 --4 -"},
          {R"("quant_method": "w4afp8")", "88 884 884 -"}}) {
    CAPTURE(settings);
    CHECK(bits_in(model_of(with_quantisation(settings))) == bits);
  }
}

TEST_CASE("Modules have their architecture's own names") {
  const auto spared = [](std::string_view type, std::string_view name) {
    return bits_in(
        model_of(with_quantisation(fmt::format(R"("quant_method": "fp8", "ignored_layers": ["{}"])", name),
                                   fmt::format(R"("model_type": "{}", "num_hidden_layers": 1)", type))));
  };
  CHECK(spared("internlm2", "model.layers.0.feed_forward.w2") == "8- -");
  CHECK(spared("gpt_neox", "gpt_neox.layers.0.attention.dense") == "-8 -");
  CHECK(spared("llama", "model.layers.0.feed_forward.w2") == "88 -");
  for (const char* type : {"llama", "phi3"}) {
    const Transformer model =
        model_of(with_quantisation(R"("quant_method": "fp8", "ignored_layers": ["qkv_proj"])",
                                   fmt::format(R"("model_type": "{}")", type)));
    CHECK(linear_layers(model, {})->front().name == "qkv_proj");
    CHECK(linear_layers(model, {})->front().problem.b_dtype == DType::bf16);
  }
}

TEST_CASE("The notes say which parts are quantised, and the warnings what was not understood") {
  const ShapeFile file = try_model(with_quantisation(R"("quant_algo": "FP8", "kv_cache_quant_algo": "FP8",
    "exclude_modules": ["*self_attn*", "model.layers.1.mlp.shared_experts*", "re:(open"])"))
                             .value();
  CHECK(any_mentions(
      file.notes,
      "for the dense MLPs, the routed experts and part of the shared experts. Left in bf16: attention"));
  CHECK(any_mentions(file.warnings, "\"(open\""));
  CHECK(cache_dtype(*file.model, {}) == DType::fp8);
  CHECK(cache_dtype(model_of(with_quantisation(R"("quant_algo": "FP8", "kv_cache_scheme": null)")), {}) ==
        DType::bf16);
  CHECK(any_mentions(
      try_model(
          with_quantisation(R"("quant_method": "gptq", "bits": 4, "dynamic": {".*o_proj": {"bits": 3}})"))
          ->warnings,
      "o_proj\" is not known"));
}

TEST_CASE("Layers and experts of a type that the GPU lacks run weight-only") {
  const auto check = [](std::string_view settings, std::string_view device, Scheme scheme) {
    const ForwardPass pass{.support = type_support(estimator_for(device).gpu)};
    const auto layers = linear_layers(model_of(with_quantisation(settings)), pass).value();
    for (const LinearLayer& layer : layers) {
      CAPTURE(settings, device, layer.name);
      if (layer.role == LayerRole::router || layer.role == LayerRole::head) continue;
      CHECK(scheme_of(types_of(layer.problem)) == scheme);
      CHECK_FALSE(layer.problem.quantises_a);
    }
  };
  check(R"("quant_method": "fp8")", "a100-sxm-80", Scheme::fp8_w8a16);
  check(R"("quant_algo": "NVFP4")", "h100-sxm", Scheme::nvfp4_w4a16);
  check(R"("quant_algo": "W4A8_MXFP4_FP8")", "h100-sxm", Scheme::mxfp4_w4a16);
  check(R"("quant_method": "awq", "bits": 4)", "t4", Scheme::awq);
}

TEST_CASE("Patterns match as Python's do") {
  const models::IndexedName name("model.layers.12.mlp.down_proj");
  const auto matches = [&](std::string_view text) {
    std::int64_t steps = 10'000;
    const bool found = models::NamePattern::regex(text).value().matches(name, steps);
    CHECK(steps > 0);
    return found;
  };
  for (const char* text :
       {"", "model", ".*proj$", R"(^model\.layers\.(1[0-3]|5)\.)", R"(.*\.\d{2}\.)", R"(\w+\.\D+?1)",
        "x|(?:m.d)+el", "(?P<a>mo)(?=del)", "[^a-l]od[e-]l", "x?y*z{0,3}m", "((.*)*)*j", R"(.*[\d.]{4,}m)"}) {
    CAPTURE(text);
    CHECK(matches(text));
  }
  for (const char* text : {"layers", ".*mlp$", R"(.*\.\d\.)", ".{30}", "(?!model)", "x+", ".*^m.p",
                           "((.*)*)*x", ".*(?<=up)_", "é"}) {
    CAPTURE(text);
    CHECK_FALSE(matches(text));
  }
  for (const std::string& text : Lines{"(", ")", "[a", "*a", "a**", "a{2,1}", "a{", "\\", R"((a)\1)", "(?i)a",
                                       std::string(100'000, '(')})
    CHECK_FALSE(models::NamePattern::regex(text));
}

TEST_CASE("Plain names cost no matching, and patterns stop at a limit") {
  const Lines names{"model.layers.7.mlp.experts.0.up_proj"};
  models::ModuleRules rules(1000);
  for (std::size_t i = 0; i < 2000; ++i)
    rules.add(fmt::format("model.layers.{}.mlp.experts.{}.up_proj", i / 100, i % 100), i);
  CHECK(rules.find(names) == 700);
  CHECK_FALSE(rules.is_over_limit());

  models::ModuleRules costly(1000);
  costly.add("re:(((((.?){99}){99}){99}){99}){99}x", 0);
  costly.find(names);
  CHECK(costly.is_over_limit());
}

}  // namespace
}  // namespace rooftile::test
