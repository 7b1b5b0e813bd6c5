#include "core/commands/devices/report.hpp"

#include <algorithm>
#include <utility>

#include "core/commands/report_parts.hpp"
#include "core/device/peaks.hpp"

namespace rooftile {
namespace {

auto supported_dtypes(const Gpu& gpu) {
  return json::List{kCount<DType>, [&](std::size_t i) {
                      const DType type = all_of<DType>()[i];
                      return json::omit_unless(gpu.supports(type), type);
                    }};
}

auto peaks_by_dtype(const Gpu& gpu) {
  return json::by_name<DType>([&](DType type) {
    return json::omit_null(gpu.supports(type) ? std::optional(peak_ops_per_s(gpu, type)) : std::nullopt);
  });
}

constexpr json::Table<Gpu> kDeviceSummaryJson{
    "DeviceSummary",
    {{json::kInline, kGpuJson},
     {"default_dtype", [](auto& gpu) { return gpu.default_dtype(); }},
     {"dtypes", [](auto& gpu) { return supported_dtypes(gpu); }},
     {"peak_ops_per_s", [](auto& gpu) { return peaks_by_dtype(gpu); }},
     {"families", [](auto& gpu) { return families_of(gpu); }}}};

constexpr json::Table<std::span<const Gpu>> kDevicesReportJson{
    "DevicesReport",
    {{json::kInline, kVersionsJson}, {"devices", [](auto& gpus) { return gpus; }, kDeviceSummaryJson}}};

}  // namespace

Result<std::vector<Gpu>> describe_gpus(std::span<const Profile> profiles) {
  std::vector<Gpu> gpus;
  for (const Profile& profile : profiles) {
    auto gpu = describe_gpu(effective_device(profile));
    if (!gpu) return fail(gpu.error());
    gpus.push_back(*std::move(gpu));
  }
  return gpus;
}

std::vector<Family> families_of(const Gpu& gpu) {
  std::vector<Family> families;
  const KernelOptions kernel;
  for (const Family family : all_of<Family>()) {
    const auto runs = [&](DType type) {
      const Problem problem = make_problem(4096, 4096, 4096, type);
      return gpu.supports(type) &&
             rules_of(family).supports({.gpu = gpu, .problem = problem, .kernel = kernel});
    };
    if (std::ranges::any_of(all_of<DType>(), runs)) families.push_back(family);
  }
  return families;
}

double peak_ops_per_s(const Gpu& gpu, DType type) {
  return gpu.ops_per_cycle(type, default_acc_dtype(type)) * gpu.sms * gpu.clock_hz;
}

std::string devices_json(std::span<const Gpu> gpus, JsonLayout layout) {
  return kDevicesReportJson.text(gpus, layout);
}

std::vector<CommandReport> devices_reports() { return {{"devices", &kDevicesReportJson}}; }

}  // namespace rooftile
