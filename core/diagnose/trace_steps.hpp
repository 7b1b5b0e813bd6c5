// A trace's launches in order, and the steps that they make.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/names.hpp"

namespace rooftile {

// No launch takes a millisecond to issue: the host was doing something else.
inline constexpr double kPauseS = 1e-3;

struct TracedLaunch {
  std::uint32_t record = 0;  // Its place among the kernels of its Capture, or of its ProfiledRun.
  std::uint32_t graph = 0;   // The replay of a graph that ran it, counted from 1; 0 if none did.
  double seconds = 0;
  // From the end of the launch before it to its own: with copies, and with what overlaps counted once.
  float busy_s = 0;
  float idle_s = 0;

  bool operator==(const TracedLaunch&) const = default;
};

enum class StepSource : std::uint8_t { annotations, graphs, period };
constexpr auto enum_names(StepSource /*tag*/) { return name_list("annotations", "graphs", "period"); }

struct TraceStep {
  std::size_t first = 0;  // Its launches. Others, such as a sampler's, may lie between it and the next step.
  std::size_t end = 0;
  std::vector<std::string> annotations;  // Outermost first: "ProfilerStep#6", "step[DECODE bs=32]".

  bool operator==(const TraceStep&) const = default;
};

// One GPU's part of one trace.
struct LaunchSequence {
  std::vector<TracedLaunch> launches;  // By their start.
  std::vector<TraceStep> steps;        // Empty if none were found.
  // In a trace of a single step that nothing marks, the period is that of the model's layers.
  StepSource source = StepSource::period;

  bool operator==(const LaunchSequence&) const = default;
};

// The median step, from its start to that of the next.
struct StepSummary {
  StepSource source = StepSource::period;
  std::int64_t count = 0;
  double busy_s = 0;
  double gaps_s = 0;
  double host_s = 0;  // Pauses that most steps have. They belong to the step, as one that is rare does not.

  [[nodiscard]] double idle_s() const { return gaps_s + host_s; }
  [[nodiscard]] double seconds() const { return busy_s + idle_s(); }
};

// `marks` has for each launch the annotated step that issued it, counted from 1, or 0. `annotations` has the
// text of those steps, and `names` a number for each record that is equal where their names are.
void find_steps(LaunchSequence& sequence, std::span<const std::uint32_t> marks,
                std::span<const std::vector<std::string>> annotations, std::span<const std::uint32_t> names);

std::optional<StepSummary> summarise_steps(const LaunchSequence& sequence);

}  // namespace rooftile
