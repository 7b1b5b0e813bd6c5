// A table with a row for each GEMM: a plain one of M, N and K, or a run sheet of BLAS calls.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"
#include "core/importers/shapes/expert_cells.hpp"
#include "core/importers/shapes/fields.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/io/table_rows.hpp"

namespace rooftile::shapes {
namespace {

bool is_shape_table_header(const TableHeader& header) {
  const FieldColumns columns(header.names);
  // Words that only mention a shape are a title.
  return columns.has_sizes() &&
         (header.delimiter != kSpaced || columns.places().size() > 1 || !columns.order().empty());
}

// One with a column for the kernel's tile, or for its number in a library, is a tuner's.
bool lists_trials(const TableHeader& header) {
  return std::ranges::any_of(
      name_list("block_m", "block_size_m", "tile_m", "solidx", "solution_index", "kernel"),
      [&](std::string_view name) { return header.has(name); });
}

// The columns that change the answer, and whose names leave room for doubt.
std::vector<std::string> column_notes(const TableHeader& header, const FieldColumns& columns,
                                      const Cells& row) {
  std::vector<std::string> notes;
  bool has_time = false;
  for (const auto& [field, column] : columns.places()) {
    const std::string& key = header.keys[column];
    has_time = has_time || (field >= Field::time_s && field <= Field::time_ns);
    if (field == Field::batch && key != "batch" && key != "batchcount" && opens_with_number(row[column]))
      notes.push_back(
          fmt::format("The column {} is taken as the GEMMs in a batch.", quote(header.names[column])));
    if (field == Field::shape && columns.order().empty() && !columns.has(Field::m) &&
        !contains(row[column], "x"))
      notes.push_back(
          fmt::format("The column {} is taken as M, N and K, in that order.", quote(header.names[column])));
  }
  for (const std::string_view name : {"time", "latency", "duration", "runtime"}) {
    if (has_time || !header.has(name)) continue;
    notes.push_back(
        fmt::format("The column \"{0}\" has no unit, so it is not used. Rename it {0}_us or {0}_ms.", name));
  }
  return notes;
}

Result<void> check_sizes_named_once(const TableHeader& header, const FieldColumns& columns) {
  std::set<Field> seen;
  for (const auto& [field, column] : columns.places()) {
    if (field > Field::k || seen.insert(field).second) continue;
    return fail(
        at_line(header.line, {.message = fmt::format("Two columns are named {}. Rename or remove one.",
                                                     quote(header.names[column]))}));
  }
  return {};
}

// The orders of A, B and C: "rcr".
bool is_ck_layout(std::string_view layout) {
  const std::string letters = fold_name(layout);
  return letters.size() == 3 && letters.find_first_not_of("rc") == std::string::npos;
}

// The layer of a row that `workload` wrote for one of the experts' GEMMs; null for any other row.
Result<std::shared_ptr<const ExpertGemm>> read_expert_row(const TableHeader& header, const Cells& row) {
  const auto cell = [&](std::string_view name) {
    const auto column =
        static_cast<std::size_t>(std::ranges::find(header.keys, column_key(name)) - header.keys.begin());
    return column < std::min(row.size(), header.keys.size()) ? row[column] : std::string();
  };
  return read_expert_cells(cell, header.numbers);
}

// The rows under one header.
struct ShapeRows {
  ShapeRows(const TableHeader& header, const ShapeOptions& options)
      : columns(header.names),
        line(header.line),
        width(header.names.size()),
        trials(lists_trials(header)),
        has_layers(header.has("top_k")),
        // A run sheet's row is a BLAS call even where its transposes are blank.
        column_major(options.column_major || (columns.has(Field::trans_a) && !columns.has(Field::layout))),
        ck_layouts_are_blas(options.ck_layouts_are_blas) {}

  [[nodiscard]] bool are_under(const TableHeader& header) const {
    return line == header.line && width == header.names.size();
  }

  [[nodiscard]] Result<GemmRecord> read(const TableRow& row, NumberStyle style) const {
    if (is_total_row(row.cells)) return skip(std::string(kTotalRowReason));
    if (!row.misfit.empty()) return skip(row.misfit);
    const Fields fields = columns.fields_of(row.cells);
    auto record = read_record(
        fields, column_major || (ck_layouts_are_blas && is_ck_layout(fields[Field::layout])), style);
    if (record) record->is_trial = trials;
    return record;
  }

  FieldColumns columns;
  std::int64_t line;
  std::size_t width;
  bool trials;
  bool has_layers;
  bool column_major;
  bool ck_layouts_are_blas;
};

// A table among a log's lines. It ends at the first that is no row of it.
class TableInLogReader : public LogReader {
 public:
  bool read(std::string_view line, std::int64_t number, LogRecords& /*found*/) override {
    // Most lines cannot be a header, and splitting each of them would be slow.
    const auto is_lone_k = [&](std::size_t at) {
      return contains(",;\t| xX", line.substr(at - 1, 1)) &&
             (at + 1 == line.size() || !is_letter(line[at + 1]) || line[at + 1] == 'x');
    };
    std::size_t at = line.find_first_of("kK", 1);
    while (at != std::string_view::npos && !is_lone_k(at)) at = line.find_first_of("kK", at + 1);
    auto header = at == std::string_view::npos ? std::nullopt : header_in(line, is_shape_table_header);
    if (!header) return false;
    header->line = line_ = number;
    table_.emplace(*std::move(header));
    rows_.reset();
    return true;
  }

  bool resume(std::string_view line, LogRecords& found) override {
    const auto taken = table_->take(line, ++line_, false);
    if (taken != TableRows::Line::row) return taken == TableRows::Line::other && !trim(line).empty();
    const TableRow& row = table_->row();
    const auto is_number = [](const std::string& cell) { return parse_real(cell, "").has_value(); };
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(row.cells, is_number));
    if (!row.misfit.empty() && (numbers < 2 || 2 * numbers <= row.given)) return false;
    const auto followed = table_->follow_numbers();
    const bool is_first = !rows_ || !rows_->are_under(table_->header());
    if (is_first) rows_.emplace(table_->header(), ShapeOptions{});
    auto record = followed.and_then([&] { return rows_->read(row, table_->header().numbers); });
    if (record && row.lacks_remarks) record = skip("It has fewer cells than its header.");
    // Without a first row, the header was only a line that mentions m, n and k.
    if (!record && is_first && numbers < 3) return false;
    found.push_back({.line = line_, .record = std::move(record)});
    return true;
  }

 private:
  std::optional<TableRows> table_;
  std::optional<ShapeRows> rows_;
  std::int64_t line_ = 0;
};

}  // namespace

std::unique_ptr<LogReader> table_in_log_reader() { return std::make_unique<TableInLogReader>(); }

bool is_table(std::string_view opening) {
  const auto header = find_table(opening, is_shape_table_header);
  if (!header) return false;
  // Sizes alone, such as "m n k", head a list, whose lines may be written in any of its ways.
  if (header->delimiter == kSpaced && std::ranges::all_of(header->keys, is_count_column) && is_list(opening))
    return false;
  // What stands above a table is its title, unless it is a log's records.
  std::string_view rest = opening;
  for (std::int64_t line = 1; line < header->line; ++line) take_until(rest, "\n");
  if (is_log(opening.substr(0, opening.size() - rest.size()))) return false;
  // A benchmark's output changes its header as it goes, and has other lines between the rows.
  if (std::ranges::any_of(header->keys, is_blas_rate_column) && !header->has("id_csv_entry"))
    return !is_log(opening);
  // A log may hold ", m, n, k," too, as in a function's parameters.
  bool has_row = false;
  auto source = TextSource::open(memory_source(opening));
  const auto read = source.and_then([&](TextSource& text) {
    return read_table(text, {}, [&](std::int64_t /*line*/, const Result<GemmRecord>& record) -> Result<void> {
      has_row = record.has_value();
      if (has_row) return skip("One row is enough.");
      return {};
    });
  });
  return has_row || !is_log(opening);
}

Result<ShapeFile> read_table(TextSource& source, const ShapeOptions& options, const RecordSink& sink) {
  const auto first = find_table(source.opening(), is_shape_table_header);
  if (!first) return fail(ErrorCode::unknown_format, "", "No header names the columns m, n and k.");
  ShapeRows rows(*first, options);
  if (const auto once = check_sizes_named_once(*first, rows.columns); !once) return fail(once.error());
  ShapeFile file{.format = rows.columns.has(Field::trans_a) ? "run_sheet" : "table"};
  bool is_noted = false;
  std::vector<std::int64_t> short_lines;
  const auto visited = visit_table(source, *first, [&](const TableHeader& header, const TableRow& row) {
    if (!rows.are_under(header)) {
      rows = ShapeRows(header, options);
      is_noted = false;
      if (auto once = check_sizes_named_once(header, rows.columns); !once) return once;
    }
    auto record = rows.read(row, header.numbers);
    if (record && rows.has_layers) {
      record = read_expert_row(header, row.cells).map([&](std::shared_ptr<const ExpertGemm> experts) {
        record->experts = std::move(experts);
        return *record;
      });
    }
    if (record && !std::exchange(is_noted, true)) {
      for (std::string& note : column_notes(header, rows.columns, row.cells))
        add_once(file.notes, std::move(note));
    }
    if (record && row.lacks_remarks) short_lines.push_back(row.line);
    return sink(row.line, record);
  });
  if (!short_lines.empty()) {
    file.warnings.push_back(fmt::format("{} short, from line {} on. {}",
                                        count_of(std::ssize(short_lines), "row"), short_lines.front(),
                                        kLacksRemarks));
  }
  return visited.map([&] { return file; });
}

}  // namespace rooftile::shapes
