// Measuring a device from a process that never touches its driver, and so outlives any fault of it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "native-probe/plan.hpp"

namespace rooftile::probe {

struct BackendChoice {
  BackendKind kind = BackendKind::cpu;
  std::function<Result<std::unique_ptr<Backend>>()> make;  // Called only in a child.
};

struct ProbeTarget {
  BackendChoice backend;
  std::size_t index = 0;
  FoundDevice found;
};

struct ProbeOptions {
  ProbeSelection selection;
  bool quick = false;
  bool refresh = false;
  double deadline_s = 15;              // For one experiment. Starting a driver may take four times as long.
  std::filesystem::path cache_folder;  // Empty for none.

  std::function<bool()> interrupted = [] { return false; };
  std::function<void(std::size_t done, std::size_t total, const Measurement& next)> on_progress =
      [](std::size_t, std::size_t, const Measurement&) {};
  std::function<void(const std::string& sentence)> on_warning = [](const std::string&) {};
};

struct ProbeOutcome {
  Profile profile;
  std::size_t from_cache = 0;
  bool interrupted = false;  // The profile then holds what had been measured.
};

// Never empty: without a device, the error is `unsupported_here`.
Result<std::vector<ProbeTarget>> find_targets(const BackendChoice& backend, const ProbeOptions& options);

// The selected experiments. None is launched.
Result<ProbePlan> plan_target(const ProbeTarget& target, const ProbeOptions& options);

// An error means that nothing could be tried. An experiment's own failure is in the profile.
Result<ProbeOutcome> probe_target(const ProbeTarget& target, const ProbeOptions& options);

}  // namespace rooftile::probe
