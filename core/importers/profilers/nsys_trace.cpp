// `nsys stats --report cuda_gpu_trace --format csv`: a row for each kernel, copy and fill.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

class GpuTraceReader {
 public:
  GpuTraceReader(TableHeader header, CaptureBuilder& builder)
      : header_(std::move(header)), builder_(&builder) {
    for (std::size_t i = 0; i < header_.keys.size(); ++i)
      header_.keys[i] = column_key(split_unit(header_.names[i]).name);
  }

  Result<void> operator()(const Cells& row) const {
    const auto start_s = seconds_at(row, "start");
    const auto duration_s = seconds_at(row, "duration");
    if (!start_s || !duration_s) return fail(start_s ? duration_s.error() : start_s.error());
    const std::int64_t start_ns = std::llround(std::min(*start_s * 1e9, 0x1p62));
    const std::size_t gpu = gpu_of(text_at(row, "device"));
    if (!count_at(row, "grdx")) {
      builder_->add_transfer(gpu, start_ns, *duration_s);
      return {};
    }
    const auto side = [&](std::string_view key) { return count_at(row, key).value_or(1); };
    builder_->add(
        {.name = text_at(row, "name"),
         .gpu = gpu,
         .geometry = {{side("grdx"), side("grdy"), side("grdz")}, {side("blkx"), side("blky"), side("blkz")}},
         .resources = {.registers = count_at(row, "regtrd")},
         .total_s = *duration_s,
         .start_ns = start_ns});
    return {};
  }

 private:
  [[nodiscard]] std::string_view text_at(const Cells& row, std::string_view key) const {
    return cell_at(row, find_column(header_, {key}));
  }

  [[nodiscard]] std::optional<std::int64_t> count_at(const Cells& row, std::string_view key) const {
    return count_of_cell(text_at(row, key), header_.numbers);
  }

  [[nodiscard]] Result<double> seconds_at(const Cells& row, std::string_view key) const {
    const std::string_view name = text_at(header_.names, key);
    return read_seconds(text_at(row, key), name, seconds_in(split_unit(name).unit).value_or(1e-9),
                        header_.numbers);
  }

  // "NVIDIA H100 80GB HBM3 (0)"
  [[nodiscard]] std::size_t gpu_of(std::string_view device) const {
    const auto [name, number] = split_unit(device);
    const std::size_t index = builder_->gpu(number.empty() ? name : number);
    builder_->describe(index).name = name;
    builder_->describe(index).vendor = Vendor::nvidia;
    return index;
  }

  TableHeader header_;
  CaptureBuilder* builder_;
};

bool is_nsys_trace_header(const TableHeader& header) {
  return find_column(header, {"grdx"}) && find_column(header, {"corrid"}) && find_column(header, {"name"});
}

Result<Imported> read_nsys_trace_file(const ImportInput& input) {
  CaptureBuilder builder(Profiler::nsight_systems, CaptureKind::trace, "Nsight Systems GPU trace");
  const auto bind = [&](const TableHeader& header) {
    return RowReader{.read = GpuTraceReader(header, builder)};
  };
  return visit_rows(input.source, input.header, bind).and_then([&](const Warnings& warnings) {
    return finish_capture(builder, warnings);
  });
}

}  // namespace

const ProfilerFormat kNsysTraceFormat{.is_header = is_nsys_trace_header, .read = read_nsys_trace_file};

}  // namespace rooftile
