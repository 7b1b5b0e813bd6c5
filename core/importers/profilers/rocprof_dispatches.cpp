// AMD's tables of dispatches: rocprof's results.csv, rocprofv3's kernel trace and counter collection, and
// rocprof-compute's pmc_perf.csv. Counters have a column each, or a row each.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/base/arithmetic.hpp"
#include "core/base/strings.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

struct DispatchColumns {
  explicit DispatchColumns(const TableHeader& header)
      : style(header.numbers),
        name(find_column(header, {"kernelname"})),
        id(find_column(header, {"dispatchid", "index"})),
        correlation(find_column(header, {"correlationid"})),
        process(find_column(header, {"processid"})),
        gpu(find_column(header, {"gpuid", "agentid"})),
        start(find_column(header, {"starttimestamp", "beginns", "startns"})),
        end(find_column(header, {"endtimestamp", "endns"})),
        duration(find_column(header, {"durationns"})),
        lds(find_column(header, {"ldsblocksize", "groupsegmentsize", "ldsperworkgroup", "lds"})),
        scratch(find_column(header, {"scratchsize", "privatesegmentsize", "scratchperworkitem", "scr"})),
        vgprs(find_column(header, {"vgprcount", "archvgpr", "vgpr"})),
        accumulators(find_column(header, {"accumvgprcount", "accumvgpr"})),
        counter_name(find_column(header, {"countername"})),
        counter_value(find_column(header, {"countervalue"})),
        grid{find_column(header, {"gridsizex", "gridsize", "grd"}), find_column(header, {"gridsizey"}),
             find_column(header, {"gridsizez"})},
        block{find_column(header, {"workgroupsizex", "workgroupsize", "wgr"}),
              find_column(header, {"workgroupsizey"}), find_column(header, {"workgroupsizez"})} {}

  NumberStyle style;
  ColumnIndex name, id, correlation, process, gpu, start, end, duration, lds, scratch, vgprs, accumulators;
  ColumnIndex counter_name, counter_value;
  std::array<ColumnIndex, 3> grid, block;
};

// The columns that add up to each counter: its total, or failing that, those of every instance.
using CounterColumns = std::map<AmdCounter, std::vector<std::size_t>>;

CounterColumns counter_columns(const Cells& names) {
  CounterColumns totals;
  CounterColumns instances;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto counter = find_amd_counter(names[i]);
    if (counter && names[i].ends_with(']')) instances[*counter].push_back(i);
    if (counter && !names[i].ends_with(']')) totals.try_emplace(*counter, 1, i);
  }
  totals.merge(instances);
  return totals;
}

bool is_counter_column(std::string_view name) {
  const std::string block = fold_name(name.substr(0, name.find_first_of("_ ")));
  return is_listed(block, "counter sq sqc tcc tcp ta td spi cpc cpf grbm gl2c gpubusy") ||
         find_amd_counter(name);
}

// A spreadsheet saves a long number as it shows it: "1.23457E+15".
bool is_rounded(std::string_view timestamp) { return contains(timestamp, "E+") && timestamp.size() < 16; }

// Workloads hold medians of timestamps, with fractions.
Result<void> read_times(AmdDispatch& dispatch, const DispatchColumns& columns, const Cells& row) {
  const std::string_view start = cell_at(row, columns.start);
  const std::string_view end = cell_at(row, columns.end);
  if (is_absent(start) || is_absent(end)) {
    if (const auto ns = count_of_cell(cell_at(row, columns.duration), columns.style))
      dispatch.seconds = static_cast<double>(*ns) / 1e9;
    return {};
  }
  const auto first = read_amount(start, "The start", columns.style);
  const auto last = read_amount(end, "The end", columns.style);
  if (!first || !last) return fail(first ? last.error() : first.error());
  if (*last < *first) return fail(ErrorCode::bad_input, "", "It ends before it starts.");
  // Past 2^53, a double drops nanoseconds.
  const auto exact_first = parse_integer(start, "", columns.style);
  const auto exact_last = parse_integer(end, "", columns.style);
  const double ns =
      exact_first && exact_last ? static_cast<double>(*exact_last - *exact_first) : *last - *first;
  if (*last > 0 && !is_rounded(start)) {
    dispatch.start_ns = exact_first.value_or(std::llround(std::min(*first, 0x1p62)));
    dispatch.seconds = ns / 1e9;
  } else if (const auto given = count_of_cell(cell_at(row, columns.duration), columns.style); given > 0) {
    dispatch.seconds = static_cast<double>(given.value_or(0)) / 1e9;
  }
  return {};
}

// These tools count a grid in threads.
void read_dispatch_launch(AmdDispatch& dispatch, const DispatchColumns& columns, const Cells& row) {
  const auto count = [&](ColumnIndex column) { return count_of_cell(cell_at(row, column), columns.style); };
  for (std::size_t i = 0; i < 3 && count(columns.grid[0]) > 0 && count(columns.block[0]) > 0; ++i) {
    const std::int64_t threads = std::max<std::int64_t>(count(columns.block[i]).value_or(1), 1);
    dispatch.geometry.block[i] = threads;
    dispatch.geometry.grid[i] =
        ceil_div(std::max<std::int64_t>(count(columns.grid[i]).value_or(1), 1), threads);
  }
  dispatch.resources = {.shared_bytes = count(columns.lds), .spill_bytes = count(columns.scratch)};
  if (const auto vgprs = count(columns.vgprs))
    dispatch.resources.registers = *vgprs + count(columns.accumulators).value_or(0);
}

class DispatchReader {
 public:
  explicit DispatchReader(const TableHeader& header) {
    if (find_column(header, {"agentid"})) table_.profiler = Profiler::rocprofv3;
    for (const std::string& name : header.names) {
      if (is_counter_column(name)) table_.counter_names.insert(name);
    }
    if (!table_.counter_names.empty() || !DispatchColumns(header).start) table_.kind = CaptureKind::counters;
  }

  Result<void> read_row(const DispatchColumns& columns, const CounterColumns& counters, const Cells& row) {
    if (cell_at(row, columns.name).empty()) return fail(ErrorCode::bad_input, "", "It names no kernel.");
    if (columns.counter_name) return read_counter_row(columns, row);
    return add_dispatch(columns, row).map([&] {
      for (const auto& [counter, places] : counters) {
        double sum = 0;
        for (const std::size_t place : places) sum += real_of(row[place], columns.style).value_or(kNotKnown);
        if (sum >= 0) table_.dispatches.back().add_count({counter, sum});
      }
    });
  }

  Result<Imported> finish(Warnings warnings) {
    if (table_.dispatches.empty()) return fail(no_kernels_error(warnings));
    if (!std::ranges::is_sorted(table_.dispatches, {}, &AmdDispatch::id))
      std::ranges::stable_sort(table_.dispatches, {}, &AmdDispatch::id);
    const auto untimed =
        std::ranges::count_if(table_.dispatches, [](const auto& one) { return std::isnan(one.seconds); });
    table_.warnings = std::move(warnings);
    if (untimed > 0 && !rounded_start_.empty()) {
      table_.warnings.push_back(
          fmt::format("A spreadsheet has rounded the timestamps, as in {}, which leaves {} without a time. "
                      "Give the file as the profiler wrote it.",
                      quote(rounded_start_), count_of(untimed, "kernel call")));
    } else {
      warn_of_untimed(table_);
    }
    return std::move(table_);
  }

 private:
  Result<void> read_counter_row(const DispatchColumns& columns, const Cells& row) {
    const std::string_view name = cell_at(row, columns.counter_name);
    std::string key = fmt::format("{} {} {} {}", cell_at(row, columns.process), cell_at(row, columns.gpu),
                                  columns.id ? cell_at(row, columns.id) : cell_at(row, columns.start),
                                  place_in(table_.names, names_, cell_at(row, columns.name)));
    if (!places_.contains(key)) {
      if (auto added = add_dispatch(columns, row); !added) return added;
      places_.emplace(key, table_.dispatches.size() - 1);
    }
    AmdDispatch& dispatch = table_.dispatches[places_[key]];
    if (!table_.counter_names.contains(name)) table_.counter_names.emplace(name);
    // Rows that follow one another are a counter's instances. One that comes later is from another pass.
    key += split_unit(name).name;
    const bool is_instance = key == last_added_;
    last_added_.clear();
    const auto counter = find_amd_counter(name);
    const auto value = counter ? real_of(cell_at(row, columns.counter_value), columns.style) : std::nullopt;
    if (!counter || !value || *value < 0) return {};
    if (is_instance) dispatch.counts.back().value += *value;
    if (is_instance || dispatch.add_count({*counter, *value})) last_added_ = std::move(key);
    return {};
  }

  Result<void> add_dispatch(const DispatchColumns& columns, const Cells& row) {
    AmdDispatch dispatch{.id = count_of_cell(cell_at(row, columns.id), columns.style).value_or(0)};
    if (auto timed = read_times(dispatch, columns, row); !timed) return timed;
    if (const auto start = cell_at(row, columns.start); rounded_start_.empty() && is_rounded(start))
      rounded_start_ = start;
    read_dispatch_launch(dispatch, columns, row);
    dispatch.correlation = count_of_cell(cell_at(row, columns.correlation), columns.style).value_or(0);
    std::string_view gpu = cell_at(row, columns.gpu);
    gpu.remove_prefix(gpu.rfind(' ') + 1);  // "Agent 2"
    const auto number = count_of_cell(gpu, columns.style);
    dispatch.gpu = place_in(table_.gpus, gpus_, number ? std::to_string(*number) : std::string(gpu));
    dispatch.name = place_in(table_.names, names_, cell_at(row, columns.name));
    table_.dispatches.push_back(std::move(dispatch));
    return {};
  }

  AmdDispatches table_;
  TextPlaces names_;
  TextPlaces gpus_;
  std::unordered_map<std::string, std::size_t> places_;
  std::string last_added_;
  std::string rounded_start_;  // The first.
};

bool is_rocprof_dispatches_header(const TableHeader& header) {
  if (!find_column(header, {"kernelname"})) return false;
  const DispatchColumns columns(header);
  return (columns.id && (columns.gpu || columns.grid[0])) || (columns.start && columns.end) ||
         columns.duration || (columns.counter_name && columns.counter_value);
}

Result<Imported> read_rocprof_dispatches_file(const ImportInput& input) {
  DispatchReader reader(input.header);
  const auto bind = [&](const TableHeader& header) {
    return RowReader{.read = [&reader, columns = DispatchColumns(header),
                              counters = counter_columns(header.names)](const Cells& row) {
      return reader.read_row(columns, counters, row);
    }};
  };
  return visit_rows(input.source, input.header, bind).and_then([&](Warnings warnings) {
    return reader.finish(std::move(warnings));
  });
}

}  // namespace

const ProfilerFormat kRocprofDispatchesFormat{.is_header = is_rocprof_dispatches_header,
                                              .read = read_rocprof_dispatches_file};

}  // namespace rooftile
