#include "core/commands/request_schema.hpp"

#include <nlohmann/json.hpp>

#include "core/commands/answer.hpp"

namespace rooftile {
namespace {

Json define(std::string_view type_name, const FieldTable& table, Json& definitions);

Json field_schema(const RequestField& field, Json& definitions) {
  const FieldValue& value = field.value;
  if (value.nested) return define(value.json_type, *value.nested, definitions);
  Json types = Json::array();
  if (value.read_text) types.push_back("string");
  if (!value.json_type.empty()) types.push_back(value.json_type);
  Json schema{{"description", field.help}, {"type", types.size() == 1 ? types[0] : types}};
  // Other spellings are taken too, so these are no `enum`.
  for (const std::string_view choice : value.choices) schema["examples"].push_back(choice);
  if (value.range) schema.update({{"minimum", value.range->first}, {"maximum", value.range->second}});
  if (!value.schema.empty()) schema.update(*parse_json(value.schema).value());
  return schema;
}

// Of the fields that every command reads, and gives a reference to it.
Json define(std::string_view type_name, const FieldTable& table, Json& definitions) {
  Json properties = Json::object();
  for (const RequestField& field : table.rows) {
    if (field.commands.empty()) properties[field.name] = field_schema(field, definitions);
  }
  Json& type = definitions[type_name] = {{"type", "object"}, {"properties", properties}};
  if (properties.empty()) type["tsType"] = "object";
  return {{"$ref", "#/$defs/" + std::string(type_name)}};
}

}  // namespace

Json request_schemas(Json& definitions) {
  Json schemas;
  for (const JsonCommand& command : all_json_commands().commands) {
    const BlankRequest blank = command.blank_request();
    Json own;
    for (const RequestField& field : blank.fields.rows) {
      if (!field.commands.empty() && field.serves(command.name))
        own[field.name] = field_schema(field, definitions);
    }
    const Json shared = define(command.type_name, blank.fields, definitions);
    schemas[command.name] =
        own.is_null() ? shared
                      : Json{{"allOf", Json::array({shared, {{"type", "object"}, {"properties", own}}})}};
  }
  return schemas;
}

}  // namespace rooftile
