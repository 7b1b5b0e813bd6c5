// `import_model` of import.hpp: a Hugging Face config.json as a Transformer.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/importers/models/block_builder.hpp"
#include "core/importers/models/cut_config.hpp"
#include "core/importers/models/model_notes.hpp"
#include "core/importers/models/shared_fusion.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/io/json_tree.hpp"
#include "core/io/numbers.hpp"
#include "core/workload/weight_shard.hpp"

namespace rooftile {
namespace models {
namespace {

bool has_any_word(std::string_view text, std::string_view words) {
  return std::ranges::any_of(words_of(words), [&](std::string_view word) { return contains(text, word); });
}

class ModelReader {
 public:
  ModelReader(ModelConfig& config, const ShapeOptions& options) : config_(&config), options_(&options) {}

  Result<ShapeFile> read() && {
    ModelConfig& config = *config_;
    model_.model_type = config.model_type();
    model_.hidden = config.required_size("hidden_size");
    const std::vector<LayerKind> kinds = read_layer_kinds(config);
    model_.layers = std::ssize(kinds);
    model_.dtype = read_dtype();
    auto types = read_types(std::ranges::count(kinds, MlpKind::experts, &LayerKind::mlp) > 0);
    if (!types) return fail(types.error());
    const bool is_encoder = config.flag("encoder") || config.text("class").ends_with("EncoderModel");
    const ModelContext context{.config = &config,
                               .types = &*types,
                               .layers = model_.layers,
                               .hidden = model_.hidden,
                               .gated_mlp = read_gate(),
                               .bidirectional = is_encoder};
    read_ends(context);
    has_encoder_ = config.flag("is_encoder_decoder") && !is_encoder;
    for (std::size_t layer = 0; layer < kinds.size() && !config.fault(); ++layer) {
      config.enter_layer(static_cast<std::int64_t>(layer));
      read_layer(context, kinds[layer]);
    }
    config.enter_layer(0);
    model_.shared_fusion = read_shared_fusion(config, model_, types->method());
    read_left_out();
    types->report_to(config);
    if (model_.blocks.empty())
      config.refuse({.message = "None of this model's layers is of a kind that is known."});
    if (config.fault()) return fail(*config.fault());
    warn_of_unread();
    note_model();
    file_.warnings = config.warnings();
    file_.cut.config = config.cut();
    file_.model = std::make_shared<const Transformer>(std::move(model_));
    return std::move(file_);
  }

 private:
  DType read_dtype() {
    const std::optional<TypeName>& asked = options_->dtype;
    const bool asks_wide = asked && bits_of(asked->b) >= 16 && !options_->dtype_is_implied;
    const auto stated = parse_dtype(config_->text("dtype"));
    if (!stated || bits_of(*stated) < 16 || is_integer(*stated)) return asks_wide ? asked->b : DType::bf16;
    if (*stated == DType::bf16 && !options_->support.bf16) {
      file_.notes.emplace_back("The GPU has no bf16, so the model runs in fp16.");
      if (asks_wide && asked->b == DType::fp16) return *stated;
    }
    if (asks_wide && *stated != asked->b) {
      config_->warn(fmt::format(
          "The config's own type is {}, so {} is not used. To change it, edit the config's torch_dtype.",
          name_of(*stated), name_of(*asked)));
    }
    return *stated;
  }

  // The config's own, or failing that those of the file beside it.
  Result<CheckpointTypes> read_stated_types(bool has_experts) {
    CheckpointTypes own(config_->quantisation(), model_.dtype, has_experts);
    if (own.quantises() || options_->quantisation == nullptr) return own;
    const InputFile& beside = *options_->quantisation;
    const auto json = beside.open_text().and_then([](TextSource text) { return read_config_json(text); });
    if (!json) return fail(ErrorCode::bad_input, "files", beside.blame(json.error()).message);
    source_ = fmt::format("as {} says", escape_control_chars(beside.name, true));
    file_.cut.quantisation = cut_quantisation(**json);
    return CheckpointTypes(**json, model_.dtype, has_experts);
  }

  Result<CheckpointTypes> read_types(bool has_experts) {
    auto types = read_stated_types(has_experts);
    if (!types) return types;
    const std::optional<TypeName>& asked = options_->dtype;
    const bool is_for_others =
        options_->dtype_is_implied && (has_experts || options_->engine != Engine::vllm);
    if (asked && bits_of(asked->b) < 16 && !is_for_others) {
      overruled_ = types->quantises();
      if (!overruled_) types->set_usual(asked_scheme(*types));
    } else if (!types->quantises() && !types->method().empty()) {
      config_->warn(
          fmt::format("The quantisation {} is not known. Name its type, such as fp8 or w4a16, as the dtype.",
                      quote(types->method())));
    }
    // DeepSeek-V4's fp8 is that of its other layers.
    if (types->method() == "fp8" && config_->text("expert_dtype") == "fp4") {
      const bool is_nvfp4 = fold_name(text_at(config_->quantisation(), "moe_quant_algo")) == "nvfp4";
      WeightScheme experts =
          requested_scheme(type_name(is_nvfp4 ? Scheme::nvfp4 : Scheme::mxfp4_w4a16), model_.dtype);
      experts.checkpoint.format = WeightFormat::other;
      types->set_experts(std::move(experts));
    }
    model_.kv_dtype = config_->flag("fp8_cache") ? DType::fp8 : types->kv_dtype();
    return types;
  }

  WeightScheme asked_scheme(const CheckpointTypes& types) {
    source_ = fmt::format("as {}, since the config names none that is known",
                          options_->dtype_is_implied ? "this export needs" : "asked for");
    WeightScheme scheme = requested_scheme(*options_->dtype, model_.dtype);
    if (types.method().empty()) return scheme;
    // It is only timed so. No engine would load that scheme's files for it.
    scheme.blocks = {};
    scheme.checkpoint = types.plain().checkpoint;
    return scheme;
  }

  bool read_gate() {
    ModelConfig& config = *config_;
    const bool is_stated = !config.text("gated_mlp").empty();
    const std::string_view activation = config.text("hidden_act");
    const std::string name = fold_name(activation);
    const bool gated =
        is_stated ? config.flag("gated_mlp") : !contains(name, "elu") || has_any_word(name, "gated glu");
    if (config.is_known()) return gated;
    const std::string_view like =
        &config.architecture() == &base_architecture() ? "" : config.text("text_class");
    std::string warning =
        fmt::format("{}, so its layers are taken to be like those of {}.",
                    config.model_type().empty()
                        ? "The config names no model_type"
                        : fmt::format("The model_type {} is not known", quote(config.model_type())),
                    like.empty() ? "Llama" : quote(like));
    if (!is_stated) {
      warning += fmt::format(" That its MLP has {} gate is a guess{}.", gated ? "a" : "no",
                             activation.empty() ? "" : ", from its activation " + quote(activation));
    }
    config.warn(std::move(warning));
    return gated;
  }

  bool has_head(bool is_encoder) {
    const std::string_view name = config_->text("class");
    if (is_encoder) return contains(name, "MaskedLM");
    // Such as Qwen3Model, which gives embeddings, but not ChatGLMModel.
    const bool is_bare =
        fold_name(name) == fold_name(config_->text("outer_model_type")) + "model" && !contains(name, "Chat");
    return !is_bare && !has_any_word(name, "Classification Reward Embedding QuestionAnswering");
  }

  void read_ends(const ModelContext& context) {
    ModelConfig& config = *config_;
    const std::int64_t layer_inputs = model_.layers * config.size("hidden_size_per_layer_input");
    const std::int64_t width = config.positive_size("embedding_size", model_.hidden);
    model_.vocabulary = config.size("vocab_size");
    model_.embedding_width = width + layer_inputs;
    model_.max_context = read_max_context();
    model_.is_encoder = !has_head(context.bidirectional) || context.bidirectional;
    if (layer_inputs > 0) {
      BlockBuilder builder(context);
      builder.add(
          {.name = "per_layer_model_projection", .n = layer_inputs, .k = model_.hidden, .split = Split::n});
      add_block(std::move(builder.block));
    }
    if (!has_head(context.bidirectional)) return;
    if (model_.vocabulary == 0) {
      model_.left_out.emplace_back("the output head, as the config gives no vocab_size");
      return;
    }
    model_.ties_head = config.flag("tie_word_embeddings");
    const WeightScheme& scheme =
        model_.ties_head
            ? context.types->plain()
            : context.types->scheme_for(config.architecture().modules.at("head"), LayerRole::head);
    model_.head = {.name = "lm_head",
                   .role = LayerRole::head,
                   .n = model_.vocabulary,
                   .k = width,
                   .split = Split::n,
                   .types = scheme.types,
                   .blocks = scheme.blocks};
  }

  // Scaled rotary embeddings may reach further than max_position_embeddings says.
  std::int64_t read_max_context() {
    constexpr double kLongestContext = 1e12;
    const auto number = [&](std::string_view setting) {
      return std::clamp(parse_real(config_->text(setting), "", {}).value_or(0), 0.0, kLongestContext);
    };
    const double stated = number("max_position_embeddings");
    const std::string_view scaling = config_->text("rope_type");
    const double original = number("rope_original_length");
    const bool extends = is_among(scaling, name_list("yarn", "linear", "dynamic")) &&
                         !config_->flag("context_counts_rope_scaling");
    const double scaled =
        extends ? number("rope_factor") * (scaling == "yarn" && original > 0 ? original : stated) : 0;
    return static_cast<std::int64_t>(std::min(std::max(stated, scaled), kLongestContext));
  }

  void add_block(Block block) {
    const auto [entry, is_new] = places_.try_emplace(block, model_.blocks.size());
    if (is_new) model_.blocks.push_back(std::move(block));
    ++model_.blocks[entry->second].count;
    model_.order.push_back(entry->second);
  }

  void read_layer(const ModelContext& context, LayerKind kind) {
    // LongCat runs two dense layers beside its experts.
    if (config_->flag("two_layers_beside_experts")) {
      for (int half = 0; half < 2; ++half) {
        add_block(attention_block(context, kind.mixer));
        add_block(mlp_block(context, MlpKind::dense));
      }
      kind.mixer = MixerKind::none;
    }
    if (kind.mixer == MixerKind::recurrent || config_->flag("recurrence_beside_attention")) {
      auto block = recurrent_block(context);
      unknown_mixers_ += block ? 0 : 1;
      if (block) add_block(*std::move(block));
    }
    if (kind.mixer == MixerKind::full || kind.mixer == MixerKind::window)
      add_block(attention_block(context, kind.mixer));
    if (has_encoder_) add_block(cross_attention_block(context));
    if (kind.mlp != MlpKind::none) add_block(mlp_block(context, kind.mlp));
  }

  void read_left_out() {
    ModelConfig& config = *config_;
    std::vector<std::string>& parts = model_.left_out;
    if (unknown_mixers_ > 0) {
      parts.push_back(fmt::format("the mixers of {}", count_of(unknown_mixers_, "layer")));
      config.warn(fmt::format(
          "In {}, attention gives way to a mixer of a kind that is not known. Its projections are left out.",
          count_of(unknown_mixers_, "layer")));
    }
    if (has_encoder_) {
      parts.emplace_back("the encoder");
      config.warn("Of this encoder-decoder model, only the decoder is counted.");
    }
    if (config.has_section("vision visual vit_ img_")) parts.emplace_back("the vision tower");
    if (config.has_section("audio sound")) parts.emplace_back("the audio tower");
    if (config.flag("num_nextn_predict_layers")) parts.emplace_back("the layers for multi-token prediction");
    if (const auto own = config.architecture().defaults.find("left_out");
        own != config.architecture().defaults.end())
      parts.insert(parts.end(), own->second.begin(), own->second.end());
  }

  void warn_of_unread() {
    constexpr std::size_t kListed = 12;
    std::vector<std::string> keys = config_->unread_sizes();
    if (keys.empty()) return;
    const std::size_t count = keys.size();
    keys.resize(std::min(count, kListed));
    for (std::string& key : keys) key = escape_control_chars(key, true);
    if (count > kListed) keys.push_back(fmt::format("{} more", count - kListed));
    config_->warn(
        fmt::format("The config's {} {} not read, so some layers may be missing or of the wrong size.",
                    join_choices(keys, "and"), count == 1 ? "was" : "were"));
  }

  template <class Test>
  [[nodiscard]] bool has_weight(Test test) const {
    return std::ranges::any_of(model_.blocks,
                               [&](const Block& block) { return std::ranges::any_of(block.weights, test); });
  }

  void note_model() {
    file_.notes.push_back(size_note(model_));
    for (std::string& note : type_notes(model_, source_, options_->support))
      file_.notes.push_back(std::move(note));
    const std::optional<TypeName>& asked = options_->dtype;
    if (overruled_ && !has_weight([&](const Weight& weight) {
          return asked->scheme ? asked->scheme == scheme_of(weight.types) : asked->b == weight.types.b;
        }))
      config_->warn(
          fmt::format("The config says how the model is quantised, so {} is not used.", name_of(*asked)));
    if (options_->quantises_a.value_or(true) && has_weight([&](const Weight& weight) {
          return !is_routed(weight) && bits_of(running_types(weight.types, model_, options_->support).a) < 16;
        }))
      file_.notes.emplace_back(
          "The quantised dense layers' times include quantising their activations; --no-quantises-a leaves "
          "that out.");
  }

  ModelConfig* config_;
  const ShapeOptions* options_;
  Transformer model_;
  ShapeFile file_{.format = "model_config"};
  std::map<Block, std::size_t> places_;  // In the model's blocks.
  std::string source_ = "as the config says";
  bool overruled_ = false;  // The user asks for a narrow type, but the checkpoint has its own.
  bool has_encoder_ = false;
  std::int64_t unknown_mixers_ = 0;
};

}  // namespace
}  // namespace models

bool shapes::is_model(std::string_view opening) {
  const std::string json = models::without_class_name(opening);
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

Result<ShapeFile> import_model(TextSource& source, const ShapeOptions& options) {
  auto config = models::ModelConfig::read(source);
  if (!config) return fail(config.error());
  return models::ModelReader(*config, options).read();
}

}  // namespace rooftile
