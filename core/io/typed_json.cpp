#include "core/io/typed_json.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

constexpr std::array<Pair, 4> kQuotes{{{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u201d", "\u201d"}}};
constexpr std::array<Pair, 3> kComments{{{"//", "\n"}, {"#", "\n"}, {"/*", "*/"}}};
constexpr std::array<Pair, 4> kRespellings{
    {{"\u00a0", " "}, {"True", "true"}, {"False", "false"}, {"None", "null"}}};

const Pair* opening_pair(std::string_view text, std::span<const Pair> pairs) {
  const auto found =
      std::ranges::find_if(pairs, [&](const Pair& pair) { return text.starts_with(pair.first); });
  return found == pairs.end() ? nullptr : &*found;
}

// `rest` is past the opening quote.
void move_string(std::string_view& rest, std::string_view closing, std::string& json) {
  json += '"';
  while (!rest.empty() && !rest.starts_with(closing)) {
    const std::string_view part = rest.substr(0, rest.front() == '\\' ? 2 : 1);
    if (part == "\"") json += '\\';
    json += part == "\\'" ? "'" : part;
    rest.remove_prefix(part.size());
  }
  if (rest.empty()) return;
  json += '"';
  rest.remove_prefix(closing.size());
}

// print(model.config) gives "LlamaConfig {".
std::string_view without_class_name(std::string_view text, std::string& json) {
  const std::size_t brace = text.find("Config {");
  if (brace == std::string_view::npos) return text;
  const std::string_view name = trim(text.substr(0, brace));
  if (name.find_first_of(" \n\"'{[") != std::string_view::npos) return text;
  json.assign(static_cast<std::size_t>(std::ranges::count(text.substr(0, brace), '\n')), '\n');
  return text.substr(text.find('{', brace));
}

}  // namespace

std::string strict_json(std::string_view text) {
  std::string json;
  std::size_t comma = std::string::npos;  // The place of one that no value has followed yet.
  std::string_view rest = without_class_name(text, json);
  if (trim(rest).substr(0, 1).find_first_of("{[/#") == std::string_view::npos) return std::string(text);
  while (!rest.empty()) {
    if (const Pair* comment = opening_pair(rest, kComments)) {
      const std::size_t end = std::min(rest.find(comment->second, comment->first.size()), rest.size());
      const std::string_view whole = rest.substr(0, end + comment->second.size());
      json.append(1, ' ').append(static_cast<std::size_t>(std::ranges::count(whole, '\n')), '\n');
      rest.remove_prefix(whole.size());
      continue;
    }
    if (const Pair* quotes = opening_pair(rest, kQuotes)) {
      rest.remove_prefix(quotes->first.size());
      move_string(rest, quotes->second, json);
    } else if (const Pair* word = opening_pair(rest, kRespellings)) {
      json += word->second;
      rest.remove_prefix(word->first.size());
    } else {
      json += rest.front();
      rest.remove_prefix(1);
    }
    const char last = json.back();
    if ((last == '}' || last == ']') && comma != std::string::npos) json[comma] = ' ';
    if (last != ' ' && last != '\n' && last != '\t')
      comma = last == ',' ? json.size() - 1 : std::string::npos;
  }
  return json;
}

Result<std::string> read_json_text(TextSource& source, std::size_t max_bytes, const Error& too_long) {
  return read_all(source, max_bytes, too_long).map(strict_json);
}

}  // namespace rooftile
