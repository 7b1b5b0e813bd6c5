// The files of one run, joined so that each launch is counted once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/diagnose/capture.hpp"
#include "core/diagnose/flowchart.hpp"
#include "core/diagnose/kernel_kind.hpp"
#include "core/diagnose/layer_match.hpp"
#include "rooftile/model/prediction.hpp"

namespace rooftile {

// Some kernels, in sum.
struct KernelTally {
  std::int64_t kernels = 0;
  std::int64_t calls = 0;
  std::int64_t short_calls = 0;
  EnumArray<Bottleneck, double> seconds;
  EnumArray<Bottleneck, double> launches;
  EnumArray<KernelKind, double> kind_seconds;
  EnumArray<KernelKind, double> kind_launches;
  double unfused_s = 0;
};

struct RunGpu {
  CapturedGpu captured;
  // From traces; zero without one.
  double span_s = 0;
  double gaps_s = 0;
  double pauses_s = 0;
  std::int64_t pauses = 0;
  std::int64_t graph_calls = 0;
  std::optional<StepSummary> steps;
  double unlisted_s = 0;  // Kernel time that a summary's shares imply and its rows do not show.
  KernelTally omitted;    // What was left out of a shared summary.

  // The pauses that come with every step, and the others, which are no part of how the run performs.
  [[nodiscard]] double host_s() const {
    return steps ? std::min(pauses_s, steps->host_s * static_cast<double>(steps->count - 1)) : 0;
  }
  [[nodiscard]] double set_apart_s() const { return pauses_s - host_s(); }
  [[nodiscard]] double waiting_s() const { return gaps_s + host_s(); }
};

// What the model expects of one launch.
struct PredictedTime {
  double seconds = 0;
  double low_s = 0;
  double high_s = 0;
  Limiter limiter = Limiter::matrix;
  Evidence evidence = Evidence::physics;
};

struct RunKernel : KernelRecord {
  Profiler profiler = Profiler::metrics;  // The source of its counters, if it has any.
  std::int64_t sampled_calls = 0;         // Where the counters come from another file: of how many launches.
  KernelClass type;                       // `diagnose` sets it, unless it has a job already.
  std::optional<PredictedTime> predicted;
  std::optional<LayerMatch> match;

  [[nodiscard]] bool is_predicted_collective() const {
    return match && match->exchanged_bytes > 0 && predicted;
  }
  [[nodiscard]] bool has_matched_work() const { return match && match->work; }

  // The softmax of unfused attention is attention. Its products stay GEMMs.
  [[nodiscard]] KernelKind kind() const {
    return type.job == KernelJob::softmax && unfused_s > 0 ? KernelKind::attention : type.kind();
  }
};

struct RunSequence : LaunchSequence {
  std::size_t gpu = 0;
};

// What a model's config adds to the advice. A digest has none of it.
struct ModelConfigUse {
  bool is_given = false;
  std::string moe_command;  // Writes the engine's tuned MoE file. Empty if no such command is known to run.
};

struct ProfiledRun {
  std::vector<std::string> formats;  // The formats of the files used, each once.
  std::vector<RunGpu> gpus;
  std::vector<RunKernel> kernels;  // A printed share is kept only where the summary lists part of the run.
  std::vector<RunSequence> sequences;  // One for each GPU of each trace. A digest has none.
  std::vector<std::string> warnings;
  std::vector<std::string> match_notes;  // Sentences on how a model was matched to it.
  ModelConfigUse config;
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
