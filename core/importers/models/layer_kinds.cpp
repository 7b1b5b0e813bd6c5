#include "core/importers/models/layer_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::models {
namespace {

constexpr std::int64_t kMaxLayers = 4096;

using LayerNumbers = std::set<std::int64_t>;

// From a list, or from a text such as "4,5,6".
LayerNumbers listed_layers(ModelConfig& config, std::string_view setting, std::int64_t first = 0) {
  LayerNumbers layers;
  for (const std::string& entry : config.list(setting)) {
    for (const std::string_view word : words_of(entry, ", ")) {
      if (const auto number = parse_integer(word, ""); number && *number >= first)
        layers.insert(*number - first);
    }
  }
  return layers;
}

// Each of Nemotron-H's layers is one block, named by a letter or, in later configs, by a word.
LayerKind single_block(std::string_view name) {
  if (name == "E" || name == "moe") return {.mlp = MlpKind::experts};
  if (name == "-" || name == "mlp") return {.mlp = MlpKind::dense};
  return {.mixer = is_among(name, name_list("M", "mamba", "linear_attention")) ? MixerKind::recurrent
                                                                               : MixerKind::full};
}

// Of the layer that the config has entered. Every setting is read before any decides, since configs often say
// one thing in several ways.
class LayerKindReader {
 public:
  explicit LayerKindReader(ModelConfig& config)
      : config_(&config),
        attention_layers_(listed_layers(config, "attention_layers")),
        expert_layers_(listed_layers(config, "moe_layers")),
        dense_layers_(listed_layers(config, "mlp_only_layers")) {
    attention_layers_.merge(listed_layers(config, "attention_layers_from_1", 1));
  }

  MixerKind mixer() {
    const bool attends = has_attention();
    const bool windowed = has_window();
    if (config_->flag("no_attention")) return MixerKind::none;
    if (const std::string_view name = config_->text("layer_types"); !name.empty()) return named_mixer(name);
    if (!attends) return MixerKind::recurrent;
    return windowed ? MixerKind::window : MixerKind::full;
  }

  MlpKind mlp() {
    if (config_->flag("no_mlp")) return MlpKind::none;
    return has_experts() ? MlpKind::experts : MlpKind::dense;
  }

 private:
  MixerKind named_mixer(std::string_view name) {
    const auto has_any = [&](std::string_view words) {
      return std::ranges::any_of(words_of(words),
                                 [&](std::string_view word) { return contains(name, word); });
    };
    if (has_any("linear mamba conv recurrent")) return MixerKind::recurrent;
    if (has_any("sliding chunked local")) return MixerKind::window;
    if (name != "attention" && !has_any("full global sparse compressed"))
      config_->warn(
          fmt::format("The layer type {} is not known, and is taken as full attention.", quote(name)));
    return MixerKind::full;
  }

  bool has_attention() {
    ModelConfig& config = *config_;
    const std::int64_t layer = config.layer();
    const bool by_interval = (layer + 1) % config.positive_size("full_attention_interval", 1) == 0;
    const std::int64_t offset = config.size("attn_layer_offset");
    const bool by_period = layer % config.positive_size("attn_layer_period", 1) == offset;
    if (config.text("attn_type_list") == "0") return false;
    return attention_layers_.empty() ? by_interval && by_period : attention_layers_.contains(layer);
  }

  bool has_window() {
    ModelConfig& config = *config_;
    const std::int64_t layer = config.layer();
    const std::string_view listed = config.text("window_layers");
    // A period that ends in a full layer, or letters for local and global.
    const std::string_view pattern = config.text("sliding_window_pattern");
    const bool is_past_full_layers = layer >= config.size("max_window_layers");
    if (config.text("use_sliding_window") == "false") return false;
    if (!listed.empty()) return listed != "0";
    if (pattern.empty()) return is_past_full_layers;
    if (is_letter(pattern.front())) return pattern[static_cast<std::size_t>(layer) % pattern.size()] == 'L';
    return (layer + 1) % config.positive_size("sliding_window_pattern", 1) != 0;
  }

  bool has_experts() {
    ModelConfig& config = *config_;
    const std::int64_t layer = config.layer();
    const std::int64_t first = config.size("first_k_dense_replace");
    // ERNIE writes -1 for the last layer.
    const std::int64_t last =
        config.text("moe_layer_end_index") == "-1" ? layer : config.size("moe_layer_end_index", layer);
    const std::int64_t offset = config.size("expert_layer_offset");
    const bool by_frequency = config.list("moe_layer_freq").size() > 1
                                  ? config.flag("moe_layer_freq")
                                  : layer % config.positive_size("moe_layer_freq", 1) == offset;
    const bool by_step = (layer + 1) % config.positive_size("decoder_sparse_step", 1) == 0;
    const std::string_view name = config.text("mlp_layer_types");
    if (config.size("num_experts") <= 1) return false;
    if (!name.empty()) return name != "dense";
    if (!expert_layers_.empty()) return expert_layers_.contains(layer);
    return layer >= first && layer <= last && by_frequency && by_step && !dense_layers_.contains(layer);
  }

  ModelConfig* config_;
  LayerNumbers attention_layers_;
  LayerNumbers expert_layers_;
  LayerNumbers dense_layers_;
};

}  // namespace

std::vector<LayerKind> read_layer_kinds(ModelConfig& config) {
  const auto blocks = config.list("block_pattern");
  const std::string_view letters = blocks.size() == 1 ? std::string_view(blocks.front()) : "";
  const std::int64_t named = letters.empty() ? std::ssize(blocks) : std::ssize(letters);
  config.list("num_hidden_layers");
  const std::int64_t layers = named > 0 ? named : config.required_size("num_hidden_layers");
  if (layers > kMaxLayers) {
    config.refuse(
        {.code = ErrorCode::limit_exceeded,
         .message = fmt::format("The model is over the limit of {} layers.", with_commas(kMaxLayers))});
    return {};
  }
  LayerKindReader reader(config);
  std::vector<LayerKind> kinds;
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    config.enter_layer(layer);
    const auto place = static_cast<std::size_t>(layer);
    if (named == 0) {
      kinds.push_back({.mixer = reader.mixer(), .mlp = reader.mlp()});
    } else {
      kinds.push_back(
          single_block(letters.empty() ? std::string_view(blocks[place]) : letters.substr(place, 1)));
    }
  }
  config.enter_layer(0);
  return kinds;
}

}  // namespace rooftile::models
