// Cells are told by their form and not by their place, since a paste may lose the padding. The columns are
// those of `_build_table` in torch/autograd/profiler_util.py.
#include "core/importers/profilers/key_averages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/base/strings.hpp"
#include "core/importers/profilers/rows.hpp"
#include "core/importers/profilers/torch_gemms.hpp"
#include "core/importers/row_notes.hpp"

namespace rooftile {
namespace {

using AveragesWords = std::span<const std::string_view>;

constexpr std::string_view kAveragesPadding = " \t|";
constexpr std::size_t kMostAveragesColumns = 32;

struct AveragesColumn {
  enum class Kind : std::uint8_t { share, time, mean_time, memory, calls, node };
  Kind kind = Kind::time;
  bool is_self = false;
  bool is_of_gpu = false;
};

struct AveragesHeader {
  char delimiter = ' ';                 // Another if a spreadsheet saved it.
  std::vector<AveragesColumn> columns;  // Those between the name and the shapes.
  bool has_overloads = false;
  bool has_shapes = false;
  bool has_stacks = false;
  bool has_flops = false;

  [[nodiscard]] bool has_gpu_time(bool self) const {
    return std::ranges::any_of(columns, [&](const AveragesColumn& column) {
      return column.kind == AveragesColumn::Kind::time && column.is_of_gpu && column.is_self == self;
    });
  }
};

std::string with_spaces(std::string_view line, char delimiter) {
  Cells cells;
  if (delimiter == ' ' || !split_record(line, delimiter, cells)) return std::string(line);
  return fmt::format("{}", fmt::join(cells, "  "));
}

// Takes the words of `phrase`, which is in lower case, if they come next.
bool take_phrase(AveragesWords& words, std::string_view phrase) {
  const std::vector<std::string_view> wanted = words_of(phrase);
  const auto same = [](std::string_view word, std::string_view lower) { return ascii_lower(word) == lower; };
  if (words.size() < wanted.size() || !std::ranges::equal(words.first(wanted.size()), wanted, same))
    return false;
  words = words.subspan(wanted.size());
  return true;
}

// "Self CUDA %", "XPU total", "CPU time avg", "Self CPU Mem". The device's name is the back end's own.
std::optional<AveragesColumn> take_averages_column(AveragesWords& words) {
  using enum AveragesColumn::Kind;
  AveragesColumn column{.is_self = take_phrase(words, "self")};
  if (words.empty()) return std::nullopt;
  column.is_of_gpu = ascii_lower(words.front()) != "cpu";
  words = words.subspan(1);
  if (take_phrase(words, "time avg")) {
    column.kind = mean_time;
  } else if (take_phrase(words, "mem")) {
    column.kind = memory;
  } else if (!take_phrase(words, "total") && !column.is_self) {
    return std::nullopt;
  }
  if (take_phrase(words, "%")) column.kind = share;
  return column;
}

std::optional<AveragesHeader> averages_header_of(AveragesWords words) {
  AveragesHeader header;
  if (!take_phrase(words, "name")) return std::nullopt;
  header.has_overloads = take_phrase(words, "overload name");
  while (!take_phrase(words, "# of calls") && !take_phrase(words, "number of calls")) {
    const auto column = take_averages_column(words);
    if (!column || header.columns.size() == kMostAveragesColumns) return std::nullopt;
    header.columns.push_back(*column);
  }
  if (header.columns.empty()) return std::nullopt;
  header.columns.push_back({.kind = AveragesColumn::Kind::calls});
  if (take_phrase(words, "node id")) header.columns.push_back({.kind = AveragesColumn::Kind::node});
  header.has_shapes = take_phrase(words, "input shapes");
  header.has_stacks = take_phrase(words, "source location");
  header.has_flops = !words.empty();
  return header;
}

std::optional<AveragesHeader> read_averages_header(std::string_view line) {
  if (!has_folded(line, "calls") || !has_folded(line, "self")) return std::nullopt;
  for (const char delimiter : std::string_view(" ,;")) {
    const std::string spaced = with_spaces(line, delimiter);
    if (auto header = averages_header_of(words_of(spaced, kAveragesPadding))) {
      header->delimiter = delimiter;
      return header;
    }
  }
  return std::nullopt;
}

// "1.200ms". Its unit is never left out.
std::optional<double> averages_time(std::string_view word) {
  if (!word.ends_with('s') || !is_digit(word.front())) return std::nullopt;
  const auto seconds = read_seconds(word, "", 1, {});
  return seconds ? std::optional(*seconds) : std::nullopt;
}

// A share of nothing is "NaN", and an asynchronous call's is a bare 0. A spreadsheet may have changed the
// mark.
std::optional<double> averages_share(std::string_view word, bool may_be_bare) {
  if (has_folded(word, "nan") && word.size() <= 4) return 0;
  if (!word.ends_with('%')) return may_be_bare && word == "0" ? std::optional(0.0) : std::nullopt;
  const NumberStyle style{.decimal_mark = contains(word, ".") ? '.' : ','};
  const auto percent = real_of(word, style);
  return percent ? std::optional(*percent / 100) : std::nullopt;
}

struct AveragesCells {
  AveragesRow row;
  double gpu_share = 0;
  double implied_calls = 0;  // A total over its mean.
  AveragesWords rest;
};

std::optional<double> take_averages_cell(AveragesColumn::Kind kind, bool is_first, AveragesWords& words) {
  using enum AveragesColumn::Kind;
  if (words.size() < (kind == memory ? 2U : 1U)) return std::nullopt;
  const std::string_view word = words.front();
  const bool has_unit = kind == memory && is_listed(ascii_lower(words[1]), "b kb mb gb tb");
  words = words.subspan(kind == memory ? 2 : 1);
  if (kind == share) return averages_share(word, !is_first);
  if (kind == time || kind == mean_time) return averages_time(word);
  if (kind == memory) return has_unit ? real_of(word) : std::nullopt;
  if (kind == node) return real_of(word);
  const auto count = count_of_cell(word, {.certain = false});
  return count > 0 ? std::optional(static_cast<double>(count.value_or(0))) : std::nullopt;
}

std::optional<AveragesCells> match_averages_cells(const AveragesHeader& header, AveragesWords words) {
  using enum AveragesColumn::Kind;
  AveragesCells cells;
  AveragesRow& row = cells.row;
  double total_s = 0;
  for (const AveragesColumn& column : header.columns) {
    const auto value = take_averages_cell(column.kind, &column == header.columns.data(), words);
    if (!value) return std::nullopt;
    if (column.kind == calls) row.calls = static_cast<std::int64_t>(*value);
    if (column.kind > mean_time) continue;
    if (!column.is_of_gpu && *value > 0) row.ran_on_host = true;
    if (column.kind == share && column.is_of_gpu && column.is_self) cells.gpu_share = *value;
    if (column.kind == mean_time && *value > 0) cells.implied_calls = total_s / *value;
    if (column.kind != time) continue;
    if (!column.is_self) total_s = *value;
    if (column.is_of_gpu) (column.is_self ? row.self_gpu_s : row.gpu_s) = *value;
    if (!column.is_of_gpu && column.is_self) row.self_cpu_s = *value;
  }
  cells.rest = words;
  return cells;
}

// The column cuts a long list anywhere, even inside a number.
std::string whole_shapes(std::string_view text) {
  std::size_t whole = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size() && (is_digit(text[at]) || contains("[], ", text.substr(at, 1)));
       ++at) {
    if (text[at] == '[') ++depth;
    if (text[at] == ']' && --depth == 0) return std::string(text.substr(0, at + 1));
    if (text[at] == ']' && depth == 1) whole = at + 1;
  }
  return whole == 0 ? "[]" : std::string(text.substr(0, whole)) + "]";
}

// A name may hold spaces and numbers, so it ends where the cells begin to fit.
std::optional<AveragesCells> split_averages_row(const AveragesHeader& header, std::string_view line,
                                                AveragesWords words) {
  const auto place_of = [&](std::string_view word) {
    return static_cast<std::size_t>(word.data() - line.data());
  };
  for (std::size_t first = 1; first < words.size(); ++first) {
    auto cells = match_averages_cells(header, words.subspan(first));
    if (!cells) continue;
    const std::string_view last = words[first - 1];
    const bool has_more = header.has_shapes || header.has_stacks || header.has_flops;
    if (first > 1 && (averages_time(last) || averages_share(last, false))) return std::nullopt;
    if (cells->rest.empty() ? header.has_shapes : !has_more) return std::nullopt;
    std::string_view name = line.substr(0, place_of(last) + last.size()).substr(place_of(words.front()));
    if (header.has_overloads) name = name.substr(0, name.find("  "));
    cells->row.name = name;
    // A table of too few columns, or in too coarse a unit, may show no host time for an operator.
    if (name.starts_with("aten::")) cells->row.ran_on_host = true;
    if (!header.has_shapes) return cells;
    if (!cells->rest.front().starts_with('[')) return std::nullopt;
    cells->row.shapes = whole_shapes(line.substr(place_of(cells->rest.front())));
    return cells;
  }
  return std::nullopt;
}

class AveragesReader {
 public:
  void read_line(std::string_view text, std::int64_t number) {
    if (auto header = read_averages_header(text)) return open_table(*std::move(header), number);
    if (file_.tables.empty()) return;
    const std::string line = with_spaces(text, header_.delimiter);
    const std::vector<std::string_view> words = words_of(line, kAveragesPadding);
    if (words.empty() || read_footer(words) || !is_open_) return;
    if (line.find_first_not_of("-=:+ \t|") == std::string::npos) {
      is_open_ = table().rows.empty();
    } else if (auto cells = split_averages_row(header_, line, words)) {
      add_row(*std::move(cells), number);
    } else if (is_damaged_row(words)) {
      notes_.add(number, "left out",
                 "Its cells do not match the header's columns, as when a line is wrapped or cut off.");
    }
  }

  Result<AveragesFile> finish() && {
    if (file_.tables.empty())
      return fail(ErrorCode::unknown_format, "", "No header is that of PyTorch's key_averages().");
    close_table();
    for (std::string& sentence : notes_.sentences()) file_.warnings.push_back(std::move(sentence));
    return std::move(file_);
  }

 private:
  AveragesTable& table() { return file_.tables.back(); }

  void open_table(AveragesHeader header, std::int64_t number) {
    if (!file_.tables.empty()) close_table();
    header_ = std::move(header);
    file_.tables.push_back({.line = number,
                            .has_gpu_times = header_.has_gpu_time(false) || header_.has_gpu_time(true),
                            .has_self_gpu_times = header_.has_gpu_time(true),
                            .has_shapes = header_.has_shapes});
    is_open_ = true;
    last_is_cut_ = false;
    largest_share_ = 0;
  }

  // Without its footer, the largest share tells the whole.
  void close_table() {
    if (!table().all_gpu_s && largest_share_ > 0) table().all_gpu_s = implied_gpu_s_;
    if (!is_open_ || !last_is_cut_) return;
    file_.warnings.push_back(cut_off_warning(table().rows.back().line));
    table().rows.pop_back();
  }

  void add_row(AveragesCells cells, std::int64_t number) {
    // A cut inside the count leaves a tenth of it at most.
    last_is_cut_ = cells.rest.empty() && cells.implied_calls > 5 * static_cast<double>(cells.row.calls);
    if (cells.gpu_share > largest_share_) {
      largest_share_ = cells.gpu_share;
      implied_gpu_s_ = cells.row.self_gpu_s / cells.gpu_share;
    }
    cells.row.line = number;
    table().rows.push_back(std::move(cells.row));
  }

  // "Self CUDA time total: 10.000ms", which before PyTorch 1.8 lacks its first word.
  bool read_footer(AveragesWords words) {
    take_phrase(words, "self");
    if (words.size() < 3) return false;
    const bool is_of_cpu = ascii_lower(words.front()) == "cpu";
    words = words.subspan(1);
    if (!take_phrase(words, "time total:")) return false;
    std::optional<double>& total_s = is_of_cpu ? table().all_cpu_s : table().all_gpu_s;
    if (!total_s && !words.empty()) total_s = averages_time(words.front());
    is_open_ = false;
    return true;
  }

  // The further frames of a stack have lines of their own.
  [[nodiscard]] bool is_damaged_row(AveragesWords words) const {
    return std::ranges::any_of(words, [&](std::string_view word) {
      if (!header_.has_stacks) return std::ranges::any_of(word, is_digit);
      return averages_time(word) || averages_share(word, false);
    });
  }

  AveragesFile file_;
  AveragesHeader header_;
  RowNotes notes_;
  bool is_open_ = false;  // Between a header and the rule under its rows.
  bool last_is_cut_ = false;
  double largest_share_ = 0;
  double implied_gpu_s_ = 0;
};

}  // namespace

Result<Problem> AveragesRow::problem() const {
  const ParsedJson json = parse_json_documents(shapes);
  return operator_problem(name, {.dims = json.fault ? JsonValue() : json.first()}).map_error([](Error error) {
    if (error.field.empty())
      error.message = "Its shapes are absent or cut short. Give table() a larger max_shapes_column_width.";
    return error;
  });
}

bool AveragesTable::may_lack_host_rows() const {
  constexpr double kAllButRounding = 0.999;
  double listed_s = 0;
  for (const AveragesRow& row : rows) listed_s += row.self_cpu_s;
  return !all_cpu_s || listed_s < kAllButRounding * *all_cpu_s;
}

bool is_key_averages(std::string_view opening) {
  std::string plain(opening);
  make_plain(plain);
  for (std::string_view rest = plain; !rest.empty();) {
    if (read_averages_header(take_line(rest))) return true;
  }
  return false;
}

Result<AveragesFile> read_key_averages(TextSource& source) {
  AveragesReader reader;
  const auto read_line = [&](const std::string& line) { reader.read_line(line, source.line_number()); };
  return visit_lines(source, read_line).and_then([&] { return std::move(reader).finish(); });
}

const AveragesTable& choose_table(AveragesFile& file, double (*worth)(const AveragesTable& table)) {
  const AveragesTable* chosen = &file.tables.front();
  double most = 0;
  for (const AveragesTable& table : file.tables) {
    const bool is_same_profile = table.all_cpu_s == chosen->all_cpu_s && table.all_gpu_s == chosen->all_gpu_s;
    if (const double own = worth(table); own > most && (most == 0 || is_same_profile)) {
      chosen = &table;
      most = own;
    }
  }
  if (file.tables.size() > 1) {
    file.warnings.push_back(fmt::format("It holds {} tables, which may overlap. The one at line {} is read.",
                                        file.tables.size(), chosen->line));
  }
  return *chosen;
}

}  // namespace rooftile
