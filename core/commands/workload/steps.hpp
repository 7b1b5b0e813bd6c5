// A workload's steps, timed.
#pragma once

#include <optional>
#include <vector>

#include "core/commands/workload/input.hpp"
#include "core/workload/decode_scaling.hpp"
#include "core/workload/step_memory.hpp"

namespace rooftile {

struct StepOnGpu {
  StepTime time;
  StepMemory memory;
  std::optional<DecodeScaling> scaling;  // Of each model's first decode step.
};

struct StepReport : StepOnGpu {
  std::optional<StepOnGpu> other;     // On the second GPU.
  std::optional<double> fp8_cache_s;  // Of a decode step with a wider cache: its time with one in fp8.
};

// One for each of the input's steps.
Result<std::vector<StepReport>> report_steps(const WorkloadInput& input, const WorkloadQuery& query,
                                             const ParallelFor& run);

}  // namespace rooftile
