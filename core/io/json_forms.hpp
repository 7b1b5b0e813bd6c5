// The JSON form of each C++ type that a table's getter may return: how it is written, and what a schema says
// of it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/io/json_writer.hpp"
#include "rooftile/base/names.hpp"

namespace rooftile::json {

// What a getter returns where no standard type says enough.

// If it is empty, the key or the list's item is left out. An empty `std::optional` is null.
template <class Value>
struct Omittable {
  std::optional<Value> value;
};

template <class Value>
Omittable<Value> omit_null(std::optional<Value> value) {
  return {std::move(value)};
}

template <class Value>
std::optional<Value> null_unless(bool given, Value value) {
  return given ? std::optional<Value>(std::move(value)) : std::nullopt;
}

template <class Value>
Omittable<Value> omit_unless(bool given, Value value) {
  return {null_unless(given, std::move(value))};
}

inline Omittable<std::string_view> omit_empty(std::string_view text) {
  return omit_unless(!text.empty(), text);
}

// A list whose items are made, written and dropped in turn, so that a long one takes no memory.
template <class Make>
struct List {
  std::size_t count;
  Make item;  // From its index.
};
template <class Make>
List(std::size_t, Make) -> List<Make>;

// The same, for a list so long that it is worth writing in parallel. Each item has one line.
template <class Make>
struct Lines {
  std::size_t count;
  const ParallelFor& run;
  Make item;
};
template <class Make>
Lines(std::size_t, const ParallelFor&, Make) -> Lines<Make>;

template <class AnyList>
struct NonEmpty {
  AnyList list;
};
template <class AnyList>
NonEmpty(AnyList) -> NonEmpty<AnyList>;

// An object whose keys are an enumeration's names.
template <NamedEnum Enum, class Make>
struct ByName {
  Make value;
};

template <NamedEnum Enum, class Make>
ByName<Enum, Make> by_name(Make value) {
  return {value};
}

// A value of an enumeration for which `Test` is known to give `Outcome`.
template <NamedEnum Enum, bool (*Test)(Enum), bool Outcome = true>
struct Where {
  Enum value;
};

// A number that may be a count, which is written as 132 and not as 132.0.
struct PlainNumber {
  double value;
};

// A compact JSON object whose contents are no part of the schema.
struct Opaque {
  std::string json;
};

enum class Kind : std::uint8_t {
  null,
  boolean,
  integer,
  number,
  text,
  name,
  opaque,
  object,
  // These have an `item`.
  nullable,
  omittable,
  list,
  by_name,
  by_text,
};

// Plain data, so that a program that prints no schema links no code for one.
struct Type {
  Kind kind = Kind::null;
  const Type* item = nullptr;
  std::span<const std::string_view> names;
  bool (*admits)(std::size_t name) = nullptr;  // Null if all of `names` can occur.
  std::size_t least_items = 0;
  bool fixed_length = false;
};

struct AnyTable;

// `object` is of the table's type. Under an empty name, its members join those of the object around it.
void write_object(Writer& out, const void* object, const AnyTable& table);
void write_object_member(Writer& out, std::string_view name, const void* object, const AnyTable& table);
void write_plain_number(Writer& out, double value);

// A type with no form of its own is an object. `Object` is the one innermost in a type, if there is one, and
// `table` describes it.
template <class Value>
struct Form {
  using Object = Value;
  static constexpr Type kType{.kind = Kind::object};
  static void write(Writer& out, const Value& value, const AnyTable* table) {
    write_object(out, &value, *table);
  }
};

template <class Value>
using FormOf = Form<std::remove_cvref_t<Value>>;

template <class Value>
void write_value(Writer& out, const Value& value, const AnyTable* table) {
  Form<Value>::write(out, value, table);
}

template <class Value>
void write_member(Writer& out, std::string_view name, const Value& value, const AnyTable* table) {
  if constexpr (Form<Value>::kType.kind == Kind::omittable) {
    if (value.value) write_member(out, name, *value.value, table);
  } else if constexpr (Form<Value>::kType.kind == Kind::object) {
    write_object_member(out, name, &value, *table);
  } else {
    out.key(name);
    write_value(out, value, table);
  }
}

template <class Value>
void write_item(Writer& out, const Value& value, const AnyTable* table) {
  if constexpr (Form<Value>::kType.kind == Kind::omittable) {
    if (value.value) write_item(out, *value.value, table);
  } else {
    out.item();
    write_value(out, value, table);
  }
}

template <Kind Its>
struct ScalarForm {
  using Object = void;
  static constexpr Type kType{.kind = Its};
};

template <Kind Its, class Item>
struct OuterForm {
  using Object = FormOf<Item>::Object;
  static constexpr Type kType{.kind = Its, .item = &FormOf<Item>::kType};
};

template <>
struct Form<std::nullptr_t> : ScalarForm<Kind::null> {
  static void write(Writer& out, std::nullptr_t /*value*/, const AnyTable* /*table*/) { out.literal("null"); }
};

template <>
struct Form<bool> : ScalarForm<Kind::boolean> {
  static void write(Writer& out, bool value, const AnyTable* /*table*/) {
    out.literal(value ? "true" : "false");
  }
};

template <std::integral Value>
struct Form<Value> : ScalarForm<Kind::integer> {
  static void write(Writer& out, Value value, const AnyTable* /*table*/) {
    out.integer(static_cast<std::int64_t>(value));
  }
};

template <std::floating_point Value>
struct Form<Value> : ScalarForm<Kind::number> {
  static void write(Writer& out, double value, const AnyTable* /*table*/) { out.number(value); }
};

template <>
struct Form<PlainNumber> : ScalarForm<Kind::number> {
  static void write(Writer& out, PlainNumber plain, const AnyTable* /*table*/) {
    write_plain_number(out, plain.value);
  }
};

template <>
struct Form<std::string_view> : ScalarForm<Kind::text> {
  static void write(Writer& out, std::string_view value, const AnyTable* /*table*/) { out.text(value); }
};

template <>
struct Form<std::string> : Form<std::string_view> {};

template <>
struct Form<Opaque> : ScalarForm<Kind::opaque> {
  static void write(Writer& out, const Opaque& value, const AnyTable* /*table*/) { out.literal(value.json); }
};

template <NamedEnum Enum>
struct Form<Enum> {
  using Object = void;
  static constexpr Type kType{.kind = Kind::name, .names = kNames<Enum>};
  static void write(Writer& out, Enum value, const AnyTable* /*table*/) { out.text(name_of(value)); }
};

template <class Enum, bool (*Test)(Enum), bool Outcome>
struct Form<Where<Enum, Test, Outcome>> {
  using Object = void;
  static bool admits(std::size_t name) { return Test(static_cast<Enum>(name)) == Outcome; }
  static constexpr Type kType{.kind = Kind::name, .names = kNames<Enum>, .admits = admits};
  static void write(Writer& out, Where<Enum, Test, Outcome> some, const AnyTable* /*table*/) {
    out.text(name_of(some.value));
  }
};

template <class Item>
struct NullableForm : OuterForm<Kind::nullable, Item> {
  static void write(Writer& out, const auto& value, const AnyTable* table) {
    value ? write_value(out, *value, table) : out.literal("null");
  }
};

template <class Item>
struct Form<std::optional<Item>> : NullableForm<Item> {};

template <class Item>
struct Form<const Item*> : NullableForm<Item> {
  static_assert(!std::is_same_v<Item, char>, "Return text as a std::string_view.");
};

template <class Item>
struct Form<Omittable<Item>> : OuterForm<Kind::omittable, Item> {};

template <class Item>
struct Form<std::span<const Item>> : OuterForm<Kind::list, Item> {
  static void write(Writer& out, std::span<const Item> items, const AnyTable* table) {
    out.open('[');
    for (const Item& item : items) write_item(out, item, table);
    out.close(']');
  }
};

template <class Item>
struct Form<std::vector<Item>> : Form<std::span<const Item>> {};

template <class Item, std::size_t Count>
struct Form<std::array<Item, Count>> : Form<std::span<const Item>> {
  static constexpr Type kType{
      .kind = Kind::list, .item = &Form<Item>::kType, .least_items = Count, .fixed_length = true};
};

template <class Make>
struct Form<List<Make>> : OuterForm<Kind::list, std::invoke_result_t<Make, std::size_t>> {
  static void write(Writer& out, const List<Make>& list, const AnyTable* table) {
    out.open('[');
    for (std::size_t index = 0; index < list.count; ++index) write_item(out, list.item(index), table);
    out.close(']');
  }
};

template <class Make>
struct Form<Lines<Make>> : OuterForm<Kind::list, std::invoke_result_t<Make, std::size_t>> {
  static void write(Writer& out, const Lines<Make>& list, const AnyTable* table) {
    out.lines(
        list.count, [&](Writer& line, std::size_t index) { write_value(line, list.item(index), table); },
        list.run);
  }
};

template <class AnyList>
struct Form<NonEmpty<AnyList>> {
  using Object = Form<AnyList>::Object;
  static constexpr Type kType{.kind = Kind::list, .item = Form<AnyList>::kType.item, .least_items = 1};
  static void write(Writer& out, const NonEmpty<AnyList>& value, const AnyTable* table) {
    write_value(out, value.list, table);
  }
};

template <class Enum, class Make>
struct Form<ByName<Enum, Make>> {
  using Item = FormOf<std::invoke_result_t<Make, Enum>>;
  using Object = Item::Object;
  static constexpr Type kType{.kind = Kind::by_name, .item = &Item::kType, .names = kNames<Enum>};
  static void write(Writer& out, const ByName<Enum, Make>& map, const AnyTable* table) {
    out.open('{');
    for (const Enum key : all_of<Enum>()) write_member(out, name_of(key), map.value(key), table);
    out.close('}');
  }
};

template <class Item>
struct Form<std::map<std::string, Item>> : OuterForm<Kind::by_text, Item> {
  static void write(Writer& out, const std::map<std::string, Item>& map, const AnyTable* table) {
    out.open('{');
    for (const auto& [key, item] : map) {
      out.key(key);
      write_value(out, item, table);
    }
    out.close('}');
  }
};

}  // namespace rooftile::json
