// The attention blocks of block_builder.hpp.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/lists.hpp"
#include "core/importers/models/block_builder.hpp"

namespace rooftile::models {
namespace {

class AttentionReader {
 public:
  AttentionReader(const ModelContext& context, MixerKind kind)
      : context_(&context),
        config_(context.config),
        builder_(context),
        has_window_(kind == MixerKind::window) {}

  Block self_attention() && {
    read_heads();
    builder_.enter("attention");
    if (config_->size("kv_lora_rank") > 0) {
      add_latent();
    } else if (config_->size("o_lora_rank") > 0) {
      add_compressed();
    } else {
      add_grouped();
    }
    if (context_->bidirectional) attention_.kind = AttentionKind::bidirectional;
    builder_.block.attention = attention_;
    return std::move(builder_.block);
  }

  // Its keys and values come from the encoder's output, once for each input.
  Block cross_attention() && {
    read_heads();
    builder_.enter("cross_attention", "cross_attn.");
    add_in("q_proj", "", attention_.heads * attention_.head_dim, Split::n);
    add_output();
    attention_.kind = AttentionKind::cross;
    builder_.block.attention = attention_;
    return std::move(builder_.block);
  }

 private:
  // Window layers and full ones may each have a size of their own.
  std::int64_t own_size(std::string_view setting, std::int64_t usual) {
    const std::int64_t of_window = config_->positive_size(fmt::format("window_{}", setting), usual);
    const std::int64_t of_full = config_->positive_size(fmt::format("global_{}", setting), usual);
    return has_window_ ? of_window : of_full;
  }

  std::int64_t usual_kv_heads(std::int64_t heads) {
    const std::int64_t stated = config_->positive_size("num_key_value_heads", heads);
    if (config_->flag("multi_query") && !config_->flag("new_decoder_architecture")) return 1;
    const std::int64_t in_group = config_->size("heads_in_group");
    return in_group > 0 ? std::max<std::int64_t>(heads / in_group, 1) : stated;
  }

  void read_heads() {
    ModelConfig& config = *config_;
    const std::int64_t heads = config.required_size("num_attention_heads");
    const std::int64_t kv_heads = usual_kv_heads(heads);
    attention_.heads = own_size("heads", config.positive_size("num_attention_heads_per_layer", heads));
    attention_.kv_heads = own_size("kv_heads", kv_heads);
    // Gemma 4's count for full layers holds only where their keys are their values.
    if (!has_window_ && config.text("attention_k_eq_v") == "false") attention_.kv_heads = kv_heads;
    const std::int64_t head_dim = config.size("head_dim");
    if (head_dim == 0 && context_->hidden % heads != 0 && config.size("kv_lora_rank") == 0) {
      config.warn(fmt::format(
          "The config gives no head_dim, and its {} heads do not divide hidden_size. It is taken as {}.",
          heads, context_->hidden / heads));
    }
    attention_.head_dim = own_size("head_dim", head_dim > 0 ? head_dim : context_->hidden / heads);
    attention_.v_head_dim = own_size("v_head_dim", config.positive_size("v_head_dim", attention_.head_dim));
    attention_.shares_cache = shares_cache(*context_);
    // Some configs write -1 for no window.
    const std::int64_t window = config.text("sliding_window") == "-1" ? 0 : config.size("sliding_window");
    const std::int64_t chunk = config.size("attention_chunk_size");
    attention_.window = has_window_ ? (window > 0 ? window : chunk) : 0;
    attention_.chunked = has_window_ && window == 0 && chunk > 0;
    builder_.shard(attention_.heads, "attention heads");
  }

  Weight from_hidden(std::string name, std::string fused_name, std::int64_t n,
                     Split split = Split::none) const {
    return {.name = std::move(name),
            .fused_name = std::move(fused_name),
            .role = LayerRole::mixer_in,
            .n = n,
            .k = context_->hidden,
            .split = split};
  }

  void add_in(std::string name, std::string fused_name, std::int64_t n, Split split = Split::none) {
    builder_.add(from_hidden(std::move(name), std::move(fused_name), n, split));
  }

  // With more GPUs than key heads, each holds a copy of one.
  void add_key_heads(std::string name, std::int64_t heads, std::int64_t head_dim) {
    Weight weight = from_hidden(std::move(name), "qkv_proj", heads * head_dim, Split::n);
    weight.least_n = head_dim;
    builder_.add(std::move(weight));
  }

  void add_from_rank(std::string name, std::int64_t n, std::int64_t rank, Split split) {
    builder_.add({.name = std::move(name), .role = LayerRole::mixer_in, .n = n, .k = rank, .split = split});
  }

  void add_output() {
    const std::int64_t values = attention_.heads * attention_.v_head_dim;
    if (config_->flag("attention_gate")) {
      const bool per_head = is_among(config_->text("attention_gate"), name_list("true", "per-head"));
      add_in("g_proj", "", per_head ? attention_.heads : values, Split::n);
    }
    if (config_->flag("mla_use_output_gate")) add_in("g_proj", "", values, Split::n);
    builder_.add({.name = "o_proj",
                  .role = LayerRole::mixer_out,
                  .n = context_->hidden,
                  .k = values,
                  .split = Split::k});
  }

  void add_grouped() {
    ModelConfig& config = *config_;
    builder_.shard(attention_.kv_heads, "key-value heads", true);
    attention_.qk_norm = config.flag("qk_norm");
    // Each query may come with a gate of its own size.
    add_in("q_proj", "qkv_proj",
           attention_.heads * attention_.head_dim * (config.flag("attn_output_gate") ? 2 : 1), Split::n);
    add_key_heads("k_proj", attention_.kv_heads, attention_.head_dim);
    add_key_heads("v_proj", attention_.kv_heads, attention_.v_head_dim);
    // MiniMax-M3's indexer picks whole blocks of keys.
    if (config.flag("block_sparse_layers")) {
      read_indexer();
      attention_.top_keys = config.required_size("sparse_blocks") * config.required_size("sparse_block_size");
      add_key_heads("index_q_proj", attention_.index_heads, attention_.index_dim);
      add_in("index_k_proj", "qkv_proj", attention_.index_dim);
    }
    add_output();
  }

  void read_indexer() {
    attention_.kind = AttentionKind::sparse;
    attention_.index_heads = config_->required_size("index_n_heads");
    attention_.index_dim = config_->required_size("index_head_dim");
  }

  // The other layers use the keys that the last indexer picked.
  bool has_own_indexer() {
    ModelConfig& config = *config_;
    const std::int64_t since =
        std::max<std::int64_t>(config.layer() + 1 - config.size("index_skip_topk_offset", 2), 0);
    const bool by_frequency = since % config.positive_size("index_topk_freq", 1) == 0;
    const std::string_view pattern = config.text("index_topk_pattern");
    if (const std::string_view type = config.text("indexer_types"); !type.empty()) return type != "shared";
    return pattern.empty() ? by_frequency
                           : pattern[static_cast<std::size_t>(config.layer()) % pattern.size()] != 'S';
  }

  // DeepSeek-V2's. The projections down to the ranks, and the indexer, are whole on every GPU.
  void add_latent() {
    ModelConfig& config = *config_;
    const std::int64_t q_rank = config.size("q_lora_rank");
    const std::int64_t plain_dim = config.required_size("qk_nope_head_dim");
    attention_.kv_rank = config.size("kv_lora_rank");
    attention_.rotary_dim = config.size("qk_rope_head_dim");
    attention_.head_dim = plain_dim + attention_.rotary_dim;
    attention_.kv_heads = attention_.heads;
    const std::int64_t queries = attention_.heads * attention_.head_dim;
    if (q_rank > 0) {
      add_in("q_a_proj", "fused_qkv_a_proj", q_rank);
    } else {
      add_in("q_proj", "", queries, Split::n);
    }
    add_in("kv_a_proj_with_mqa", "fused_qkv_a_proj", attention_.kv_rank + attention_.rotary_dim);
    if (q_rank > 0) add_from_rank("q_b_proj", queries, q_rank, Split::n);
    if (q_rank > 0 && config.size("index_n_heads") > 0) {
      attention_.kind = AttentionKind::sparse;
      attention_.top_keys = config.size("index_topk");
      if (has_own_indexer()) {
        read_indexer();
        add_from_rank("indexer.wq_b", attention_.index_heads * attention_.index_dim, q_rank, Split::none);
        builder_.add_plain(from_hidden("indexer.wk", "indexer.wk_weights_proj", attention_.index_dim));
        builder_.add_plain(
            from_hidden("indexer.weights_proj", "indexer.wk_weights_proj", attention_.index_heads));
      }
    }
    builder_.add({.name = "kv_b_proj",
                  .role = LayerRole::latent_up,
                  .n = attention_.heads * (plain_dim + attention_.v_head_dim),
                  .k = attention_.kv_rank,
                  .split = Split::n});
    add_output();
  }

  void add_compressor(const std::string& name, std::int64_t width) {
    for (const char* half : {".wkv", ".wgate"})
      builder_.add_plain(from_hidden(name + half, name + ".fused_wkv_wgate", width));
  }

  // DeepSeek-V4's: low-rank queries and output, one key that is the value too, and beyond a window, keys that
  // pool several tokens.
  void add_compressed() {
    // Such keys overlap, so their compressor is twice as wide.
    constexpr std::int64_t kIndexedCompression = 4;
    ModelConfig& config = *config_;
    const std::int64_t q_rank = config.required_size("q_lora_rank");
    const std::int64_t o_rank = config.size("o_lora_rank");
    const std::int64_t groups = config.positive_size("o_groups", 1);
    const std::int64_t width = attention_.heads * attention_.head_dim;
    const std::int64_t compression = config.size(
        "compress_ratios", config.size(fmt::format("compress_rates.{}", config.text("layer_types"))));
    attention_.kv_heads = 1;
    attention_.latent = true;
    attention_.window = config.size("sliding_window");
    builder_.shard(groups, "groups of attention's output");
    add_in("wq_a", "fused_wqa_wkv", q_rank);
    add_in("wkv", "fused_wqa_wkv", attention_.head_dim);
    if (compression > 1) {
      attention_.kind = AttentionKind::sparse;
      attention_.compression = compression;
      add_compressor("compressor", attention_.head_dim * (compression == kIndexedCompression ? 2 : 1));
    }
    if (compression == kIndexedCompression) {
      read_indexer();
      attention_.top_keys = config.size("index_topk");
      builder_.add_plain(from_hidden("indexer.weights_proj", "", attention_.index_heads));
      add_compressor("indexer.compressor", 2 * attention_.index_dim);
      add_from_rank("indexer.wq_b", attention_.index_heads * attention_.index_dim, q_rank, Split::none);
    }
    add_from_rank("wq_b", width, q_rank, Split::n);
    builder_.add({.name = "wo_a",
                  .role = LayerRole::mixer_out,
                  .n = o_rank,
                  .k = width / groups,
                  .batch = groups,
                  .split = Split::batch});
    builder_.add({.name = "wo_b",
                  .role = LayerRole::mixer_out,
                  .n = context_->hidden,
                  .k = groups * o_rank,
                  .split = Split::k});
  }

  const ModelContext* context_;
  ModelConfig* config_;
  BlockBuilder builder_;
  bool has_window_;
  Attention attention_;
};

}  // namespace

Block attention_block(const ModelContext& context, MixerKind kind) {
  return AttentionReader(context, kind).self_attention();
}

Block cross_attention_block(const ModelContext& context) {
  return AttentionReader(context, MixerKind::full).cross_attention();
}

}  // namespace rooftile::models
