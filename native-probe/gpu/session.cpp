#include "native-probe/gpu/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

namespace rooftile::probe::gpu {

Attempt<std::unique_ptr<Session>> Session::open(const Driver& driver, int device,
                                                std::span<const Image> images) {
  const auto context = driver.attach(device);
  if (!context) return fault(context.error());
  auto session = std::make_unique<Session>(driver, device, *context);
  if (const auto loaded = session->load(images); !loaded) return fault(loaded.error());
  for (Handle* event : {&session->started_, &session->finished_}) {
    const auto made =
        driver.check(session->call(driver.api.create_event, event, kDefaultEvent), "Making a timer");
    if (!made) return fault(made.error());
  }
  return session;
}

// Errors no longer matter here: after a fault every call gives one.
Session::~Session() {
  for (Handle event : {started_, finished_}) {
    if (event != nullptr) call(driver_.api.destroy_event, event);
  }
  if (module_ != nullptr) call(driver_.api.unload_module, module_);
  driver_.detach(device_);
}

Attempt<void> Session::load(std::span<const Image> images) {
  std::optional<Fault> first;
  for (const Image& image : images) {
    Handle module = nullptr;
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): an image ends in a NUL.
    const int status = call(driver_.api.load_module, &module, image.bytes.data());
    auto loaded = driver_.check(status, fmt::format("Loading the kernels for {}", name_of(image.target)));
    if (loaded) {
      module_ = module;
      target_ = image.target;
      return {};
    }
    if (loaded.error().status != MeasurementStatus::unsupported) return loaded;
    if (!first) first = loaded.error();
  }
  return fault(
      first.value_or(Fault{.status = MeasurementStatus::unsupported, .reason = "There are no kernels."}));
}

std::int64_t Session::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  return call(driver_.api.memory_info, &free, &total) == kSuccess ? static_cast<std::int64_t>(free) : 0;
}

unsigned Session::resident_blocks(const Kernel& kernel) const {
  const auto function = prepare(kernel);
  if (!function || driver_.api.occupancy == nullptr) return 0;
  int blocks = 0;
  const int status = call(driver_.api.occupancy, &blocks, *function, static_cast<int>(kernel.block_threads),
                          kernel.shared_bytes);
  return status == kSuccess ? static_cast<unsigned>(std::max(blocks, 0)) : 0;
}

Attempt<DeviceBuffer> Session::allocate(std::size_t bytes) const {
  void* address = nullptr;
  return driver_.check(call(driver_.api.allocate, &address, bytes), fmt::format("Allocating {} bytes", bytes))
      .map([&] {
        return DeviceBuffer(static_cast<std::byte*>(address),
                            [this](std::byte* held) { call(driver_.api.release, held); });
      });
}

Attempt<void> Session::upload(void* to, const void* from, std::size_t bytes) const {
  return driver_.check(call(driver_.api.upload, to, from, bytes), "Copying to the GPU");
}

Attempt<void> Session::copy_to_host(void* to, const void* from, std::size_t bytes) const {
  return driver_.check(call(driver_.api.download, to, from, bytes), "Copying from the GPU");
}

// A driver may load a kernel only when it is first asked for, so this comes before the timer starts.
Attempt<Handle> Session::prepare(const Kernel& kernel) const {
  Handle function = nullptr;
  int status = call(driver_.api.find_kernel, &function, module_, kernel.name.c_str());
  if (status == kSuccess && kernel.shared_bytes > 0)
    status = driver_.allow_shared_bytes(function, kernel.shared_bytes);
  return driver_.check(status, "Preparing " + kernel.name).map([&] { return function; });
}

// Everything goes to the default stream, which keeps copies, launches and events in order.
int Session::enqueue(Handle function, const Launch& launch, std::int64_t count) const {
  kernels::Arguments arguments = launch.arguments;
  arguments.threads = launch.threads();
  std::array<void*, 1> parameters{&arguments};
  int status = kSuccess;
  for (std::int64_t i = 0; i < count && status == kSuccess; ++i) {
    status = driver_.api.launch(function, launch.blocks, 1, 1, launch.kernel.block_threads, 1, 1,
                                launch.kernel.shared_bytes, nullptr, parameters.data(), nullptr);
  }
  return status;
}

Attempt<void> Session::run(const Launch& launch, std::int64_t count) const {
  return prepare(launch.kernel).and_then([&](Handle function) {
    int status = enqueue(function, launch, count);
    if (status == kSuccess) status = driver_.api.synchronize();
    return driver_.check(status, "Running " + launch.kernel.name);
  });
}

Attempt<double> Session::time(const Launch& launch, std::int64_t count) const {
  return prepare(launch.kernel).and_then([&](Handle function) {
    const CommonApi& api = driver_.api;
    float milliseconds = 0;
    int status = api.record_event(started_, nullptr);
    if (status == kSuccess) status = enqueue(function, launch, count);
    if (status == kSuccess) status = api.record_event(finished_, nullptr);
    if (status == kSuccess) status = api.await_event(finished_);
    if (status == kSuccess) status = api.elapsed_ms(&milliseconds, started_, finished_);
    return driver_.check(status, "Running " + launch.kernel.name).map([&] { return milliseconds * 1e-3; });
  });
}

tl::unexpected<Fault> wrong_result(const Kernel& kernel, const std::string& how) {
  return fault({.status = MeasurementStatus::implausible,
                .reason = fmt::format("The kernel {} gave a wrong result: {}.", kernel.name, how)});
}

}  // namespace rooftile::probe::gpu
