// What a user may choose among, for help and for errors.
#pragma once

#include <string>
#include <vector>

#include "core/base/names.hpp"

namespace rooftile {

// The names of one enumeration, or of several in turn.
template <NamedEnum... Enums>
std::vector<std::string> all_names() {
  std::vector<std::string> names;
  (names.insert(names.end(), kNames<Enums>.begin(), kNames<Enums>.end()), ...);
  return names;
}

// "triton, cutlass2 or ck"
template <NamedEnum... Enums>
std::string choices() {
  return join_choices(all_names<Enums...>());
}

}  // namespace rooftile
