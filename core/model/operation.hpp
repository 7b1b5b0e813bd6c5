// What the model knows of an operation: the names by which its fitted file and its calibrations are read.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/model/parameters.hpp"

namespace rooftile {

// A function returns an array of these, so that each name is written once, beside its formula.
template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

template <class List>
std::vector<std::string_view> names_in(const List& list) {
  std::vector<std::string_view> names;
  names.reserve(list.size());
  for (const auto& entry : list) names.push_back(entry.name);
  return names;
}

template <class List, class Value>
ROOFTILE_INLINE void copy_values(const List& list, std::span<Value> values) {
#pragma GCC unroll 32
  for (std::size_t i = 0; i < list.size(); ++i) values[i] = list[i].value;
}

struct Operation {
  std::string_view name;  // Of its folder in data/model.
  ParameterTable parameters;
  // What its Kernels give the learned correction. features.hpp has the shared ones, and the limit.
  std::vector<std::string_view> problem_features;
  std::vector<std::string_view> kernel_features;
  std::vector<std::string_view> kind_axes;  // See untimed_penalty.hpp.
  std::vector<std::string_view> axes;       // Of a CalibratedRange.
};

}  // namespace rooftile
