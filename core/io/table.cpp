#include "core/io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/base/names.hpp"
#include "core/base/strings.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";

// Moves a quoted cell from `rest`, which is past its opening quote, to `cell`. False if it never closes.
bool take_quoted(std::string_view& rest, std::string& cell) {
  while (true) {
    const std::size_t closing = rest.find('"');
    if (closing == std::string_view::npos) return false;
    cell += rest.substr(0, closing);
    rest.remove_prefix(closing + 1);
    if (!rest.starts_with('"')) return true;
    cell += '"';
    rest.remove_prefix(1);
  }
}

// Any number of the table that shows its decimal mark settles it for those that do not.
NumberStyle infer_numbers(std::string_view rows, char delimiter) {
  std::set<char> marks;
  Cells cells;
  // The opening may end in the middle of a number, so an unfinished last line counts only if it is alone.
  rows = rows.substr(0, rows.rfind('\n'));
  while (!rows.empty()) {
    split_record(take_line(rows), delimiter, cells);
    for (const std::string& cell : cells) {
      if (cell.find_first_of(".,") == std::string::npos) continue;
      if (const auto mark = decimal_mark_of(cell)) marks.insert(*mark);
    }
  }
  if (marks.size() == 1) return {.decimal_mark = *marks.begin()};
  // Spreadsheets use semicolons where the comma is taken by decimals.
  return {.decimal_mark = delimiter == ';' ? ',' : '.', .certain = false};
}

// A row whose first cell only happens to open with '#', such as "#1", has every column.
bool is_comment(std::string_view line, const TableHeader& header) {
  line = trim(line);
  if (!line.starts_with('#')) return false;
  const auto cells = static_cast<std::size_t>(std::ranges::count(line, header.delimiter)) + 1;
  return line.starts_with("# ") || cells < header.names.size();
}

// A spreadsheet runs a cell that opens with one of these.
bool opens_formula(char letter) { return letter == '=' || letter == '+' || letter == '-' || letter == '@'; }

// Whether a cell could open after this letter. Some locales split at semicolons or tabs, and heed no quotes
// then.
bool could_open_after(char letter, bool could_before) {
  return letter == ';' || letter == '\t' || letter == '\n' ||
         (could_before && (letter == ' ' || letter == '"'));
}

std::string guard_formulas(std::string_view text) {
  const bool is_signed = text.starts_with('-') || text.starts_with('+');
  if (is_signed && (text.size() == 1 || parse_real(text, ""))) return std::string(text);
  std::string guarded;
  bool opens = true;
  for (const char letter : text) {
    if (opens && opens_formula(letter)) guarded += '\'';
    guarded += letter;
    opens = could_open_after(letter, opens);
  }
  return guarded;
}

void remove_guards(std::string& cell) {
  if (cell.find('\'') == std::string::npos) return;
  std::size_t kept = 0;
  bool opens = true;
  for (std::size_t place = 0; place < cell.size(); ++place) {
    const char letter = cell[place];
    if (!opens || letter != '\'' || !opens_formula(cell[place + 1])) cell[kept++] = letter;
    opens = could_open_after(letter, opens);
  }
  cell.resize(kept);
}

bool split_cells(std::string_view rest, char delimiter, Cells& cells) {
  cells.clear();
  while (true) {
    std::string cell;
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    if (rest.starts_with("=\"")) rest.remove_prefix(1);  // How a spreadsheet is told to leave a cell alone.
    if (rest.starts_with('"')) {
      rest.remove_prefix(1);
      if (!take_quoted(rest, cell)) return false;
    }
    const std::size_t end = rest.find(delimiter);
    cell += rest.substr(0, end);
    remove_guards(cells.emplace_back(trim(cell)));
    if (end == std::string_view::npos) return true;
    rest.remove_prefix(end + 1);
  }
}

}  // namespace

bool split_record(std::string_view rest, char delimiter, Cells& cells) {
  if (!split_cells(rest, delimiter, cells)) return false;
  if (cells.size() > 1 || cells[0].find(delimiter) == std::string::npos) return true;
  // A spreadsheet that expects another delimiter takes each line for one cell, and saves it as one.
  Cells inner;
  if (split_cells(cells[0], delimiter, inner)) cells = std::move(inner);
  return true;
}

std::string column_key(std::string_view name) {
  std::string plain(name);
  for (const std::string_view micro : {"\u00b5", "\u03bc"}) {
    if (const std::size_t place = plain.find(micro); place != std::string::npos)
      plain.replace(place, micro.size(), "u");
  }
  return fold_name(plain);
}

std::optional<std::size_t> TableHeader::find(std::string_view name) const {
  const auto found = std::ranges::find(keys, column_key(name));
  if (found == keys.end()) return std::nullopt;
  return static_cast<std::size_t>(found - keys.begin());
}

std::optional<TableHeader> find_header(std::string_view opening, bool (*is_header)(const TableHeader&)) {
  TableHeader header;
  while (!opening.empty()) {
    const std::string_view line = take_line(opening);
    ++header.line;
    for (const char delimiter : kDelimiters) {
      if (line.find(delimiter) == std::string_view::npos) continue;
      // The opening may end inside a long header's quotes.
      if (!split_record(line, delimiter, header.names) && line.size() < kOpeningBytes / 2) continue;
      header.keys.resize(header.names.size());
      std::ranges::transform(header.names, header.keys.begin(), column_key);
      if (!is_header(header)) continue;
      header.delimiter = delimiter;
      header.numbers = infer_numbers(opening, delimiter);
      return header;
    }
  }
  return std::nullopt;
}

Result<bool> TableReader::next_record(Cells& cells) {
  do {
    auto more = source_->next_line(record_);
    if (!more || !*more) return more;
    line_ = source_->line_number();
  } while (line_ <= source_->lines_before_opening() + header_->line || is_comment(record_, *header_));

  for (std::string line; !split_record(record_, header_->delimiter, cells);) {
    // Only a line with a quote in it can close the cell.
    do {
      auto more = source_->next_line(line);
      if (!more) return more;
      if (!*more || record_.size() > kOpeningBytes) {
        return fail(
            at_line(line_, {.message = "A quote opens here and is never closed. Close it, or remove it."}));
      }
      record_ += '\n';
      record_ += line;
    } while (line.find('"') == std::string::npos);
  }
  return true;
}

Result<bool> TableReader::next_row(Cells& cells) {
  do {
    if (auto more = next_record(cells); !more || !*more) return more;
  } while (is_blank_or_rule(cells) || cells == header_->names);

  const std::size_t columns = header_->names.size();
  while (cells.size() > columns && cells.back().empty()) cells.pop_back();
  if (cells.size() > columns) {
    return fail(at_line(
        line_, {.message = fmt::format(
                    "It has {} cells, but the header has {}. Put quotes around any cell that holds {:?}.",
                    cells.size(), columns, header_->delimiter)}));
  }
  cells.resize(columns);
  if (++rows_ <= kMaxRows) return true;
  return fail(ErrorCode::limit_exceeded, "",
              fmt::format("The table is over the limit of {} rows. Split it.", with_commas(kMaxRows)));
}

bool is_blank_or_rule(const Cells& cells) {
  return std::ranges::all_of(
      cells, [](const std::string& cell) { return cell.find_first_not_of("-=:+`") == std::string::npos; });
}

bool is_absent(std::string_view cell) {
  constexpr auto kWords = name_list("", "-", "\u2013", "\u2014", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN",
                                    "nan", "NAN", "None", "null", "NULL");
  return std::ranges::find(kWords, cell) != kWords.end();
}

bool is_total_row(const Cells& cells) {
  constexpr auto kWords = name_list("total", "totals", "grandtotal", "subtotal");
  const auto first = std::ranges::find_if(cells, [](const std::string& cell) { return !cell.empty(); });
  // A kernel or a layer may be named "total", but hardly "Total".
  if (first == cells.end() || ascii_lower(first->front()) == first->front() || first->size() > 12)
    return false;
  return std::ranges::find(kWords, fold_name(*first)) != kWords.end();
}

void append_csv_row(std::string& csv, std::span<const std::string> cells) {
  for (const std::string& text : cells) {
    if (&text != cells.data()) csv += ',';
    const std::string cell = guard_formulas(escape_control_chars(text));
    if (cell.find_first_of(",\"\n") == std::string::npos) {
      csv += cell;
      continue;
    }
    csv += '"';
    for (const char letter : cell) csv.append(letter == '"' ? 2 : 1, letter);
    csv += '"';
  }
  csv += '\n';
}

}  // namespace rooftile
