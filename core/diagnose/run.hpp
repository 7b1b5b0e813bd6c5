// The files of one run, joined so that each launch is counted once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/diagnose/capture.hpp"
#include "core/diagnose/flowchart.hpp"

namespace rooftile {

// Some kernels, in sum.
struct KernelTally {
  std::int64_t kernels = 0;
  std::int64_t calls = 0;
  std::int64_t short_calls = 0;
  EnumArray<Bottleneck, double> seconds;
  EnumArray<Bottleneck, double> launches;
};

struct RunGpu {
  CapturedGpu captured;
  // From traces; zero without one.
  double span_s = 0;
  double gaps_s = 0;
  double pauses_s = 0;
  double unlisted_s = 0;  // Kernel time that a summary's shares imply and its rows do not show.
  KernelTally omitted;    // What was left out of a shared summary.
};

struct RunKernel : KernelRecord {
  Profiler profiler = Profiler::metrics;  // The source of its counters, if it has any.
  std::int64_t sampled_calls = 0;         // Where the counters come from another file: of how many launches.
};

struct ProfiledRun {
  std::vector<std::string> formats;  // The formats of the files used, each once.
  std::vector<RunGpu> gpus;
  std::vector<RunKernel> kernels;  // A printed share is kept only where the summary lists part of the run.
  std::vector<std::string> warnings;
};

// Where several files tell of the same launches, a trace counts them, or else the file that has more of them.
// The others add their counters.
ProfiledRun merge_captures(std::vector<Capture> captures);

// The time of one launch.
inline std::optional<double> mean_seconds(const KernelRecord& record) {
  if (!record.total_s || record.calls == 0) return std::nullopt;
  return *record.total_s / static_cast<double>(record.calls);
}

}  // namespace rooftile
