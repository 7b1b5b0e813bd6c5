// A printed rocprof-compute report as a capture. Its rates are kept, and set against peaks of our own.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/strings.hpp"
#include "core/device/catalogue.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/rocprof_compute_report.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

constexpr std::string_view kFabricReads = "2:l2fabricreadbw 17:l2fabricreadbw 17:l2eardbw";
constexpr std::string_view kFabricWrites = "2:l2fabricwritebw 17:l2fabricwriteandatomicbw 17:l2eawrbw";
constexpr std::string_view kOccupancy = "2:wavefrontoccupancy 2:waveoccupancy 7:wavefrontoccupancy";
constexpr std::string_view kL2 = "2:l2cachebw";

// The first of some keys, which spaces separate, that the report has.
PrintedMetric printed(const ComputeReport& report, std::string_view keys) {
  for (const std::string_view key : words_of(keys)) {
    if (const auto found = report.metrics.find(key); found != report.metrics.end()) return found->second;
  }
  return {};
}

// The rates themselves or their peaks, as `part` chooses.
AmdRates printed_rates(const ComputeReport& report, double PrintedMetric::* part) {
  const auto giga = [&](std::string_view keys) { return in_base_units(printed(report, keys).*part, 1e9); };
  AmdRates rates{.vector_ops = giga("2:valuflops 11:valuflops"),
                 .dram_bytes = giga(kFabricReads),
                 .l2_bytes = giga(kL2),
                 .l1_bytes = giga("2:vl1dcachebw 2:vectorl1dcachebw 2:l1dcachebw"),
                 .lds_bytes = giga("2:theoreticalldsbandwidth 2:ldsbw")};
  for (const MfmaType type : all_of<MfmaType>()) {
    rates.matrix_ops[type] =
        giga(type == MfmaType::i8 ? "2:mfmaiopsint8 11:mfmaiopsint8"
                                  : fmt::format("2:mfmaflops{0} 11:mfmaflops{0}", name_of(type)));
  }
  return rates;
}

// A report that was cut down to a few tables still shows the GPU in its peaks.
AmdSystem system_in(const ComputeReport& report) {
  AmdSystem system = report.system;
  const double cus = printed(report, "2:activecus 2:activecusdeprecated").peak;
  if (!system.gpu.sms && cus >= 1 && cus < 1e4) system.gpu.sms = std::llround(cus);
  if (!system.gpu.arch.empty()) return system;
  if (cus == 304 || cus == 228) system.gpu.arch = "gfx942";
  if (cus == 256) system.gpu.arch = "gfx950";
  if (cus == 104 || cus == 110) system.gpu.arch = "gfx90a";
  // L2 is rated at 16 channels an XCD, each as fast as a CU's LDS.
  const AmdRates peaks = printed_rates(report, &PrintedMetric::peak);
  const double xcds = std::round(peaks.l2_bytes / (peaks.lds_bytes / cus) / 16);
  if (cus >= 228 && xcds >= 1) system.xcds = xcds;
  return system;
}

// A printed peak is used only where we know of none.
void weigh_printed_peaks(const AmdRates& printed_peaks, AmdPeaks& peaks) {
  constexpr double kTolerance = 1.5;
  std::vector<std::string> wrong;
  const auto weigh = [&](std::string_view what, double claimed, double rated, double& ceiling) {
    if (std::isnan(ceiling)) ceiling = claimed;
    if (claimed > rated * kTolerance || (claimed > 0 && claimed * kTolerance < rated))
      wrong.push_back(
          fmt::format("{:.1f} for {} where the GPU has {:.0f}", claimed / 1e9, what, rated / 1e9));
  };
  const auto weigh_rate = [&](std::string_view what, double AmdRates::* rate) {
    weigh(what, printed_peaks.*rate, peaks.rated.*rate, peaks.ceilings.*rate);
  };
  weigh_rate("HBM", &AmdRates::dram_bytes);
  weigh_rate("L2", &AmdRates::l2_bytes);
  weigh_rate("L1", &AmdRates::l1_bytes);
  weigh_rate("LDS", &AmdRates::lds_bytes);
  weigh_rate("the vector ALU", &AmdRates::vector_ops);
  for (const MfmaType type : all_of<MfmaType>()) {
    weigh(fmt::format("{} MFMA", name_of(type)), printed_peaks.matrix_ops[type], peaks.rated.matrix_ops[type],
          peaks.ceilings.matrix_ops[type]);
  }
  if (wrong.empty()) return;
  peaks.warnings.push_back(
      fmt::format("Some printed peaks are impossible, and are not used. In GB/s or Gop/s, it prints {}.",
                  join_choices(wrong, "and")));
}

// `cycles_scale` undoes a wrong count of XCDs, by which the report divides its cycles.
AmdActivity activity_in(const ComputeReport& report, const AmdPeaks& peaks, double cycles_scale) {
  const auto value = [&](std::string_view keys) { return printed(report, keys).value; };
  AmdActivity activity{.rates = printed_rates(report, &PrintedMetric::value)};
  if (value(kFabricWrites) > 0) activity.rates.dram_bytes += value(kFabricWrites) * 1e9;
  Metrics& shares = activity.shares;
  shares.set_percent(Metric::matrix, value("2:mfmautilization 2:mfmautil 11:mfmautilization") * cycles_scale);
  shares.set_percent(Metric::fp32, value("2:valuutilization 2:valuutil 11:valuutilization") * cycles_scale);
  shares.set_percent(Metric::scalar, value("2:saluutilization 2:saluutil 11:saluutilization") * cycles_scale);
  shares.set_percent(Metric::shared, value("12:utilization") * cycles_scale);
  const double slots = printed(report, kOccupancy).peak;
  shares.set(Metric::occupancy,
             value(kOccupancy) * cycles_scale / (slots > 0 ? slots : peaks.cus * peaks.waves_per_cu));
  shares.set(Metric::active_threads, value("2:valuactivethreads 2:valuactivethreadswave") / 64);
  shares.set(Metric::bank_conflicts,
             value("2:ldsbankconflictsaccess 2:ldsbankconflict 12:bankconflictsaccess"));
  shares.set_percent(Metric::l1_hit, value("2:vl1dcachehitrate 2:vectorl1dcachehitrate 16:hitrate"));
  shares.set_percent(Metric::l2_hit, value("2:l2cachehitrate 17:hitrate"));
  shares.set(Metric::stall_memory, value("7:dependencywaitcycles") / value("7:wavecycles"));
  return activity;
}

void read_launch(const ComputeReport& report, SeenLaunch& launch) {
  const auto count = [&](std::string_view key) {
    const double value = printed(report, key).value;
    return value >= 0 && value < 0x1p53 ? std::optional<std::int64_t>(std::llround(value)) : std::nullopt;
  };
  const std::int64_t threads = count("7:workgroupsize").value_or(0);
  const std::int64_t grid = count("7:gridsize").value_or(0);
  if (threads > 0 && grid > 0) launch.geometry = {{ceil_div(grid, threads), 1, 1}, {threads, 1, 1}};
  launch.resources = {.shared_bytes = count("7:ldsallocation"), .spill_bytes = count("7:scratchallocation")};
  if (const auto vgprs = count("7:vgprs")) launch.resources.registers = *vgprs + count("7:agprs").value_or(0);
}

// The report has one set of metrics: those of the selected kernel, or means over all dispatches.
const ListedKernel* measured_kernel(ComputeReport& report) {
  constexpr double kLeastShare = 0.5;
  auto& kernels = report.kernels;
  if (kernels.empty()) kernels.push_back({.name = "kernel"});
  const auto selected = std::ranges::find(kernels, true, &ListedKernel::is_selected);
  const ListedKernel& first = selected == kernels.end() ? kernels.front() : *selected;
  if (kernels.size() == 1 || std::ranges::count(kernels, true, &ListedKernel::is_selected) == 1)
    return &first;
  const bool dominates = first.share.value_or(1) >= kLeastShare;
  report.warnings.push_back(
      fmt::format("Its metrics are means over several kernels, and are given to {}. Give the workload's "
                  "folder, or choose one kernel with `rocprof-compute analyze -p FOLDER -k 0`.",
                  dominates ? "the one that takes most of the time" : "none of them"));
  return dominates ? &first : nullptr;
}

Result<Capture> capture_of_text(ComputeReport report, const Profile* device) {
  if (report.kernels.empty() && report.metrics.empty()) return fail(no_kernels_error(report.warnings));
  const AmdSystem system = system_in(report);
  AmdPeaks peaks = amd_peaks(system, builtin_catalogue(), device);
  weigh_printed_peaks(printed_rates(report, &PrintedMetric::peak), peaks);
  const double cycles_scale = system.xcds < peaks.xcds ? peaks.xcds / system.xcds : 1;
  const Counters counters = rate_activity(activity_in(report, peaks, cycles_scale), peaks, report.warnings);

  CaptureBuilder builder(Profiler::rocprof_compute, CaptureKind::statistics, "rocprof-compute text");
  builder.describe(builder.gpu(peaks.gpu.key)) = peaks.gpu;
  const ListedKernel* measured = report.metrics.empty() ? nullptr : measured_kernel(report);
  for (const ListedKernel& kernel : report.kernels) {
    SeenLaunch launch{
        .name = kernel.name, .calls = kernel.calls, .total_s = kernel.total_s, .printed_share = kernel.share};
    if (&kernel == measured) {
      launch.counters = &counters;
      read_launch(report, launch);
    }
    builder.add(launch);
  }
  for (std::string& warning : peaks.warnings) builder.warn(std::move(warning));
  return finish_capture(builder, report.warnings);
}

Result<Imported> read_rocprof_compute_text_file(const ImportInput& input) {
  return read_compute_report(input.source).and_then([&](ComputeReport report) {
    return capture_of_text(std::move(report), input.device);
  });
}

}  // namespace

const ProfilerFormat kRocprofComputeTextFormat{.recognises = is_compute_report,
                                               .read = read_rocprof_compute_text_file};

}  // namespace rooftile
