// Short lists. Each call goes through the whole list, so what grows with a user's file needs a set.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

namespace rooftile {

template <class Value, class List>
constexpr bool is_among(const Value& value, const List& list) {
  return std::ranges::find(list, value) != std::ranges::end(list);
}

// At the end, unless the list has it already.
template <class Value>
void add_once(std::vector<Value>& list, std::type_identity_t<Value> value) {
  if (!is_among(value, list)) list.push_back(std::move(value));
}

// The list is not empty.
inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace rooftile
