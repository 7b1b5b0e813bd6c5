// Whether one GPU has room for its weights and its part of a step's KV cache.
#pragma once

#include <cstdint>
#include <optional>

#include "core/workload/step.hpp"

namespace rooftile {

// The largest tensor-parallel size that is tried for a step.
inline constexpr std::int64_t kMostFittingGpus = 64;

struct ParallelSizes {
  std::int64_t tensor_parallel = 1;
  std::int64_t expert_parallel = 1;
};

struct StepMemory {
  double weight_bytes = 0;
  double cache_bytes = 0;  // Once every sequence has generated its last token.
  double usable_bytes = 0;
  // Of the step's mean length. Absent if sequences take no memory, as an encoder's do not.
  std::optional<std::int64_t> most_sequences;
  // Among the powers of two that fit and that the engines accept.
  std::optional<ParallelSizes> fewest_gpus;

  [[nodiscard]] bool fits() const { return weight_bytes + cache_bytes <= usable_bytes; }
};

bool fits_memory(const ServedModel& served, const Step& step, const Gpu& gpu);

StepMemory step_memory(const ServedModel& served, const Step& step, const Gpu& gpu);

}  // namespace rooftile
