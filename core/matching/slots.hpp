// The kernels that a pass of a model is expected to launch, in order.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/diagnose/run.hpp"
#include "core/matching/pass_batch.hpp"
#include "core/workload/step_time.hpp"

namespace rooftile {

struct Slot {
  KernelJob job = KernelJob::other;
  LayerMatch match;
  std::optional<Problem> problem;  // Its n and k hold even if the batch is not known.
  // Absent if the batch is not known.
  KernelShape shape;
  std::optional<PredictedTime> predicted;
  std::size_t both = 0;  // Of an expert's GEMM: the place of the slot for a kernel that runs both.
};

struct PassSlots {
  std::vector<Slot> distinct;
  std::vector<std::size_t> order;   // The whole pass, as places in `distinct`.
  std::vector<std::size_t> layers;  // Where in `order` each layer's attention starts.

  // From the attention of layer `index`, counted from 1, to the next one's. 0 gives what precedes the first.
  [[nodiscard]] std::span<const std::size_t> segment(std::size_t index) const;
};

// Without a timer nothing is predicted.
Result<PassSlots> list_slots(const ServedModel& served, const PassBatch& batch, StepTimer* timer);

}  // namespace rooftile
