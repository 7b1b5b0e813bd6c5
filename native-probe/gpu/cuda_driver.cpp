// What is particular to the CUDA driver.
#include <fmt/format.h>

#include "native-probe/gpu/driver.hpp"

namespace rooftile::probe::gpu {
namespace {

// Cubins from any CUDA 12 toolkit load from this version on.
constexpr int kOldestVersion = 12000;
constexpr std::string_view kCudaNeeded =
    "Install NVIDIA's driver, version 525 or later; the CUDA Toolkit is not needed. A container needs "
    "`--gpus all`.";

class CudaDriver final : public Driver {
 public:
  explicit CudaDriver(SharedLibrary& library) {
#define BIND_COMMON(name, cuda, hip, ...) library.bind(api.name, #cuda);
#define BIND_OPTIONAL(name, cuda, hip, ...) library.bind_optional(api.name, #cuda);
#define BIND_OWN(name, symbol, ...) library.bind(own_.name, #symbol);
#define NUMBER(name, cuda, value, ...) ids.name = value;
    ROOFTILE_COMMON_FUNCTIONS(BIND_COMMON)
    ROOFTILE_OPTIONAL_FUNCTIONS(BIND_OPTIONAL)
    ROOFTILE_CUDA_FUNCTIONS(BIND_OWN)
    ROOFTILE_ATTRIBUTES(NUMBER)
#undef BIND_COMMON
#undef BIND_OPTIONAL
#undef BIND_OWN
#undef NUMBER
  }

  void describe(int device, FoundDevice& found) const override {
    const auto value = [&](int id) { return attribute(device, id); };
    found.facts.arch =
        fmt::format("sm_{}{}", value(kCapabilityMajor).value_or(0), value(kCapabilityMinor).value_or(0));
    auto& reported = found.facts.reported;
    reported[FigureId::threads_per_sm] = value(kThreadsPerSm);
    reported[FigureId::shared_bytes_per_sm] = value(kSharedBytesPerSm);
    reported[FigureId::blocks_per_sm] = value(kBlocksPerSm);
    if (const auto registers = value(kRegistersPerSm))
      reported[FigureId::register_bytes_per_sm] = 4.0 * *registers;
    if (value(kHasWatchdog)) {
      found.notes.emplace_back(
          "The GPU has a watchdog, so it probably drives a display, which takes a share of it.");
    }
    if (value(kHasMps))
      found.notes.emplace_back("The probe ran under MPS, which may have given it only part of the GPU.");
  }

  Attempt<Handle> attach(int device) const override {
    Handle context = nullptr;
    return check(own_.retain_context(&context, device), "Making a context").map([&] { return context; });
  }
  void detach(int device) const override { own_.release_context(device); }
  [[nodiscard]] int activate(int /*device*/, Handle context) const override {
    return own_.set_context(context);
  }

  [[nodiscard]] int allow_shared_bytes(Handle kernel, unsigned bytes) const override {
    return own_.set_kernel_attribute(kernel, kMostDynamicShared, static_cast<int>(bytes));
  }

  [[nodiscard]] const char* error_name(int status) const override {
    const char* name = nullptr;
    return own_.error_name(status, &name) == kSuccess ? name : nullptr;
  }

  [[nodiscard]] std::string_view advice(int status) const override {
    switch (status) {
      case kNoDevice:
        return "Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.";
      case kStubLibrary:
        return "This libcuda is the toolkit's stub. Take its folder out of LD_LIBRARY_PATH, and install "
               "NVIDIA's driver, version 525 or later.";
      case kPtxTooNew:
        return "This GPU takes the kernels as PTX, which needs a driver for CUDA 12.9: version 575 or later.";
      case kDeviceUnavailable:
        return "Another process may hold the GPU in exclusive mode.";
      case kDriverMismatch:
        return "The driver's library and its kernel module differ in version. Reboot, or reinstall the "
               "driver.";
      default:
        return "";
    }
  }

 private:
  CudaApi own_;
};

}  // namespace

Result<std::unique_ptr<Driver>> load_cuda(SharedLibrary library) {
  auto driver = std::make_unique<CudaDriver>(library);
  int version = 0;
  // A stub answers with an error here, and again, with advice, when it is started.
  const bool is_known = driver->api.version != nullptr && driver->api.version(&version) == kSuccess;
  driver->version = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  if (is_known && version < kOldestVersion) {
    return fail(ErrorCode::unsupported_here, "backend",
                fmt::format("NVIDIA's driver is too old: it supports {}, and the kernels need CUDA 12. {}",
                            driver->version, kCudaNeeded));
  }
  if (library.missing()) return fail(library_error(library, "NVIDIA's driver (libcuda.so.1)", kCudaNeeded));
  return driver;
}

}  // namespace rooftile::probe::gpu
