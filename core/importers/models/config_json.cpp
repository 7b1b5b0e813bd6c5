#include "core/importers/models/config_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/importers/shapes/words.hpp"
#include "core/io/numbers.hpp"

namespace rooftile::models {
namespace {

constexpr std::size_t kMaxConfigBytes = std::size_t{32} << 20;
constexpr std::size_t kLongestPath = 256;
// A value may be looked through once for each layer.
constexpr std::size_t kLongestScalar = 65'536;

void add_flat_values(const Json& section, const std::string& path, FlatValues& values) {
  for (const auto& item : section.items()) {
    const std::string& key = item.key();
    if (is_quantisation_key(key) || path.size() + key.size() > kLongestPath) continue;
    const std::string name = path + std::string(flat_key(key));
    const Json& value = item.value();
    if (is_section(value)) {
      add_flat_values(value, name + ".", values);
    } else if (auto texts = scalar_texts(value); !texts.empty()) {
      values[name] = std::move(texts);
    }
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

const Json& json_at(const Json& object, std::string_view paths) {
  static const Json null;
  for (const std::string_view path : words_of(paths)) {
    const Json* value = &object;
    for (const std::string_view key : words_of(path, ".")) {
      const auto found = value->find(key);
      value = found == value->end() ? &null : &*found;
    }
    if (!value->is_null()) return *value;
  }
  return null;
}

std::string scalar_text(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>().substr(0, kLongestScalar);
  if (value.is_number_float()) return fmt::to_string(value.get<double>());  // 4.0 is "4".
  return value.is_number() || value.is_boolean() ? dump_json(value, JsonLayout::compact) : "";
}

std::vector<std::string> scalar_texts(const Json& value) {
  if (value.is_null() || value.is_object()) return {};
  if (!value.is_array()) return {scalar_text(value)};
  std::vector<std::string> texts;
  for (const Json& entry : value) {
    // A null keeps its place, as a list may have an entry for each layer.
    if (!entry.is_array()) {
      texts.push_back(scalar_text(entry));
      continue;
    }
    for (const Json& inner : entry) texts.push_back(scalar_text(inner));
  }
  return texts;
}

bool is_section(const Json& value) {
  return value.is_object() || (value.is_array() && !value.empty() && value.front().is_object());
}

bool is_quantisation_key(std::string_view key) {
  return key == "quantization_config" || key == "compression_config";
}

std::string_view flat_key(std::string_view key) {
  return shapes::is_digits(key) ? key.substr(std::min(key.find_first_not_of('0'), key.size() - 1)) : key;
}

FlatValues flat_values(const Json& object) {
  FlatValues values;
  if (object.is_object()) add_flat_values(object, "", values);
  return values;
}

}  // namespace rooftile::models
