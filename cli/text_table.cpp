#include "cli/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.hpp"
#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"

namespace rooftile::cli {
namespace {

// In characters: "µ" takes two bytes.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return !is_continuation_byte(byte); }));
}

}  // namespace

TextTable& TextTable::row() {
  ++rows_;
  return *this;
}

TextTable& TextTable::add(std::string_view heading, std::string_view text, Align align) {
  auto column =
      std::ranges::find_if(columns_, [&](const Column& other) { return other.cells[0] == heading; });
  if (column == columns_.end())
    column = columns_.insert(column, {.align = align, .cells = {std::string(heading)}});
  column->cells.resize(rows_);
  column->cells.push_back(escape_control_chars(text, true));
  return *this;
}

std::string TextTable::text() const {
  std::vector<std::string> lines(rows_ + 1);
  for (const Column& column : columns_) {
    if (std::all_of(column.cells.begin() + 1, column.cells.end(),
                    [](const std::string& cell) { return cell.empty(); }))
      continue;
    const std::size_t width = width_of(std::ranges::max(column.cells, {}, width_of));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string cell = i < column.cells.size() ? column.cells[i] : "";
      const std::string padding(width - width_of(cell), ' ');
      lines[i] += (column.align == Align::left ? cell + padding : padding + cell) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

std::string table_text(const ShownRows& rows) {
  TextTable table;
  for (const auto& row : rows) {
    table.row();
    for (const ShownCell& cell : row)
      cell.is_number ? table.right(cell.heading, cell.text) : table.left(cell.heading, cell.text);
  }
  return table.text();
}

std::string percent_text(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

}  // namespace rooftile::cli
