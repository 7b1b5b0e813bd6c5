// What is particular to the HIP runtime.
#include <fmt/format.h>

#include "native-probe/gpu/driver.hpp"

namespace rooftile::probe::gpu {
namespace {

constexpr std::string_view kHipNeeded =
    "Install ROCm 5.6 or later (the package hip-runtime-amd), or set ROCM_PATH to where it is. The runtime "
    "inside PyTorch for ROCm serves too, once its environment is active.";

class HipDriver final : public Driver {
 public:
  explicit HipDriver(SharedLibrary& library) {
#define BIND_COMMON(name, cuda, hip, ...) library.bind(api.name, #hip);
#define BIND_OPTIONAL(name, cuda, hip, ...) library.bind_optional(api.name, #hip);
#define BIND_OWN(name, symbol, ...) library.bind(own_.name, #symbol);
#define NUMBER(name, cuda, cuda_value, hip, value) ids.name = value;
    ROOFTILE_COMMON_FUNCTIONS(BIND_COMMON)
    ROOFTILE_OPTIONAL_FUNCTIONS(BIND_OPTIONAL)
    ROOFTILE_HIP_FUNCTIONS(BIND_OWN)
    ROOFTILE_ATTRIBUTES(NUMBER)
#undef BIND_COMMON
#undef BIND_OPTIONAL
#undef BIND_OWN
#undef NUMBER
    library.bind_optional(properties_, layout_.symbol);
    if (properties_ == nullptr) {
      layout_ = kHip5Layout;
      library.bind(properties_, layout_.symbol);
    }
  }

  // The name goes on with the modes: "gfx942:sramecc+:xnack-".
  void describe(int device, FoundDevice& found) const override {
    HipProperties properties;
    const bool answered = properties_(&properties, device) == kSuccess;
    const std::string_view field(properties.bytes.data() + layout_.arch_offset, kHipArchBytes);
    const std::string_view arch =
        field.substr(0, field.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz"));
    found.facts.arch = answered && arch.starts_with("gfx") ? arch : "unknown";
  }

  // The runtime keeps its contexts to itself.
  Attempt<Handle> attach(int /*device*/) const override { return nullptr; }
  void detach(int /*device*/) const override {}
  [[nodiscard]] int activate(int device, Handle /*context*/) const override {
    return own_.set_device(device);
  }

  // A kernel may take all of the LDS unasked.
  [[nodiscard]] int allow_shared_bytes(Handle /*kernel*/, unsigned /*bytes*/) const override {
    return kSuccess;
  }

  [[nodiscard]] const char* error_name(int status) const override { return own_.error_name(status); }

  [[nodiscard]] std::string_view advice(int status) const override {
    switch (status) {
      case kNoDevice:
        return "Check that rocminfo lists a GPU, that you are in the groups render and video, and that "
               "HIP_VISIBLE_DEVICES does not hide it.";
      case kInvalidImage:
      case kNoBinaryForGpu:
        return "The kernels need ROCm 5.6 or later, and a release that knows this GPU.";
      default:
        return "";
    }
  }

 private:
  HipApi own_;
  HipLayout layout_ = kHip6Layout;
  GetHipProperties* properties_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<Driver>> load_hip(SharedLibrary library) {
  auto driver = std::make_unique<HipDriver>(library);
  if (library.missing()) return fail(library_error(library, "The HIP runtime (libamdhip64.so)", kHipNeeded));
  int version = 0;
  driver->api.version(&version);
  driver->version = fmt::format("HIP {}.{}", version / 10'000'000, version / 100'000 % 100);
  return driver;
}

}  // namespace rooftile::probe::gpu
