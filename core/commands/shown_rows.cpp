#include "core/commands/shown_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "core/base/escapes.hpp"
#include "core/base/text.hpp"

namespace rooftile {

ShownCell words(std::string_view heading, std::string_view text) {
  return {.heading = heading, .text = std::string(text), .is_number = false};
}

std::string duration_range(double low_s, double high_s) {
  return fmt::format("{} to {}", format_duration(low_s), format_duration(high_s));
}

ShownRows without_empty_columns(ShownRows rows) {
  for (std::size_t column = rows.empty() ? 0 : rows[0].size(); column-- > 0;) {
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[column].text.empty(); })) continue;
    for (auto& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
  return rows;
}

std::string markdown_table(const ShownRows& rows) {
  if (rows.empty()) return {};
  std::string text = "|";
  std::string rule = "|";
  for (const ShownCell& cell : rows.front()) {
    text += fmt::format(" {} |", cell.heading);
    rule += cell.is_number ? "--:|" : "---|";
  }
  text += "\n" + rule + "\n";
  for (const auto& row : rows) {
    for (const ShownCell& cell : row) text += fmt::format("| {} ", markdown_text(cell.text));
    text += "|\n";
  }
  return text + "\n";
}

std::string markdown_paragraph(std::string_view text) {
  return text.empty() ? "" : markdown_text(text) + "\n\n";
}

}  // namespace rooftile
