#include "core/importers/profilers/amd_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.hpp"
#include "core/device/catalogue.hpp"
#include "core/diagnose/capture_builder.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

std::string format_of(const AmdDispatches& run) {
  if (run.profiler == Profiler::rocprof_compute) return "rocprof-compute workload";
  return std::string(name_of(run.profiler)) +
         (run.kind == CaptureKind::trace ? " kernel trace" : " counters");
}

}  // namespace

std::optional<AmdCounter> find_amd_counter(std::string_view name) {
  static const auto by_key = [] {
    std::map<std::string, AmdCounter, std::less<>> counters{{"wavefronts", AmdCounter::wavefronts}};
    for (const AmdCounter counter : all_of<AmdCounter>())
      counters.emplace(fold_name(name_of(counter)), counter);
    return counters;
  }();
  std::string key = fold_name(split_unit(name).name);
  if (key.ends_with("sum")) key.resize(key.size() - 3);
  if (key.starts_with("tccea0")) key.erase(5, 1);
  const auto found = by_key.find(key);
  return found == by_key.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t place_in(std::vector<std::string>& list, TextPlaces& places, std::string_view text) {
  const auto [found, is_new] = places.try_emplace(std::string(text), static_cast<std::uint32_t>(list.size()));
  if (is_new) list.emplace_back(text);
  return found->second;
}

void warn_of_untimed(AmdDispatches& run) {
  const auto untimed =
      std::ranges::count_if(run.dispatches, [](const AmdDispatch& one) { return std::isnan(one.seconds); });
  if (untimed == 0 || untimed == std::ssize(run.dispatches)) return;
  run.warnings.push_back(
      fmt::format("The times leave out {} without timestamps.", count_of(untimed, "kernel call")));
}

bool AmdDispatch::add_count(AmdCount count) {
  if (std::ranges::find(counts, count.counter, &AmdCount::counter) != counts.end()) return false;
  counts.push_back(count);
  return true;
}

bool join_pass(AmdDispatches& run, const AmdDispatches& pass, bool is_same_run) {
  const auto is_same = [&](const AmdDispatch& ours, const AmdDispatch& theirs) {
    const double blocks = theirs.geometry.blocks();
    return run.names[ours.name] == pass.names[theirs.name] && run.gpus[ours.gpu] == pass.gpus[theirs.gpu] &&
           (blocks == 0 || blocks == ours.geometry.blocks());
  };
  if (run.kind != CaptureKind::counters) return false;
  const bool brings_times = std::isnan(run.dispatches.front().seconds) && pass.kind == CaptureKind::trace;
  if (!is_same_run && !brings_times && std::ranges::includes(run.counter_names, pass.counter_names))
    return false;
  if (!std::ranges::equal(run.dispatches, pass.dispatches, is_same)) return false;
  run.counter_names.insert(pass.counter_names.begin(), pass.counter_names.end());
  for (std::size_t i = 0; i < run.dispatches.size(); ++i) {
    AmdDispatch& dispatch = run.dispatches[i];
    for (const AmdCount& count : pass.dispatches[i].counts) dispatch.add_count(count);
    if (std::isnan(dispatch.seconds)) dispatch.seconds = pass.dispatches[i].seconds;
  }
  run.warnings.insert(run.warnings.end(), pass.warnings.begin(), pass.warnings.end());
  return true;
}

AmdSystem system_of(std::string_view gpu, std::span<const AmdDescription* const> descriptions) {
  AmdSystem system;
  for (const AmdDescription* description : descriptions) {
    if (description->kind == AmdDescription::Kind::roofline) continue;
    const auto& systems = description->systems;
    const auto own =
        std::ranges::find_if(systems, [&](const AmdSystem& other) { return other.gpu.key == gpu; });
    system = own == systems.end() ? systems.front() : *own;
  }
  // The benchmark numbers the GPUs in another way than the counters do. They are of one kind, so any will do.
  for (const AmdDescription* description : descriptions) {
    if (description->kind != AmdDescription::Kind::roofline) continue;
    system.gpu.measured_dram_bytes_per_s = description->systems.front().gpu.measured_dram_bytes_per_s;
    system.measured_l2_bytes_per_s = description->systems.front().measured_l2_bytes_per_s;
  }
  system.gpu.key = gpu;
  return system;
}

Capture capture_of_dispatches(const AmdDispatches& run, std::span<const AmdDescription* const> descriptions,
                              const Profile* device) {
  CaptureBuilder builder(run.profiler, run.kind, format_of(run));
  std::vector<std::string> warnings = run.warnings;
  std::vector<AmdPeaks> peaks;
  for (const std::string& gpu : run.gpus) {
    const AmdPeaks& own =
        peaks.emplace_back(amd_peaks(system_of(gpu, descriptions), builtin_catalogue(), device));
    builder.describe(builder.gpu(gpu)) = own.gpu;
    if (!run.dispatches.front().counts.empty())
      warnings.insert(warnings.end(), own.warnings.begin(), own.warnings.end());
  }
  for (const AmdDispatch& dispatch : run.dispatches) {
    SeenLaunch launch{.name = run.names[dispatch.name],
                      .gpu = dispatch.gpu,
                      .geometry = dispatch.geometry,
                      .resources = dispatch.resources,
                      .correlation = dispatch.correlation};
    if (!std::isnan(dispatch.seconds)) launch.total_s = dispatch.seconds;
    if (dispatch.start_ns > 0) launch.start_ns = dispatch.start_ns;
    Counters counters;
    if (!dispatch.counts.empty()) {
      counters = derive_amd_counters(dispatch.counts, dispatch.seconds, peaks[dispatch.gpu], warnings);
      launch.counters = &counters;
    }
    builder.add(launch);
  }
  for (std::string& warning : warnings) builder.warn(std::move(warning));
  return std::move(builder).finish();
}

}  // namespace rooftile
