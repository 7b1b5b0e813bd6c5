// What a PyTorch profiler trace says of GEMMs, attention, steps and kernels. It is read as a stream, and only
// this is kept.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnose/hardware.hpp"
#include "core/io/text_source.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile {

// One call. Operators that nest, such as aten::linear around its aten::addmm, give one: the innermost.
struct TraceGemm {
  std::string op;  // "aten::addmm"
  std::int64_t line = 0;
  Result<Problem> problem;  // Or a sentence on why the trace does not tell it.
  bool has_types = true;    // False if the trace gives none: the problem then has the default ones.
};

// One launch.
struct TraceKernel {
  std::uint32_t name = 0;  // Its place in `kernel_names`.
  std::int32_t device = 0;
  double start_us = 0;
  double duration_us = 0;
  std::array<std::int32_t, 3> grid{};  // In blocks. Zeros where the trace does not say.
  std::array<std::int32_t, 3> block{};
  std::optional<std::int32_t> registers;  // For each thread.
  std::optional<std::int32_t> shared_bytes;

  std::optional<std::uint32_t> gemm;       // The place in `gemms` of the call that launched it.
  std::optional<std::uint32_t> attention;  // Likewise, in `attentions`.
  std::optional<std::uint32_t> step;       // Likewise, in `steps`.
  bool from_graph = false;
  std::int64_t correlation = 0;  // The id of the host's launch.
};

// A copy or a fill.
struct TraceTransfer {
  std::int32_t device = 0;
  double start_us = 0;
  double duration_us = 0;
};

struct TraceDevice {
  std::int64_t id = 0;
  std::string name;  // "NVIDIA H100 80GB HBM3"
  std::int64_t major = 0;
  std::int64_t minor = 0;
  std::int64_t sms = 0;
  std::int64_t warp_size = 0;
  std::int64_t dram_bytes = 0;
};

struct TorchTrace {
  std::vector<TraceDevice> devices;
  std::optional<std::int64_t> rank;  // Of a distributed run.
  std::optional<std::int64_t> ranks;
  std::vector<std::string> kernel_names;
  std::deque<TraceKernel> kernels;        // In the file's order. Copies and fills are not kernels.
  std::deque<TraceGemm> gemms;            // In the file's order.
  std::vector<AttentionCall> attentions;  // The calls whose shapes are known; of nested ones, the outermost.
  std::vector<std::vector<std::string>> steps;  // Each one's annotations, in order of time.
  std::deque<TraceTransfer> transfers;
  std::deque<std::int64_t> convolution_lines;
  std::vector<std::string> warnings;
};

// What a kernel with this device id ran on; null if the trace lists no device.
const TraceDevice* device_of(const TorchTrace& trace, std::int64_t id);

// Sets all but the key.
void describe_traced_gpu(CapturedGpu& gpu, const TraceDevice& device);

// As a diagnosis identifies it; absent unless that finds its peaks.
std::optional<Hardware> catalogued_gpu(const TraceDevice& device);

bool is_torch_trace(std::string_view opening);

// A trace that is cut off, or has damaged events, gives the whole ones and a warning.
Result<TorchTrace> read_torch_trace(TextSource& source);

}  // namespace rooftile
