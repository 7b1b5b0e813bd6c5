// Tables whose rows each hold a problem, a config and perhaps a measured time. A format is a file and a line
// of the list in case_table.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/importers/row_notes.hpp"
#include "core/importers/timings/case_log.hpp"
#include "core/io/table.hpp"
#include "core/ops/gemm/args.hpp"
#include "core/ops/library_op.hpp"
#include "rooftile/ops/moe/layer.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile {

// What fills a table's absent cells.
struct RowDefaults {
  GemmArgs gemm;
  Arg<bool> column_major;
  Arg<std::string> autotune_key;
  Arg<ModelKind> model;  // Only a command that predicts with one model has its field.

  void add_fields(FieldTable& table);

  // So that a fault in them is not blamed on a row.
  [[nodiscard]] Result<void> check(const Gpu& gpu) const;

  // For a row whose cells were laid over `gemm`.
  [[nodiscard]] Result<RankRequest> request_of(const GemmArgs& row, const Gpu& gpu) const;
};

struct TableCase {
  RankRequest request;
  std::optional<MoeRequest> moe;  // Of a row whose `op` is moe, in place of `request`.
  std::optional<LibraryOp> op;    // The same for attention and all_reduce.
  Config config;                  // Zeros where the row gives none.
  // An `unsupported_type` error here, or in place of the case, sets the row aside. Any other stops the
  // reading.
  Result<double> seconds;
  std::string_view conversion;  // A sentence in static storage, if the row was changed to our conventions.
};

using CaseReader = std::function<Result<TableCase>(const Cells& row)>;

struct CaseFormat {
  std::string_view name;
  bool (*is_header)(const TableHeader& header);
  // `defaults` fill what a row leaves out. All three must outlive the reader.
  Result<CaseReader> (*make_reader)(const TableHeader& header, const RowDefaults& defaults, const Gpu& gpu);
};

extern const CaseFormat kCutlassProfilerFormat;
extern const CaseFormat kPlainTableFormat;

struct CaseTable {
  const CaseFormat* format = nullptr;
  TableHeader header;
  const CaseLog* log = nullptr;  // What makes the rows, if the file is no table itself.

  [[nodiscard]] std::string_view name() const { return log != nullptr ? log->name : format->name; }
};

Result<CaseTable> recognise_cases(std::string_view opening);

// The same, but it goes on past the opening, since a program may log much else first.
Result<CaseTable> find_cases(TextSource& source);

// Calls `visit` on each row in order, and puts the line's number in front of any error that it returns.
using CaseVisitor = std::function<Result<void>(Cells& row, const Result<TableCase>& read, std::int64_t line)>;
// With `first_columns`, a row under a later header comes in the order of the first, which must have its
// columns.
enum class LaterHeaders : std::uint8_t { any, first_columns };
Result<void> visit_cases(TextSource& source, const CaseTable& table, const RowDefaults& defaults,
                         const Gpu& gpu, RowNotes& notes, const CaseVisitor& visit,
                         LaterHeaders later = LaterHeaders::any);

// For the formats' readers.

// The error that sets a row aside. `why` is a sentence.
tl::unexpected<Error> set_aside(std::string why);

// A time in units of `unit_s`. One that is empty, zero or not finite sets the row aside, as a failed run
// leaves those.
Result<double> read_time(std::string_view cell, std::string_view column, double unit_s, NumberStyle style);

// Sets a parameter from a cell, unless it is absent.
Result<void> read_parameter(Pins& pins, Parameter parameter, std::string_view cell, NumberStyle style);

// The row-major problem that a problem with a column-major C is: C^T = B^T A^T. The types stay in place,
// since what the scales mean depends on them: swap those before the problem is made.
Problem transposed(Problem problem);

}  // namespace rooftile
