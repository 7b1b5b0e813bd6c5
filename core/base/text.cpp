#include "core/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/base/strings.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kMaxNearNames = 5;
constexpr std::size_t kMaxComparedLength = 64;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string three_digits(double value) {
  return fixed_point(value, static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995));
}

}  // namespace

std::string fold_name(std::string_view name) {
  std::string folded;
  for (const char letter : name) {
    if (is_letter_or_digit(letter)) folded += ascii_lower(letter);
  }
  return folded;
}

std::string with_commas(std::int64_t value) {
  const fmt::format_int digits(value);
  std::string text(digits.data(), digits.size());
  for (std::size_t end = text.size(); end > (value < 0 ? 4U : 3U);) text.insert(end -= 3, 1, ',');
  return text;
}

std::string fixed_point(double value, int decimals) {
  constexpr std::array kScales{1.0, 10.0, 100.0, 1000.0};
  const auto places = static_cast<std::size_t>(decimals);
  const double raised = (value * kScales.at(places)) + 0.5;
  const auto whole = value > 0 && raised < 1e9 ? static_cast<int>(raised) : 0;
  // Only near a tie can the product's own rounding decide the last digit.
  const bool is_sure = value > 0 && raised - whole > 1e-6 && raised - whole < 1 - 1e-6;
  if (!is_sure) return fmt::format("{:.{}f}", value, decimals);
  std::string text = fmt::format_int(whole).str();
  if (text.size() <= places) text.insert(0, places + 1 - text.size(), '0');
  if (places > 0) text.insert(text.size() - places, 1, '.');
  return text;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return concatenate({with_commas(count), " ", noun, count == 1 ? "" : "s"});
}

std::string concatenate(std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  std::string text(size, '\0');
  char* next = text.data();
  for (const std::string_view part : parts) next = std::ranges::copy(part, next).out;
  return text;
}

std::string format_duration(double seconds) {
  if (seconds < 9.995e-6) return fixed_point(seconds * 1e6, 1) + " µs";
  if (seconds < 999.5e-6) return three_digits(seconds * 1e6) + " µs";
  if (seconds < 999.5e-3) return three_digits(seconds * 1e3) + " ms";
  return three_digits(seconds) + " s";
}

std::string join_choices(std::span<const std::string> choices, std::string_view last_word) {
  std::string text;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (i > 0) text += i + 1 < choices.size() ? ", " : fmt::format(" {} ", last_word);
    text += choices[i];
  }
  return text;
}

std::vector<std::string> near_names(std::string_view wanted, std::span<const std::string> names) {
  const std::string key = fold_name(wanted).substr(0, kMaxComparedLength);
  if (key.empty()) return {};
  std::vector<std::tuple<std::size_t, std::size_t, std::string>> scored;
  for (const std::string& name : names) {
    const std::string folded = fold_name(name);
    const bool contained = contains(folded, key) || contains(key, folded);
    // A name's opening counts too: "h101" is near "h100-sxm".
    const std::size_t distance =
        std::min(edit_distance(key, folded), edit_distance(key, folded.substr(0, key.size())));
    if (contained || distance <= 1 + (key.size() / 4))
      scored.emplace_back(contained ? 0 : distance, distance, name);
  }
  std::ranges::sort(scored);
  scored.resize(std::min(scored.size(), kMaxNearNames));
  std::vector<std::string> near;
  near.reserve(scored.size());
  for (auto& entry : scored) near.push_back(std::move(std::get<std::string>(entry)));
  return near;
}

}  // namespace rooftile
