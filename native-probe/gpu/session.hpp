// One GPU with its kernels loaded: memory, launches and a timer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "native-probe/gpu/driver.hpp"
#include "native-probe/gpu/images.hpp"
#include "native-probe/kernels/arguments.hpp"

namespace rooftile::probe::gpu {

struct Kernel {
  std::string name;
  unsigned block_threads = kernels::kBlockThreads;
  unsigned shared_bytes = 0;  // Dynamic.
};

struct Launch {
  Kernel kernel;
  unsigned blocks = 1;
  kernels::Arguments arguments{};  // The session fills in `threads`.

  [[nodiscard]] unsigned threads() const { return blocks * kernel.block_threads; }
};

// Memory on the device, which the host must not touch. It must go before its session does.
using DeviceBuffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

class Session {
 public:
  // With the first of `images` that the driver takes.
  static Attempt<std::unique_ptr<Session>> open(const Driver& driver, int device,
                                                std::span<const Image> images);

  Session(const Driver& driver, int device, Handle context)
      : driver_(driver), device_(device), context_(context) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] Target target() const { return target_; }
  [[nodiscard]] std::int64_t free_bytes() const;
  // How many of a kernel's blocks an SM holds at once, or 0 if the driver does not say.
  [[nodiscard]] unsigned resident_blocks(const Kernel& kernel) const;

  [[nodiscard]] Attempt<DeviceBuffer> allocate(std::size_t bytes) const;
  Attempt<void> upload(void* to, const void* from, std::size_t bytes) const;

  template <class T>
  Attempt<std::vector<T>> download(const void* from, std::size_t count) const {
    std::vector<T> values(count);
    return copy_to_host(values.data(), from, count * sizeof(T)).map([&] { return std::move(values); });
  }

  // Each makes the launch `count` times, and waits. The time is the device's own, in seconds.
  Attempt<void> run(const Launch& launch, std::int64_t count = 1) const;
  Attempt<double> time(const Launch& launch, std::int64_t count = 1) const;

 private:
  Attempt<void> load(std::span<const Image> images);
  Attempt<Handle> prepare(const Kernel& kernel) const;
  Attempt<void> copy_to_host(void* to, const void* from, std::size_t bytes) const;
  [[nodiscard]] int enqueue(Handle function, const Launch& launch, std::int64_t count) const;

  // Calls a function of the driver with this device current.
  template <class... Parameters, class... Values>
  int call(int (*function)(Parameters...), Values... values) const {
    const int status = driver_.activate(device_, context_);
    return status == kSuccess ? function(values...) : status;
  }

  const Driver& driver_;
  int device_;
  Handle context_;
  Target target_{};
  Handle module_ = nullptr;
  Handle started_ = nullptr;
  Handle finished_ = nullptr;
};

// A kernel ran, and its results are not what they should be.
tl::unexpected<Fault> wrong_result(const Kernel& kernel, const std::string& how);

}  // namespace rooftile::probe::gpu
