// A table as cells of text, which the terminal and Markdown each lay out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rooftile {

struct ShownCell {
  std::string_view heading;
  std::string text;
  bool is_number = true;
};

// Every row has the same headings.
using ShownRows = std::vector<std::vector<ShownCell>>;

// A cell that is no number.
ShownCell words(std::string_view heading, std::string_view text);

// "190 µs to 230 µs"
std::string duration_range(double low_s, double high_s);

ShownRows without_empty_columns(ShownRows rows);

// Each ends in a blank line, or is empty. The text can open no link, tag or table cell.
std::string markdown_table(const ShownRows& rows);
std::string markdown_paragraph(std::string_view text);

}  // namespace rooftile
