// Results go to standard output; everything else goes to standard error.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rooftile::cli {

// All printing escapes control characters.

// Throws if the text cannot be written, as on a full disk.
void print(std::string_view text);

// One line.
void print_note(std::string_view line);
void print_warnings(std::span<const std::string> warnings);

}  // namespace rooftile::cli
