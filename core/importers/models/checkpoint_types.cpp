// The keys are those of vLLM's and SGLang's quantisation methods, and of the tools that write them.
#include "core/importers/models/checkpoint_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::models {
namespace {

constexpr std::size_t kPlain = 0;
constexpr std::size_t kMaxSchemes = 256;

constexpr auto kIgnoreLists = name_list("ignore", "ignored_layers", "exclude", "exclude_modules",
                                        "modules_to_not_convert", "llm_int8_skip_modules");

// What `SchemeReader` takes from the whole section. Copying them out keeps its lookups short.
constexpr auto kSchemeKeys = name_list("quant_method", "quant_algo", "data_type", "bits", "w_bit", "act_bits",
                                       "load_in_4bit", "load_in_8bit", "group_size", "q_group_size", "sym",
                                       "zero_point", "has_zero_point", "desc_act", "weight_block_size");

Json scheme_settings(const Json& whole) {
  Json settings = Json::object();
  for (const std::string_view key : kSchemeKeys) {
    std::vector<std::string> texts = scalar_texts(json_at(whole, key));
    texts.resize(std::min<std::size_t>(texts.size(), 2));
    for (std::string& text : texts) text.resize(std::min(text.size(), kLongestName));
    if (!texts.empty()) settings[key] = texts.size() == 1 ? Json(texts.front()) : Json(texts);
  }
  return settings;
}

// Whether a group's or a layer's settings leave its weights as they are.
bool leaves_plain(const Json& own) {
  if (text_at(own, "quant_algo").empty() && text_at(own, "bits").empty() && own.contains("input_activations"))
    return json_at(own, "weights").is_null();
  if (own.contains("weight")) return json_at(own, "weight").is_null();
  return parse_integer(text_at(own, "bits weights.num_bits"), "").value_or(0) >= 16 ||
         is_among(fold_name(text_at(own, "quant_algo")), name_list("none", "noquant", "bf16", "fp16"));
}

}  // namespace

CheckpointTypes::CheckpointTypes(const Json& settings, DType dtype, bool has_experts) : dtype_(dtype) {
  // ModelOpt's own file has a section of this name.
  const Json& inner = json_at(settings, "quantization");
  // Where ModelOpt quantised only the experts of an fp8 checkpoint, its lists say nothing of the other
  // layers.
  const bool is_fp8_base = text_at(settings, "quant_method") == "fp8" && settings.contains("moe_quant_algo");
  const Json base = is_fp8_base ? Json{{"quant_method", "fp8"},
                                       {"weight_block_size", json_at(settings, "weight_block_size")}}
                                : Json();
  const Json& whole = is_fp8_base ? base : (inner.is_object() ? inner : settings);
  method_ = text_at(whole, "quant_algo quant_method");
  schemes_.push_back(
      {.types = {.a = dtype, .b = dtype},
       .checkpoint = {.format = method_.empty() ? WeightFormat::unstated : read_weight_format(whole)}});
  // The first rule that matches counts.
  for (const std::string_view key : kIgnoreLists) {
    for (const std::string& name : scalar_texts(json_at(whole, key))) rules_.add(name, kPlain);
  }
  read_named_layers(whole);
  read_usual(whole, has_experts);
  read_cache(whole);
  // Layers that are left plain among quantised ones are like those of any plain checkpoint.
  if (quantises()) schemes_.front().checkpoint = {};
}

std::size_t CheckpointTypes::keep(WeightScheme scheme) {
  const auto same = std::ranges::find_if(schemes_, [&](const WeightScheme& kept) {
    return kept.types == scheme.types && kept.blocks == scheme.blocks && kept.checkpoint == scheme.checkpoint;
  });
  if (same != schemes_.end()) return static_cast<std::size_t>(same - schemes_.begin());
  schemes_.push_back(std::move(scheme));
  return schemes_.size() - 1;
}

std::size_t CheckpointTypes::read_scheme(const Json& own, const Json& whole, std::string_view what) {
  if (leaves_plain(own)) return kPlain;
  auto scheme = read_weight_scheme(own, whole, dtype_);
  if (scheme && schemes_.size() < kMaxSchemes) return keep(*std::move(scheme));
  if (first_unknown_.empty()) first_unknown_ = what;
  return kPlain;
}

// A target may be a class of module.
void CheckpointTypes::add_target(std::string_view target, std::size_t scheme) {
  const bool is_class = !target.empty() && target.front() != ascii_lower(target.front()) &&
                        std::ranges::all_of(target, is_letter_or_digit);
  if (is_class && contains(target, "Linear")) {
    if (usual_ == kPlain) usual_ = scheme;
  } else if (is_class && (contains(target, "Experts") || contains(fold_name(target), "moe"))) {
    experts_ = scheme;
  } else {
    rules_.add(target, scheme);
  }
}

void CheckpointTypes::read_named_layers(const Json& whole) {
  const Json shared = scheme_settings(whole);
  // GPTQModel's are regular expressions, after "-:" for layers that it left alone.
  for (const auto& item : json_at(whole, "dynamic").items()) {
    if (!item.value().is_object()) continue;
    const std::string_view key = item.key();
    rules_.add_regex(key.substr(key.starts_with("-:") || key.starts_with("+:") ? 2 : 0),
                     key.starts_with("-:") ? kPlain : read_scheme(item.value(), shared, key));
  }
  // ModelOpt's, Quark's and AutoRound's.
  for (const std::string_view section : name_list("quantized_layers", "layer_quant_config", "extra_config")) {
    for (const auto& item : json_at(whole, section).items())
      rules_.add(item.key(), read_scheme(item.value(), shared, item.key()));
  }
  for (const auto& item : json_at(whole, "config_groups").items()) {
    const Json& group = item.value();
    if (json_at(group, "weights").is_null()) continue;  // It quantises attention's operands, or the cache.
    const std::size_t scheme = read_scheme(group, shared, item.key());
    const auto targets = scalar_texts(json_at(group, "targets"));
    if (targets.empty()) add_target("Linear", scheme);
    for (const std::string& target : targets) add_target(target, scheme);
  }
}

void CheckpointTypes::read_usual(const Json& whole, bool has_experts) {
  if (!json_at(whole, "config_groups").empty() || !json_at(whole, "quantized_layers").empty()) return;
  const Json& quark = json_at(whole, "global_quant_config");
  auto scheme = read_weight_scheme(quark.is_null() ? whole : quark, whole, dtype_);
  if (!scheme) return;
  const std::size_t kept = keep(*std::move(scheme));
  if (text_at(whole, "lm_head") == "true") head_ = kept;
  const std::string name = fold_name(method_);
  const auto listed = scalar_texts(json_at(whole, "modules_in_block_to_quantize"));
  for (const std::string& module : listed) rules_.add(module, kept);
  if (!listed.empty()) return;
  usual_ = kept;
  // These methods are for experts. Beside them the engines leave a dense layer plain, or run it in block fp8.
  if (!has_experts || (name != "mxfp4" && name != "w4afp8")) return;
  experts_ = kept;
  usual_ =
      name == "mxfp4" ? kPlain : keep(*read_weight_scheme({{"quant_algo", "FP8_BLOCK_SCALES"}}, {}, dtype_));
}

void CheckpointTypes::read_cache(const Json& whole) {
  const Json& scheme =
      json_at(whole, "kv_cache_scheme kv_cache_quant_algo kv_cache_quant_config export.kv_cache_group");
  const std::string name = fold_name(scheme.is_string() ? scalar_text(scheme) : text_at(scheme, "num_bits"));
  if (scheme.empty() || is_among(name, name_list("none", "16"))) return;
  // An int8 cache is as large, and is read as fast.
  kv_dtype_ = DType::fp8;
  if (name.ends_with('4')) warnings_.emplace_back("The config's 4-bit KV cache is counted as fp8.");
}

void CheckpointTypes::set_usual(WeightScheme scheme) { usual_ = keep(std::move(scheme)); }

void CheckpointTypes::set_experts(WeightScheme scheme) { experts_ = keep(std::move(scheme)); }

const WeightScheme& CheckpointTypes::scheme_for(std::span<const std::string> names, LayerRole role) {
  if (!quantises()) return plain();
  const bool is_expert = role == LayerRole::experts_up || role == LayerRole::experts_down;
  std::size_t usual = is_expert ? experts_.value_or(usual_) : usual_;
  if (role == LayerRole::head) usual = head_;
  return schemes_[rules_.find(names).value_or(usual)];
}

void CheckpointTypes::report_to(ModelConfig& config) const {
  if (rules_.is_over_limit()) {
    config.refuse({.code = ErrorCode::limit_exceeded,
                   .message =
                       "The quantisation's patterns are too many or too intricate to match. Name its layers "
                       "plainly, or with simpler patterns."});
  }
  if (const auto& malformed = rules_.malformed(); !malformed.empty()) {
    config.warn(
        fmt::format("{} of the quantisation could not be read, so some layers may have the wrong type. "
                    "The first is {}.",
                    count_of(std::ssize(malformed), "pattern"), quote(malformed.front())));
  }
  if (!first_unknown_.empty() && quantises()) {
    config.warn(fmt::format("The quantisation of {} is not known, so its layers are taken as {}.",
                            quote(first_unknown_), name_of(dtype_)));
  }
  for (const std::string& warning : warnings_) config.warn(warning);
  for (const WeightScheme& scheme : schemes_) {
    if (!scheme.warning.empty()) config.warn(scheme.warning);
  }
}

}  // namespace rooftile::models
