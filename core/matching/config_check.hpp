// Whether a config can be that of a traced pass, and how the engine ran it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/diagnose/run.hpp"
#include "core/matching/passes.hpp"
#include "core/workload/step.hpp"

namespace rooftile {

struct CheckedModel {
  ServedModel served;
  bool knows_gpus = true;  // Otherwise no size is known.
  std::string note;        // A sentence on the GPUs, if they are several.
};

// What tells how many GPUs share each layer.
struct GpuCounts {
  std::optional<std::int64_t> given;
  std::int64_t traced = 1;  // The run's ranks, so far as its files tell.
};

// A sentence if `pass` need not be one whole pass of any model, so that its count of layers says nothing
// against this one: it may be a pipeline stage's, or several steps that nothing tells apart. Otherwise empty.
std::string why_not_whole_pass(const ServedModel& served, const GpuCounts& gpus, const TracedPass& pass,
                               std::span<const TracedLaunch> launches, std::span<const RunKernel> kernels);

// `pass` is a typical one. Fails with the count that differs.
Result<CheckedModel> check_model(ServedModel served, const GpuCounts& gpus, const TracedPass& pass,
                                 Phase phase, std::span<const TracedLaunch> launches,
                                 std::span<const RunKernel> kernels);

}  // namespace rooftile
