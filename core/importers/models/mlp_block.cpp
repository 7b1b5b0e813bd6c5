// `mlp_block` of block_builder.hpp.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/importers/models/block_builder.hpp"

namespace rooftile::models {
namespace {

// A size's whole part, and at least 1.
std::int64_t scaled(std::int64_t size, double factor) {
  return std::max<std::int64_t>(static_cast<std::int64_t>(static_cast<double>(size) * factor), 1);
}

class MlpReader {
 public:
  explicit MlpReader(const ModelContext& context)
      : context_(&context), config_(context.config), builder_(context) {}

  Block read(MlpKind kind) && {
    // A model whose layers all have experts still names these.
    config_->list("intermediate_size");
    const std::int64_t dense_width = config_->size("dense_intermediate_size");
    if (kind == MlpKind::experts) {
      add_experts();
    } else {
      const std::int64_t factor = config_->flag("use_double_wide_mlp") && shares_cache(*context_) ? 2 : 1;
      builder_.enter("mlp");
      add_mlp(LayerRole::mlp_up, LayerRole::mlp_down,
              factor * (dense_width > 0 ? dense_width : usual_width()));
    }
    add_layer_input();
    return std::move(builder_.block);
  }

 private:
  std::int64_t stated_width() {
    constexpr std::int64_t kUsualRatio = 4;
    const auto ratio = config_->ratio("mlp_ratio");
    if (const std::int64_t width = config_->size("intermediate_size"); width > 0) return width;
    if (ratio) return scaled(context_->hidden, *ratio);
    config_->warn(fmt::format(
        "The config gives no intermediate_size, so the MLP's width is a guess: {}, or {} times hidden_size.",
        with_commas(kUsualRatio * context_->hidden), kUsualRatio));
    return kUsualRatio * context_->hidden;
  }

  std::int64_t usual_width() {
    ModelConfig& config = *config_;
    const std::int64_t multiple = config.positive_size("mlp_multiple", 1);
    const double multiplier = config.ratio("mlp_multiplier").value_or(1);
    // The first Llama's rule: a gated MLP is two thirds as wide, and so as large as one without a gate.
    const auto narrowed = [&](std::int64_t width) {
      return round_up(scaled(2 * width / 3, multiplier), multiple);
    };
    if (const auto ratio = config.ratio("ungated_mlp_ratio"))
      return narrowed(scaled(context_->hidden, *ratio));
    if (config.flag("narrows_mlp")) return narrowed(stated_width());
    return stated_width() / (config.flag("width_counts_gate") ? 2 : 1);
  }

  void add_mlp(LayerRole up, LayerRole down, std::int64_t width) {
    const std::int64_t hidden = context_->hidden;
    builder_.shard(width, "MLP channels");
    Weight half{.name = "gate_proj", .role = up, .n = width, .k = hidden, .split = Split::n};
    if (context_->gated_mlp) {
      half.fused_name = "gate_up_proj";
      builder_.add(half);
    }
    half.name = "up_proj";
    builder_.add(std::move(half));
    builder_.add({.name = "down_proj", .role = down, .n = hidden, .k = width, .split = Split::k});
  }

  std::int64_t expert_width() {
    if (const std::int64_t width = config_->size("moe_intermediate_size"); width > 0) return width;
    const std::int64_t width = usual_width();
    config_->warn(
        fmt::format("The config gives no moe_intermediate_size, so an expert's width is a guess: {}, that of "
                    "a dense MLP.",
                    with_commas(width)));
    return width;
  }

  std::int64_t shared_width(std::int64_t expert_width) {
    ModelConfig& config = *config_;
    if (config.flag("mlp_beside_experts")) return usual_width();
    const std::int64_t each = config.size("each_shared_expert_size");
    const std::int64_t count = config.size("n_shared_experts", each > 0 ? 1 : 0);
    return config.size("shared_expert_intermediate_size", count * (each > 0 ? each : expert_width));
  }

  void add_experts() {
    ModelConfig& config = *config_;
    const std::int64_t hidden = context_->hidden;
    const std::int64_t experts = config.required_size("num_experts");
    const std::int64_t top_k = config.required_size("num_experts_per_tok");
    const std::int64_t width = expert_width();
    const std::int64_t latent = config.size("moe_latent_size");
    builder_.enter("moe");
    builder_.add_plain({.name = "router", .role = LayerRole::router, .n = experts, .k = hidden});
    if (const std::int64_t shared = shared_width(width); shared > 0) {
      builder_.enter("shared", "shared_experts.");
      add_mlp(LayerRole::shared_up, LayerRole::shared_down, shared);
    }
    if (latent > 0) add_latent({.name = "fc1_latent_proj", .n = latent, .k = hidden});
    add_routed(experts, top_k, width, latent > 0 ? latent : hidden);
    if (latent > 0) add_latent({.name = "fc2_latent_proj", .n = hidden, .k = latent});
  }

  void add_latent(Weight weight) {
    builder_.enter("moe");
    if (config_->flag("plain_latent_projections")) {
      builder_.add_plain(std::move(weight));
    } else {
      builder_.add(std::move(weight));
    }
  }

  void add_routed(std::int64_t experts, std::int64_t top_k, std::int64_t width, std::int64_t hidden) {
    builder_.enter("experts", "experts.");
    const bool gated = context_->gated_mlp;
    const WeightScheme& first = builder_.add({.name = gated ? "gate_up_proj" : "up_proj",
                                              .role = LayerRole::experts_up,
                                              .n = (gated ? 2 : 1) * width,
                                              .k = hidden,
                                              .batch = experts,
                                              .split = Split::n});
    const WeightScheme& second = builder_.add({.name = "down_proj",
                                               .role = LayerRole::experts_down,
                                               .n = hidden,
                                               .k = width,
                                               .batch = experts,
                                               .split = Split::k});
    builder_.block.experts = {.top_k = top_k, .checkpoint = first.checkpoint};
    if (&first == &second) return;
    config_->warn(
        "The experts' two projections differ in type, but one kernel runs both. They are timed as the "
        "first.");
    builder_.block.weights.back().types = first.types;
    builder_.block.weights.back().blocks = first.blocks;
  }

  // Gemma mixes a further, narrow embedding into each layer.
  void add_layer_input() {
    const std::int64_t width = config_->size("hidden_size_per_layer_input");
    if (width == 0) return;
    builder_.enter("");
    builder_.add({.name = "per_layer_input_gate", .n = width, .k = context_->hidden});
    builder_.add({.name = "per_layer_projection", .n = context_->hidden, .k = width});
  }

  const ModelContext* context_;
  ModelConfig* config_;
  BlockBuilder builder_;
};

}  // namespace

Block mlp_block(const ModelContext& context, MlpKind kind) { return MlpReader(context).read(kind); }

}  // namespace rooftile::models
