// The layers of each kind of architecture, what they take in memory, and the shares that engines refuse.
#include <catch2/catch_test_macros.hpp>

#include "core/importers/models/architecture.hpp"
#include "tests/workload/models.hpp"

namespace rooftile::test {
namespace {

constexpr std::string_view kLatent = R"("model_type": "deepseek_v3", "q_lora_rank": 384, "kv_lora_rank": 256,
  "qk_nope_head_dim": 64, "qk_rope_head_dim": 32, "v_head_dim": 48)";
constexpr std::string_view kSmallMoe =
    R"("model_type": "qwen3_moe", "num_experts": 16, "num_experts_per_tok": 2, "moe_intermediate_size": 384)";

std::string both(std::string_view first, std::string_view second) {
  return fmt::format("{}, {}", first, second);
}

bool runs(std::string_view changes, const std::string& gemm, const ForwardPass& pass = {}) {
  const Lines gemms = gemms_of(model_of(changes), pass);
  UNSCOPED_INFO(Json(gemms).dump());
  return std::ranges::count(gemms, gemm) == 1;
}

// A letter for each block: attention that is Full, in a Window or a Chunk, or Sparse; a Recurrence; a dense
// MLP; Experts.
std::string layout_of(std::string_view changes) {
  const Transformer model = model_of(changes);
  std::string letters;
  for (const std::size_t place : model.order) {
    const Block& block = model.blocks[place];
    if (!block.attention) {
      letters += block.recurrence ? 'R' : (block.experts ? 'e' : 'm');
    } else if (block.attention->kind == AttentionKind::sparse) {
      letters += block.attention->index_heads > 0 ? 'S' : 's';
    } else {
      letters += block.attention->chunked ? 'C' : (block.attention->window > 0 ? 'W' : 'F');
    }
  }
  return letters;
}

std::string warnings_of(std::string_view changes) { return Json(try_model(changes).value().warnings).dump(); }

TEST_CASE("Every architecture's file loads, and each model_type leads to its own") {
  for (const models::Architecture& known : models::known_architectures()) {
    for (const std::string& type : known.model_types) {
      CAPTURE(type);
      CHECK(models::find_architecture(type)->name == known.name);
    }
  }
  CHECK(models::find_architecture("Qwen3NextForCausalLM")->name == "qwen3_next");
  CHECK(models::find_architecture("qwen3_5_moe_text")->name == "qwen3_5");
  CHECK(models::find_architecture("") == nullptr);
}

TEST_CASE("Each layer has the attention and the MLP that its architecture gives it") {
  const std::string mamba = R"("mamba_n_heads": 8, "mamba_d_head": 128, "mamba_d_state": 16)";
  using Case = std::pair<std::string, std::string>;
  for (
      const auto& [changes, layout] : std::vector<Case>{
          {R"("model_type": "mistral", "sliding_window": 64)", "WmWmWmWm"},
          {R"("model_type": "qwen2", "sliding_window": 64, "max_window_layers": 1)", "FmFmFmFm"},
          {R"("model_type": "qwen2", "sliding_window": 64, "max_window_layers": 3, "use_sliding_window": true)",
           "FmFmFmWm"},
          {R"("model_type": "gemma2", "sliding_window": 64)", "WmFmWmFm"},
          {R"("model_type": "exaone4", "sliding_window": 64, "sliding_window_pattern": "LLG")", "WmWmFmWm"},
          {R"("model_type": "llama4_text", "attention_chunk_size": 64, "no_rope_layers": [], "num_local_experts": 4,
               "num_experts_per_tok": 1, "interleave_moe_layer_step": 2)",
           "CmCeCmFe"},
          {both(kSmallMoe, R"("moe_layer_freq": [0, 1, 0, 1])"), "FmFeFmFe"},
          {both(kSmallMoe, R"("moe_layers_enum": "1,2")"), "FmFeFeFm"},
          {both(kSmallMoe, R"("moe_layer_start_index": 1, "moe_layer_end_index": 2)"), "FmFeFeFm"},
          {R"("model_type": "jamba", "attn_layer_period": 4, "attn_layer_offset": 2, "expert_layer_period": 2,
               "expert_layer_offset": 1, "num_experts": 4, "num_experts_per_tok": 2)",
           "RmReFmRe"},
          {both(mamba, R"("model_type": "falcon_h1", "num_hidden_layers": 2)"), "RFmRFm"},
          {R"("model_type": "kimi_linear", "linear_attn_config": {"full_attn_layers": [4], "kda_layers": [1, 2, 3],
               "num_heads": 4, "head_dim": 32})",
           "RmRmRmFm"},
          {both(kLatent,
                R"("index_n_heads": 4, "index_head_dim": 64, "index_topk": 256, "index_topk_freq": 2)"),
           "SmSmsmSm"},
          {both(
               kLatent,
               R"("index_n_heads": 4, "index_head_dim": 64, "indexer_types": ["full", "shared", "shared", "full"])"),
           "SmsmsmSm"}}) {
    CAPTURE(changes);
    CHECK(layout_of(changes) == layout);
  }
}

TEST_CASE("Layers may differ in size") {
  const auto windows =
      R"("model_type": "mimo_v2_flash", "hybrid_layer_pattern": [0, 1, 1, 1], "sliding_window": 64,
    "swa_num_key_value_heads": 4)";
  CHECK(runs(windows, "qkv_proj 1536x512 x1"));
  CHECK(runs(windows, "qkv_proj 2048x512 x3"));
  CHECK(runs(R"("intermediate_size": [256, 256, 768, 256])", "down_proj 512x768 x1"));
  CHECK(runs(R"("per_layer_config": {"02": {"head_dim": 256}})", "o_proj 512x2048 x1"));

  const auto gemma =
      R"("model_type": "gemma4_text", "sliding_window": 64, "global_head_dim": 256, "num_kv_shared_layers": 1,
    "layer_types": ["sliding_attention", "full_attention", "sliding_attention", "full_attention"],
    "use_double_wide_mlp": true, "hidden_size_per_layer_input": 32)";
  CHECK(runs(gemma, "down_proj 512x3072 x1"));
  CHECK(runs(gemma, "per_layer_model_projection 128x512 x1"));
  // Two windows of 64 tokens, and one full layer that has a cache.
  CHECK(cache_bytes(model_of(gemma), {}, 1000) == 2 * 2 * ((2 * 64 * 2 * 128) + (1000 * 2 * 256)));

  CHECK(
      gemms_of(model_of(
          R"("model_type": "nemotron-nas", "num_hidden_layers": 2, "intermediate_size": null, "block_configs": [
    {"attention": {"n_heads_in_group": 8, "no_op": false}, "ffn": {"no_op": true}},
    {"attention": {"n_heads_in_group": null, "no_op": true}, "ffn": {"ffn_mult": 2.6, "no_op": false}}])")) ==
      Lines{"qkv_proj 1280x512 x1", "o_proj 512x1024 x1", "gate_up_proj 2048x512 x1", "down_proj 512x1024 x1",
            "lm_head 1024x512 x1"});
}

TEST_CASE("Decode absorbs kv_b_proj, and latent attention caches one vector whatever the GPUs") {
  const Transformer model = model_of(kLatent);
  const ForwardPass decode{.tokens = 8, .phase = Phase::decode, .tensor_parallel = 2};
  Lines gemms = gemms_of(model, decode);
  gemms.resize(5);
  CHECK(gemms == Lines{"fused_qkv_a_proj 672x512 x4", "q_b_proj 384x384 x4", "kv_b_proj.w_uk 4 of 256x64 x4",
                       "kv_b_proj.w_uv 4 of 48x256 x4", "o_proj 512x192 x4"});
  const Attention own = attention_in(*model.blocks.front().attention, decode);
  CHECK(std::vector{own.heads, own.kv_heads, own.head_dim, own.v_head_dim} ==
        std::vector<std::int64_t>{4, 1, 288, 256});
  CHECK(cache_bytes(model, decode, 100) == 4 * 100 * 288 * 2);
}

TEST_CASE("DeepSeek-V4's queries and output have low ranks") {
  const Transformer model =
      model_of(R"("model_type": "deepseek_v4", "num_hidden_layers": 1, "q_lora_rank": 192, "o_lora_rank": 96,
    "o_groups": 4, "sliding_window": 16, "compress_ratios": [4, 0], "index_n_heads": 2, "index_head_dim": 32, "index_topk": 64)");
  Lines gemms = gemms_of(model, {.tensor_parallel = 2});
  gemms.resize(8);
  CHECK(gemms == Lines{"fused_wqa_wkv 320x512 x1", "compressor.fused_wkv_wgate 512x512 x1",
                       "indexer.weights_proj 2x512 x1", "indexer.compressor.fused_wkv_wgate 128x512 x1",
                       "indexer.wq_b 64x192 x1", "wq_b 512x192 x1", "wo_a 2 of 96x256 x1",
                       "wo_b 512x192 x1"});
  CHECK(cache_bytes(model, {}, 400) == ((16 + 100) * 128) + (100 * (32 + 4)));
  CHECK(fails_with(check_sharding(model, {.tensor_parallel = 8}), "4 groups"));
}

TEST_CASE("Gates and indexers beside attention have their projections") {
  CHECK(runs(R"("model_type": "qwen3_5_text", "layer_types": ["full_attention"])", "qkv_proj 2560x512 x4"));
  CHECK(runs(R"("model_type": "step3p5", "use_head_wise_attn_gate": true)", "g_proj 8x512 x4"));
  CHECK(runs(R"("model_type": "afmoe")", "g_proj 1024x512 x4"));
  CHECK(runs(
      R"("model_type": "minimax_m3_text", "sparse_attention_config": {"sparse_attention_freq": [0, 1, 1, 1],
    "sparse_num_index_heads": 2, "sparse_index_dim": 64, "sparse_topk_blocks": 4, "sparse_block_size": 32})",
      "qkv_proj 1728x512 x3"));
}

TEST_CASE("Mamba has no attention and no MLP, and a state of one size") {
  const auto mamba = R"("model_type": "mamba2", "num_attention_heads": null, "num_key_value_heads": null,
    "intermediate_size": null, "head_dim": 64, "n_groups": 1, "state_size": 32)";
  const Transformer model = model_of(mamba);
  CHECK(gemms_of(model, {.fused = false}) ==
        Lines{"in_proj 2128x512 x4", "out_proj 512x1024 x4", "lm_head 1024x512 x1"});
  CHECK(runs(mamba, "in_proj 1096x512 x4", {.tensor_parallel = 2}));  // Each GPU has the one group's B and C.
  CHECK(cache_bytes(model, {}, 99'999) == 4 * 2 * ((1024 * 32) + (3 * 1088)));
}

TEST_CASE("The head sees a row for each sequence, and only a model that generates has one") {
  const auto layers =
      linear_layers(model_of(""), {.tokens = 300, .sequences = 3, .tensor_parallel = 2}).value();
  CHECK(layers.front().problem.m == 300);
  CHECK(shape_text(layers.back().problem) == "3x512x512");
  for (const char* changes :
       {R"("architectures": ["LlamaModel"])", R"("architectures": ["LlamaForSequenceClassification"])",
        R"("model_type": "xlm-roberta")"}) {
    CAPTURE(changes);
    CHECK(model_of(changes).is_encoder);
    CHECK_FALSE(model_of(changes).head);
  }
  CHECK(model_of(R"("model_type": "chatglm", "architectures": ["ChatGLMModel"])").head);
}

TEST_CASE("Weights and parameters are counted with their scales, their ties and their experts") {
  constexpr double kAttention = 4 * 512 * (1536 + 1024);
  constexpr double kLayers = kAttention + (4 * 3 * 512 * 1536);
  CHECK(count_parameters(model_of("")).total == kLayers + (2 * 1000 * 512));
  CHECK(weight_bytes(model_of(R"("tie_word_embeddings": true)"), {.tensor_parallel = 2}) ==
        kLayers + (1024 * 512));
  CHECK(weight_bytes(model_of(R"("quantization_config": {"quant_algo": "NVFP4"})"), {}) ==
        (kLayers * 9 / 16) + (4 * 1024 * 512));

  const Transformer moe = model_of(kSmallMoe);
  constexpr double kExpert = 4 * 3 * 512 * 384;
  CHECK(count_parameters(moe).total - count_parameters(moe).active == 14 * kExpert);
  CHECK(weight_bytes(moe, {}) - weight_bytes(moe, {.expert_parallel = 4}) == 2 * 12 * kExpert);
  // Four GPUs hold each of the two key heads twice.
  CHECK(cache_bytes(moe, {.tensor_parallel = 4}, 10) == 4 * 10 * 256 * 2);
}

TEST_CASE("The longest context follows scaled rotary embeddings") {
  const auto context = [](std::string_view scaling) {
    return model_of(fmt::format(R"("max_position_embeddings": 4096, "rope_scaling": {{{}}})", scaling))
        .max_context;
  };
  CHECK(context(R"("type": "yarn", "factor": 4.0, "original_max_position_embeddings": 2048)") == 8192);
  CHECK(context(R"("rope_type": "llama3", "factor": 8.0, "original_max_position_embeddings": 2048)") == 4096);
}

TEST_CASE("What is guessed or not read is a warning") {
  CHECK(mentions(warnings_of(R"("model_type": "novel", "architectures": ["Qwen3ForCausalLM"])"), "novel"));
  CHECK(mentions(warnings_of(R"("model_type": "novel", "hidden_act": "newact")"), "has a gate is a guess"));
  CHECK(mentions(warnings_of(R"("model_type": null, "hidden_act": "relu2")"), "has no gate is a guess"));
  CHECK(mentions(warnings_of(R"("intermediate_size": null)"), "width is a guess: 2,048"));
  CHECK(mentions(warnings_of(both(kSmallMoe, R"("moe_intermediate_size": null)")),
                 "expert's width is a guess"));
  CHECK(mentions(warnings_of(R"("q_lora_rank": 64, "extra": {"num_gates": 3})"),
                 "extra.num_gates and q_lora_rank"));
  CHECK(mentions(warnings_of(R"("model_type": "hunyuan", "use_cla": true)"), "use_cla"));
  CHECK(mentions(warnings_of(R"("n_embd": 768)"), "n_embd"));
  CHECK(mentions(warnings_of(R"("layer_types": ["novel_mixer"])"), "novel_mixer"));
  CHECK(warnings_of(R"("n_embd": 512, "n_group": 8, "eos_token_id": [2, 3], "use_layer_bias": true,
    "vision_config": {"hidden_size": 7}, "layer_norm_eps": 1e-5)") == "[]");
  CHECK(fails_with(try_model(R"("num_attention_heads": 16777216, "head_dim": 16777216)"), "sides must be"));
  CHECK(fails_with(try_model(R"("num_hidden_layers": 5000)"), "limit of 4,096 layers"));
}

TEST_CASE("A share that an engine would refuse is refused, with one that works") {
  const auto refusal = [](std::string_view changes, std::int64_t tp, std::int64_t ep = 1) {
    const auto checked = check_sharding(model_of(changes), {.tensor_parallel = tp, .expert_parallel = ep});
    return checked ? "" : checked.error().message;
  };
  CHECK(refusal("", 3) == "3 GPUs cannot share the model's 8 attention heads evenly. Use --tp 1, 2, 4 or 8.");
  CHECK(mentions(refusal(R"("num_attention_heads": 12, "num_key_value_heads": 3)", 2), "3 key-value heads"));

  const auto blocks = R"("quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]})";
  CHECK(refusal(blocks, 4).empty());
  CHECK(mentions(refusal(blocks, 8), "192 of the 1,536 channels of gate_proj"));
  CHECK(mentions(refusal(both(kSmallMoe, blocks), 2), "--tp 2 --ep 2"));
  CHECK(refusal(both(kSmallMoe, blocks), 2, 2).empty());

  const auto groups = R"("quantization_config": {"quant_method": "awq", "bits": 4, "group_size": 128})";
  CHECK(mentions(refusal(groups, 8), "group of 128 weights"));
  CHECK(refusal(both(kSmallMoe, groups), 4).empty());  // The engines halve the experts' groups, down to 32.
  CHECK(mentions(refusal(both(kSmallMoe, groups), 8), "--tp 8 --ep 8"));
}

}  // namespace
}  // namespace rooftile::test
