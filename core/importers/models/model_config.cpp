#include "core/importers/models/model_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/base/text.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/io/json.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::shapes {
namespace {

constexpr std::size_t kMaxConfigBytes = std::size_t{32} << 20;
// No model comes near it, and products of two such sizes cannot overflow.
constexpr std::int64_t kMaxModelSize = 1 << 24;

constexpr auto kSections = name_list("text_config.", "llm_config.", "language_config.",
                                     "thinker_config.text_config.", "language_model_config.", "text_model.");

// A nested config is saved without the values that are its class's defaults in transformers.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kDefaults{{
    {"llama",
     "hidden_size 4096 intermediate_size 11008 num_hidden_layers 32 num_attention_heads 32 vocab_size 32000"},
    {"mistral",
     "hidden_size 4096 intermediate_size 14336 num_hidden_layers 32 num_attention_heads 32 "
     "num_key_value_heads 8 vocab_size 32000"},
    {"gemma3_text",
     "hidden_size 2304 intermediate_size 9216 num_hidden_layers 26 num_attention_heads 8 num_key_value_heads "
     "4 head_dim 256 vocab_size 262208"},
}};

template <class Values>
void flatten(const Json& object, const std::string& path, Values& values) {
  constexpr std::size_t kLongestPath = 256;
  for (const auto& item : object.items()) {
    if (item.value().is_null() || path.size() + item.key().size() > kLongestPath) continue;
    if (item.value().is_object()) {
      flatten(item.value(), path + item.key() + ".", values);
      continue;
    }
    auto& list = values[path + item.key()];
    // Iterating a single value yields that value.
    for (const Json& value : item.value())
      list.push_back(value.is_string() ? value.template get<std::string>()
                                       : dump_json(value, JsonLayout::compact));
  }
}

}  // namespace

std::string without_class_name(std::string_view text) {
  const std::string_view head = text.substr(0, text.find('{'));
  const std::string_view name = trim(head);
  if (!name.ends_with("Config") || name.find_first_of(" \n") != std::string_view::npos)
    return std::string(text);
  return std::string(static_cast<std::size_t>(std::ranges::count(head, '\n')), '\n')
      .append(text.substr(head.size()));
}

Result<std::shared_ptr<const Json>> read_config_json(TextSource& source) {
  const Error too_long{.code = ErrorCode::limit_exceeded,
                       .message = "This is over the limit of 32 MiB for a model's config."};
  return read_all(source, kMaxConfigBytes, too_long).map(without_class_name).and_then(parse_lenient_json);
}

Result<ModelConfig> ModelConfig::read(TextSource& source) {
  const auto json = read_config_json(source);
  if (!json) return fail(json.error());
  ModelConfig config;
  const Json& root = **json;
  flatten(root, "", config.values_);
  // Early releases of compressed-tensors used another name.
  if (const auto older = root.find("compression_config");
      older != root.end() && older->is_object() && !config.has_key_under("quantization_config."))
    flatten(*older, "quantization_config.", config.values_);
  for (const std::string_view section : kSections) {
    if (config.section_.empty() && config.has_key_under(section)) config.section_ = section;
  }
  if (!config.section_.empty()) config.add_defaults();
  return config;
}

bool ModelConfig::has_quantisation() const {
  return has_key_under("quantization_config.") || has_key_under(section_ + "quantization_config.");
}

void ModelConfig::take_quantisation(const ModelConfig& scheme) {
  constexpr std::string_view kOwnSection = "quantization.";
  values_["quantization_config.quant_method"] = {"modelopt"};
  for (const auto& [key, values] : scheme.values_)
    values_["quantization_config." + key.substr(key.starts_with(kOwnSection) ? kOwnSection.size() : 0)] =
        values;
}

bool ModelConfig::has_key_under(std::string_view section) const {
  const auto first = values_.lower_bound(section);
  return first != values_.end() && first->first.starts_with(section);
}

void ModelConfig::add_defaults() {
  for (const auto& [type, defaults] : kDefaults) {
    if (text("model_type") != type) continue;
    const auto words = words_of(defaults);
    for (std::size_t i = 0; i < words.size(); i += 2)
      values_.emplace(section_ + std::string(words[i]), std::vector{std::string(words[i + 1])});
  }
}

std::vector<std::string> ModelConfig::list(std::string_view names, bool outer) const {
  for (const std::string& section : {section_, outer ? std::string() : section_}) {
    for (const std::string_view name : words_of(names)) {
      const auto found = values_.find(section + std::string(name));
      if (found != values_.end() && !found->second.empty()) return found->second;
    }
  }
  return {};
}

std::string ModelConfig::text(std::string_view names, bool outer) const {
  const auto values = list(names, outer);
  return values.empty() ? "" : values.front();
}

std::int64_t ModelConfig::size(std::string_view names, std::int64_t absent) {
  for (const std::string_view name : words_of(names)) {
    const std::string given = text(name, name == "vocab_size");
    if (given.empty()) continue;
    const auto value = parse_integer(given, name);
    if (value && *value >= 0 && *value <= kMaxModelSize) return *value;
    if (!fault_) {
      fault_ = Error{.message = fmt::format("{}{} is {}. Give a whole number up to {}.", section_, name,
                                            quote(given), with_commas(kMaxModelSize))};
    }
  }
  return absent;
}

std::int64_t ModelConfig::required_size(std::string_view names) {
  const std::int64_t value = size(names, 0);
  if (value == 0 && !fault_) {
    fault_ = Error{
        .code = ErrorCode::unknown_format,
        .message = fmt::format("This looks like a model's config, but has no {}{} above 0. Give that of a "
                               "transformer, or trace the model with torch.profiler and record_shapes=True.",
                               section_, words_of(names).front())};
  }
  return std::max<std::int64_t>(value, 1);
}

std::vector<std::string> ModelConfig::list_between(std::string_view start, std::string_view end) const {
  for (const auto& [key, values] : values_) {
    const bool starts = key.starts_with(start) || key.starts_with(section_ + std::string(start));
    if (starts && key.ends_with(end) && !values.empty()) return values;
  }
  return {};
}

std::string ModelConfig::text_between(std::string_view start, std::string_view end) const {
  const auto values = list_between(start, end);
  return values.empty() ? "" : values.front();
}

bool ModelConfig::has_section(std::string_view words) const {
  const auto wanted = words_of(words);
  return std::ranges::any_of(values_, [&](const auto& entry) {
    const std::string_view sections = std::string_view(entry.first).substr(0, entry.first.rfind('.') + 1);
    return !contains(sections, "quantization") &&
           std::ranges::any_of(wanted, [&](std::string_view word) { return contains(sections, word); });
  });
}

}  // namespace rooftile::shapes
