// Small invented runs.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "core/device/catalogue.hpp"
#include "core/diagnose/capture_builder.hpp"
#include "core/diagnose/diagnosis.hpp"

namespace rooftile::test {

using Percentages = std::initializer_list<std::pair<Metric, double>>;

inline Counters counters_of(Percentages percentages) {
  Counters counters;
  for (const auto& [metric, percent] : percentages) counters.metrics.set_percent(metric, percent);
  return counters;
}

inline Capture capture_of(const std::vector<SeenLaunch>& launches, CaptureKind kind = CaptureKind::counters,
                          Profiler profiler = Profiler::metrics) {
  CaptureBuilder builder(profiler, kind, "invented");
  for (const char* key : {"0", "1"}) builder.gpu(key);
  for (const SeenLaunch& launch : launches) builder.add(launch);
  return std::move(builder).finish();
}

inline Diagnosis diagnosed(std::vector<Capture> captures, const std::string& device = "") {
  const auto profile = find_profile(builtin_catalogue(), device);
  REQUIRE((profile || device.empty()));
  auto diagnosis = diagnose(
      merge_captures(std::move(captures)),
      {.catalogue = builtin_catalogue(), .device = profile ? &*profile : nullptr, .model = &builtin_model()});
  REQUIRE(diagnosis);
  return *std::move(diagnosis);
}

// Launches of one kernel, with equal gaps.
inline std::vector<SeenLaunch> train_of(std::string_view name, int count, std::int64_t each_us,
                                        std::int64_t gap_us) {
  std::vector<SeenLaunch> launches(static_cast<std::size_t>(count),
                                   {.name = name, .total_s = static_cast<double>(each_us) / 1e6});
  std::int64_t start_us = 1000;
  for (SeenLaunch& launch : launches)
    launch.start_ns = 1000 * std::exchange(start_us, start_us + each_us + gap_us);
  return launches;
}

}  // namespace rooftile::test
