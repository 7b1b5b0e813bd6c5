#include "core/io/json_table.hpp"

#include <cmath>

namespace rooftile::json {
namespace {

void write_members(Writer& out, const void* object, const AnyTable& table) {
  for (std::size_t i = 0; const AnyField* field = table.field(table, i); ++i)
    field->write(out, object, *field);
}

}  // namespace

void write_object(Writer& out, const void* object, const AnyTable& table) {
  out.open('{');
  write_members(out, object, table);
  out.close('}');
}

void write_object_member(Writer& out, std::string_view name, const void* object, const AnyTable& table) {
  if (name.empty()) {
    write_members(out, object, table);
    return;
  }
  out.key(name);
  write_object(out, object, table);
}

void write_nulls(Writer& out, const void* /*owner*/, const AnyField& field) {
  for (std::size_t i = 0; const AnyField* member = field.table->field(*field.table, i); ++i)
    write_member(out, member->name, nullptr, nullptr);
}

void write_plain_number(Writer& out, double value) {
  const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  is_whole ? out.integer(static_cast<std::int64_t>(value)) : out.number(value);
}

}  // namespace rooftile::json
