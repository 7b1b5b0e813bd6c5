// The JSON Schema of tables of fields.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string_view>

#include "core/io/json_table.hpp"

namespace rooftile::json {

class Schema {
 public:
  // Makes an enumeration a type of its own. Do so before describing a table that has it.
  template <NamedEnum Enum>
  void name(std::string_view type_name) {
    name(Form<Enum>::kType, type_name);
  }

  // For a table with a name, that is a reference to its definition.
  Json describe(const AnyTable& table);

  // What belongs under "$defs".
  [[nodiscard]] Json definitions() const;

 private:
  void name(const Type& enumeration, std::string_view type_name);
  Json describe(const Type& type, const AnyTable* table);
  Json describe_names(const Type& type);
  Json describe_map(const Type& type, const AnyTable* table);
  Json spell_out(const AnyTable& table);
  void add_members(const AnyTable& table, bool required, Json& object, Json& parts);

  std::map<std::string_view, Json> definitions_;
  std::map<std::string_view, const AnyTable*> tables_;
  std::map<const std::string_view*, std::string_view> enumerations_;  // By their lists of names.
};

}  // namespace rooftile::json
