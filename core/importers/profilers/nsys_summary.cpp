// The kernel summaries of `nsys stats`, as CSV, text or JSON. A file may hold many reports, of which one is
// read.
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/base/strings.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/nsys_reports.hpp"
#include "core/importers/row_notes.hpp"

namespace rooftile {
namespace {

constexpr char kAligned = ' ';  // In place of a delimiter, for columns that spaces line up.

struct SummaryColumns {
  char delimiter = kAligned;
  Cells keys;  // Without their units. A share is "time".
  ColumnIndex share, total, calls, name, category, grid, block;
  double unit_s = 1e-9;
  bool is_of_kernels = false;
};

// Some names of columns have spaces in them.
Cells header_words(std::string_view line) {
  Cells names;
  for (const std::string_view word : words_of(line)) {
    if (word == "|") continue;
    if (!names.empty() &&
        (word.starts_with('(') || is_listed(fold_name(names.back()), "num kernel nvtx kern") ||
         (fold_name(names.back()) == "total" && has_folded(word, "time")))) {
      names.back().append(" ").append(word);
    } else {
      names.emplace_back(word);
    }
  }
  return names;
}

std::optional<SummaryColumns> columns_of(const Cells& names, char delimiter) {
  TableHeader header;
  for (const std::string& name : names) header.keys.push_back(column_key(split_unit(name).name));
  SummaryColumns columns{
      .delimiter = delimiter,
      .keys = header.keys,
      .share = find_column(header, {"time"}),
      .total = find_column(header, {"totaltime", "total"}),
      .calls = find_column(header, {"instances", "numcalls", "calls", "count", "operations", "kerninst"}),
      .name = find_column(header, {"name", "kernelname", "operation", "range"}),
      .category = find_column(header, {"category"}),
      .grid = find_column(header, {"gridxyz"}),
      .block = find_column(header, {"blockxyz"}),
  };
  // The oldest releases have "Time(%)" and "Time (ns)".
  if (!columns.total && columns.share && cell_at(header.keys, *columns.share + 1) == "time")
    columns.total = *columns.share + 1;
  if (!columns.total || !columns.calls || !columns.name) return std::nullopt;
  if (!columns.share && !find_column(header, {"instances", "kerninst"})) return std::nullopt;
  columns.unit_s = seconds_in(split_unit(names[*columns.total]).unit).value_or(1e-9);
  columns.is_of_kernels =
      find_column(header, {"instances"}) && (columns.category || find_column(header, {"name", "kernelname"}));
  return columns;
}

std::optional<SummaryColumns> read_header(std::string_view line) {
  if (!has_folded(line, "time") || line.size() > 1024) return std::nullopt;
  Cells names;
  for (const char delimiter : std::string_view(",;\t")) {
    if (!split_record(line, delimiter, names)) continue;
    if (auto columns = columns_of(names, delimiter)) return columns;
  }
  return columns_of(header_words(line), kAligned);
}

// The name comes last and takes the rest of the line, whatever is in it. False if the cells do not fit.
bool split_row(std::string_view line, const SummaryColumns& columns, Cells& row) {
  const std::size_t count = columns.keys.size();
  if (columns.delimiter != kAligned) {
    if (!split_record(line, columns.delimiter, row) || row.size() < count) return false;
    if (row.size() > count && !row[count].empty() && columns.name != count - 1) return false;
    for (std::size_t i = count; i < row.size() && !row[i].empty(); ++i)
      row[count - 1].append(", ").append(row[i]);
    return true;
  }
  if (line.ends_with('|')) line = trim(line.substr(0, line.size() - 1));
  std::vector<std::string_view> words = words_of(line);
  std::erase(words, "|");
  row.assign(count, "");
  std::size_t next = 0;
  for (std::size_t i = 0; i + 1 < count; ++i) {
    const std::size_t end = next + (i == columns.grid || i == columns.block ? 3 : 1);
    for (; next < std::min(end, words.size()); ++next)
      row[i].append(row[i].empty() ? "" : " ").append(words[next]);
  }
  if (next >= words.size()) return false;
  row.back() = line.substr(static_cast<std::size_t>(words[next].data() - line.data()));
  return true;
}

// A cell more or less shows beside the name, which is text, and follows a statistic, which is a number.
bool is_shifted(const Cells& row, const SummaryColumns& columns) {
  const std::size_t name = *columns.name;
  if (name == 0 || name + 1 != columns.keys.size() || is_total_row(row)) return false;
  const bool follows_number =
      is_listed(columns.keys[name - 1], "avg average med min minimum max maximum stddev");
  const std::string_view first = std::string_view(row[name]).substr(0, row[name].find(' '));
  return (follows_number && !is_absent(row[name - 1]) && !opens_with_number(row[name - 1])) ||
         (first.size() < row[name].size() && (columns.delimiter == kAligned || first.ends_with(',')) &&
          real_of(strip(first, ",")));
}

// Rules and the tool's own messages stand between rows. A row opens with a number, or has every cell.
bool is_row(std::string_view line, const SummaryColumns& columns) {
  const std::size_t digit = line.find_first_of("0123456789");
  if (digit == std::string_view::npos) return false;
  if (digit == line.find_first_not_of("\"=| ")) return true;
  return columns.delimiter != kAligned &&
         std::ranges::count(line, columns.delimiter) + 1 >= std::ssize(columns.keys);
}

class SummaryReader {
 public:
  void read_line(std::string_view line, const TextSource& source) {
    if (auto header = read_header(line)) {
      open_table(*std::move(header));
    } else if (columns_ && is_row(line, *columns_)) {
      const auto added = add_row(line, *columns_, source.line_unfinished());
      if (!added && source.line_unfinished()) warnings_.push_back(cut_off_warning(source.line_number()));
      if (!added && !source.line_unfinished())
        notes_.add(source.line_number(), "left out", added.error().message);
    } else if (is_nsys_title(line)) {
      title_ = line;
      columns_.reset();
    }
  }

  Result<void> read_object(const Cells& names, const Cells& row) {
    auto columns = columns_of(names, ',');
    if (!columns) return fail(ErrorCode::bad_input, "", "It lacks a name, a total time or a count.");
    if (!chosen_) open_table(*columns);
    row_ = row;
    return chosen_ ? add_cells(*columns, false) : Result<void>();
  }

  Result<Capture> finish(const Warnings& more = {}) {
    warnings_.insert(warnings_.end(), more.begin(), more.end());
    if (!chosen_) {
      return fail(
          ErrorCode::unknown_format, "",
          "This looks like an Nsight Systems summary of API calls, copies or ranges, and not of kernels. "
          "Make that with `nsys stats --report cuda_gpu_kern_sum --format csv REPORT.nsys-rep`.");
    }
    for (std::string& sentence : notes_.sentences()) warnings_.push_back(std::move(sentence));
    return finish_capture(builder_, warnings_);
  }

 private:
  // Reports overlap, so only the first of kernels counts. Old releases tell them apart only by their titles.
  void open_table(SummaryColumns columns) {
    const bool repeats = columns_ && columns_->keys == columns.keys;
    columns_.reset();
    const bool is_of_ranges = has_folded(title_, "nvtx") || has_folded(title_, "openmp");
    if (!columns.is_of_kernels || (is_of_ranges && !has_folded(title_, "kern"))) return;
    if (chosen_ && !repeats && !builder_.empty()) {
      if (warnings_.empty())
        warnings_.emplace_back("It holds several summaries of kernels. The first is read.");
      return;
    }
    chosen_ = true;
    builder_.describe(builder_.gpu("")).vendor = Vendor::nvidia;
    if (columns.delimiter == ';') style_ = {.decimal_mark = ',', .certain = false};
    columns_ = std::move(columns);
  }

  Result<void> add_row(std::string_view line, const SummaryColumns& columns, bool unfinished) {
    if (!split_row(line, columns, row_) || is_shifted(row_, columns))
      return fail(ErrorCode::bad_input, "", "Its cells do not match the header's columns.");
    return add_cells(columns,
                     unfinished && line.ends_with(row_.back()) && columns.name == columns.keys.size() - 1);
  }

  // `ends_in_name` says that the file ends inside the row's name.
  Result<void> add_cells(const SummaryColumns& columns, bool ends_in_name) {
    if (columns.category && !has_folded(cell_at(row_, columns.category), "kernel")) return {};
    if (is_total_row(row_) || is_total_row({row_[*columns.name]})) return {};
    const std::string_view name = cell_at(row_, columns.name);
    if (name.empty() || (ends_in_name && is_broken_off(name)))
      return fail(ErrorCode::bad_input, "", "It names no kernel.");
    std::string_view share = cell_at(row_, columns.share);
    if (share.ends_with('%')) share.remove_suffix(1);
    if (const auto mark = decimal_mark_of(share)) style_ = {.decimal_mark = *mark};
    const auto seconds = read_seconds(cell_at(row_, columns.total), "Total Time", columns.unit_s, style_);
    if (!seconds) return fail(seconds.error());
    // A count has no fraction, whichever mark groups its digits.
    const std::string_view count = cell_at(row_, columns.calls);
    auto calls = count_of_cell(count, style_);
    if (!calls) calls = count_of_cell(count, {.certain = false});
    if (!calls)
      return fail(ErrorCode::bad_input, "", fmt::format("Instances is {}, not a count.", quote(count)));
    SeenLaunch launch{.name = name,
                      .geometry = {read_nsys_sides(cell_at(row_, columns.grid)),
                                   read_nsys_sides(cell_at(row_, columns.block))},
                      .calls = *calls,
                      .total_s = *seconds};
    // With categories, the printed shares count copies too.
    if (const auto percent = real_of(share, style_); percent && *percent <= 100 && !columns.category)
      launch.printed_share = *percent / 100;
    builder_.add(launch);
    constexpr double kNearlyAll = 0.95;
    listed_share_ += launch.printed_share.value_or(1);
    if (ends_in_name && listed_share_ < kNearlyAll && !name.ends_with(')')) {
      warnings_.emplace_back(
          "Its last line has no end, and its shares fall short of 100%. If it is cut off, the last kernel's "
          "name may be incomplete.");
    }
    return {};
  }

  CaptureBuilder builder_{Profiler::nsight_systems, CaptureKind::statistics, "Nsight Systems kernel summary"};
  std::optional<SummaryColumns> columns_;  // While inside the table that is read.
  std::string title_;
  NumberStyle style_;
  Cells row_;
  RowNotes notes_;
  Warnings warnings_;
  double listed_share_ = 0;
  bool chosen_ = false;
};

bool recognises_nsys_summary(std::string_view opening) {
  while (!opening.empty()) {
    if (read_header(take_line(opening))) return true;
  }
  return false;
}

Result<Imported> read_nsys_summary_file(const ImportInput& input) {
  SummaryReader reader;
  const auto read_line = [&](const std::string& line) { reader.read_line(trim(line), input.source); };
  return visit_lines(input.source, read_line).and_then([&] { return reader.finish(); });
}

// Summaries of ranges have instances too, but no column Name.
std::optional<std::int64_t> find_json_summary(std::string_view opening) {
  for (const std::string_view name : name_list("Name\"", "Category\"")) {
    if (const auto lines = find_nsys_json(opening, {"Total Time", "Instances", name})) return lines;
  }
  return find_nsys_json(opening, {"Total Time", "Time (%)"});
}

bool is_nsys_json_summary(std::string_view opening) { return find_json_summary(opening).has_value(); }

Result<Imported> read_nsys_json_summary(const ImportInput& input) {
  SummaryReader reader;
  const auto read = [&](const Cells& names, const Cells& row) { return reader.read_object(names, row); };
  return visit_nsys_json(input.source, find_json_summary(input.source.opening()).value_or(0), read)
      .and_then([&](const Warnings& warnings) { return reader.finish(warnings); });
}

}  // namespace

const ProfilerFormat kNsysJsonSummaryFormat{.recognises = is_nsys_json_summary,
                                            .read = read_nsys_json_summary};
const ProfilerFormat kNsysSummaryFormat{.recognises = recognises_nsys_summary,
                                        .read = read_nsys_summary_file};

}  // namespace rooftile
