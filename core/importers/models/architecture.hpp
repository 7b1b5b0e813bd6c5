// What a family of models has that its configs do not say. Each is a file of data/architectures, which
// docs/models.md describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/importers/models/config_json.hpp"

namespace rooftile::models {

struct Architecture {
  std::string name;  // Of its file.
  std::vector<std::string> model_types;
  FlatValues keys;             // Of a setting: the config's keys that may hold it.
  FlatValues modules;          // Of a part: its names in checkpoints.
  FlatValues defaults;         // Of a setting, where the config has none.
  FlatValues nested_defaults;  // The same, only for a text_config, which is saved without its class's.
  std::vector<std::string> idle_keys;            // Globs of keys that look like sizes, and change no layer.
  std::vector<std::string> unmodelled_switches;  // Keys that change a layer if they are true.
};

// What all the others start from, and all that is known of an unknown model.
const Architecture& base_architecture();

// By a model_type, or by a class such as "Qwen3MoeForCausalLM". Null if there is none.
const Architecture* find_architecture(std::string_view name);

const std::vector<Architecture>& known_architectures();

}  // namespace rooftile::models
