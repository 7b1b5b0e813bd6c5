#include "native-probe/gpu/backends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "native-probe/gpu/device.hpp"
#include "native-probe/gpu/driver.hpp"

namespace rooftile::probe {
namespace gpu {
namespace {

std::string text_of(Function<int(char*, int, int)> query, int device) {
  std::array<char, 256> text{};
  return query(text.data(), static_cast<int>(text.size()) - 1, device) == kSuccess ? text.data() : "";
}

DeviceFacts common_facts(const Driver& driver, int device) {
  const auto value = [&](int id) { return driver.attribute(device, id); };
  const AttributeIds& ids = driver.ids;
  DeviceFacts facts{.name = text_of(driver.api.device_name, device)};
  auto& reported = facts.reported;
  reported[FigureId::sms] = value(ids.sms);
  reported[FigureId::l2_bytes] = value(ids.l2_bytes);
  reported[FigureId::warp_size] = value(ids.warp_size);
  reported[FigureId::threads_per_block] = value(ids.threads_per_block);
  reported[FigureId::shared_bytes_per_block] = value(ids.shared_bytes_per_block);
  if (const auto khz = value(ids.clock_khz)) reported[FigureId::max_clock_hz] = *khz * 1e3;
  if (const auto khz = value(ids.memory_clock_khz), bits = value(ids.bus_bits); khz && bits) {
    reported[FigureId::dram_bytes_per_s] = bus_bytes_per_s(*khz, *bits);
  }
  if (std::size_t bytes = 0; driver.api.total_memory(&bytes, device) == kSuccess && bytes > 0) {
    reported[FigureId::dram_bytes] = static_cast<double>(bytes);
  }
  return facts;
}

// Some AMD cards have no UUID, and a card's partitions may share one, so its place and size go in too.
std::string identity_of(const Driver& driver, int device, const DeviceFacts& facts) {
  Uuid uuid;
  if (driver.api.uuid != nullptr && driver.api.uuid(&uuid, device) != kSuccess) uuid = {};
  return fmt::format("{:02x} {} {} {} {}", fmt::join(uuid.bytes, ""), text_of(driver.api.bus_id, device),
                     facts.name, facts.reported[FigureId::sms].value_or(0),
                     facts.reported[FigureId::dram_bytes].value_or(0));
}

// The version that a driver reports stays the same through its updates, so `release` goes into the identity.
FoundDevice describe(const Driver& driver, int device, const std::string& release) {
  FoundDevice found{.facts = common_facts(driver, device), .driver = driver.version};
  driver.describe(device, found);
  // ROCm takes names from a file that containers often lack.
  if (found.facts.name.empty()) found.facts.name = found.facts.arch;
  found.identity = identity_of(driver, device, found.facts) + " " + release;
  return found;
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(std::unique_ptr<Driver> driver, std::string release, std::vector<Image> images)
      : driver_(std::move(driver)), release_(std::move(release)), images_(std::move(images)) {}

  Result<std::vector<FoundDevice>> devices() override {
    int count = 0;
    int status = driver_->api.init(0);
    // Without a GPU, some releases of HIP fail to start with a status that says less than the count's.
    if (const int counted = driver_->api.device_count(&count); status == kSuccess || counted == kNoDevice) {
      status = counted;
    }
    if (status == kNoDevice || (status == kSuccess && count <= 0)) {
      return fail(ErrorCode::unsupported_here, "backend",
                  fmt::format("The driver finds no GPU. {}", driver_->advice(kNoDevice)));
    }
    handles_.clear();
    found_.clear();
    for (int ordinal = 0; status == kSuccess && ordinal < count; ++ordinal) {
      status = driver_->api.device_at(&handles_.emplace_back(), ordinal);
      if (status == kSuccess) found_.push_back(describe(*driver_, handles_.back(), release_));
    }
    if (status != kSuccess) {
      return fail(ErrorCode::unsupported_here, "backend", driver_->explain(status, "Starting the driver"));
    }
    return found_;
  }

  Attempt<std::unique_ptr<OpenDevice>> open(std::size_t index) override {
    const DeviceFacts& facts = found_.at(index).facts;
    const std::vector<Image> fitting = images_for(facts.arch, images_);
    if (fitting.empty()) {
      std::vector<std::string_view> targets;
      targets.reserve(images_.size());
      for (const Image& image : images_) targets.push_back(name_of(image.target));
      return fault({.status = MeasurementStatus::unsupported,
                    .reason = fmt::format("The probe has no kernels for {}, only for {}.", facts.arch,
                                          fmt::join(targets, ", "))});
    }
    return Session::open(*driver_, handles_[index], fitting).and_then([&](std::unique_ptr<Session> session) {
      return open_device(std::move(session), facts);
    });
  }

 private:
  std::unique_ptr<Driver> driver_;
  std::string release_;
  std::vector<Image> images_;
  std::vector<int> handles_;
  std::vector<FoundDevice> found_;
};

}  // namespace
}  // namespace gpu

Result<std::unique_ptr<Backend>> gpu_backend(BackendKind kind, const std::vector<std::string>& libraries,
                                             std::vector<gpu::Image> images) {
  const bool is_hip = kind == BackendKind::hip;
  std::erase_if(images, [&](const gpu::Image& image) { return gpu::is_amd(image.target) != is_hip; });
  std::ranges::sort(images, {}, &gpu::Image::target);
  const gpu::SharedLibrary library(libraries);
  auto driver = (is_hip ? gpu::load_hip : gpu::load_cuda)(library);
  if (images.empty()) {
    return fail(
        ErrorCode::unsupported_here, "backend",
        fmt::format("{}This rooftile was built without its {} kernels. To add them, run scripts/build, "
                    "which installs their compilers. With pip, install the wheel of `scripts/build python`.",
                    driver ? "" : driver.error().message + " ", is_hip ? "HIP" : "CUDA"));
  }
  if (!driver) return fail(driver.error());
  return std::make_unique<gpu::GpuBackend>(std::move(*driver), library.file_name(), std::move(images));
}

Result<std::unique_ptr<Backend>> cuda_backend() {
  return gpu_backend(BackendKind::cuda, gpu::cuda_libraries(), gpu::embedded_images());
}

Result<std::unique_ptr<Backend>> hip_backend() {
  return gpu_backend(BackendKind::hip, gpu::hip_libraries(), gpu::embedded_images());
}

}  // namespace rooftile::probe
