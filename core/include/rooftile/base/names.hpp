// Enumerations as text. An enumeration takes part by having an `enum_names` overload beside it, which lists
// its names in the order of its values.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace rooftile {

template <class... Text>
constexpr auto name_list(Text... names) {
  return std::array<std::string_view, sizeof...(Text)>{names...};
}

template <class Enum>
concept NamedEnum = requires(Enum value) { enum_names(value); };

template <NamedEnum Enum>
inline constexpr auto kNames = enum_names(Enum{});

template <NamedEnum Enum>
inline constexpr std::size_t kCount = kNames<Enum>.size();

template <NamedEnum Enum>
constexpr std::size_t index_of(Enum value) {
  return static_cast<std::size_t>(value);
}

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return kNames<Enum>[index_of(value)];
}

template <NamedEnum Enum>
constexpr std::array<Enum, kCount<Enum>> all_of() {
  std::array<Enum, kCount<Enum>> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

// An array with a slot for each value of an enumeration.
template <NamedEnum Enum, class T>
struct EnumArray {
  std::array<T, kCount<Enum>> slots{};

  constexpr T& operator[](Enum key) { return slots[index_of(key)]; }
  constexpr const T& operator[](Enum key) const { return slots[index_of(key)]; }
  bool operator==(const EnumArray&) const = default;
};

}  // namespace rooftile
