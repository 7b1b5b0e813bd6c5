#include "core/io/json_schema.hpp"

#include <cassert>
#include <string>
#include <utility>

namespace rooftile::json {
namespace {

Json with_keyword(const char* keyword, Json value) {
  Json schema;
  schema[keyword] = std::move(value);
  return schema;
}

Json of_type(const char* type) { return with_keyword("type", type); }

Json reference_to(std::string_view name) { return with_keyword("$ref", "#/$defs/" + std::string(name)); }

Json any_of_both(Json first, Json second) {
  return with_keyword("anyOf", Json::array({std::move(first), std::move(second)}));
}

void add_property(Json& object, std::string_view name, Json schema, bool required) {
  object["properties"][name] = std::move(schema);
  if (required) object["required"].push_back(name);
}

}  // namespace

void Schema::name(const Type& enumeration, std::string_view type_name) {
  definitions_[type_name] = describe_names(enumeration);
  enumerations_[enumeration.names.data()] = type_name;
}

Json Schema::describe(const AnyTable& table) {
  if (table.name.empty()) return spell_out(table);
  if (tables_.emplace(table.name, &table).second) definitions_[table.name] = spell_out(table);
  assert(tables_[table.name] == &table && "Two tables have one name.");
  return reference_to(table.name);
}

Json Schema::definitions() const {
  Json all;
  for (const auto& [type_name, definition] : definitions_) all[type_name] = definition;
  return all;
}

Json Schema::describe(const Type& type, const AnyTable* table) {
  switch (type.kind) {
    case Kind::null:
      return of_type("null");
    case Kind::boolean:
      return of_type("boolean");
    case Kind::integer:
      return of_type("integer");
    case Kind::number:
      return of_type("number");
    case Kind::text:
      return of_type("string");
    case Kind::name:
      return describe_names(type);
    case Kind::object:
      return describe(*table);
    case Kind::nullable:
      return any_of_both(describe(*type.item, table), of_type("null"));
    case Kind::omittable:
      return describe(*type.item, table);
    case Kind::list: {
      Json list = of_type("array");
      list["items"] = describe(*type.item, table);
      if (type.least_items > 0) list["minItems"] = type.least_items;
      if (type.fixed_length) list["maxItems"] = type.least_items;
      return list;
    }
    default:
      return describe_map(type, table);
  }
}

Json Schema::describe_names(const Type& type) {
  if (const auto named = enumerations_.find(type.names.data()); named != enumerations_.end() && !type.admits)
    return reference_to(named->second);
  Json schema = of_type("string");
  for (std::size_t i = 0; i < type.names.size(); ++i) {
    if (!type.admits || type.admits(i)) schema["enum"].push_back(type.names[i]);
  }
  return schema;
}

Json Schema::describe_map(const Type& type, const AnyTable* table) {
  Json map = of_type("object");
  const Json item = type.item != nullptr ? describe(*type.item, table) : Json(true);
  if (type.kind == Kind::by_name && type.item->kind != Kind::omittable) {
    for (const std::string_view key : type.names) add_property(map, key, item, true);
    return map;
  }
  if (type.kind == Kind::by_name) map["propertyNames"] = describe_names(type);
  map["additionalProperties"] = item;
  return map;
}

Json Schema::spell_out(const AnyTable& table) {
  Json object = of_type("object");
  Json parts = Json::array();
  add_members(table, true, object, parts);
  if (object.contains("properties")) parts.push_back(std::move(object));
  return parts.size() == 1 ? parts.front() : with_keyword("allOf", parts);
}

// An inline table with a name stays a type of its own, among `parts`.
void Schema::add_members(const AnyTable& table, bool required, Json& object, Json& parts) {
  for (std::size_t i = 0; const AnyField* field = table.field(table, i); ++i) {
    const bool always = required && field->type->kind != Kind::omittable;
    const AnyTable* inner = field->table;
    if (!field->name.empty()) {
      add_property(object, field->name, describe(*field->type, inner), always);
    } else if (field->otherwise != nullptr) {
      parts.push_back(any_of_both(describe(*inner), describe(*field->otherwise)));
    } else if (field->type->kind == Kind::null) {
      for (std::size_t j = 0; const AnyField* member = inner->field(*inner, j); ++j)
        add_property(object, member->name, of_type("null"), always);
    } else if (inner->name.empty() || !always) {
      add_members(*inner, always, object, parts);
    } else {
      parts.push_back(describe(*inner));
    }
  }
}

}  // namespace rooftile::json
