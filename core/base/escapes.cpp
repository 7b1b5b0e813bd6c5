#include "core/base/escapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "core/base/rapidjson.hpp"
#include "core/base/strings.hpp"

namespace rooftile {
namespace {

struct Character {
  unsigned code = 0;
  std::size_t bytes = 1;
  bool is_valid = true;  // If not, `code` is the one byte.
};

Character opening_character(std::string_view text) {
  rapidjson::MemoryStream bytes(text.data(), text.size());
  if (unsigned code = 0; rapidjson::UTF8<>::Decode(bytes, &code))
    return {.code = code, .bytes = bytes.Tell()};
  return {.code = static_cast<unsigned char>(text.front()), .is_valid = false};
}

// C0, DEL and C1; and Unicode's line separators and controls of direction, which can disguise a line.
bool is_control(unsigned code) {
  if (code < 0xA0) return code < 0x20 || code >= 0x7F;
  return code == 0x061C || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

bool is_alphanumeric_or(char letter, std::string_view others) {
  return others.find(letter) != std::string_view::npos || is_letter_or_digit(letter);
}

// Between plain quotes a control character would be pasted as a key, and printed as something else.
std::string dollar_quoted(std::string_view text) {
  std::string word = "$'";
  for (const char byte : text) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '!';
    word += is_plain ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return word + "'";
}

}  // namespace

std::string escape_control_chars(std::string_view text, bool one_line) {
  const auto is_plain = [&](char letter) {
    return (letter >= ' ' && letter <= '~') || (!one_line && (letter == '\n' || letter == '\t'));
  };
  std::string shown;
  shown.reserve(text.size());
  while (true) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    shown += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return shown;
    const Character character = opening_character(text);
    if (!character.is_valid) {
      shown += fmt::format("\\x{:02x}", character.code);
    } else if (is_control(character.code) && (one_line || !text.starts_with("\r\n"))) {
      shown += fmt::format("\\u{:04x}", character.code);
    } else {
      shown += text.substr(0, character.bytes);
    }
    text.remove_prefix(character.bytes);
  }
}

std::string shell_word(std::string_view text) {
  const auto is_safe = [](char letter) { return is_alphanumeric_or(letter, "-_.,=/:%+"); };
  // zsh takes "=name" for a program's path.
  if (!text.empty() && text.front() != '=' && std::ranges::all_of(text, is_safe)) return std::string(text);
  if (escape_control_chars(text, true) != text) return dollar_quoted(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

std::string shell_path(std::string_view path) {
  return shell_word(fmt::format("{}{}", path.starts_with('-') && path.size() > 1 ? "./" : "", path));
}

// A line break would end the comment, and a backslash would extend it. Python reads "coding: utf-7" in a
// first comment as the file's encoding, in which plain letters spell a line break; editors read "vim:" too.
std::string comment_text(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](char letter) { return !is_alphanumeric_or(letter, " -_.,/()[]+@#&'\""); }, '?');
  return safe;
}

std::string markdown_text(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace_if(spaced, [](unsigned char letter) { return letter < ' '; }, ' ');
  spaced.erase(0, spaced.find_first_not_of(' '));  // Indented text is code.
  const std::string plain = escape_control_chars(spaced);
  const std::size_t digits = plain.find_first_not_of("0123456789");
  std::string safe;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char letter = plain[i];
    const std::string_view rest = std::string_view(plain).substr(i);
    // Renderers turn "https://", "www." and "@name" into links by themselves.
    const bool opens_link =
        rest.starts_with("://") || (letter == '.' && i >= 3 && ascii_lower(plain.substr(i - 3, 3)) == "www");
    const bool opens_list = i == digits && (i == 0 ? rest.starts_with("- ") || rest.starts_with("+ ")
                                                   : rest.starts_with(". ") || rest.starts_with(") "));
    if (opens_link || opens_list ||
        std::string_view("\\`*_[]<>|~&#!@$").find(letter) != std::string_view::npos)
      safe += '\\';
    safe += letter;
  }
  return safe;
}

}  // namespace rooftile
