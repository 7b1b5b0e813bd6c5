// Checks on messages.
#pragma once

#include <catch2/catch_message.hpp>
#include <string_view>

#include "rooftile/base/result.hpp"

namespace rooftile::test {

// A failed CHECK of these shows the text that was searched.
inline bool mentions(std::string_view text, std::string_view part) {
  const bool found = text.find(part) != std::string_view::npos;
  if (!found) UNSCOPED_INFO("Not in: " << text);
  return found;
}

template <class T>
bool fails_with(const Result<T>& result, std::string_view part) {
  return mentions(result ? "(it succeeded)" : result.error().message, part);
}

}  // namespace rooftile::test
