// A request is a struct of `Arg`s with one table of fields. The command line's options and help, the keys of
// a JSON request, the columns of a table, the echoed command and the JSON Schema all come from that table.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/base/names.hpp"
#include "core/io/json_fields.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {

// A value that the user may leave out.
template <class T>
struct Arg {
  std::optional<T> value;
  std::string text;  // As typed, for the echoed command.

  explicit operator bool() const { return value.has_value(); }
  const T& operator*() const { return *value; }
  const T* operator->() const { return &*value; }
  [[nodiscard]] T value_or(T otherwise) const { return value.value_or(std::move(otherwise)); }
};

// As if the user had given this name, switch or whole number.
template <class T>
Arg<T> make_arg(T value) {
  if constexpr (NamedEnum<T>) {
    return {value, std::string(name_of(value))};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {value, value ? "true" : "false"};
  } else {
    return {value, std::to_string(value)};
  }
}

// A text to parse, with what an error should call it.
struct FieldText {
  std::string_view text;
  std::string name;
  NumberStyle style;
};

struct FieldTable;

// The member behind a field, with its type erased.
struct FieldValue {
  // Sets the member from trimmed text. Empty text clears it.
  std::function<Result<void>(const FieldText& typed)> read_text;
  // For a field whose JSON may be more than text, a number or a list of those.
  std::function<Result<void>(JsonFields& json, std::string_view key)> read_json;
  const std::string* text = nullptr;  // The member's.

  // For the schema, where `read_text` adds a string.
  std::string_view json_type;  // "integer"
  std::string_view schema;     // More of it, as a JSON object.
  std::span<const std::string_view> choices;
  std::optional<std::pair<std::int64_t, std::int64_t>> range;
  std::shared_ptr<const FieldTable> nested;  // Of an object, whose `json_type` is its name in the schema.
};

// `parse` takes a FieldText and returns a Result<T>.
template <class T, class Parse>
FieldValue parsed_value(Arg<T>& arg, Parse parse, std::string_view json_type = {}) {
  const auto read = [&arg, parse](const FieldText& typed) -> Result<void> {
    arg = {};
    if (typed.text.empty()) return {};
    Result<T> value = parse(typed);
    if (!value) return fail(value.error().code, typed.name, value.error().message);
    arg = {*std::move(value), std::string(typed.text)};
    return {};
  };
  return {.read_text = read, .text = &arg.text, .json_type = json_type};
}

template <NamedEnum Enum>
FieldValue enum_value(Arg<Enum>& arg) {
  FieldValue value =
      parsed_value(arg, [](const FieldText& typed) { return parse_name<Enum>(typed.text, typed.name); });
  value.choices = kNames<Enum>;
  return value;
}

FieldValue text_value(Arg<std::string>& arg);
FieldValue boolean_value(Arg<bool>& arg);
FieldValue real_value(Arg<double>& arg);
FieldValue integer_value(Arg<std::int64_t>& arg);
FieldValue integer_value(Arg<std::int64_t>& arg, std::int64_t least, std::int64_t most);

// An object with the fields of `table`.
FieldValue object_value(FieldTable table, std::string_view type_name);

// The largest whole number that JavaScript holds exactly.
inline constexpr std::int64_t kMaxJsonInteger = std::int64_t{1} << 53;

// "--b-dtype" for "b_dtype".
std::string option_of(std::string_view key);

struct RequestField {
  std::string_view name;  // The JSON key, and a table's column.
  FieldValue value;
  std::string_view value_name;  // "N", in the help. Empty for a switch.
  std::string help;
  std::string_view group;
  bool has_option = true;
  std::string_view spellings;     // Of the option, where it is not just `option_of(name)`: "-d,--device".
  std::string_view default_text;  // The echoed command leaves this value out.
  std::string_view negated_help;  // Of a switch that has a --no- form too.
  bool repeats = false;           // The option may be given again, and its values are joined by commas.
  std::string_view commands;      // The JSON commands that read it, apart by spaces. Empty for all.

  // To follow `FieldTable::add`.
  RequestField& spelt(std::string_view options) {
    spellings = options;
    return *this;
  }
  RequestField& by_default(std::string_view text) {
    default_text = text;
    return *this;
  }
  RequestField& negated(std::string_view its_help) {
    negated_help = its_help;
    return *this;
  }
  RequestField& repeated() {
    repeats = true;
    return *this;
  }
  RequestField& only_for(std::string_view names) {
    commands = names;
    return *this;
  }

  [[nodiscard]] Result<void> read(std::string_view text, NumberStyle style = {}) const;

  // The one that the echoed command uses.
  [[nodiscard]] std::string option() const;
  [[nodiscard]] std::string negated_option() const { return "--no-" + option().substr(2); }

  // Empty if it was not given, or says what would be assumed anyway.
  [[nodiscard]] std::string_view stated_text() const;

  [[nodiscard]] bool serves(std::string_view command) const;
};

// Its rows point into a request, which must outlive it and stay in place.
struct FieldTable {
  std::vector<RequestField> rows;
  std::string_view group;  // Of the rows that are added next.
  // Keys of related commands, which a JSON request may carry to no effect: a page sends its whole state.
  std::vector<std::string_view> ignored_keys;

  RequestField& add(std::string_view name, FieldValue value, std::string_view value_name, std::string help);
  RequestField& add_switch(std::string_view name, Arg<bool>& arg, std::string help);
  // A field that has no option.
  RequestField& add_key(std::string_view name, FieldValue value, std::string help);

  // Ignores letter case and punctuation. Null if there is none.
  [[nodiscard]] const RequestField* find(std::string_view name) const;
  // Of a row that exists.
  RequestField& operator[](std::string_view name);

  // Those of the rows, and the ignored ones.
  [[nodiscard]] std::vector<std::string_view> keys() const;

  // Faults in the JSON's form are `json`'s to keep. `path` goes before a key in an error: "filter.".
  [[nodiscard]] Result<void> read_json(JsonFields& json, std::string_view command = {},
                                       std::string_view path = {}) const;

  // The options that ask the same, each after a space and quoted for a shell: " --device h100-sxm --tp 8".
  [[nodiscard]] std::string option_words() const;
};

// The table of any struct with an `add_fields`.
template <class Args>
FieldTable fields_of(Args& args) {
  FieldTable table;
  args.add_fields(table);
  return table;
}

template <class Args>
std::string option_words(Args args) {
  return fields_of(args).option_words();
}

// A request with its table, to fill in many times or to keep on the heap.
template <class Args>
struct RequestForm {
  Args args;
  FieldTable fields = fields_of(args);

  RequestForm() = default;
  RequestForm(const RequestForm&) = delete;
  RequestForm& operator=(const RequestForm&) = delete;
};

}  // namespace rooftile
