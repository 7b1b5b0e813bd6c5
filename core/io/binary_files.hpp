// Files that people bring and that are not text, told by their first bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rooftile {

// What the file is, and how to get text from it.
std::optional<std::string_view> advice_on_binary(std::string_view bytes);

// For a file that could not be opened as text, with its name in the command that exports it. A report of a
// release that we do not know is told by that name.
std::string advice_for_file(std::string advice, std::string_view name);

}  // namespace rooftile
