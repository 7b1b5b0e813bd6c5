// A JSON object described once, as a table of fields. Both its text and its schema come from the table.
//
//   constexpr json::Table<Cover> kCover{
//       "Cover",
//       {{"answer", [](auto& cover) { return cover_text(cover); }},
//        {"points", [](auto& cover) -> auto& { return cover.points; }, kCoverPoint}}};
//
// A field's JSON type follows from what its getter returns: see json_forms.hpp.
#pragma once

#include <initializer_list>

#include "core/io/json_forms.hpp"

namespace rooftile::json {

// As a field's name: the members of its table stand in its place.
inline constexpr std::string_view kInline;

// The same, but each of those members is null. The table has nothing inline.
struct Nulls {};
inline constexpr Nulls kNulls;

// The same, with one of two tables.
struct Either {};
inline constexpr Either kEither;

struct AnyField {
  std::string_view name;
  const Type* type;
  void (*write)(Writer& out, const void* owner, const AnyField& field);
  const AnyTable* table = nullptr;
  const AnyTable* otherwise = nullptr;
};

struct AnyTable {
  std::string_view name;  // Of its type in the schema. Without one, it is spelt out where it is used.
  const AnyField* (*field)(const AnyTable& table, std::size_t index);  // Null past the last.
};

void write_nulls(Writer& out, const void* owner, const AnyField& field);

template <class T>
struct Table;

template <class T>
class Field : public AnyField {
  template <class Get>
  using Got = FormOf<std::invoke_result_t<Get, const T&>>;

 public:
  // `Get` is a lambda that captures nothing.
  template <class Get>
  consteval Field(std::string_view key, Get /*get*/) : AnyField{key, &Got<Get>::kType, write_got<Get>} {
    static_assert(std::is_void_v<typename Got<Get>::Object>, "An object needs its table.");
  }

  template <class Get>
  consteval Field(std::string_view key, Get /*get*/, const Table<typename Got<Get>::Object>& its_table)
      : AnyField{key, &Got<Get>::kType, write_got<Get>, &its_table} {}

  // With no getter, the table describes T itself, a base of T, or an empty type.
  template <class Part>
  consteval Field(std::string_view key, const Table<Part>& its_table)
      : AnyField{key, &Form<Part>::kType, write_own<Part>, &its_table} {}

  template <class Other>
  consteval Field(Nulls /*tag*/, const Table<Other>& its_table)
      : AnyField{kInline, &Form<std::nullptr_t>::kType, write_nulls, &its_table} {}

  template <class Test, class First, class Second>
  consteval Field(Either /*tag*/, Test /*is_first*/, const Table<First>& first, const Table<Second>& second)
      : AnyField{kInline, &Form<T>::kType, write_either<Test, First, Second>, &first, &second} {}

 private:
  template <class Get>
  static void write_got(Writer& out, const void* owner, const AnyField& field) {
    write_member(out, field.name, Get{}(*static_cast<const T*>(owner)), field.table);
  }

  template <class Part>
  static void write_own(Writer& out, const void* owner, const AnyField& field) {
    if constexpr (std::is_empty_v<Part>) {
      write_member(out, field.name, Part{}, field.table);
    } else {
      write_member<Part>(out, field.name, *static_cast<const T*>(owner), field.table);
    }
  }

  template <class Test, class First, class Second>
  static void write_either(Writer& out, const void* owner, const AnyField& field) {
    const T& value = *static_cast<const T*>(owner);
    Test{}(value) ? write_member<First>(out, kInline, value, field.table)
                  : write_member<Second>(out, kInline, value, field.otherwise);
  }
};

// Lets a table begin with its name alone. Table must be an aggregate, for its list of fields to live on.
template <class T>
struct TableName : AnyTable {
  // NOLINTNEXTLINE(google-explicit-constructor)
  consteval TableName(const char* type_name) : AnyTable{type_name, field_at} {}

  static const AnyField* field_at(const AnyTable& table, std::size_t index) {
    const auto& fields = static_cast<const Table<T>&>(table).fields;
    return index < fields.size() ? fields.begin() + index : nullptr;
  }
};

template <class T>
struct Table : TableName<T> {
  std::initializer_list<Field<T>> fields;

  [[nodiscard]] std::string text(const T& value, JsonLayout layout) const {
    Writer out(layout);
    write_object(out, &value, *this);
    return out.finish();
  }

  void stream(const T& value, JsonLayout layout, const TextSink& sink) const {
    Writer out(layout, &sink);
    write_object(out, &value, *this);
    out.finish();
  }
};

}  // namespace rooftile::json
