// `recurrent_block` of block_builder.hpp.
#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.hpp"
#include "core/importers/models/block_builder.hpp"

namespace rooftile::models {
namespace {

class RecurrenceReader {
 public:
  explicit RecurrenceReader(const ModelContext& context)
      : config_(context.config), builder_(context), hidden_(context.hidden) {
    builder_.enter("recurrence");
  }

  std::optional<Block> read() && {
    ModelConfig& config = *config_;
    const std::string_view kind = config.text("recurrence");
    if (kind == "mamba") {
      add_mamba();
    } else if (kind == "convolution") {
      add_convolution();
    } else if (kind == "lightning") {
      add_lightning();
    } else if (config.size("linear_num_value_heads") > 0) {
      add_gated_delta_net();
    } else if (config.size("delta_heads") > 0) {
      add_kimi_delta();
    } else if (kind == "mamba2" || config.size("mamba_num_heads") > 0) {
      add_mamba2();
    } else {
      return std::nullopt;
    }
    return std::move(builder_.block);
  }

 private:
  [[nodiscard]] Weight input(std::string name, std::string fused_name, std::int64_t n,
                             Split split = Split::n) const {
    return {.name = std::move(name),
            .fused_name = std::move(fused_name),
            .role = LayerRole::mixer_in,
            .n = n,
            .k = hidden_,
            .split = split};
  }

  [[nodiscard]] Weight output(std::string name, std::int64_t k) const {
    return {.name = std::move(name), .role = LayerRole::mixer_out, .n = hidden_, .k = k, .split = Split::k};
  }

  // The state is `channels` by `depth`, beside the last few inputs of a convolution.
  void set_state(std::string name, std::int64_t channels, std::int64_t depth, std::int64_t convolved) {
    constexpr double kMostBytes = 1e18;
    const double state = static_cast<double>(channels) * static_cast<double>(depth) *
                         (config_->text("state_dtype") == "float32" ? 4 : 2);
    const double inputs = static_cast<double>(convolved) *
                          static_cast<double>(config_->positive_size("conv_kernel", 4) - 1) * 2;
    builder_.block.recurrence = {.name = std::move(name),
                                 .state_bytes = std::llround(std::min(state + inputs, kMostBytes))};
  }

  void add_mamba() {
    ModelConfig& config = *config_;
    const std::int64_t inner =
        config.positive_size("mamba_width", config.positive_size("mamba_expand", 2) * hidden_);
    const std::int64_t state = config.required_size("mamba_state_size");
    const std::int64_t rank = config.positive_size("mamba_dt_rank", ceil_div(hidden_, 16));
    builder_.shard(inner, "recurrent channels");
    builder_.add_plain(input("in_proj", "", 2 * inner));
    builder_.add_plain({.name = "x_proj",
                        .role = LayerRole::mixer_in,
                        .n = rank + (2 * state),
                        .k = inner,
                        .split = Split::k});
    builder_.add_plain(
        {.name = "dt_proj", .role = LayerRole::mixer_in, .n = inner, .k = rank, .split = Split::n});
    builder_.add_plain(output("out_proj", inner));
    set_state("Mamba", inner, state, inner);
  }

  void add_mamba2() {
    ModelConfig& config = *config_;
    const std::int64_t stated_heads = config.size("mamba_num_heads");
    const std::int64_t head_dim = config.size("mamba_head_dim");
    const std::int64_t expanded =
        config.positive_size("mamba_width", config.positive_size("mamba_expand", 2) * hidden_);
    const std::int64_t inner = stated_heads * head_dim > 0 ? stated_heads * head_dim : expanded;
    const std::int64_t heads =
        stated_heads > 0 ? stated_heads : ceil_div(inner, config.required_size("mamba_head_dim"));
    const std::int64_t groups = config.positive_size("mamba_groups", 1);
    const std::int64_t state = config.required_size("mamba_state_size");
    builder_.shard(heads, "Mamba heads");
    builder_.shard(groups, "Mamba groups", groups == 1);
    // One module: the gate and x, then B and C, and then the time steps.
    builder_.add(input("in_proj", "in_proj", 2 * inner));
    builder_.add(input("in_proj", "in_proj", 2 * groups * state, groups == 1 ? Split::none : Split::n));
    builder_.add(input("in_proj", "in_proj", heads));
    builder_.add(output("out_proj", inner));
    set_state("Mamba 2", inner, state, inner + (2 * groups * state));
  }

  void add_gated_delta_net() {
    ModelConfig& config = *config_;
    const std::int64_t heads = config.size("linear_num_value_heads");
    const std::int64_t key_heads = config.required_size("linear_num_key_heads");
    const std::int64_t key_dim = config.required_size("linear_key_head_dim");
    const std::int64_t values = heads * config.required_size("linear_value_head_dim");
    const std::int64_t convolved = (2 * key_heads * key_dim) + values;
    builder_.shard(key_heads, "key heads of linear attention");
    builder_.shard(heads, "value heads of linear attention");
    builder_.add(input("in_proj_qkv", "in_proj_qkvz", convolved));
    builder_.add(input("in_proj_z", "in_proj_qkvz", values));
    builder_.add(input("in_proj_b", "in_proj_ba", heads));
    builder_.add(input("in_proj_a", "in_proj_ba", heads));
    builder_.add(output("out_proj", values));
    set_state("gated delta net", values, key_dim, convolved);
  }

  void add_kimi_delta() {
    const std::int64_t heads = config_->size("delta_heads");
    const std::int64_t head_dim = config_->required_size("delta_head_dim");
    const std::int64_t width = heads * head_dim;
    const bool has_full_gate = config_->flag("delta_full_rank_gate");
    const auto widen = [&](std::string name) {
      builder_.add({.name = std::move(name),
                    .role = LayerRole::mixer_in,
                    .n = width,
                    .k = head_dim,
                    .split = Split::n});
    };
    builder_.shard(heads, "heads of linear attention");
    for (const char* name : {"q_proj", "k_proj", "v_proj"})
      builder_.add(input(name, "in_proj_qkvgfab", width));
    if (has_full_gate) builder_.add(input("g_proj", "in_proj_qkvgfab", width));
    builder_.add(input("b_proj", "in_proj_qkvgfab", heads));
    builder_.add(input("f_a_proj", "in_proj_qkvgfab", head_dim, Split::none));
    widen("f_b_proj");
    if (!has_full_gate) {
      builder_.add(input("g_a_proj", "", head_dim, Split::none));
      widen("g_b_proj");
    }
    builder_.add(output("o_proj", width));
    set_state("Kimi delta attention", width, head_dim, 3 * width);
  }

  void add_lightning() {
    const std::int64_t heads = config_->required_size("num_attention_heads");
    const std::int64_t head_dim = config_->positive_size("head_dim", hidden_ / heads);
    builder_.shard(heads, "attention heads");
    builder_.add(input("qkv_proj", "", 3 * heads * head_dim));
    builder_.add(input("output_gate", "", heads * head_dim));
    builder_.add(output("out_proj", heads * head_dim));
    set_state("lightning attention", heads * head_dim, head_dim, 0);
  }

  void add_convolution() {
    builder_.shard(hidden_, "recurrent channels");
    builder_.add(input("in_proj", "", 3 * hidden_));
    builder_.add(output("out_proj", hidden_));
    set_state("short convolution", 0, 0, hidden_);
  }

  ModelConfig* config_;
  BlockBuilder builder_;
  std::int64_t hidden_;
};

}  // namespace

std::optional<Block> recurrent_block(const ModelContext& context) { return RecurrenceReader(context).read(); }

}  // namespace rooftile::models
