// `ncu --csv`: a row for each metric of each launch, or with --print-summary, of each kernel.
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/nsight_launch.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

// A spreadsheet may have sorted the rows, so this many launches stay open to more of them.
constexpr std::size_t kMaxOpenLaunches = 10'000;

struct DetailColumns {
  explicit DetailColumns(const TableHeader& header)
      : name(find_column(header, {"metricname"})),
        unit(find_column(header, {"metricunit"})),
        value(find_column(header, {"metricvalue", "average"})),
        rule(find_column(header, {"ruledescription"})),
        kernel(find_column(header, {"kernelname", "functionname", "demangledname"})),
        keys(header.keys) {
    const bool has_ids = find_column(header, {"id"}).has_value();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const bool describes = NsightLaunch::is_identity(keys[i]);
      if (describes) identity.push_back(i);
      if (is_listed(keys[i], "id processid hostname") || i == kernel || (describes && !has_ids))
        launch_key.push_back(i);
    }
  }

  ColumnIndex name, unit, value, rule, kernel;
  Cells keys;
  std::vector<std::size_t> identity;
  std::vector<std::size_t> launch_key;  // Equal in the rows of one launch.
};

class DetailsReader {
 public:
  void read_row(const DetailColumns& columns, const Cells& row) {
    NsightLaunch& launch = launch_of(columns, row);
    if (const std::string_view rule = cell_at(row, columns.rule); !rule.empty()) launch.add_rule(rule);
    const std::string_view name = cell_at(row, columns.name);
    const std::string_view value = cell_at(row, columns.value);
    const auto number = numbers_.read(value);
    if (const auto field = find_nsight_field(name, cell_at(row, columns.unit))) launch.set(*field, number);
    if (has_folded(name, "device__attribute_display_name")) launch.set_identity("devicename", value);
  }

  CaptureBuilder& flush() {
    for (const NsightLaunch& launch : launches_) launch.add_to(builder_);
    launches_.clear();
    places_.clear();
    return builder_;
  }

 private:
  NsightLaunch& launch_of(const DetailColumns& columns, const Cells& row) {
    key_.clear();
    for (const std::size_t column : columns.launch_key) key_.append(cell_at(row, column)).append("\n");
    if (const auto known = places_.find(key_); known != places_.end()) return launches_[known->second];
    if (launches_.size() == kMaxOpenLaunches) flush();
    places_.emplace(key_, launches_.size());
    NsightLaunch& launch = launches_.emplace_back();
    for (const std::size_t column : columns.identity)
      launch.set_identity(columns.keys[column], cell_at(row, column));
    return launch;
  }

  CaptureBuilder builder_{Profiler::nsight_compute, CaptureKind::counters, "Nsight Compute details CSV"};
  NsightNumbers numbers_;
  std::deque<NsightLaunch> launches_;
  std::unordered_map<std::string, std::size_t> places_;
  std::string key_;
};

bool is_nsight_details_csv_header(const TableHeader& header) {
  if (!find_column(header, {"metricname"})) return false;
  const DetailColumns columns(header);
  return columns.value && columns.kernel;
}

Result<Imported> read_nsight_details_csv_file(const ImportInput& input) {
  DetailsReader reader;
  const auto bind = [&](const TableHeader& header) {
    reader.flush();
    const DetailColumns columns(header);
    const auto read_row = [&reader, columns](const Cells& row) -> Result<void> {
      reader.read_row(columns, row);
      return {};
    };
    return RowReader{.read = read_row, .least_cells = columns.value.value_or(0) + 1};
  };
  return visit_rows(input.source, input.header, bind).and_then([&](const Warnings& warnings) {
    return finish_capture(reader.flush(), warnings);
  });
}

}  // namespace

const ProfilerFormat kNsightDetailsFormat{.is_header = is_nsight_details_csv_header,
                                          .read = read_nsight_details_csv_file};

}  // namespace rooftile
