// Delimited tables, as programs write them and as spreadsheets save them again.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/numbers.hpp"
#include "core/io/text_source.hpp"

namespace rooftile {

inline constexpr std::int64_t kMaxRows = 1'000'000;

using Cells = std::vector<std::string>;

// Unquotes and trims the cells. False if the record ends inside quotes.
bool split_record(std::string_view rest, char delimiter, Cells& cells);

// What column names are compared by: "Time (µs)" and "time_us" both give "timeus".
std::string column_key(std::string_view name);

struct TableHeader {
  Cells names;  // As written.
  Cells keys;
  std::int64_t line = 0;
  char delimiter = ',';
  NumberStyle numbers;

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name).has_value(); }
};

// The first line of `opening` that `is_header` accepts, split at commas, semicolons, tabs or bars. What
// stands above it is a title.
std::optional<TableHeader> find_header(std::string_view opening, bool (*is_header)(const TableHeader&));

// Skips blank rows, rules, comments and repeats of the header. Both arguments must outlive it.
class TableReader {
 public:
  TableReader(TextSource& source, const TableHeader& header) : source_(&source), header_(&header) {}

  // False at the end. `cells` gets one for each column, unquoted and trimmed.
  Result<bool> next_row(Cells& cells);

  // Where the last row began.
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  Result<bool> next_record(Cells& cells);

  TextSource* source_;
  const TableHeader* header_;
  std::string record_;
  std::int64_t line_ = 0;
  std::int64_t rows_ = 0;
};

bool is_blank_or_rule(const Cells& cells);

// Whether a cell says "no value": empty, or one of the words that data tools write for that.
bool is_absent(std::string_view cell);

// Whether it is the sum that a spreadsheet's user adds under a table.
bool is_total_row(const Cells& cells);
inline constexpr std::string_view kTotalRowReason = "It sums up other rows.";

// Appends a line of standard CSV. Text that a spreadsheet would run gets an apostrophe first, which
// `split_record` takes off again.
void append_csv_row(std::string& csv, std::span<const std::string> cells);

}  // namespace rooftile
