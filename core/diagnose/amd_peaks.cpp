#include "core/diagnose/amd_peaks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "core/diagnose/match_gpu.hpp"

namespace rooftile {
namespace {

// From the System Speed-of-Light tables of rocprof-compute, for each architecture.
struct AmdDesign {
  std::string_view arch;
  int waves_per_cu;
  int l1_line_bytes;  // A CU reads one line a cycle.
  int l2_line_bytes;  // And so does each channel of L2.
  int l2_channels_per_xcd;
  EnumArray<MfmaType, double> matrix_ops_per_cycle;  // Per CU.
};

// Releases up to 3.0 give gfx90a's L2 64 bytes a cycle, which is less than their own benchmark measures.
constexpr std::array kDesigns{
    AmdDesign{"gfx906", 40, 64, 64, 16, {}},
    AmdDesign{"gfx908", 40, 64, 64, 32, {{0, 256, 0, 1024, 512, 0, 1024, 0}}},
    AmdDesign{"gfx90a", 32, 64, 128, 32, {{256, 256, 0, 1024, 1024, 0, 1024, 0}}},
    AmdDesign{"gfx942", 32, 128, 128, 16, {{256, 256, 1024, 2048, 2048, 4096, 4096, 0}}},
    AmdDesign{"gfx950", 32, 128, 128, 16, {{128, 256, 0, 4096, 4096, 8192, 8192, 16384}}},
};

constexpr double kVectorOpsPerCycle = 128;
constexpr double kLdsBytesPerCycle = 128;
constexpr double kMostCusPerXcd = 40;

// sysinfo.csv may name only the series. Each second id is the card as a virtual machine sees it.
constexpr std::array<std::pair<int, std::string_view>, 11> kChips{{
    {0x740f, "MI210"},
    {0x74a0, "MI300A"},
    {0x74a2, "MI308X"},
    {0x74a1, "MI300X"},
    {0x74b5, "MI300X"},
    {0x74a5, "MI325X"},
    {0x74b9, "MI325X"},
    {0x75a0, "MI350X"},
    {0x75b0, "MI350X"},
    {0x75a3, "MI355X"},
    {0x75b3, "MI355X"},
}};

CapturedGpu identify(const AmdSystem& system) {
  CapturedGpu gpu = system.gpu;
  gpu.vendor = Vendor::amd;
  for (const auto& [id, model] : kChips) {
    if (system.chip_id == id) gpu.name = model;
  }
  if (gpu.arch == "gfx940" || gpu.arch == "gfx941") gpu.arch = "gfx942";
  return gpu;
}

// The user's device, the one that the files describe, or failing those, one of the same architecture.
const Device* reference_device(AmdPeaks& peaks, std::span<const Profile> catalogue, const Profile* named) {
  const CapturedGpu& gpu = peaks.gpu;
  if (named != nullptr) {
    const std::string& arch = named->device.arch;
    if (gpu.arch.empty() ? arch.starts_with("gfx") : gpu.arch == arch) return &named->device;
    peaks.warnings.push_back(
        fmt::format("These counters are not from the {}, so its peaks are not used.", named->device.name));
  }
  std::vector<const Profile*> matches = matching_profiles(catalogue, gpu);
  if (matches.size() == 1) return &matches[0]->device;
  if (matches.empty()) matches = matching_profiles(catalogue, {.name = gpu.name, .arch = gpu.arch});
  const auto sibling =
      std::ranges::find(catalogue, gpu.arch, [](const Profile& entry) { return entry.device.arch; });
  if (matches.empty() && sibling == catalogue.end()) return nullptr;
  const Device& device = matches.empty() ? sibling->device : matches[0]->device;
  peaks.warnings.push_back(
      fmt::format("No entry of the catalogue is exactly this GPU, so its memory peak is taken from the {}. "
                  "Name another with --device.",
                  device.name));
  return &device;
}

double positive_or(double value, double otherwise) { return value > 0 ? value : otherwise; }

// Counters are sums over the XCDs, of which some releases find only one.
double count_xcds(const AmdSystem& system, const Device* device, AmdPeaks& peaks) {
  const double whole = device == nullptr ? 1 : device->value(FigureId::l2_partitions).value_or(1);
  if (whole == 1 || device->value(FigureId::sms) == peaks.cus) return whole;
  if (peaks.cus / system.xcds <= kMostCusPerXcd && system.xcds <= whole) return system.xcds;
  return std::ceil(peaks.cus / kMostCusPerXcd);
}

void rate_units(AmdPeaks& peaks, std::string_view arch, double clock_hz) {
  const auto design = std::ranges::find(kDesigns, arch, &AmdDesign::arch);
  if (design == kDesigns.end()) return;
  const double cu_cycles = peaks.cus * clock_hz;
  peaks.waves_per_cu = design->waves_per_cu;
  peaks.l1_line_bytes = design->l1_line_bytes;
  peaks.l2_line_bytes = design->l2_line_bytes;
  for (const MfmaType type : all_of<MfmaType>())
    peaks.rated.matrix_ops[type] = positive_or(cu_cycles * design->matrix_ops_per_cycle[type], kNotKnown);
  peaks.rated.vector_ops = cu_cycles * kVectorOpsPerCycle;
  peaks.rated.lds_bytes = cu_cycles * kLdsBytesPerCycle;
  peaks.rated.l1_bytes = cu_cycles * design->l1_line_bytes;
  peaks.rated.l2_bytes = clock_hz * peaks.xcds * design->l2_channels_per_xcd * design->l2_line_bytes;
}

void set_ceilings(const AmdSystem& system, AmdPeaks& peaks) {
  peaks.ceilings = peaks.rated;
  const auto take = [&](double& ceiling, double measured, std::string_view level) {
    if (measured > ceiling) {
      peaks.warnings.push_back(fmt::format(
          "The run's measured {} ceiling of {:.0f} GB/s is over the peak of {:.0f}, so it is not used.",
          level, measured / 1e9, ceiling / 1e9));
    } else {
      ceiling = positive_or(measured, ceiling);
    }
  };
  const double measured_dram = system.gpu.measured_dram_bytes_per_s.value_or(kNotKnown);
  take(peaks.ceilings.dram_bytes, measured_dram, "HBM");
  take(peaks.ceilings.l2_bytes, system.measured_l2_bytes_per_s, "L2");
  if (peaks.ceilings.dram_bytes != measured_dram) peaks.gpu.measured_dram_bytes_per_s.reset();
}

}  // namespace

AmdPeaks amd_peaks(const AmdSystem& system, std::span<const Profile> catalogue, const Profile* device) {
  AmdPeaks peaks{.gpu = identify(system)};
  const Device* reference = reference_device(peaks, catalogue, device);
  const auto figure = [&](FigureId id, double printed) {
    const double usable = positive_or(printed, kNotKnown);
    return reference == nullptr ? usable : reference->value(id).value_or(usable);
  };
  peaks.cus = peaks.gpu.sms ? static_cast<double>(*peaks.gpu.sms) : figure(FigureId::sms, kNotKnown);
  peaks.xcds = count_xcds(system, reference, peaks);
  peaks.rated.dram_bytes = figure(FigureId::dram_bytes_per_s, system.dram_bytes_per_s);
  rate_units(peaks, reference == nullptr ? peaks.gpu.arch : reference->arch,
             figure(FigureId::clock_hz, system.clock_hz));
  set_ceilings(system, peaks);
  if (reference != nullptr && peaks.gpu.arch.empty()) peaks.gpu.arch = reference->arch;
  if (system.xcds < peaks.xcds) {
    const double dram = peaks.ceilings.dram_bytes;
    peaks.warnings.push_back(fmt::format(
        "The profiler counts {:.0f} XCD, but {:.0f} CUs are {:.0f} XCDs. So its peaks for HBM and L2, and "
        "its utilisations, are too low. They are worked out again{}.",
        system.xcds, peaks.cus, peaks.xcds,
        dram > 0 ? fmt::format(", with HBM at {:.0f} GB/s", dram / 1e9) : ""));
  }
  return peaks;
}

}  // namespace rooftile
