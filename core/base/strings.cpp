#include "core/base/strings.hpp"

namespace rooftile {

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = ascii_lower(letter);
  return lower;
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    if (const std::string_view word = take_until(text, separators); !word.empty()) words.push_back(word);
  }
  return words;
}

}  // namespace rooftile
