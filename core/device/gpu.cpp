#include "rooftile/device/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/names.hpp"

namespace rooftile {
namespace {

// Counts and on-chip sizes must leave room for 32-bit arithmetic; rates, for single precision.
constexpr double kMaxCount = 1 << 24;
constexpr double kMaxRate = 1e21;

// Reads figures, and remembers the first that is at fault.
class FigureReader {
 public:
  explicit FigureReader(const Device& device) : device_(&device) {}

  std::optional<double> optional(FigureId id, double most = kMaxRate) {
    const auto value = device_->value(id);
    if (!value || (*value >= 1 && *value <= most)) return value;
    complain(fmt::format("gives {} as {:g}. It must be from 1 to {:g}.", name_of(id), *value, most));
    return 1;
  }

  double required(FigureId id, double most = kMaxRate) {
    const auto value = optional(id, most);
    if (!value) complain(fmt::format("lacks {}, which ranking needs. Add it to the profile.", name_of(id)));
    return value.value_or(1);
  }

  int count(FigureId id) { return static_cast<int>(required(id, kMaxCount)); }

  std::optional<int> optional_count(FigureId id) {
    const auto value = optional(id, kMaxCount);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
  }

  // The families lay tiles out over a warp's lanes, in 32-bit arithmetic.
  int warp_size() {
    const int lanes = count(FigureId::warp_size);
    if (lanes != 32 && lanes != 64)
      complain(fmt::format("gives warp_size as {}. It must be 32 or 64.", lanes));
    return lanes;
  }

  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  void complain(const std::string& text) {
    if (complaint_.empty()) complaint_ = fmt::format("The profile of {} {}", device_->name, text);
  }

  const Device* device_;
  std::string complaint_;
};

void read_peaks(FigureReader& read, Gpu& gpu) {
  // A unit does a whole number of operations a cycle; rounding undoes the datasheet's own rounding.
  const auto per_cycle = [&](FigureId id) -> std::optional<double> {
    const auto peak = read.optional(id);
    if (!peak) return std::nullopt;
    return std::max(1.0, std::round(*peak / (gpu.sms * gpu.clock_hz)));
  };
  for (const DType type : all_of<DType>()) {
    if (const auto id = find_name<FigureId>(fmt::format("matrix_{}_ops_per_s", name_of(type)))) {
      gpu.matrix_ops_per_cycle[type] = per_cycle(*id);
    }
  }
  gpu.matrix_fp16_acc16_ops_per_cycle = per_cycle(FigureId::matrix_fp16_acc16_ops_per_s);
  gpu.vector_fp64_ops_per_cycle = per_cycle(FigureId::vector_fp64_ops_per_s);
  read.required(FigureId::vector_fp32_ops_per_s);
  gpu.vector_fp32_ops_per_cycle = per_cycle(FigureId::vector_fp32_ops_per_s).value_or(1);
}

}  // namespace

bool Gpu::supports(DType type) const {
  return matrix_ops_per_cycle[type] || type == DType::fp32 ||
         (type == DType::fp64 && vector_fp64_ops_per_cycle);
}

double Gpu::ops_per_cycle(DType type, DType accumulator) const {
  if (type == DType::fp16 && accumulator == DType::fp16 && matrix_fp16_acc16_ops_per_cycle) {
    return *matrix_fp16_acc16_ops_per_cycle;
  }
  const double vector = type == DType::fp64 ? vector_fp64_ops_per_cycle.value_or(vector_fp32_ops_per_cycle)
                                            : vector_fp32_ops_per_cycle;
  return std::max(matrix_ops_per_cycle[type].value_or(vector), vector);
}

Result<Gpu> describe_gpu(const Device& device) {
  if (device.is_cpu()) {
    return fail(ErrorCode::bad_input, "device",
                fmt::format("{} is a CPU, and this needs a GPU. Choose one such as h100-sxm; a CPU's profile "
                            "serves bounds and row bands.",
                            device.name));
  }
  auto arch = parse_architecture(device.arch);
  if (!arch) return fail(arch.error());

  FigureReader read(device);
  Gpu gpu;
  gpu.id = device.id;
  gpu.name = device.name;
  gpu.driver_name = device.driver_name;
  gpu.arch = *arch;
  gpu.sms = read.count(FigureId::sms);
  gpu.l2_partitions = read.optional_count(FigureId::l2_partitions).value_or(1);
  gpu.clock_hz = read.required(FigureId::clock_hz);
  gpu.power_watts = read.optional(FigureId::power_watts);
  gpu.dram_bytes = read.required(FigureId::dram_bytes);
  gpu.dram_bytes_per_s = read.required(FigureId::dram_bytes_per_s);
  gpu.l2_bytes = read.required(FigureId::l2_bytes);
  gpu.l2_bytes_per_cycle = read.required(FigureId::l2_bytes_per_cycle);
  gpu.l1_bytes_per_cycle = read.required(FigureId::l1_bytes_per_cycle);
  if (const auto bytes = read.optional(FigureId::llc_bytes)) {
    gpu.llc = Cache{.bytes = *bytes, .bytes_per_s = read.required(FigureId::llc_bytes_per_s)};
  }
  gpu.shared_bytes_per_sm = read.count(FigureId::shared_bytes_per_sm);
  gpu.shared_bytes_per_block = read.count(FigureId::shared_bytes_per_block);
  gpu.register_bytes_per_sm = read.count(FigureId::register_bytes_per_sm);
  gpu.registers_per_thread = read.count(FigureId::registers_per_thread);
  gpu.threads_per_sm = read.count(FigureId::threads_per_sm);
  gpu.threads_per_block = read.count(FigureId::threads_per_block);
  gpu.blocks_per_sm = read.count(FigureId::blocks_per_sm);
  gpu.warp_size = read.warp_size();
  gpu.max_cluster_size = read.optional_count(FigureId::max_cluster_size).value_or(1);
  gpu.cluster_groups = read.optional_count(FigureId::cluster_groups).value_or(1);
  gpu.tensor_memory_columns = read.optional_count(FigureId::tensor_memory_columns);
  read_peaks(read, gpu);
  if (!read.complaint().empty()) return fail(ErrorCode::bad_input, "device", read.complaint());
  return gpu;
}

}  // namespace rooftile
