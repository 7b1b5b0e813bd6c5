// Reading a config's JSON, in which any value may be absent or of another kind than expected.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/json.hpp"
#include "core/io/text_source.hpp"

namespace rooftile::models {

// print(model.config) gives "LlamaConfig {", and then JSON. Lines keep their numbers.
std::string without_class_name(std::string_view text);

Result<std::shared_ptr<const Json>> read_config_json(TextSource& source);

// The first of `paths`, which are apart by spaces, that is there and not null: "weights.num_bits bits".
// Otherwise null.
const Json& json_at(const Json& object, std::string_view paths);

// A string without its quotes, or a number or a truth value in its shortest form. Empty for anything else.
std::string scalar_text(const Json& value);

inline std::string text_at(const Json& object, std::string_view paths) {
  return scalar_text(json_at(object, paths));
}

// Those of a list, or of the lists in it. A scalar is a list of one.
std::vector<std::string> scalar_texts(const Json& value);

// An object, or a list of them.
bool is_section(const Json& value);

bool is_quantisation_key(std::string_view key);

// As a part of a path. transformers pads the numbers of layers with zeros.
std::string_view flat_key(std::string_view key);

// By paths such as "text_config.hidden_size" and "block_configs.3.ffn.no_op". No list is empty.
using FlatValues = std::map<std::string, std::vector<std::string>, std::less<>>;

// All but the quantisation, which can be long and whose order counts.
FlatValues flat_values(const Json& object);

}  // namespace rooftile::models
