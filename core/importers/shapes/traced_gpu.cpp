#include "core/importers/shapes/traced_gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/importers/profilers/torch_trace.hpp"

namespace rooftile {
namespace {

// Empty if the file cannot be read, which its reader will report. The file's next reader gets the bytes that
// were taken, and then the rest.
std::string peek_opening(InputFile& file) {
  const auto bytes = file.open();
  if (!bytes) return {};
  const auto rest = std::make_shared<ByteSource>(*bytes);
  const auto taken = std::make_shared<std::string>();
  const auto source = TextSource::open([&](std::span<char> buffer) {
    return (*rest)(buffer).map([&](std::size_t size) {
      taken->append(buffer.data(), size);
      return size;
    });
  });
  if (!file.in_folder) {
    file.open = [rest, taken, reopen = file.open]() -> Result<ByteSource> {
      if (!*rest) return reopen();
      return [taken, first = memory_source(*taken),
              then = std::exchange(*rest, nullptr)](std::span<char> buffer) {
        const auto size = first(buffer);
        return size == 0U ? then(buffer) : size;
      };
    };
  }
  return source ? std::string(source->opening()) : "";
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
    const std::string opening = peek_opening(file);
    if (!is_torch_trace(opening)) continue;
    const auto trace = TextSource::open(memory_source(opening)).and_then([](TextSource source) {
      return read_torch_trace(source);
    });
    if (!trace || trace->devices.empty()) continue;
    const auto gpu = gpu_among(trace->devices);
    if (!gpu) return fail(file.blame(gpu.error()));
    device.source = device_arg(gpu->profile->device.id);
    return gpu->note;
  }
  return "";
}

}  // namespace rooftile
