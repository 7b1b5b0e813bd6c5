#include "core/importers/shapes/traced_gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/escapes.hpp"
#include "core/importers/peek.hpp"
#include "core/importers/profilers/torch_trace.hpp"

namespace rooftile {
namespace {

std::vector<TraceDevice> devices_in(Result<TextSource> source) {
  auto trace = source.and_then(read_torch_trace);
  return trace ? std::move(trace->devices) : std::vector<TraceDevice>();
}

// Most traces list their GPUs before the events. One that lists them after is read twice, so a pipe's bytes
// must be kept.
std::vector<TraceDevice> traced_devices(InputFile& file) {
  const std::string opening = peek_opening(file);
  if (!is_torch_trace(opening)) return {};
  std::vector<TraceDevice> devices = devices_in(TextSource::open(memory_source(opening)));
  if (!devices.empty()) return devices;
  if (!file.is_pipe) return devices_in(file.open_text());
  peek(file, [&](TextSource& source) { devices = devices_in(std::move(source)); });
  return devices;
}

Result<Hardware> gpu_among(std::span<const TraceDevice> devices) {
  const TraceDevice& device = devices.front();
  if (std::ranges::any_of(devices, [&](const TraceDevice& other) { return other.name != device.name; })) {
    return fail(ErrorCode::bad_input, "device",
                "The trace lists GPUs of several kinds. Name the one to plan for with --device.");
  }
  const auto hardware = catalogued_gpu(device);
  if (hardware) return *hardware;
  return fail(ErrorCode::bad_input, "device",
              fmt::format("The trace is from {}, which is not in the catalogue. Name a GPU with --device: a "
                          "profile from `rooftile probe`, or one that `rooftile devices` lists.",
                          device.name.empty() ? "an unnamed GPU" : quote(device.name)));
}

}  // namespace

Result<std::string> take_traced_gpu(DeviceArgs& device, std::span<InputFile> files) {
  if (device.source) return "";
  for (InputFile& file : files) {
    const std::vector<TraceDevice> devices = traced_devices(file);
    if (devices.empty()) continue;
    const auto gpu = gpu_among(devices);
    if (!gpu) return fail(file.blame(gpu.error()));
    device.source = device_arg(gpu->profile->device.id);
    return gpu->note;
  }
  return "";
}

}  // namespace rooftile
