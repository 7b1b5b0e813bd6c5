// Reading an enumeration's value from its name.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "rooftile/base/names.hpp"
#include "rooftile/base/result.hpp"

namespace rooftile {

// Ignores letter case and punctuation.
template <NamedEnum Enum>
std::optional<Enum> find_name(std::string_view text) {
  const auto& names = kNames<Enum>;
  auto found = std::ranges::find(names, text);
  if (found == names.end()) found = std::ranges::find(names, fold_name(text), fold_name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

// As `find_name`, with an error on `field` that lists the choices.
template <NamedEnum Enum>
Result<Enum> parse_name(std::string_view text, const std::string& field) {
  if (const auto value = find_name<Enum>(text)) return *value;
  const std::vector<std::string> choices(kNames<Enum>.begin(), kNames<Enum>.end());
  return fail(ErrorCode::bad_input, field,
              "Unknown " + field + " \"" + std::string(text) + "\". Use " + join_choices(choices) + ".");
}

}  // namespace rooftile
