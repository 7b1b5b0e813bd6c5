#include "core/diagnose/tiles/parsing.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "core/base/strings.hpp"

namespace rooftile::tile_names {

std::string_view after(std::string_view name, std::string_view marker) {
  const std::size_t at = name.find(marker);
  return at == std::string_view::npos ? std::string_view{} : name.substr(at + marker.size());
}

int take_number(std::string_view& text) {
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  int value = 0;
  const std::string digits(text.substr(0, length));
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  text.remove_prefix(length);
  return value;
}

Numbers sides_at(std::string_view text) {
  Numbers sides;
  while (!text.empty() && is_digit(text[0])) {
    sides.push_back(take_number(text));
    if (!text.starts_with('x')) break;
    text.remove_prefix(1);
  }
  return sides;
}

std::vector<Numbers> sized_parts(std::string_view name) {
  std::vector<Numbers> parts;
  while (!(name = after(name, "_")).empty()) {
    const std::string_view part = name.substr(0, name.find_first_of("_>(<, "));
    const Numbers sides = sides_at(part);
    if (sides.size() > 1 && part.find_first_not_of("0123456789x") == std::string_view::npos)
      parts.push_back(sides);
  }
  return parts;
}

Numbers arguments_of(std::string_view text) {
  constexpr std::size_t kMostArguments = 24;
  Numbers numbers;
  for (std::size_t i = 1; i < text.size() && numbers.size() < kMostArguments; ++i) {
    const bool opens = contains("<, )", text.substr(i - 1, 1)) || (i > 1 && text.substr(i - 2, 2) == "Li");
    if (!opens || !is_digit(text[i])) continue;
    std::string_view rest = text.substr(i);
    numbers.push_back(take_number(rest));
  }
  return numbers;
}

std::optional<int> setting_of(std::string_view name, std::string_view key) {
  while (!(name = after(name, key)).empty()) {
    if (is_digit(name[0])) return take_number(name);
  }
  return std::nullopt;
}

std::optional<int> product_of(const Numbers& sides) {
  int product = 1;
  for (const int side : sides)
    product = std::min(product * std::min(side, kLongestSide + 1), kLongestSide + 1);
  return sides.empty() || product == 0 || product > kLongestSide ? std::nullopt : std::optional(product);
}

std::vector<std::string_view> parts_of(std::string_view name) {
  return words_of(name.substr(0, name.find_first_of("<>(:., ")), "_");
}

std::optional<DType> first_type(std::string_view name,
                                std::initializer_list<std::pair<std::string_view, DType>> spellings) {
  const auto* first =
      std::ranges::min_element(spellings, {}, [&](const auto& entry) { return name.find(entry.first); });
  return contains(name, first->first) ? std::optional(first->second) : std::nullopt;
}

std::optional<NamedTile> tile_of(TileLibrary library, const Numbers& sides, std::size_t first) {
  if (sides.size() < first + 2) return std::nullopt;
  NamedTile tile{.library = library, .block_m = sides[first], .block_n = sides[first + 1]};
  if (sides.size() > first + 2) tile.block_k = sides[first + 2];
  return tile;
}

}  // namespace rooftile::tile_names
