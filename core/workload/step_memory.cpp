#include "core/workload/step_memory.hpp"

#include <algorithm>
#include <array>

namespace rooftile {
namespace {

// What is left for weights and the KV cache.
double usable_bytes(const Gpu& gpu) {
  constexpr double kEngineFraction = 0.92;  // vLLM's default gpu_memory_utilization.
  // Activations and the runtime's buffers come out of that. vLLM logged 5.2 GB, 6% of an H100, at TP 2
  // (github.com/vllm-project/vllm/pull/10511). Engines batch fewer tokens on smaller cards.
  const double runtime_bytes = std::min(0.06 * gpu.dram_bytes, 5.2e9);
  return (kEngineFraction * gpu.dram_bytes) - runtime_bytes;
}

StepMemory memory_needs(const Transformer& model, const ForwardPass& pass, const Step& step, const Gpu& gpu) {
  StepMemory memory{.weight_bytes = weight_bytes(model, pass), .usable_bytes = usable_bytes(gpu)};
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
