#include "core/io/field_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/escapes.hpp"
#include "core/base/lists.hpp"
#include "core/base/strings.hpp"

namespace rooftile {

FieldValue text_value(Arg<std::string>& arg) {
  return parsed_value(arg, [](const FieldText& typed) { return std::string(typed.text); });
}

FieldValue boolean_value(Arg<bool>& arg) {
  return parsed_value(
      arg, [](const FieldText& typed) { return parse_boolean(typed.text, typed.name); }, "boolean");
}

FieldValue real_value(Arg<double>& arg) {
  return parsed_value(
      arg, [](const FieldText& typed) { return parse_real(typed.text, typed.name, typed.style); }, "number");
}

FieldValue integer_value(Arg<std::int64_t>& arg) {
  return parsed_value(
      arg, [](const FieldText& typed) { return parse_integer(typed.text, typed.name, typed.style); },
      "integer");
}

FieldValue integer_value(Arg<std::int64_t>& arg, std::int64_t least, std::int64_t most) {
  const auto parse = [least, most](const FieldText& typed) -> Result<std::int64_t> {
    auto number = parse_integer(typed.text, typed.name, typed.style);
    if (!number || (*number >= least && *number <= most)) return number;
    return fail(ErrorCode::bad_input, typed.name,
                fmt::format("{} is {}. Give a whole number from {} to {}.", typed.name, with_commas(*number),
                            with_commas(least), with_commas(most)));
  };
  FieldValue value = parsed_value(arg, parse, "integer");
  value.range = {least, most};
  return value;
}

FieldValue object_value(FieldTable table, std::string_view type_name) {
  const auto nested = std::make_shared<const FieldTable>(std::move(table));
  const auto read = [nested](JsonFields& json, std::string_view key) {
    JsonFields object = json.object(key);
    return nested->read_json(object, {}, fmt::format("{}.", key));
  };
  return {.read_json = read, .json_type = type_name, .nested = nested};
}

std::string option_of(std::string_view key) {
  std::string option = fmt::format("--{}", key);
  std::ranges::replace(option, '_', '-');
  return option;
}

Result<void> RequestField::read(std::string_view text, NumberStyle style) const {
  return value.read_text({.text = trim(text), .name = std::string(name), .style = style});
}

std::string RequestField::option() const {
  if (spellings.empty()) return option_of(name);
  std::string_view rest = spellings.substr(spellings.find("--"));
  return std::string(take_until(rest, ","));
}

std::string_view RequestField::stated_text() const {
  if (value.text == nullptr || *value.text == default_text) return {};
  return *value.text;
}

bool RequestField::serves(std::string_view command) const {
  return commands.empty() || is_among(command, words_of(commands));
}

RequestField& FieldTable::add(std::string_view name, FieldValue value, std::string_view value_name,
                              std::string help) {
  return rows.emplace_back(RequestField{.name = name,
                                        .value = std::move(value),
                                        .value_name = value_name,
                                        .help = std::move(help),
                                        .group = group});
}

RequestField& FieldTable::add_switch(std::string_view name, Arg<bool>& arg, std::string help) {
  FieldValue value = boolean_value(arg);
  // Its option takes no value, so "yes" and "1" are echoed alike.
  value.read_text = [&arg, read = value.read_text](const FieldText& typed) {
    auto done = read(typed);
    if (arg) arg = make_arg(*arg);
    return done;
  };
  return add(name, std::move(value), "", std::move(help));
}

RequestField& FieldTable::add_key(std::string_view name, FieldValue value, std::string help) {
  RequestField& field = add(name, std::move(value), "", std::move(help));
  field.has_option = false;
  return field;
}

const RequestField* FieldTable::find(std::string_view name) const {
  const std::string folded = fold_name(name);
  const auto found =
      std::ranges::find_if(rows, [&](const RequestField& field) { return fold_name(field.name) == folded; });
  return found == rows.end() ? nullptr : &*found;
}

RequestField& FieldTable::operator[](std::string_view name) {
  return rows.at(static_cast<std::size_t>(std::ranges::find(rows, name, &RequestField::name) - rows.begin()));
}

std::vector<std::string_view> FieldTable::keys() const {
  std::vector<std::string_view> names = ignored_keys;
  for (const RequestField& field : rows) names.push_back(field.name);
  return names;
}

Result<void> FieldTable::read_json(JsonFields& json, std::string_view command, std::string_view path) const {
  Result<void> first;
  for (const RequestField& field : rows) {
    if (!json.has(field.name) || !field.serves(command) || !first) continue;
    const FieldValue& value = field.value;
    if (value.read_json) {
      first = value.read_json(json, field.name);
    } else {
      const std::string text = json.as_typed(field.name);
      first = value.read_text({.text = trim(text), .name = fmt::format("{}{}", path, field.name)});
    }
  }
  for (const std::string_view key : ignored_keys) json.has(key);
  json.refuse_others();
  return first;
}

std::string FieldTable::option_words() const {
  std::string words;
  for (const RequestField& field : rows) {
    const std::string_view text = field.stated_text();
    if (text.empty() || !field.has_option) continue;
    if (!field.value_name.empty()) {
      words += fmt::format(" {} {}", field.option(), shell_word(text));
    } else if (text == "true") {
      words += " " + field.option();
    } else if (!field.negated_help.empty()) {
      words += " " + field.negated_option();
    }
  }
  return words;
}

}  // namespace rooftile
