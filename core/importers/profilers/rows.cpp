#include "core/importers/profilers/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/strings.hpp"
#include "core/importers/row_notes.hpp"

namespace rooftile {
namespace {

class RowWalk {
 public:
  RowWalk(TextSource& source, TableHeader header, const std::function<RowReader(const TableHeader&)>& bind)
      : source_(&source), header_(std::move(header)), bind_(&bind) {
    // A program that writes commas between cells writes points in its numbers, unless they show otherwise.
    header_.numbers.certain = header_.numbers.certain || (header_.delimiter == ',' && !header_.numbers.mixed);
    reader_ = bind(header_);
  }

  void take(const std::string& line) {
    if (source_->line_number() <= source_->lines_before_opening() + header_.line) return;
    if (open_record_.empty()) line_ = source_->line_number();
    const std::string_view record = open_record_.empty() ? line : open_record_.append("\n").append(line);
    if (split_record(record, header_.delimiter, cells_)) {
      open_record_.clear();
      take_cells();
    } else if (record.size() > kOpeningBytes) {
      open_record_.clear();
      notes_.add(line_, "left out", "A quote opens and is never closed.");
    } else if (open_record_.empty() && (line.starts_with('"') || cells_.size() > 2)) {
      open_record_ = line;  // A rule's description may hold line breaks.
    } else {
      cut_off_ = source_->line_unfinished();
    }
  }

  Warnings finish() {
    Warnings warnings = notes_.sentences();
    if (cut_off_ || !open_record_.empty()) warnings.push_back(cut_off_warning(line_));
    return warnings;
  }

 private:
  void take_cells() {
    if (is_blank_or_rule(cells_) || is_total_row(cells_) || take_header()) return;
    const std::size_t columns = header_.names.size();
    while (cells_.size() > columns && cells_.back().empty()) cells_.pop_back();
    // Rows may lack their last cells, but an unfinished one that is shorter than all before it was cut.
    const bool is_cut_short = source_->line_unfinished() && cells_.size() < fewest_cells_;
    if (is_cut_short || cells_.size() < (reader_.least_cells > 0 ? reader_.least_cells : columns)) {
      cut_off_ = source_->line_unfinished() && !cells_[0].starts_with("==");
      // A line of one or two cells is the profiler's or the program's own talk.
      if (!cut_off_ && cells_.size() > 2) notes_.add(line_, "left out", "Some cells are missing.");
    } else if (cells_.size() > columns && !rejoin_name()) {
      notes_.add(line_, "left out", "There are more cells than the header has columns.");
    } else if (const auto read = reader_.read(cells_); !read) {
      cut_off_ = source_->line_unfinished();
      if (!cut_off_) notes_.add(line_, "left out", read.error().message);
    } else {
      fewest_cells_ = std::min(fewest_cells_.value_or(columns), cells_.size());
    }
  }

  bool take_header() {
    const std::size_t first = header_.keys[0].empty() ? 1 : 0;
    if (cells_.size() < 2) return false;
    if (cells_[first] != header_.names[first] &&
        (std::ranges::any_of(cells_, opens_with_number) || shared_columns(header_, cells_) < 2))
      return false;
    header_.set_names(cells_);
    reader_ = (*bind_)(header_);
    fewest_cells_.reset();
    return true;
  }

  // Some releases leave a kernel's name unquoted, commas and all.
  bool rejoin_name() {
    const ColumnIndex name = find_column(header_, {"kernelname", "name"});
    if (!name || cells_[*name].find_first_of("(<") == std::string::npos) return false;
    const auto first = cells_.begin() + static_cast<std::ptrdiff_t>(*name);
    const auto last = first + std::ssize(cells_) - std::ssize(header_.names) + 1;
    std::string joined = fmt::format("{}", fmt::join(first, last, ", "));
    if (std::ranges::count(*first, '(') + std::ranges::count(*first, '<') <=
        std::ranges::count(*first, ')') + std::ranges::count(*first, '>'))
      return false;
    *first = std::move(joined);
    cells_.erase(first + 1, last);
    return true;
  }

  TextSource* source_;
  TableHeader header_;
  const std::function<RowReader(const TableHeader&)>* bind_;
  RowReader reader_;
  RowNotes notes_;
  Cells cells_;
  std::string open_record_;
  std::optional<std::size_t> fewest_cells_;  // Of the rows that were read under this header.
  std::int64_t line_ = 0;
  bool cut_off_ = false;
};

}  // namespace

void make_plain(std::string& text) {
  strip_terminal_codes(text);
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::size_t kept = text.find(kNoBreakSpace);
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    const bool is_space = std::string_view(text).substr(at).starts_with(kNoBreakSpace);
    const bool groups_digits =
        is_space && kept > 0 && is_digit(text[kept - 1]) && is_digit(text[at + kNoBreakSpace.size()]);
    text[kept++] = is_space && !groups_digits ? ' ' : text[at];
    if (is_space && !groups_digits) ++at;
  }
  text.resize(kept);
}

Result<void> visit_lines(TextSource& source, const std::function<void(std::string& line)>& visit) {
  for (std::string line;;) {
    const auto more = source.next_line(line);
    if (!more) return fail(more.error());
    if (!*more) return {};
    make_plain(line);
    visit(line);
  }
}

Result<Warnings> visit_rows(TextSource& source, TableHeader header,
                            const std::function<RowReader(const TableHeader& header)>& bind) {
  RowWalk walk(source, std::move(header), bind);
  return visit_lines(source, [&](const std::string& line) { walk.take(line); }).map([&] {
    return walk.finish();
  });
}

std::string cut_off_warning(std::int64_t line) {
  return fmt::format("The file is cut off at line {}. Only what was whole is counted.", line);
}

Error no_kernels_error(const Warnings& warnings) {
  return {.message = warnings.empty()
                         ? "It lists no kernels. Check that the program ran on the GPU, and profile it again."
                         : fmt::format("No kernel can be read from it. {}", fmt::join(warnings, " "))};
}

Result<Capture> finish_capture(CaptureBuilder& builder, const Warnings& warnings) {
  const auto is_cut = [](const std::string& warning) { return has_folded(warning, " is cut off "); };
  if (builder.empty() && std::ranges::none_of(warnings, is_cut)) return fail(no_kernels_error(warnings));
  for (const std::string& warning : warnings) builder.warn(warning);
  return std::move(builder).finish();
}

ColumnIndex find_column(const TableHeader& header, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const auto found = std::ranges::find(header.keys, key);
    if (found != header.keys.end()) return static_cast<std::size_t>(found - header.keys.begin());
  }
  return std::nullopt;
}

std::string_view cell_at(const Cells& row, ColumnIndex column) {
  return column && *column < row.size() ? std::string_view(row[*column]) : std::string_view();
}

std::optional<double> real_of(std::string_view cell, NumberStyle style) {
  if (cell.ends_with('%')) cell.remove_suffix(1);
  if (cell.empty()) return std::nullopt;
  const auto value = parse_real(cell, "", style);
  return value && std::isfinite(*value) ? std::optional(*value) : std::nullopt;
}

std::optional<std::int64_t> count_of_cell(std::string_view cell, NumberStyle style) {
  constexpr std::int64_t kMost = std::int64_t{1} << 53;
  if (cell.empty()) return std::nullopt;
  const auto count = parse_rounded_integer(cell, "", style);
  return count && *count >= 0 && *count <= kMost ? std::optional(*count) : std::nullopt;
}

Result<double> read_amount(std::string_view cell, std::string_view column, NumberStyle style) {
  constexpr double kMost = 1e20;
  auto value = parse_real(cell, column, style);
  if (!value || (*value >= 0 && *value <= kMost)) return value;
  return fail(ErrorCode::bad_input, std::string(column),
              fmt::format("{} is {}, which no run can give.", column, quote(cell)));
}

UnitLabel split_unit(std::string_view label) {
  const std::size_t open = label.find_last_of("([");
  if (open == std::string_view::npos || (!label.ends_with(')') && !label.ends_with(']')))
    return {.name = label};
  return {.name = trim(label.substr(0, open)), .unit = label.substr(open + 1, label.size() - open - 2)};
}

std::optional<double> seconds_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 4> kUnits{{
      {"ns nsec nsecond nanosec nanosecond nanoseconds", 1e-9},
      {"us usec usecond microsecond microseconds", 1e-6},
      {"ms msec msecond millisecond milliseconds", 1e-3},
      {"s sec second seconds", 1},
  }};
  const std::string key = column_key(unit);
  for (const auto& [spellings, seconds] : kUnits) {
    if (is_listed(key, spellings)) return seconds;
  }
  return std::nullopt;
}

Result<double> read_seconds(std::string_view cell, std::string_view column, double unit_s,
                            NumberStyle style) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  const auto own_unit_s = end < cell.size() ? seconds_in(cell.substr(end)) : std::nullopt;
  return read_amount(own_unit_s ? cell.substr(0, end) : cell, column, style).map([&](double time) {
    return time * own_unit_s.value_or(unit_s);
  });
}

std::size_t find_folded(std::string_view text, std::string_view part) {
  for (std::size_t place = 0; place + part.size() <= text.size(); ++place) {
    std::size_t same = 0;
    while (same < part.size() && ascii_lower(text[place + same]) == part[same]) ++same;
    if (same == part.size()) return place;
  }
  return std::string_view::npos;
}

bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

}  // namespace rooftile
