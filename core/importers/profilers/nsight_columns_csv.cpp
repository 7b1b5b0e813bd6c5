// What Nsight Compute's window exports: a row for each metric, with its name and then a value for each
// launch.
#include <algorithm>
#include <string>
#include <vector>

#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/nsight_launch.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kMaxLaunches = 10'000;

// It has no header, so the row of kernel names stands in for one.
bool is_name_row(const TableHeader& row) {
  return is_listed(row.keys[0], "functionname demangledname") && row.keys.size() <= kMaxLaunches;
}

bool recognises_nsight_columns_csv(std::string_view opening) {
  return has_folded(opening, "__") && has_folded(opening, " name") && find_header(opening, is_name_row);
}

class ColumnsReader {
 public:
  void read_row(const Cells& row) {
    const std::string key = column_key(split_unit(row[0]).name);
    if (key == "id") flush();
    const bool is_identity = NsightLaunch::is_identity(key);
    const auto field = is_identity ? std::nullopt : find_nsight_field(row[0], "");
    if (!is_identity && !field) return;
    launches_.resize(std::clamp(row.size() - 1, launches_.size(), kMaxLaunches));
    for (std::size_t i = 0; i + 1 < row.size() && i < launches_.size(); ++i) {
      if (field) launches_[i].set(*field, numbers_.read(row[i + 1]));
      if (is_identity) launches_[i].set_identity(key, row[i + 1]);
    }
  }

  CaptureBuilder& flush() {
    for (const NsightLaunch& launch : launches_) launch.add_to(builder_);
    launches_.clear();
    return builder_;
  }

 private:
  CaptureBuilder builder_{Profiler::nsight_compute, CaptureKind::counters,
                          "Nsight Compute two-column export"};
  NsightNumbers numbers_;
  std::vector<NsightLaunch> launches_;
};

Result<Imported> read_nsight_columns_csv_file(const ImportInput& input) {
  TextSource& source = input.source;
  const char delimiter = find_header(source.opening(), is_name_row).value_or(TableHeader{}).delimiter;
  ColumnsReader reader;
  Warnings warnings;
  Cells row;
  const auto read_line = [&](const std::string& line) {
    if (split_record(line, delimiter, row) && row.size() > 1) {
      reader.read_row(row);
    } else if (source.line_unfinished()) {
      warnings.push_back(cut_off_warning(source.line_number()));
    }
  };
  return visit_lines(source, read_line).and_then([&] { return finish_capture(reader.flush(), warnings); });
}

}  // namespace

const ProfilerFormat kNsightColumnsFormat{.recognises = recognises_nsight_columns_csv,
                                          .read = read_nsight_columns_csv_file};

}  // namespace rooftile
