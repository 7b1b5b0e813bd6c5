#include "core/importers/models/model_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"
#include "core/importers/models/cut_config.hpp"
#include "core/importers/models/module_rules.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::models {
namespace {

// No model comes near it, and products of two such sizes cannot overflow.
constexpr std::int64_t kMaxModelSize = 1 << 24;
constexpr double kMaxRatio = 1024;
constexpr std::size_t kMaxWarnings = 16;

constexpr auto kTextSections =
    name_list("text_config.", "llm_config.", "language_config.", "thinker_config.text_config.",
              "language_model_config.", "text_model.");
constexpr auto kLayerSections = name_list("per_layer_config.", "block_configs.");

constexpr auto kSizeWords =
    name_list("n", "d", "k", "num", "size", "sizes", "dim", "dims", "width", "rank", "head", "heads", "layer",
              "layers", "blocks", "expert", "experts", "groups", "channels", "hidden", "intermediate",
              "inner", "topk", "window", "ratio", "ratios", "mult", "expand", "expansion", "pattern", "freq",
              "frequency", "interval", "period", "depth", "count");

// A switch, a rate or a count of one is no size. Any list may say how layers differ.
bool looks_like_size(std::string_view key, const std::vector<std::string>& values) {
  const auto words = words_of(key, "._");
  if (std::ranges::none_of(words, [](std::string_view word) { return is_among(word, kSizeWords); }))
    return false;
  if (values.size() > 1)
    return std::ranges::any_of(values, [](const std::string& value) { return value != "0"; });
  return parse_real(values.front(), "", {}).value_or(0) > 1;
}

}  // namespace

Result<ModelConfig> ModelConfig::read(TextSource& source) {
  auto json = read_config_json(source);
  if (!json) return fail(json.error());
  ModelConfig config;
  config.json_ = *std::move(json);
  config.values_ = flat_values(*config.json_);
  for (const std::string_view section : kTextSections) {
    if (config.section_.empty() && config.has_key_under(section)) config.section_ = section;
  }
  for (const std::string_view section : kLayerSections) {
    if (config.has_key_under(config.section_ + std::string(section))) config.layer_section_ = section;
  }
  config.choose_architecture();
  return config;
}

void ModelConfig::choose_architecture() {
  model_type_ = text("model_type");
  const Architecture* found = find_architecture(model_type_);
  if (found == nullptr) found = find_architecture(text("outer_model_type"));
  is_known_ = found != nullptr;
  if (found == nullptr) found = find_architecture(text("text_class"));
  if (found == nullptr) return;
  architecture_ = found;
  is_known_ = is_known_ || model_type_.empty();
}

const Json& ModelConfig::quantisation() const {
  // Early releases of compressed-tensors used the last name.
  return json_at(*json_, section_ + "quantization_config quantization_config compression_config");
}

bool ModelConfig::has_key_under(std::string_view section) const {
  const auto first = values_.lower_bound(section);
  return first != values_.end() && first->first.starts_with(section);
}

ModelConfig::Found ModelConfig::find(std::string_view setting) {
  const std::string own_name(setting);
  const auto spelled = architecture_->keys.find(setting);
  const std::span keys =
      spelled == architecture_->keys.end() ? std::span(&own_name, 1) : std::span(spelled->second);
  Found found;
  const auto look_in = [&](const std::string& section) {
    const bool is_overridden = !found.values.empty();
    for (const std::string& key : keys) {
      const auto entry = values_.find(key.starts_with('/') ? key.substr(1) : section + key);
      if (entry == values_.end()) continue;
      if (found.values.empty()) found = {.key = entry->first, .values = entry->second};
      // A second key that disagrees may mean something else.
      if (is_overridden || entry->second.front() == found.values.front()) read_keys_.insert(entry->first);
    }
  };
  if (!layer_section_.empty()) look_in(fmt::format("{}{}{}.", section_, layer_section_, layer_));
  look_in(section_);
  const auto fall_back_on = [&](const FlatValues& defaults) {
    const auto entry = defaults.find(setting);
    if (found.values.empty() && entry != defaults.end())
      found = {.key = entry->first, .values = entry->second};
  };
  if (!section_.empty()) fall_back_on(architecture_->nested_defaults);
  fall_back_on(architecture_->defaults);
  return found;
}

std::span<const std::string> ModelConfig::list(std::string_view setting) { return find(setting).values; }

std::string_view ModelConfig::text(std::string_view setting) {
  const auto values = list(setting);
  return values.empty() ? std::string_view() : values[static_cast<std::size_t>(layer_) % values.size()];
}

bool ModelConfig::flag(std::string_view setting) {
  return !is_among(text(setting), name_list("", "false", "0"));
}

std::int64_t ModelConfig::size(std::string_view setting, std::int64_t absent) {
  const auto [key, values] = find(setting);
  if (values.empty()) return absent;
  if (values.size() > 1 && layer_ >= std::ssize(values))
    warn(fmt::format("The config's {} has fewer entries than there are layers, so they are repeated.", key));
  const std::string& given = values[static_cast<std::size_t>(layer_) % values.size()];
  if (is_among(given, name_list("", "auto", "false"))) return absent;
  const auto value = parse_integer(given, key);
  if (value && *value >= 0 && *value <= kMaxModelSize) return *value;
  refuse({.message = fmt::format("{} is {}. Give a whole number up to {}.", key, quote(given),
                                 with_commas(kMaxModelSize))});
  return absent;
}

std::int64_t ModelConfig::positive_size(std::string_view setting, std::int64_t absent) {
  const std::int64_t value = size(setting);
  return value > 0 ? value : absent;
}

std::int64_t ModelConfig::required_size(std::string_view setting) {
  if (const std::int64_t value = size(setting); value > 0) return value;
  const auto spelled = architecture_->keys.find(setting);
  refuse({.code = ErrorCode::unknown_format,
          .message = fmt::format(
              "This looks like a model's config, but has no {}{} above 0. Give that of a "
              "transformer, or trace the model with torch.profiler and record_shapes=True.",
              section_, spelled == architecture_->keys.end() ? setting : spelled->second.front())});
  return 1;
}

std::optional<double> ModelConfig::ratio(std::string_view setting) {
  const std::string_view given = text(setting);
  if (given.empty()) return std::nullopt;
  const auto value = parse_real(given, "", {});
  if (value && *value > 0 && *value <= kMaxRatio) return *value;
  refuse({.message = fmt::format("{} is {}. Give a number above 0, and up to {}.", find(setting).key,
                                 quote(given), kMaxRatio)});
  return std::nullopt;
}

bool ModelConfig::has_section(std::string_view words) const {
  const auto wanted = words_of(words);
  return std::ranges::any_of(values_, [&](const auto& entry) {
    const std::string_view sections = std::string_view(entry.first).substr(0, entry.first.rfind('.') + 1);
    return std::ranges::any_of(wanted, [&](std::string_view word) { return contains(sections, word); });
  });
}

std::vector<std::string> ModelConfig::unread_sizes() const {
  ModuleRules idle;
  for (const std::string& glob : architecture_->idle_keys) idle.add(glob, 0);
  std::set<std::string> unread;
  for (const auto& [path, values] : values_) {
    if (!path.starts_with(section_) || read_keys_.contains(path)) continue;
    std::string_view key = std::string_view(path).substr(section_.size());
    if (!layer_section_.empty() && key.starts_with(layer_section_)) {
      key.remove_prefix(layer_section_.size());
      take_until(key, ".");
    }
    const std::string name(key);
    const bool is_switched_on =
        values.front() == "true" && is_among(name, architecture_->unmodelled_switches);
    if (is_switched_on || (looks_like_size(name, values) && !idle.find({&name, 1}))) unread.insert(name);
  }
  return {unread.begin(), unread.end()};
}

std::string ModelConfig::cut() const {
  return cut_config(*json_, [&](const std::string& path) {
    const auto entry = values_.find(path);
    // A tower's section must stay, to be named as left out.
    return entry != values_.end() && (read_keys_.contains(path) || path.ends_with("model_type") ||
                                      looks_like_size(path, entry->second));
  });
}

void ModelConfig::warn(std::string sentence) {
  if (warnings_.size() < kMaxWarnings) add_once(warnings_, std::move(sentence));
}

void ModelConfig::refuse(Error error) {
  if (!fault_) fault_ = std::move(error);
}

}  // namespace rooftile::models
