// `ncu --csv --page raw`: a column for each metric, a row of units, and a row for each launch.
#include <algorithm>
#include <utility>
#include <vector>

#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/nsight_launch.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

ColumnIndex kernel_column(const TableHeader& header) {
  return find_column(header, {"kernelname", "demangledname", "functionname"});
}

class RawReader {
 public:
  RawReader(const TableHeader& header, CaptureBuilder& builder)
      : names_(header.names), kernel_(kernel_column(header)), builder_(&builder) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      std::string key = column_key(split_unit(names_[i]).name);
      if (NsightLaunch::is_identity(key)) identity_.emplace_back(i, std::move(key));
    }
    bind_units({});
  }

  Result<void> operator()(const Cells& row) {
    if (cell_at(row, kernel_).empty()) {
      bind_units(row);
      return {};
    }
    NsightLaunch launch;
    for (const auto& [column, key] : identity_) launch.set_identity(key, row[column]);
    for (const auto& [column, field] : fields_) launch.set(field, numbers_.read(row[column]));
    launch.add_to(*builder_);
    return {};
  }

 private:
  void bind_units(const Cells& units) {
    fields_.clear();
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (NsightLaunch::is_identity(column_key(split_unit(names_[i]).name))) continue;
      if (const auto field = find_nsight_field(names_[i], cell_at(units, i))) fields_.emplace_back(i, *field);
    }
  }

  Cells names_;
  ColumnIndex kernel_;
  CaptureBuilder* builder_;
  NsightNumbers numbers_;
  std::vector<std::pair<std::size_t, std::string>> identity_;
  std::vector<std::pair<std::size_t, NsightField>> fields_;
};

bool is_nsight_raw_csv_header(const TableHeader& header) {
  if (!kernel_column(header)) return false;
  const auto is_metric = [](const std::string& name) {
    return (has_folded(name, "__") || name.ends_with(']')) && find_nsight_field(name, "");
  };
  return (find_column(header, {"processname"}) && find_column(header, {"hostname"})) ||
         std::ranges::any_of(header.names, is_metric);
}

Result<Imported> read_nsight_raw_csv_file(const ImportInput& input) {
  CaptureBuilder builder(Profiler::nsight_compute, CaptureKind::counters, "Nsight Compute raw CSV");
  const auto bind = [&](const TableHeader& header) { return RowReader{.read = RawReader(header, builder)}; };
  return visit_rows(input.source, input.header, bind).and_then([&](const Warnings& warnings) {
    return finish_capture(builder, warnings);
  });
}

}  // namespace

const ProfilerFormat kNsightRawFormat{.is_header = is_nsight_raw_csv_header,
                                      .read = read_nsight_raw_csv_file};

}  // namespace rooftile
