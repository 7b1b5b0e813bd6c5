#include "core/bridge/layout_table.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/importers/shapes/fields.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::bridge {
namespace {

bool has_layout_column(const TableHeader& header) {
  const shapes::FieldColumns columns(header.names);
  return columns.has_sizes() && columns.has(shapes::Field::layout);
}

// The orders of A, B and C: "rcr".
bool is_ck_layout(std::string_view layout) {
  const std::string letters = fold_name(layout);
  return letters.size() == 3 && letters.find_first_not_of("rc") == std::string::npos;
}

// What the reader of any table makes of the header: its format, its notes or its fault.
Result<ShapeFile> read_header_alone(std::string_view opening, const TableHeader& header) {
  std::string_view rows = opening;
  for (std::int64_t line = 0; line < header.line; ++line) take_line(rows);
  opening.remove_suffix(rows.size());
  return TextSource::open(memory_source(opening)).and_then([](TextSource source) {
    return shapes::read_table(source, {}, [](std::int64_t /*line*/, const Result<GemmRecord>& /*record*/) {
      return Result<void>();
    });
  });
}

// A record does not keep how its layout was spelt, so the choice is made from the cells.
Result<void> read_rows(TextSource& source, const TableHeader& header, bool column_major,
                       const RecordSink& sink) {
  const shapes::FieldColumns columns(header.names);
  TableReader reader(source, header);
  for (Cells row;; row.clear()) {
    const auto more = reader.next_row(row);
    const bool overlong =
        !more && more.error().code == ErrorCode::bad_input && row.size() > header.names.size();
    if (!more && !overlong) return fail(more.error());
    if (more && !*more) return {};
    const auto read = [&]() -> Result<GemmRecord> {
      if (is_total_row(row)) return shapes::skip(std::string(kTotalRowReason));
      if (overlong)
        return shapes::skip(
            fmt::format("It has {} cells, but the header has {}.", row.size(), header.names.size()));
      const shapes::Fields fields = columns.fields_of(row);
      return read_record(fields, column_major || is_ck_layout(fields[shapes::Field::layout]), header.numbers);
    };
    if (auto taken = sink(reader.line(), read()); !taken) return taken;
  }
}

}  // namespace

Result<ShapeFile> import_sweep_shapes(TextSource& source, const ShapeOptions& options,
                                      const RecordSink& sink) {
  const auto header = find_header(source.opening(), has_layout_column);
  if (!header || shapes::is_cutlass(source.opening()) || !shapes::is_table(source.opening()))
    return import_shapes(source, options, sink);
  return read_header_alone(source.opening(), *header).and_then([&](const ShapeFile& file) {
    return read_rows(source, *header, options.column_major, sink).map([&] { return file; });
  });
}

}  // namespace rooftile::bridge
