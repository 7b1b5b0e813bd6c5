#include "core/io/json_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/base/escapes.hpp"

namespace rooftile {
namespace {

// JavaScript holds every whole number up to here.
constexpr double kMaxJsonCount = 0x1p53;
constexpr std::size_t kMaxQuotedBytes = 40;

const Json& empty_object() {
  static const Json empty = Json::object();
  return empty;
}

std::string describe(const Json& value) {
  if (value.is_structured()) return value.is_object() ? "an object" : "a list";
  const std::string text = dump_json(value, JsonLayout::compact);
  return text.size() > kMaxQuotedBytes ? "a long string" : text;
}

bool is_count(const Json& value) {
  if (!value.is_number()) return false;
  const auto number = value.get<double>();
  return number >= 0 && number <= kMaxJsonCount && number == std::floor(number);
}

bool is_flat(const Json& value) {
  return value.is_array() ? std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_primitive))
                          : value.is_primitive();
}

bool is_list_of_strings(const Json& value) {
  return value.is_array() && std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string));
}

}  // namespace

JsonFields::JsonFields(const Json& value, std::optional<Error>& fault, std::string path)
    : value_(value.is_object() ? &value : &empty_object()), fault_(&fault), path_(std::move(path)) {
  if (value.is_object()) return;
  keep({.field = path_,
        .message = fmt::format("{} must be an object, not {}.", path_.empty() ? "The JSON" : path_,
                               describe(value))});
}

bool JsonFields::has(std::string_view key) { return find(key) != nullptr; }

bool JsonFields::has_object(std::string_view key) {
  const Json* value = find(key);
  return value != nullptr && value->is_object();
}

std::vector<std::string> JsonFields::keys() const {
  std::vector<std::string> keys;
  for (const auto& item : value_->items()) keys.push_back(item.key());
  return keys;
}

std::string JsonFields::text(std::string_view key) {
  const Json* value = require(key, [](const Json& json) { return json.is_string(); }, "a string");
  return value != nullptr ? value->get<std::string>() : "";
}

double JsonFields::number(std::string_view key) {
  const Json* value = require(key, [](const Json& json) { return json.is_number(); }, "a number");
  return value != nullptr ? value->get<double>() : 0;
}

double JsonFields::positive(std::string_view key) {
  const auto is_positive = [](const Json& json) { return json.is_number() && json.get<double>() > 0; };
  const Json* value = require(key, is_positive, "a positive number");
  return value != nullptr ? value->get<double>() : 1;
}

std::int64_t JsonFields::count(std::string_view key) {
  const Json* value = require(key, is_count, "a whole number from 0 to 2^53");
  return value != nullptr ? static_cast<std::int64_t>(value->get<double>()) : 0;
}

JsonFields JsonFields::object(std::string_view key) {
  const Json* value = require(key, [](const Json& json) { return json.is_object(); }, "an object");
  return {value != nullptr ? *value : empty_object(), *fault_, path_of(key)};
}

bool JsonFields::flag(std::string_view key) {
  const auto is_boolean = [](const Json& value) { return value.is_boolean(); };
  const Json* value = has(key) ? require(key, is_boolean, "true or false") : nullptr;
  return value != nullptr && value->get<bool>();
}

std::string JsonFields::optional_text(std::string_view key) { return has(key) ? text(key) : ""; }

std::vector<std::string> JsonFields::texts(std::string_view key) {
  const Json* list = has(key) ? require(key, is_list_of_strings, "a list of strings") : nullptr;
  return list != nullptr ? list->get<std::vector<std::string>>() : std::vector<std::string>{};
}

std::vector<JsonFields> JsonFields::objects(std::string_view key) {
  const Json* list =
      has(key) ? require(key, [](const Json& json) { return json.is_array(); }, "a list") : nullptr;
  std::vector<JsonFields> items;
  if (list == nullptr) return items;
  for (const Json& item : *list) {
    items.emplace_back(item, *fault_, fmt::format("{}[{}]", path_of(key), items.size()));
  }
  return items;
}

std::string JsonFields::as_typed(std::string_view key) {
  const Json* value = has(key) ? require(key, is_flat, "a string, a number or a boolean") : nullptr;
  std::string typed;
  if (value == nullptr) return typed;
  // Iterating a single value yields that value.
  for (const Json& item : *value) {
    if (!typed.empty()) typed += ',';
    typed += item.is_string() ? item.get_ref<const std::string&>() : dump_json(item, JsonLayout::compact);
  }
  return typed;
}

std::string JsonFields::as_json(std::string_view key) {
  const Json* value = find(key);
  return value != nullptr ? dump_json(*value, JsonLayout::compact) : "";
}

void JsonFields::complain(std::string_view key, std::string_view complaint) {
  keep({.field = path_of(key),
        .message = fmt::format("{} {}", escape_control_chars(path_of(key), true), complaint)});
}

void JsonFields::refuse_others() {
  for (const auto& item : value_->items()) {
    if (std::ranges::find(asked_, item.key()) != asked_.end()) continue;
    const auto near = near_names(item.key(), asked_);
    complain(item.key(), near.empty()
                             ? "is not a known field. Remove it."
                             : fmt::format("is not a known field. Did you mean {}?", join_choices(near)));
    return;
  }
}

const Json* JsonFields::find(std::string_view key) {
  if (std::ranges::find(asked_, key) == asked_.end()) asked_.emplace_back(key);
  const auto found = value_->find(key);
  return found == value_->end() || found->is_null() ? nullptr : &*found;
}

const Json* JsonFields::require(std::string_view key, bool (*is_valid)(const Json&),
                                std::string_view expected) {
  const Json* value = find(key);
  if (value != nullptr && is_valid(*value)) return value;
  complain(key, value == nullptr ? fmt::format("is missing. It must be {}.", expected)
                                 : fmt::format("must be {}, not {}.", expected, describe(*value)));
  return nullptr;
}

std::string JsonFields::path_of(std::string_view key) const {
  return path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
}

void JsonFields::keep(const Error& error) {
  if (!*fault_) *fault_ = error;
}

}  // namespace rooftile
