// A Hugging Face config.json, as the linear layers of a forward pass. The names are those of the
// configuration classes in transformers, and of the models in vLLM.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/escapes.hpp"
#include "core/base/text.hpp"
#include "core/importers/models/model_config.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/io/json_tree.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::shapes {
namespace {

constexpr std::int64_t kMaxLayers = 4096;

// Of a per-layer list; empty if there is none.
std::string_view entry(const std::vector<std::string>& list, std::int64_t layer) {
  return layer < std::ssize(list) ? std::string_view(list[static_cast<std::size_t>(layer)]) : "";
}

bool has_gated_mlp(const ModelConfig& config) {
  const std::string type = config.text("model_type", true);
  const auto is_among = [&](std::string_view types) {
    return std::ranges::any_of(words_of(types),
                               [&](std::string_view known) { return type.starts_with(known); });
  };
  if (is_among("gemma modernbert grok falcon_h1 bitnet")) return true;
  if (is_among("bloom falcon mpt RefinedWeb")) return false;
  const std::string activation =
      fold_name(config.text("hidden_act hidden_activation activation_function activation mlp_hidden_act"));
  return activation.empty() || contains(activation, "silu") || contains(activation, "swi") ||
         contains(activation, "glu");
}

AttentionLayers read_attention(ModelConfig& config, std::int64_t hidden) {
  AttentionLayers attention{
      .heads = config.required_size("num_attention_heads n_head n_heads num_heads attention_heads")};
  const bool one_key =
      config.text("multi_query") == "true" && config.text("new_decoder_architecture") != "true";
  attention.kv_heads =
      one_key ? 1
              : config.size(
                    "num_key_value_heads num_kv_heads n_head_kv n_kv_heads multi_query_group_num "
                    "num_attention_groups attn_config.kv_n_heads",
                    0);
  if (attention.kv_heads == 0) attention.kv_heads = attention.heads;
  attention.head_dim = config.size("head_dim attention_head_dim kv_channels d_kv", 0);
  if (attention.head_dim == 0) attention.head_dim = hidden / attention.heads;
  attention.value_dim = config.size("v_head_dim", attention.head_dim);
  attention.gated = config.text("attn_output_gate") == "true" || config.text("model_type") == "qwen3_next";
  if (const std::int64_t rank = config.size("kv_lora_rank", 0); rank > 0) {
    attention.latent = {.q_rank = config.size("q_lora_rank", 0),
                        .kv_rank = rank,
                        .plain_dim = config.required_size("qk_nope_head_dim"),
                        .rotary_dim = config.size("qk_rope_head_dim", 0),
                        .index_heads = config.size("index_n_heads", 0),
                        .index_dim = config.size("index_head_dim", 0)};
  }
  return attention;
}

// Qwen's gated delta net, or Mamba 2. It has no widths if it is of another kind.
RecurrentLayers read_recurrent(ModelConfig& config) {
  if (const std::int64_t heads = config.size("linear_num_value_heads", 0); heads > 0) {
    const std::int64_t keys =
        config.required_size("linear_num_key_heads") * config.required_size("linear_key_head_dim");
    const std::int64_t values = heads * config.required_size("linear_value_head_dim");
    return {.in_width = 2 * (keys + values), .gate_width = 2 * heads, .out_width = values};
  }
  const std::int64_t heads = config.size("mamba_num_heads mamba_n_heads", 0);
  const std::int64_t inner = heads * config.size("mamba_head_dim mamba_d_head", 0);
  const std::int64_t state =
      config.size("n_groups mamba_n_groups", 1) * config.size("ssm_state_size mamba_d_state", 0);
  return {.in_width = (2 * (inner + state)) + heads, .out_width = inner};
}

ExpertLayers read_experts(ModelConfig& config, std::int64_t mlp_width) {
  ExpertLayers moe{
      .experts = config.size(
          "n_routed_experts num_local_experts num_experts moe_num_experts ffn_config.moe_num_experts", 0)};
  if (moe.experts <= 1) return {};
  moe.top_k = config.required_size(
      "num_experts_per_tok experts_per_token num_experts_per_token moe_topk moe_top_k moe_k "
      "top_k_experts num_selected_experts ffn_config.moe_top_k");
  moe.width = config.size("moe_intermediate_size expert_ffn_hidden_size expert_intermediate_size", mlp_width);
  moe.latent_width = config.size("moe_latent_size", 0);
  const std::int64_t shared =
      config.size("n_shared_experts num_shared_experts num_shared_expert moe_num_shared_experts",
                  config.text("model_type").starts_with("llama4") ? 1 : 0);
  moe.shared_width = config.size(
      "shared_expert_intermediate_size moe_shared_expert_intermediate_size shared_intermediate_size "
      "share_expert_dim",
      shared * moe.width);
  // Gemma 4 runs its dense MLP beside the experts.
  if (config.text("enable_moe_block") == "true") moe.shared_width = mlp_width;
  return moe;
}

std::int64_t count_expert_layers(ModelConfig& config, std::int64_t layers) {
  if (const auto listed = config.list("moe_layers"); !listed.empty())
    return std::min<std::int64_t>(std::ssize(listed), layers);
  const auto frequencies = config.list("moe_layer_freq");
  const auto kinds = config.list("mlp_layer_types");
  const auto dense = config.list("mlp_only_layers");
  const std::int64_t first = config.size("first_k_dense_replace num_dense_layers moe_layer_start_index", 0);
  const auto period = [&](std::string_view names) {
    return std::max<std::int64_t>(config.size(names, 1), 1);
  };
  const std::int64_t from_first = frequencies.size() > 1 ? 1 : period("moe_layer_freq expert_layer_period");
  const std::int64_t from_last = period("decoder_sparse_step interleave_moe_layer_step moe_layer_interval");
  const std::int64_t offset = config.size("expert_layer_offset", 0);
  const std::set<std::string> kept_dense(dense.begin(), dense.end());
  std::int64_t count = 0;
  for (std::int64_t layer = first; layer < layers; ++layer) {
    const bool excepted = kept_dense.contains(std::to_string(layer)) || entry(kinds, layer) == "dense" ||
                          (frequencies.size() > 1 && entry(frequencies, layer) == "0");
    if (!excepted && layer % from_first == offset && (layer + 1) % from_last == 0) ++count;
  }
  return count;
}

std::int64_t count_attention_layers(ModelConfig& config, std::int64_t layers) {
  if (const auto kinds = config.list("layer_types layers_block_type"); std::ssize(kinds) == layers) {
    return std::ranges::count_if(kinds, [](const std::string& kind) {
      return contains(kind, "attention") && !contains(kind, "linear");
    });
  }
  if (const auto full = config.list("linear_attn_config.full_attn_layers attn_layer_indices full_attn_idxs");
      !full.empty())
    return std::min<std::int64_t>(std::ssize(full), layers);
  return layers / std::max<std::int64_t>(config.size("full_attention_interval attn_layer_period", 1), 1);
}

// Each of Nemotron-H's layers is one mixer, named by a letter or, in later configs, by a word. Empty for
// other models.
std::string mixer_pattern(const ModelConfig& config) {
  const auto kinds = config.list("layers_block_type");
  if (kinds.empty() || !config.text("model_type").starts_with("nemotron_h"))
    return config.text("hybrid_override_pattern");
  std::string pattern;
  for (const std::string& kind : kinds) {
    if (kind == "moe" || kind == "mlp") {
      pattern += kind == "moe" ? 'E' : '-';
    } else {
      pattern += kind == "mamba" || kind == "linear_attention" ? 'M' : '*';
    }
  }
  return pattern;
}

void count_layers(ModelConfig& config, std::int64_t layers, ModelSizes& model) {
  if (const std::string pattern = mixer_pattern(config); !pattern.empty()) {
    model.attention.count = std::ranges::count(pattern, '*');
    model.recurrent.count = std::ranges::count(pattern, 'M');
    model.dense_layers = std::ranges::count(pattern, '-');
    model.experts.count = model.experts.experts > 0 ? std::ranges::count(pattern, 'E') : 0;
    return;
  }
  model.attention.count = count_attention_layers(config, layers);
  // Falcon-H1 has both in every layer.
  model.recurrent.count = config.text("model_type") == "falcon_h1" ? layers : layers - model.attention.count;
  model.experts.count = model.experts.experts > 0 ? count_expert_layers(config, layers) : 0;
  model.dense_layers = layers - model.experts.count;
}

// Those that give some layers other sizes, or further projections.
std::vector<std::string> unread_keys(const ModelConfig& config) {
  std::vector<std::string> keys;
  for (const std::string_view key : name_list("block_configs", "per_layer_config", "global_head_dim",
                                              "num_kv_shared_layers", "hidden_size_per_layer_input")) {
    const std::string value = config.text(key);
    if ((!value.empty() && value != "0") || config.has_section(key)) keys.emplace_back(key);
  }
  return keys;
}

Result<ModelSizes> read_transformer(ModelConfig& config, ShapeFile& file) {
  ModelSizes model{.hidden = config.required_size("hidden_size n_embd n_embed d_model dim")};
  std::int64_t layers = std::ssize(mixer_pattern(config));
  if (layers == 0) layers = config.required_size("num_hidden_layers n_layer n_layers num_layers");
  if (layers > kMaxLayers)
    return fail(ErrorCode::limit_exceeded, "",
                fmt::format("The model is over the limit of {} layers.", with_commas(kMaxLayers)));
  // An encoder, such as BertModel, has no output head.
  const std::string architecture = config.text("architectures", true);
  const bool is_bare = architecture.ends_with("BertModel") || architecture.ends_with("RobertaModel") ||
                       contains(architecture, "Classification");
  model.vocabulary = is_bare ? 0 : config.size("vocab_size padded_vocab_size", 0);
  model.attention = read_attention(config, model.hidden);
  model.recurrent = read_recurrent(config);
  model.gated_mlp = has_gated_mlp(config);
  std::int64_t width = config.size(
      "intermediate_size ffn_hidden_size ffn_config.ffn_hidden_size ffn_dim n_inner d_ff hidden_dim",
      4 * model.hidden);
  if (config.text("model_type") == "qwen") width /= 2;  // It counts the gate too.
  model.experts = read_experts(config, width);
  model.dense_width = config.size("intermediate_size_mlp dense_intermediate_size", width);
  count_layers(config, layers, model);
  if (config.fault()) return fail(*config.fault());

  if (model.recurrent.count > 0 && model.recurrent.out_width == 0) {
    file.warnings.push_back(fmt::format(
        "In {}, attention gives way to a mixer of a kind that is not known. Its projections are left out.",
        count_of(std::exchange(model.recurrent.count, 0), "layer")));
  }
  if (config.text("is_encoder_decoder", true) == "true")
    file.warnings.emplace_back(
        "Of this encoder-decoder model, only one stack is counted, without cross-attention.");
  if (const auto unread = unread_keys(config); !unread.empty())
    file.warnings.push_back(fmt::format("Layers of one kind are taken to be alike, without the config's {}.",
                                        join_choices(unread, "and")));
  return model;
}

Transformer as_blocks(const ModelSizes& sizes) {
  using enum LayerRole;
  const std::int64_t hidden = sizes.hidden;
  const OperandTypes plain{.a = sizes.dtype, .b = sizes.dtype};
  Transformer model{
      .hidden = hidden, .vocabulary = sizes.vocabulary, .embedding_width = hidden, .dtype = sizes.dtype};
  Block block;
  bool quantised = true;
  const auto add = [&](const std::string& name, const std::string& fused, LayerRole role, std::int64_t n,
                       std::int64_t k, Split split, bool spared = false) -> Weight& {
    const bool narrow = quantised && !spared && sizes.quantised;
    return block.weights.emplace_back(Weight{.name = name,
                                             .fused_name = fused,
                                             .role = role,
                                             .n = n,
                                             .k = k,
                                             .split = split,
                                             .types = narrow ? *sizes.quantised : plain,
                                             .blocks = narrow ? sizes.blocks : WeightBlocks{}});
  };
  const auto add_mlp = [&](const std::string& in, LayerRole up, LayerRole down, std::int64_t width) {
    if (sizes.gated_mlp) add(in + "gate_proj", in + "gate_up_proj", up, width, hidden, Split::n);
    add(in + "up_proj", in + "gate_up_proj", up, width, hidden, Split::n);
    add(in + "down_proj", "", down, hidden, width, Split::k);
    block.shared_counts.push_back({.count = width, .what = "MLP channels"});
  };
  const auto close = [&](std::int64_t count) {
    block.count = count;
    model.order.insert(model.order.end(), static_cast<std::size_t>(count), model.blocks.size());
    if (count > 0) model.blocks.push_back(block);
    block = {};
    quantised = true;
  };
  const AttentionLayers& heads = sizes.attention;
  quantised = sizes.quantises_attention;
  block.attention = {.heads = heads.heads,
                     .kv_heads = heads.kv_heads,
                     .head_dim = heads.head_dim,
                     .v_head_dim = heads.value_dim};
  block.shared_counts.push_back({.count = heads.heads, .what = "attention heads"});
  if (const auto& latent = heads.latent) {
    block.attention->head_dim = latent->plain_dim + latent->rotary_dim;
    block.attention->kv_rank = latent->kv_rank;
    block.attention->rotary_dim = latent->rotary_dim;
    const std::int64_t queries = heads.heads * block.attention->head_dim;
    if (latent->q_rank > 0)
      add("q_a_proj", "fused_qkv_a_proj", mixer_in, latent->q_rank, hidden, Split::none);
    if (latent->q_rank == 0) add("q_proj", "", mixer_in, queries, hidden, Split::n);
    add("kv_a_proj_with_mqa", "fused_qkv_a_proj", mixer_in, latent->kv_rank + latent->rotary_dim, hidden,
        Split::none);
    if (latent->q_rank > 0) add("q_b_proj", "", mixer_in, queries, latent->q_rank, Split::n);
    add("kv_b_proj", "", latent_up, heads.heads * (latent->plain_dim + heads.value_dim), latent->kv_rank,
        Split::n);
  } else {
    block.shared_counts.push_back({.count = heads.kv_heads, .what = "key-value heads", .copied = true});
    add("q_proj", "qkv_proj", mixer_in, heads.heads * heads.head_dim * (heads.gated ? 2 : 1), hidden,
        Split::n);
    add("k_proj", "qkv_proj", mixer_in, heads.kv_heads * heads.head_dim, hidden, Split::n).least_n =
        heads.head_dim;
    add("v_proj", "qkv_proj", mixer_in, heads.kv_heads * heads.value_dim, hidden, Split::n).least_n =
        heads.value_dim;
  }
  add("o_proj", "", mixer_out, hidden, heads.heads * heads.value_dim, Split::k);
  close(heads.count);
  block.recurrence = {.name = "linear attention"};
  add("in_proj", "", mixer_in, sizes.recurrent.in_width, hidden, Split::n);
  if (sizes.recurrent.gate_width > 0)
    add("in_proj_ba", "", mixer_in, sizes.recurrent.gate_width, hidden, Split::n, true);
  add("out_proj", "", mixer_out, hidden, sizes.recurrent.out_width, Split::k);
  close(sizes.recurrent.count);
  add_mlp("", mlp_up, mlp_down, sizes.dense_width);
  close(sizes.dense_layers);
  const ExpertLayers& moe = sizes.experts;
  const std::int64_t narrow = moe.latent_width > 0 ? moe.latent_width : hidden;
  block.experts = {.top_k = moe.top_k, .checkpoint = sizes.checkpoint};
  add("router", "", router, moe.experts, hidden, Split::none, true);
  if (moe.latent_width > 0) add("fc1_latent_proj", "", other, narrow, hidden, Split::none);
  if (moe.latent_width > 0) add("fc2_latent_proj", "", other, hidden, narrow, Split::none);
  add(sizes.gated_mlp ? "experts.gate_up_proj" : "experts.up_proj", "", experts_up,
      moe.width * (sizes.gated_mlp ? 2 : 1), narrow, Split::n)
      .batch = moe.experts;
  if (moe.types) block.weights.back().types = *moe.types;
  add("experts.down_proj", "", experts_down, narrow, moe.width, Split::k).batch = moe.experts;
  if (moe.types) block.weights.back().types = *moe.types;
  quantised = sizes.quantises_shared_experts;
  if (moe.shared_width > 0) add_mlp("shared_experts.", shared_up, shared_down, moe.shared_width);
  close(moe.count);
  if (sizes.vocabulary > 0) model.head = add("lm_head", "", head, sizes.vocabulary, hidden, Split::n, true);
  model.layers = heads.count + sizes.recurrent.count;
  return model;
}

}  // namespace

bool is_model(std::string_view opening) {
  const std::string json = without_class_name(opening);
  const auto has_any = [&](std::string_view keys) {
    return std::ranges::any_of(
        words_of(keys), [&](std::string_view key) { return contains(json, fmt::format("\"{}\"", key)); });
  };
  return opens_json_object(json) &&
         has_any(
             "architectures model_type text_config num_attention_heads num_hidden_layers hidden_size "
             "quantization_config") &&
         !has_any("M transA");
}

}  // namespace rooftile::shapes

rooftile::Result<rooftile::ShapeFile> rooftile::import_model(TextSource& source,
                                                             const ShapeOptions& options) {
  using namespace shapes;
  auto config = ModelConfig::read(source);
  if (!config) return fail(config.error());
  ShapeFile file{.format = "model_config"};
  if (options.quantisation != nullptr && !config->has_quantisation()) {
    const InputFile& beside = *options.quantisation;
    const auto scheme = beside.open_text().and_then([](TextSource text) { return ModelConfig::read(text); });
    if (!scheme) return fail(ErrorCode::bad_input, "files", beside.blame(scheme.error()).message);
    config->take_quantisation(*scheme);
    file.read_quantisation = true;
    file.notes.push_back(
        fmt::format("The quantisation is that of {}.", escape_control_chars(beside.name, true)));
  }
  auto sizes = read_transformer(*config, file);
  if (!sizes) return fail(sizes.error());
  ShapeOptions own = options;
  if (options.dtype_is_implied && (sizes->experts.count > 0 || options.engine != Engine::vllm))
    own.dtype.reset();
  read_model_types(*config, own, *sizes, file);
  Transformer model = as_blocks(*sizes);
  model.shared_fusion = shared_fusion_of(*config, *sizes);
  if (config->size("num_nextn_predict_layers", 0) > 0)
    model.left_out.emplace_back("the layers for multi-token prediction");
  if (config->has_section("vision visual audio vit_"))
    model.left_out.emplace_back("the vision or audio tower");
  file.model = std::make_shared<const Transformer>(std::move(model));
  return file;
}
