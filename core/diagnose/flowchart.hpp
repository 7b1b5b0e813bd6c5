// The verdict on one kernel. With counters it is Nsight Compute's Speed Of Light rule, on both vendors.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/names.hpp"

namespace rooftile {

enum class Bottleneck : std::uint8_t { unknown, memory, compute, latency, mixed };
constexpr auto enum_names(Bottleneck /*tag*/) {
  return name_list("unknown", "memory", "compute", "latency", "mixed");
}

struct FlowchartThresholds {
  double high = 0.80;    // Of peak: a unit this busy binds, whatever the other does.
  double low = 0.60;     // With both under this, the kernel is waiting.
  double margin = 0.10;  // Between the two, one must lead by this much.
  // Stands for `low` where there are no counters. A shape and a time count only useful work, against a clock
  // that a busy GPU does not hold, so they understate how busy it is.
  double near_roof = 0.40;
  double short_kernel_s = 10e-6;
  std::int64_t many_launches = 10;

  bool operator==(const FlowchartThresholds&) const = default;
};

// All that the flowchart looks at.
struct Signals {
  std::optional<double> compute;  // C and M, as fractions of peak.
  std::optional<double> memory;
  bool from_roofline = false;  // They come from the work done and the time, not from counters.
  bool failed = false;
  bool in_conflict = false;
  bool launch_bound = false;  // One of many short launches, or the GPU waits for it longer than it runs.
  std::optional<Bottleneck> modelled;  // What the model says, where a shape and a time reach neither roof.
};

// The questions, in the order that they are asked.
enum class Question : std::uint8_t {
  failed,
  conflict,
  high,
  launches,
  missing,
  model,
  low,
  margin,
  balanced
};
constexpr auto enum_names(Question /*tag*/) {
  return name_list("failed", "conflict", "high", "launches", "missing", "model", "low", "margin", "balanced");
}

struct Decision {
  Question settled_by = Question::missing;  // The first that was answered yes.
  Bottleneck verdict = Bottleneck::unknown;

  bool operator==(const Decision&) const = default;
};

Decision classify(const Signals& signals, const FlowchartThresholds& thresholds);

// `value >= threshold`, for percentages that became fractions: 0.7 - 0.6 is not quite 0.1.
constexpr bool reaches(double value, double threshold) { return value >= threshold - 1e-9; }

}  // namespace rooftile
