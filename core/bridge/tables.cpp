// The readers of a sweep's tables: its index, the driver's results and the merged results.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/bridge/sweep_files.hpp"
#include "core/io/table_rows.hpp"

namespace rooftile::bridge {
namespace {

// Typed cells. It keeps the first fault, so that a row can be read straight through and checked once.
class Row {
 public:
  Row(const TableHeader& header, const TableRow& row) : header_(&header), cells_(&row.cells) {
    if (!row.misfit.empty()) fault = {.message = row.misfit};
  }

  [[nodiscard]] std::string text(std::string_view column) const {
    // As written first, since dtype and d_type have one key.
    const Cells& names = header_->names;
    if (const auto exact = std::ranges::find(names, column); exact != names.end())
      return (*cells_)[static_cast<std::size_t>(exact - names.begin())];
    const auto place = header_->find(column);
    return place ? (*cells_)[*place] : "";
  }
  std::int64_t integer(std::string_view column) {
    return keep(parse_integer(text(column), column, header_->numbers));
  }
  double real(std::string_view column) { return keep(parse_real(text(column), column, header_->numbers)); }
  bool boolean(std::string_view column) { return keep(parse_boolean(text(column), column)); }
  Sizes sizes() { return {.m = integer("M"), .n = integer("N"), .k = integer("K")}; }

  template <NamedEnum Enum>
  Enum name(const std::string& column) {
    return keep(parse_name<Enum>(text(column), column));
  }

  template <class T>
  T keep(const Result<T>& value) {
    if (!value && !fault) fault = value.error();
    return value.value_or(T{});
  }

  std::optional<Error> fault;

 private:
  const TableHeader* header_;
  const Cells* cells_;
};

// Gives `read` each row but a total. The first fault ends the reading.
template <class Read>
Result<void> read_rows(TextSource& source, const TableHeader& header, Read read) {
  return visit_table(source, header, [&](const TableHeader& above, const TableRow& given) -> Result<void> {
    if (is_total_row(given.cells)) return {};
    Row row(above, given);
    read(row);
    if (row.fault) return fail(at_line(given.line, *row.fault));
    return {};
  });
}

// Every error names the file.
template <class Read>
auto read_table_file(const InputFile& file, Read read) {
  return file.open_text().and_then(read).map_error([&](const Error& error) { return file.blame(error); });
}

Shape read_shape(Row& row) {
  Shape shape{.status = row.name<Status>("status")};
  for (const Label label : all_of<Label>()) shape.labels[label] = row.text(name_of(label));
  shape.sizes = row.sizes();
  if (!shape.runnable()) return shape;
  shape.group = {.type = row.name<Type>("dtype"), .order = row.name<Order>("layout")};
  row.keep(validate(make_problem(shape.sizes.m, shape.sizes.n, shape.sizes.k, DType::bf16)).map([] {
    return true;
  }));
  return shape;
}

Result<void> check_indices(std::span<const Shape> shapes) {
  std::map<Group, std::vector<std::int64_t>> groups;
  for (const Shape& shape : shapes) {
    if (shape.runnable()) groups[shape.group].push_back(shape.problem_idx);
  }
  for (auto& [group, indices] : groups) {
    std::ranges::sort(indices);
    if (indices.front() == 0 && indices.back() == std::ssize(indices) - 1 &&
        std::ranges::adjacent_find(indices) == indices.end())
      continue;
    return fail(
        ErrorCode::bad_input, "",
        fmt::format("problem_idx does not count the {} of {} from 0, once each. Export the sheet again.",
                    count_of(std::ssize(indices), "row"), group.name()));
  }
  return {};
}

Result<std::vector<Shape>> read_shapes(TextSource source) {
  const auto header = find_header(source.opening(), is_index_header);
  if (!header)
    return fail(ErrorCode::unknown_format, "",
                "It lacks the columns of a shape index. Export the sheet again.");
  std::vector<Shape> shapes;
  const auto read = read_rows(source, *header, [&](Row& row) {
    Shape& shape = shapes.emplace_back(read_shape(row));
    if (shape.runnable()) shape.problem_idx = row.integer("problem_idx");
  });
  return read.and_then([&] { return check_indices(shapes); }).map([&] { return std::move(shapes); });
}

Summary read_summary(Row& row) {
  if (is_absent(row.text("kernels_ok"))) {
    const std::string reason = row.text("likely_fail_reason");
    return {.reason =
                reason.empty() ? fmt::format("{}the file has no result for it.", kNotAttempted) : reason};
  }
  Summary summary{.attempted = true, .kernels_ran = row.integer("kernels_ok")};
  if (summary.kernels_ran == 0) return summary;
  summary.kernels_verified = row.integer("verified_count");
  if (!row.fault && (summary.kernels_verified < 0 || summary.kernels_verified > summary.kernels_ran))
    row.fault = {.message = "verified_count must be from 0 to kernels_ok."};
  if (is_absent(row.text("best_tflops"))) return summary;
  const double tflops = row.real("best_tflops");
  if (tflops > 0 && std::isfinite(tflops))
    summary.best = Trial{.kernel = row.text("working_kernel"), .tflops = tflops};
  return summary;
}

Result<Sweep> read_summaries(TextSource source) {
  const auto header = find_header(source.opening(), is_master_header);
  if (!header) {
    return fail(
        ErrorCode::unknown_format, "",
        fmt::format(
            "It lacks some columns of a {}: shape_name, dtype, layout, M, N, K, status, kernels_ok "
            "and verified_count. Give a sweep's folder here, and a sheet to `rooftile bridge export`.",
            kMasterFile));
  }
  Sweep sweep{.source = Source::master};
  const auto read = read_rows(source, *header, [&](Row& row) {
    const bool runnable = sweep.shapes.emplace_back(read_shape(row)).runnable();
    sweep.summaries.push_back(runnable ? read_summary(row) : Summary{});
  });
  return read.map([&] { return std::move(sweep); });
}

// A kernel ran if it has a rate.
void read_trial(Row& row, bool unfinished, ResultRows& rows) {
  Trial trial{.kernel = row.text("kernel"), .problem_idx = row.integer("problem_idx")};
  const Sizes sizes = row.sizes();
  const bool has_verdict = !row.text("verified").empty();
  if (unfinished && !has_verdict) row.fault = {.message = "It is cut off."};
  const bool refused = is_absent(row.text("tflops")) && (has_verdict || is_absent(row.text("latency_ms")));
  if (!refused) trial.tflops = row.real("tflops");
  if (row.fault || !(trial.tflops > 0) || !std::isfinite(trial.tflops)) return;
  if (!has_verdict)
    row.fault = {.message = "It says nothing of verification. Run the driver again with --verify."};
  trial.latency_ms = row.real("latency_ms");
  trial.verified = row.boolean("verified");
  if (!is_absent(row.text("max_rel"))) trial.max_rel = row.real("max_rel");
  if (row.fault) return;
  rows.trials.push_back(std::move(trial));
  rows.sizes.push_back(sizes);
}

Result<ResultRows> read_trials(TextSource source) {
  const auto header = find_header(source.opening(), is_results_header);
  // The driver's header stays in a buffer until its first result.
  if (!header && std::ranges::count(trim(source.opening()), '\n') == 0) return ResultRows{.cut_off = true};
  if (!header) {
    return fail(ErrorCode::unknown_format, "",
                "It lacks the columns of CK's driver: kernel, problem_idx, M, N, K, latency_ms, tflops and "
                "verified.");
  }
  ResultRows rows;
  std::optional<Error> fault;  // Only the last row may be at fault: that is a file cut off.
  const auto read =
      visit_table(source, *header, [&](const TableHeader& above, const TableRow& given) -> Result<void> {
        if (is_total_row(given.cells)) return {};
        if (fault) return fail(*fault);
        Row row(above, given);
        read_trial(row, source.line_unfinished(), rows);
        if (row.fault) fault = at_line(given.line, *row.fault);
        return {};
      });
  if (!read) return fail(read.error());
  rows.cut_off = fault.has_value();
  return rows;
}

}  // namespace

Result<Sweep> read_master(const InputFile& file) { return read_table_file(file, read_summaries); }

Result<std::vector<Shape>> read_index(const InputFile& file) { return read_table_file(file, read_shapes); }

Result<ResultRows> read_results(const InputFile& file) { return read_table_file(file, read_trials); }

}  // namespace rooftile::bridge
