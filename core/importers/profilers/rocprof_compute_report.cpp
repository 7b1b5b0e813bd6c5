#include "core/importers/profilers/rocprof_compute_report.hpp"

#include <algorithm>
#include <utility>

#include "core/importers/profilers/amd_run.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kBar = "\u2502";

// Empty if the line is not a row of a table. Plain bars stand in where the report was turned into ASCII.
Cells cells_of(std::string_view line) {
  const std::string_view bar = line.starts_with(kBar) ? kBar : "|";
  Cells cells;
  if (!line.starts_with(bar)) return cells;
  line.remove_prefix(bar.size());
  for (std::size_t end = 0; (end = line.find(bar)) != std::string_view::npos;
       line.remove_prefix(end + bar.size()))
    cells.emplace_back(trim(line.substr(0, end)));
  return cells;
}

enum class ReportTable : std::uint8_t { none, kernels, dispatches, system, metrics };

ReportTable table_of(const TableHeader& header) {
  if (find_column(header, {"kernelname"})) {
    if (find_column(header, {"count"})) return ReportTable::kernels;
    return ReportTable::dispatches;
  }
  if (header.keys.size() > 1 && header.keys[1] == "info") return ReportTable::system;
  const bool has_metrics =
      header.keys.size() > 2 && is_listed(header.keys[0], "metricid index") && header.keys[1] == "metric";
  return has_metrics ? ReportTable::metrics : ReportTable::none;
}

TableHeader header_of(Cells cells) {
  TableHeader header{.names = std::move(cells)};
  for (const std::string& name : header.names) header.keys.push_back(column_key(name));
  return header;
}

// A name is wrapped at the width of its column, or at a space before that.
void continue_name(std::string& name, std::string_view piece) {
  if (name.ends_with(',') && !piece.empty()) name += ' ';
  name += piece;
}

// Rates are kept in GB/s and Gop/s, which most releases print.
double scale_of_rate(std::string_view unit) {
  const std::string key = column_key(unit);
  if (is_listed(key, "tbs tflop tflops tiop tiops")) return 1e3;
  if (is_listed(key, "mbs mflop mflops miop miops")) return 1e-3;
  if (key == "kbs") return 1e-6;
  return is_listed(key, "bs bytess") ? 1e-9 : 1;
}

class ReportReader {
 public:
  void read_line(std::string_view line, bool unfinished) {
    Cells cells = cells_of(line);
    // A table is open from its first row to its bottom border, or to a line that is not part of it.
    is_open_ = line.starts_with(kBar) || line.starts_with("\u251c") || line.starts_with("\u255e");
    // A cut inside a border's character leaves a line that is not UTF-8, and is decoded as something else.
    const bool is_drawn = !line.empty() && static_cast<unsigned char>(line[0]) >= 0x80;
    if (unfinished && is_drawn) is_open_ = !line.ends_with("\u255b");
    if (cells.size() < 2 || is_blank_or_rule(cells)) return;
    TableHeader row = header_of(std::move(cells));
    if (const ReportTable table = table_of(row); table != ReportTable::none) {
      table_ = table;
      header_ = std::move(row);
      is_comparison_ = is_comparison_ || std::ranges::count(header_.keys, "avg") > 1 ||
                       std::ranges::count(header_.keys, "count") > 1;
    } else if (row.names.size() == header_.names.size() || table_ == ReportTable::system) {
      read_row(row.names, row.keys);
    }
  }

  ComputeReport finish(const TextSource& source) {
    for (ListedKernel& kernel : report_.kernels) complete_name(kernel.name);
    if (is_open_ && !header_.names.empty()) report_.warnings.push_back(cut_off_warning(source.line_number()));
    if (is_comparison_) {
      report_.warnings.emplace_back(
          "It compares two runs, and the first is read. To compare them here, give one's folder as the "
          "baseline.");
    }
    return std::move(report_);
  }

 private:
  [[nodiscard]] std::optional<double> number(const Cells& row,
                                             std::initializer_list<std::string_view> keys) const {
    return real_of(cell_at(row, find_column(header_, keys)));
  }

  void read_row(const Cells& row, const Cells& keys) {
    if (table_ == ReportTable::system) describe_system(report_.system, keys[0], row[1]);
    if (table_ == ReportTable::metrics) read_metric(row, keys);
    if (table_ == ReportTable::kernels) read_kernel(row);
    if (table_ != ReportTable::dispatches) return;
    if (!row[0].empty() || dispatched_.empty()) dispatched_.emplace_back();
    continue_name(dispatched_.back(), cell_at(row, find_column(header_, {"kernelname"})));
    if (report_.system.gpu.key.empty())
      report_.system.gpu.key = cell_at(row, find_column(header_, {"gpuid"}));
  }

  void read_metric(const Cells& row, const Cells& keys) {
    const auto value = number(row, {"avg", "value", "mean"});
    const auto peak = number(row, {"peak"});
    if (!value && !peak) return;
    const double scale = scale_of_rate(cell_at(row, find_column(header_, {"unit"})));
    report_.metrics.try_emplace(
        row[0].substr(0, row[0].find('.')) + ":" + keys[1],
        PrintedMetric{scale * value.value_or(kNotKnown), scale * peak.value_or(kNotKnown)});
  }

  void read_kernel(const Cells& row) {
    const std::string_view name = cell_at(row, find_column(header_, {"kernelname"}));
    const auto calls = count_of_cell(cell_at(row, find_column(header_, {"count"})));
    if (!calls) {
      if (!report_.kernels.empty()) continue_name(report_.kernels.back().name, name);
      return;
    }
    ListedKernel& kernel = report_.kernels.emplace_back();
    kernel = {.name = std::string(name), .calls = *calls, .is_selected = row.back() == "*"};
    const ColumnIndex total = find_column(header_, {"sumns", "sumus", "summs", "sums"});
    if (const auto time = real_of(cell_at(row, total)))
      kernel.total_s = *time * seconds_in(split_unit(cell_at(header_.names, total)).unit).value_or(1e-9);
    if (const auto percent = number(row, {"pct", "percent"})) kernel.share = *percent / 100;
  }

  // The list of dispatches has room for more of a name than the list of kernels has.
  void complete_name(std::string& name) const {
    if (!name.ends_with("...")) return;
    const std::string start = fold_name(name);
    std::string_view whole;
    for (const std::string& other : dispatched_) {
      if (!fold_name(other).starts_with(start)) continue;
      if (!whole.empty() && whole != other) return;
      whole = other;
    }
    if (!whole.empty()) name = whole;
  }

  ComputeReport report_;
  ReportTable table_ = ReportTable::none;
  TableHeader header_;
  std::vector<std::string> dispatched_;
  bool is_comparison_ = false;
  bool is_open_ = false;
};

}  // namespace

bool is_compute_report(std::string_view opening) {
  while (!opening.empty()) {
    const ReportTable table = table_of(header_of(cells_of(trim(take_line(opening)))));
    if (table == ReportTable::kernels || table == ReportTable::metrics) return true;
  }
  return false;
}

Result<ComputeReport> read_compute_report(TextSource& source) {
  ReportReader reader;
  const auto read_line = [&](const std::string& line) {
    reader.read_line(trim(line), source.line_unfinished());
  };
  return visit_lines(source, read_line).map([&] { return reader.finish(source); });
}

}  // namespace rooftile
