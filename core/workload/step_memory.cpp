#include "core/workload/step_memory.hpp"

#include <algorithm>
#include <array>

namespace rooftile {
namespace {

StepMemory memory_needs(const Transformer& model, const ForwardPass& pass, const Step& step, const Gpu& gpu) {
  StepMemory memory{.weight_bytes = weight_bytes(model, pass),
                    .usable_bytes = kUsableMemoryShare * gpu.dram_bytes};
  for (const Sequences& some : step.batch) {
    memory.cache_bytes +=
        static_cast<double>(some.count) * cache_bytes(model, pass, some.kv_len + step.later_tokens);
  }
  return memory;
}

// The user's choice for or against expert parallelism is tried first.
std::optional<ParallelSizes> fewest_fitting_gpus(const ServedModel& served, const Step& step,
                                                 const Gpu& gpu) {
  const Transformer& model = *served.model;
  ForwardPass pass = served.pass;
  for (pass.tensor_parallel = 1; pass.tensor_parallel <= kMostFittingGpus; pass.tensor_parallel *= 2) {
    const std::int64_t all = model.has_experts() ? pass.tensor_parallel : 1;
    const std::int64_t kept = served.replicas() > 1 ? served.pass.expert_parallel : all;
    for (const std::int64_t ep :
         std::array<std::int64_t, 3>{served.pass.expert_parallel > 1 ? kept : 1, all, 1}) {
      pass.expert_parallel = ep;
      if (memory_needs(model, pass, step, gpu).fits() && check_sharding(model, pass))
        return ParallelSizes{pass.tensor_parallel, ep};
    }
  }
  return std::nullopt;
}

}  // namespace

bool fits_memory(const ServedModel& served, const Step& step, const Gpu& gpu) {
  return memory_needs(*served.model, served.pass, step, gpu).fits();
}

StepMemory step_memory(const ServedModel& served, const Step& step, const Gpu& gpu) {
  StepMemory memory = memory_needs(*served.model, served.pass, step, gpu);
  if (memory.cache_bytes > 0) {
    const double room_bytes = std::max(memory.usable_bytes - memory.weight_bytes, 0.0);
    memory.most_sequences =
        static_cast<std::int64_t>(room_bytes * static_cast<double>(step.sequences()) / memory.cache_bytes);
  }
  memory.fewest_gpus = fewest_fitting_gpus(served, step, gpu);
  return memory;
}

}  // namespace rooftile
