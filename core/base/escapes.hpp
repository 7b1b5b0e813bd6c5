// Text from a file, a profile, a link or a server stays text, wherever it is written. CSV is in
// io/table.
#pragma once

#include <string>
#include <string_view>

namespace rooftile {

// For a terminal. Each control character is spelt as JSON would, "\u001b", so that JSON loses nothing; a byte
// that is not UTF-8 is spelt "\x9b". Line breaks and tabs stay, unless `one_line` is set.
std::string escape_control_chars(std::string_view text, bool one_line = false);

// One argument for a shell, on one line.
std::string shell_word(std::string_view text);

// The same for a file's name, which must not pass for an option.
std::string shell_path(std::string_view path);

// For a one-line comment in Python, C++ or a shell script. It is ASCII.
std::string comment_text(std::string_view text);

// Renders as it reads, with no link, markup or line break.
std::string markdown_text(std::string_view text);

}  // namespace rooftile
