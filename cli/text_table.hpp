// Aligned tables, and the numbers in them, for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/commands/shown_rows.hpp"

namespace rooftile::cli {

enum class Align : std::uint8_t { left, right };

// Filled a row at a time, each cell naming its column. A column with no text in it is left out.
class TextTable {
 public:
  TextTable& row();
  TextTable& left(std::string_view heading, std::string_view text) { return add(heading, text, Align::left); }
  TextTable& right(std::string_view heading, std::string_view text) {
    return add(heading, text, Align::right);
  }
  TextTable& right(std::string_view heading, std::int64_t number) {
    return right(heading, std::to_string(number));
  }

  [[nodiscard]] std::string text() const;

 private:
  struct Column {
    Align align = Align::left;
    std::vector<std::string> cells;  // The heading comes first.
  };

  TextTable& add(std::string_view heading, std::string_view text, Align align);

  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

std::string table_text(const ShownRows& rows);

// "4.2%"
std::string percent_text(double fraction);

}  // namespace rooftile::cli
