#include "core/importers/models/architecture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/embedded.hpp"
#include "core/base/names.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"

namespace rooftile::models {
namespace {

constexpr std::string_view kArchitectureFolder = "architectures/";
constexpr std::string_view kBaseName = "base";

// Lists of names are written as words.
std::vector<std::string> words_in(const Json& value) {
  std::vector<std::string> words;
  for (const std::string& line : scalar_texts(value)) {
    for (const std::string_view word : words_of(line)) words.emplace_back(word);
  }
  return words;
}

Architecture load_architecture(std::string_view name) {
  const auto json = read_embedded(fmt::format("{}{}.json", kArchitectureFolder, name), parse_json);
  const std::string like = text_at(*json, "like");
  Architecture own;
  if (name != kBaseName) own = like.empty() ? base_architecture() : load_architecture(like);
  own.name = name;
  own.model_types = words_in(json_at(*json, "model_types"));
  for (const auto& item : json_at(*json, "keys").items()) own.keys[item.key()] = words_in(item.value());
  for (const auto& item : json_at(*json, "modules").items()) own.modules[item.key()] = words_in(item.value());
  for (const auto& [setting, value] : flat_values(json_at(*json, "defaults"))) own.defaults[setting] = value;
  own.nested_defaults = flat_values(json_at(*json, "nested_defaults"));
  for (const std::string& key : words_in(json_at(*json, "idle_keys"))) own.idle_keys.push_back(key);
  for (const std::string& key : words_in(json_at(*json, "unmodelled_switches")))
    own.unmodelled_switches.push_back(key);
  return own;
}

// "Qwen3MoeForCausalLM" and "qwen3_moe_text" are both "qwen3moe".
std::string family_name(std::string_view name) {
  for (const std::string_view task : name_list("For", "LMHead", "Model"))
    name = name.substr(0, name.find(task));
  std::string folded = fold_name(name);
  for (const std::string_view ending : name_list("model", "text")) {
    if (folded.ends_with(ending)) folded.resize(folded.size() - ending.size());
  }
  return folded;
}

}  // namespace

const Architecture& base_architecture() {
  static const Architecture base = load_architecture(kBaseName);
  return base;
}

const std::vector<Architecture>& known_architectures() {
  static const auto all = [] {
    std::vector<Architecture> loaded;
    for (const EmbeddedFile& file : embedded_files()) {
      if (!file.path.starts_with(kArchitectureFolder)) continue;
      const std::string_view name = file.path.substr(kArchitectureFolder.size());
      loaded.push_back(load_architecture(name.substr(0, name.rfind('.'))));
    }
    return loaded;
  }();
  return all;
}

const Architecture* find_architecture(std::string_view name) {
  const std::string family = family_name(name);
  for (const Architecture& known : known_architectures()) {
    if (std::ranges::count(known.model_types, family, family_name) > 0) return &known;
  }
  return nullptr;
}

}  // namespace rooftile::models
