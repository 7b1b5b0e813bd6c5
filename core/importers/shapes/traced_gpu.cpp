#include "core/importers/shapes/traced_gpu.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/escapes.hpp"
#include "core/importers/peek.hpp"
#include "core/importers/profilers/torch_trace.hpp"

namespace rooftile {
namespace {

// Most traces list their GPUs before the events, and some after them.
std::vector<TraceDevice> traced_devices(TextSource& source) {
  if (!is_torch_trace(source.opening())) return {};
  auto trace = TextSource::open(memory_source(source.opening())).and_then([](TextSource opening) {
    return read_torch_trace(opening);
  });
  if (!trace || trace->devices.empty()) trace = read_torch_trace(source);
  return trace ? std::move(trace->devices) : std::vector<TraceDevice>();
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
    std::vector<TraceDevice> devices;
    peek(file, [&](TextSource& source) { devices = traced_devices(source); });
    if (devices.empty()) continue;
    const auto gpu = gpu_among(devices);
    if (!gpu) return fail(file.blame(gpu.error()));
    device.source = device_arg(gpu->profile->device.id);
    return gpu->note;
  }
  return "";
}

}  // namespace rooftile
