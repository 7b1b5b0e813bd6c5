#include "core/importers/timings/case_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/io/table_rows.hpp"
#include "core/ops/gemm/pins.hpp"

namespace rooftile {
namespace {

// The most particular comes first: every one of these has m, n and k.
constexpr std::array kTimingFormats{&kCutlassProfilerFormat, &kPlainTableFormat};

// Each with the format of its rows.
constexpr std::array<std::pair<const CaseLog*, const CaseFormat*>, 3> kTimingLogs{
    {{&kCutlassConsoleLog, &kCutlassProfilerFormat},
     {&kInductorLog, &kPlainTableFormat},
     {&kTritonCacheLog, &kPlainTableFormat}}};

std::optional<CaseTable> recognise_log(std::string_view opening) {
  for (const auto& [log, format] : kTimingLogs) {
    if (log->recognises(opening)) return CaseTable{.format = format, .header = log->header(), .log = log};
  }
  return std::nullopt;
}

// A log holds what it holds, so a record that cannot be read is set aside, and nobody is asked to mend it.
Result<void> visit_logged_cases(TextSource& source, const CaseTable& table, RowDefaults defaults,
                                const Gpu& gpu, RowNotes& notes, const CaseVisitor& visit) {
  defaults.column_major = {};
  const auto read_case = table.format->make_reader(table.header, defaults, gpu);
  if (!read_case) return fail(read_case.error());
  const auto set_error_aside = [](const Error& error) { return set_aside(error.message).value(); };
  std::int64_t rows = 0;
  const auto take = [&](LogRow& row) -> Result<void> {
    if (++rows > kMaxRows) {
      return fail(ErrorCode::limit_exceeded, "",
                  fmt::format("The log is over the limit of {} rows. Split it.", with_commas(kMaxRows)));
    }
    auto read = row.fault.empty() ? (*read_case)(row.cells).map_error(set_error_aside) : set_aside(row.fault);
    if (read) read->seconds = read->seconds.map_error(set_error_aside);
    if (read && !read->conversion.empty()) notes.add(row.line, "converted", read->conversion);
    if (read && !row.assumption.empty()) notes.add(row.line, "read on an assumption", row.assumption);
    return visit(row.cells, read, row.line).map_error([&](const Error& error) {
      return at_line(row.line, error);
    });
  };
  const std::string key = defaults.autotune_key.value_or("");
  return table.log->visit_rows(source, {.key = key}, take);
}

Result<void> move_to_columns(Cells& row, const TableHeader& from, const TableHeader& to) {
  Cells moved(to.names.size());
  for (std::size_t column = 0; column < row.size(); ++column) {
    const auto place = to.find(from.names[column]);
    if (!place || !moved[*place].empty()) {
      return fail(
          at_line(from.line, {.message = fmt::format("This header has the column {}, which the first lacks. "
                                                     "Give each table as a file of its own.",
                                                     quote(from.names[column]))}));
    }
    moved[*place] = std::move(row[column]);
  }
  row = std::move(moved);
  return {};
}

}  // namespace

void RowDefaults::add_fields(FieldTable& table) {
  table.group = "Table";
  table.add_switch("column_major", column_major, "The rows are column-major BLAS calls: swap m and n");
  table.add("autotune_key", text_value(autotune_key), "NAMES",
            "What the numbers in the key of Triton's autotuner are (default m,n,k)");
  const std::size_t first = table.rows.size();
  gemm.add_fields(table);
  for (RequestField& field : std::span(table.rows).subspan(first)) field.group = "Where a row does not say";
}

Result<void> RowDefaults::check(const Gpu& gpu) const {
  ProblemArgs any_size = gemm.problem;
  any_size.m = any_size.n = any_size.k = make_arg<std::int64_t>(1);
  const auto problem = any_size.problem(gpu);
  // Types that do not go together here may go with those of the rows.
  if (problem || problem.error().code == ErrorCode::unsupported_type) return {};
  return fail(problem.error());
}

Result<RankRequest> RowDefaults::request_of(const GemmArgs& row, const Gpu& gpu) const {
  auto stated = row.problem.problem(gpu);
  // The option is for those rows that have something to quantise.
  if (!stated && stated.error().field == "quantises_a" && gemm.problem.quantises_a.value_or(false)) {
    ProblemArgs unquantised = row.problem;
    unquantised.quantises_a = {};
    stated = unquantised.problem(gpu);
  }
  return stated.map([&](const Problem& problem) {
    return RankRequest{.problem = problem,
                       .family = row.kernel.family_for(gpu, problem),
                       .model = model.value_or(ModelKind::physical),
                       .kernel = row.kernel.options()};
  });
}

Result<CaseTable> recognise_cases(std::string_view opening) {
  if (auto log = recognise_log(opening)) return *std::move(log);
  for (const CaseFormat* format : kTimingFormats) {
    if (auto header = find_table(opening, format->is_header))
      return CaseTable{.format = format, .header = *std::move(header)};
  }
  if (is_triton_log(opening)) {
    return fail(
        ErrorCode::unknown_format, "",
        "This is a Triton autotune log, which names the winning configs and gives no kernel's time. Run "
        "with TRITON_CACHE_AUTOTUNING=1, and give the files in which Triton then keeps every config's "
        "time: `cat ~/.triton/cache/*/KERNEL.autotune.json > timings.json`.");
  }
  const std::string_view text = trim(opening);
  return fail(
      ErrorCode::unknown_format, "",
      fmt::format("{}. Give a CSV file with a header such as m,n,k,block_m,block_n,block_k,time_us, the "
                  "CUTLASS profiler's output, or an autotune log of TorchInductor's.",
                  text.empty() ? "The file is empty"
                               : fmt::format("No header names the columns m, n and k; the first line is {}",
                                             quote(text.substr(0, text.find('\n'))))));
}

Result<CaseTable> find_cases(TextSource& source) {
  auto table = recognise_cases(source.opening());
  for (std::string line; !table && !source.opening().empty();) {
    // A line that the opening cuts is left for the next.
    const auto lines = std::max<std::ptrdiff_t>(std::ranges::count(source.opening(), '\n'), 1);
    bool more = true;
    for (std::ptrdiff_t i = 0; i < lines && more; ++i) more = source.next_line(line).value_or(false);
    if (!more || !source.reopen()) break;
    if (auto log = recognise_log(source.opening())) table = *std::move(log);
  }
  return table;
}

Result<void> visit_cases(TextSource& source, const CaseTable& table, const RowDefaults& defaults,
                         const Gpu& gpu, RowNotes& notes, const CaseVisitor& visit, LaterHeaders later) {
  if (table.log != nullptr) return visit_logged_cases(source, table, defaults, gpu, notes, visit);
  TableHeader header = table.header;
  auto read_case = table.format->make_reader(header, defaults, gpu);
  if (!read_case) return fail(read_case.error());
  return visit_table(source, table.header, [&](const TableHeader& above, TableRow& row) -> Result<void> {
    if (row.misfit.empty() && (above.line != header.line || above.names.size() != header.names.size())) {
      header = above;
      read_case = table.format->make_reader(header, defaults, gpu);
      if (!read_case) return fail(read_case.error());
    }
    header.numbers = above.numbers;
    // Cells past the last column would be lost from `score`'s output.
    if (!row.misfit.empty() && row.given > above.names.size())
      return fail(at_line(row.line, {.message = row.misfit}));
    const std::string_view why = is_total_row(row.cells) ? kTotalRowReason : row.misfit;
    const auto read = why.empty() ? (*read_case)(row.cells) : set_aside(std::string(why));
    if (read && !read->conversion.empty()) notes.add(row.line, "converted", read->conversion);
    if (read && row.lacks_remarks) notes.add(row.line, "short", kLacksRemarks);
    if (later == LaterHeaders::first_columns && above.keys != table.header.keys) {
      if (auto moved = move_to_columns(row.cells, above, table.header); !moved) return moved;
    }
    return visit(row.cells, read, row.line).map_error([&](const Error& error) {
      return at_line(row.line, error);
    });
  });
}

tl::unexpected<Error> set_aside(std::string why) {
  return fail(ErrorCode::unsupported_type, "", std::move(why));
}

Result<double> read_time(std::string_view cell, std::string_view column, double unit_s, NumberStyle style) {
  // A spreadsheet's error, such as #DIV/0!, is a failed run too.
  const auto time = is_absent(cell) || cell.starts_with('#') ? 0.0 : parse_real(cell, column, style);
  if (!time) return fail(time.error());
  if (*time == 0 || !std::isfinite(*time))
    return set_aside(fmt::format("{} is empty, zero or infinite.", column));
  const double seconds = *time * unit_s;
  constexpr double kShortestS = 1e-12;
  constexpr double kLongestS = 1e9;
  if (seconds >= kShortestS && seconds <= kLongestS) return seconds;
  return fail(ErrorCode::bad_input, std::string(column),
              fmt::format("{} is {}, which no run can take. Leave it empty for a run that failed.", column,
                          quote(cell)));
}

Result<void> read_parameter(Pins& pins, Parameter parameter, std::string_view cell, NumberStyle style) {
  if (is_absent(cell)) return {};
  if (field_of(parameter) == nullptr) return set_parameter(pins, parameter, cell);
  const auto value = parse_integer(cell, name_of(parameter), style);
  if (!value) return fail(value.error());
  return set_parameter(pins, parameter, std::to_string(*value));
}

Problem transposed(Problem problem) {
  std::swap(problem.m, problem.n);
  if (problem.layout == Layout::rr || problem.layout == Layout::cc) {
    problem.layout = problem.layout == Layout::rr ? Layout::cc : Layout::rr;
  }
  return problem;
}

}  // namespace rooftile
