// A table with a row for each GEMM: a plain one of M, N and K, or a run sheet of BLAS calls.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/importers/shapes/fields.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

bool is_header(const TableHeader& header) { return FieldColumns(header.names).has_sizes(); }

// One with a column for the kernel's tile, or for its number in a library, is a tuner's.
bool lists_trials(const TableHeader& header) {
  return std::ranges::any_of(
      name_list("block_m", "block_size_m", "tile_m", "solidx", "solution_index", "kernel"),
      [&](std::string_view name) { return header.has(name); });
}

// The columns that change the answer, and whose names leave room for doubt.
std::vector<std::string> column_notes(const TableHeader& header, const FieldColumns& columns) {
  std::vector<std::string> notes;
  bool has_time = false;
  for (const auto& [field, column] : columns.places()) {
    const std::string& key = header.keys[column];
    has_time = has_time || (field >= Field::time_s && field <= Field::time_ns);
    if (field == Field::batch && key != "batch" && key != "batchcount")
      notes.push_back(
          fmt::format("The column {} is taken as the GEMMs in a batch.", quote(header.names[column])));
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

}  // namespace

bool is_table(std::string_view opening) {
  const auto header = find_header(opening, is_header);
  if (!header) return false;
  // A benchmark's output changes its header as it goes, and has other lines between the rows.
  const auto is_rate = [](const std::string& key) {
    return contains(key, "blas") && key.ends_with("gflops");
  };
  if (std::ranges::any_of(header->keys, is_rate) && !header->has("id_csv_entry")) return !is_log(opening);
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
  const auto header = find_header(source.opening(), is_header);
  if (!header) return fail(ErrorCode::unknown_format, "", "No header names the columns m, n and k.");
  const FieldColumns columns(header->names);
  if (const auto once = check_sizes_named_once(*header, columns); !once) return fail(once.error());
  const bool trials = lists_trials(*header);
  // A run sheet's row is a BLAS call even where its transposes are blank.
  const bool column_major =
      options.column_major || (columns.has(Field::trans_a) && !columns.has(Field::layout));
  TableReader reader(source, *header);
  for (Cells row;;) {
    const auto more = reader.next_row(row);
    // A row with too many cells is only that row's fault. One with a stray quote has swallowed others.
    const bool overlong =
        !more && more.error().code == ErrorCode::bad_input && row.size() > header->names.size();
    if (!more && !overlong) return fail(more.error());
    if (more && !*more) break;
    auto record =
        overlong
            ? skip(fmt::format("It has {} cells, but the header has {}.", row.size(), header->names.size()))
            : read_record(columns.fields_of(row), column_major, header->numbers);
    if (is_total_row(row)) record = skip(std::string(kTotalRowReason));
    if (record) record->is_trial = trials;
    if (const auto taken = sink(reader.line(), record); !taken) return fail(taken.error());
    row.clear();
  }
  return ShapeFile{.format = columns.has(Field::trans_a) ? "run_sheet" : "table",
                   .notes = column_notes(*header, columns)};
}

}  // namespace rooftile::shapes
