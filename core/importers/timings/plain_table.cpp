// Our own table: a column for each setting of the problem, each parameter of the config, and the time.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/commands/rank/request.hpp"
#include "core/importers/timings/case_table.hpp"
#include "core/ops/gemm/pins.hpp"

namespace rooftile {
namespace {

// A column named for another setting, such as `model` or `device`, is the user's own and passes through.
constexpr std::array kRowSettings{Setting::m,
                                  Setting::n,
                                  Setting::k,
                                  Setting::dtype,
                                  Setting::b_dtype,
                                  Setting::acc_dtype,
                                  Setting::out_dtype,
                                  Setting::layout,
                                  Setting::batch,
                                  Setting::groups,
                                  Setting::scales,
                                  Setting::accumulate,
                                  Setting::family,
                                  Setting::triton_release,
                                  Setting::form,
                                  Setting::divisible_by_16,
                                  Setting::reserved_shared_bytes};

constexpr std::array<std::pair<std::string_view, double>, 4> kTimeColumns{
    {{"time_us", 1e-6}, {"time_ms", 1e-3}, {"time_ns", 1e-9}, {"time_s", 1}}};

struct Columns {
  std::map<Setting, std::size_t> settings;
  std::map<Parameter, std::size_t> parameters;
  std::optional<std::size_t> time;
  double time_unit_s = 0;
};

bool is_header(const TableHeader& header) { return header.has("m") && header.has("n") && header.has("k"); }

Result<Columns> find_columns(const TableHeader& header) {
  Columns columns;
  for (std::size_t column = 0; column < header.keys.size(); ++column) {
    const std::string& key = header.keys[column];
    std::size_t first = column;
    const auto setting = find_name<Setting>(key == "adtype" ? "dtype" : key);
    if (setting && std::ranges::count(kRowSettings, *setting) > 0) {
      first = columns.settings.emplace(*setting, column).first->second;
    } else if (const auto parameter = parse_parameter(key)) {
      first = columns.parameters.emplace(*parameter, column).first->second;
    }
    if (first != column) {
      return fail(at_line(
          header.line, {.message = fmt::format("The columns {} and {} mean the same. Rename or remove one.",
                                               quote(header.names[first]), quote(header.names[column]))}));
    }
  }
  for (const auto& [name, unit_s] : kTimeColumns) {
    if (columns.time) break;
    columns.time = header.find(name);
    columns.time_unit_s = unit_s;
  }
  if (columns.time && std::ranges::count(header.keys, header.keys[*columns.time]) > 1) {
    return fail(
        at_line(header.line, {.message = fmt::format("Two columns are named {}. Rename or remove one.",
                                                     quote(header.names[*columns.time]))}));
  }
  return columns;
}

// In a BLAS call, a transposed operand is a row-major one.
Result<void> read_blas_layout(std::string& layout, bool column_major) {
  std::string letters = fold_name(layout);
  if (letters.size() != 2 || letters.find_first_not_of("nt") != std::string::npos) return {};
  if (!column_major) {
    return fail(
        ErrorCode::bad_input, "layout",
        fmt::format("The layout {} is that of a column-major BLAS call. Give --column-major, or write rc, "
                    "rr, cr or cc for a row-major problem.",
                    quote(layout)));
  }
  for (char& letter : letters) letter = letter == 't' ? 'r' : 'c';
  layout = letters;
  return {};
}

void transpose(TableCase& read) {
  read.request.problem = transposed(read.request.problem);
  std::swap(read.config.block_m, read.config.block_n);
  std::swap(read.config.cluster_m, read.config.cluster_n);
  std::swap(read.config.instruction.m, read.config.instruction.n);
  read.conversion = "They are column-major, so m and n were swapped, and the tiles with them.";
}

struct PlainReader {
  const TableHeader* header;
  const Settings* defaults;
  const Gpu* gpu;
  Columns columns;
  bool column_major;

  Result<TableCase> operator()(const Cells& row) const {
    Settings settings = *defaults;
    for (const auto& [setting, column] : columns.settings) {
      if (!is_absent(row[column])) settings[setting] = row[column];
    }
    std::ranges::replace(settings[Setting::triton_release], ',',
                         '.');  // A spreadsheet takes 3.6 for a number.
    if (const auto known = read_blas_layout(settings[Setting::layout], column_major); !known)
      return fail(known.error());
    const auto request = read_rank_request(settings, *gpu, header->numbers);
    if (!request) return fail(request.error());

    Pins pins;
    for (const auto& [parameter, column] : columns.parameters) {
      if (const auto set = read_parameter(pins, parameter, row[column], header->numbers); !set)
        return fail(set.error());
    }
    TableCase read{.request = *request, .config = pins.values, .seconds = read_seconds(row)};
    if (column_major) transpose(read);
    return read;
  }

  [[nodiscard]] Result<double> read_seconds(const Cells& row) const {
    if (!columns.time) {
      return fail(ErrorCode::bad_input, "time_us",
                  "There is no column of measured times. Add time_us, or time_ms.");
    }
    return read_time(row[*columns.time], header->names[*columns.time], columns.time_unit_s, header->numbers);
  }
};

Result<CaseReader> make_reader(const TableHeader& header, const Settings& defaults, const Gpu& gpu) {
  SettingsReader read(defaults);
  const auto column_major = read.finish(read.boolean(Setting::column_major).value_or(false));
  if (!column_major) return fail(column_major.error());
  auto columns = find_columns(header);
  if (!columns) return fail(columns.error());
  return PlainReader{.header = &header,
                     .defaults = &defaults,
                     .gpu = &gpu,
                     .columns = *std::move(columns),
                     .column_major = *column_major};
}

}  // namespace

const CaseFormat kPlainTableFormat{.name = "table", .is_header = is_header, .make_reader = make_reader};

}  // namespace rooftile
