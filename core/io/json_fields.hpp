// Typed reading of a JSON object, with errors that name the field.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/names.hpp"
#include "core/io/json.hpp"

namespace rooftile {

// Keeps the first fault, and answers with a harmless value after it, so that a reader can be written straight
// through and check once. A null counts as absent. The value and `fault` must outlive it.
class JsonFields {
 public:
  JsonFields(const Json& value, std::optional<Error>& fault, std::string path = {});

  bool has(std::string_view key);
  bool has_object(std::string_view key);
  [[nodiscard]] std::vector<std::string> keys() const;

  // These complain if the field is absent.
  std::string text(std::string_view key);
  double number(std::string_view key);
  double positive(std::string_view key);
  std::int64_t count(std::string_view key);  // From 0 to 2^53.
  JsonFields object(std::string_view key);

  template <NamedEnum Enum>
  Enum name(std::string_view key) {
    const auto value = parse_name<Enum>(text(key), path_of(key));
    if (!value) keep(value.error());
    return value.value_or(Enum{});
  }

  // These are empty or false if the field is absent.
  bool flag(std::string_view key);
  std::string optional_text(std::string_view key);
  std::vector<std::string> texts(std::string_view key);
  std::vector<JsonFields> objects(std::string_view key);
  // A string, number or boolean, or a list of those, as a user would type it.
  std::string as_typed(std::string_view key);
  std::string as_json(std::string_view key);

  // `complaint` continues a sentence that opens with the field's path.
  void complain(std::string_view key, std::string_view complaint);

  // Complains of any field that nobody has asked for: a misspelt one must not pass for absent.
  void refuse_others();

 private:
  const Json* find(std::string_view key);
  const Json* require(std::string_view key, bool (*is_valid)(const Json&), std::string_view expected);
  [[nodiscard]] std::string path_of(std::string_view key) const;
  void keep(const Error& error);

  const Json* value_;
  std::optional<Error>* fault_;
  std::string path_;
  std::vector<std::string> asked_;
};

}  // namespace rooftile
