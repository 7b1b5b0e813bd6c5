#include "core/commands/workload/model_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/commands/workload/step_text.hpp"
#include "core/ops/engines.hpp"
#include "core/workload/step_memory.hpp"
#include "core/workload/weight_shard.hpp"

namespace rooftile {
namespace {

std::string experts_note(const ServedModel& served) {
  const ForwardPass& pass = served.pass;
  const std::int64_t slices = expert_slices(pass);
  std::string text = fmt::format(
      "The experts are one fused MoE layer of {}'s, with {} routing. Its time includes top-k, sorting, the "
      "activation and the sum.",
      title_of(pass.engine), routing_text(pass.routing));
  if (pass.fuses_shared_experts)
    text += " The shared experts are fused: they count among the experts, and in top-k.";
  if (pass.expert_parallel == 1) return slices > 1 ? text + " Every GPU has a slice of every expert." : text;
  text += fmt::format(" They are distributed over {} {}, and the busiest is timed.", pass.expert_parallel,
                      slices > 1 ? fmt::format("groups of {} GPUs", slices) : "GPUs");
  if (served.replicas() == 1)
    return text + " Each GPU has every token already, so the all-reduce that follows is the whole exchange.";
  return text +
         fmt::format(
             " Attention is data-parallel: each of {} replicas runs such a batch, the experts take the "
             "tokens of all, and tokens per second are one replica's.",
             served.replicas());
}

// An engine's files are named after one GPU's sizes, so those for a forgotten --tp would never be loaded.
std::optional<std::string> too_few_gpus_warning(const ServedModel& served, const Step& step, const Gpu& gpu) {
  const StepMemory memory = step_memory(served, step, gpu);
  if (memory.weight_bytes <= memory.usable_bytes) return std::nullopt;
  return fmt::format(
      "This export is for {}, where each {} would hold {} of weights and has room for {}. The files' names "
      "depend on --tp and --ep, so give those that you serve with{}.",
      parallel_options({served.pass.tensor_parallel, served.pass.expert_parallel}), gpu.name,
      size_text(memory.weight_bytes), size_text(memory.usable_bytes),
      memory.fewest_gpus ? ", such as " + parallel_options(*memory.fewest_gpus) : "");
}

}  // namespace

std::vector<std::string> model_notes(const ServedModel& served, std::span<const Step> steps,
                                     const WorkloadQuery& query) {
  const Transformer& model = *served.model;
  const ForwardPass& pass = served.pass;
  std::vector<std::string> notes;
  // An engine's files come with notes of their own, and without a table of layers.
  if (!engine_of(query.common.target)) {
    notes.push_back(fmt::format("{}A layer's calls are the number of such layers. {}",
                                pass.tensor_parallel > 1
                                    ? fmt::format("Sizes are those of one GPU of {}. ", pass.tensor_parallel)
                                    : "",
                                pass.fused ? "Projections that read the same input are fused, as in vLLM."
                                           : "No projections are fused."));
    if (model.has_experts()) notes.push_back(experts_note(served));
  }
  // An export has no headline to say it.
  if (!model.left_out.empty() && (query.common.target || query.common.table_format))
    notes.push_back(fmt::format("Left out: {}.", join_choices(model.left_out, "and")));
  if (query.common.target) return notes;
  if (query.traffic == Traffic{}) {
    notes.push_back(
        model.is_encoder
            ? "The batch is the default one. Give yours with --prompts."
            : fmt::format("The batch is the default one, with {} tokens of output. Give yours with "
                          "--prompts and --output-tokens, or with --batch and --context.",
                          2 * steps.back().later_tokens));
  }
  if (!model.is_encoder)
    notes.push_back(fmt::format("The KV cache is {}.", name_of(cache_dtype(model, pass))));
  return notes;
}

std::vector<std::string> model_warnings(const ServedModel& served, std::span<const Step> steps,
                                        const WorkloadQuery& query) {
  const Transformer& model = *served.model;
  std::vector<std::string> warnings;
  if (!model.has_experts() && served.pass.expert_parallel > 1)
    warnings.emplace_back("The model has no experts, so expert parallelism changes nothing.");
  if (model.is_encoder && (query.traffic.output_tokens || query.kv_dtype))
    warnings.emplace_back(
        "An encoder generates nothing, so output tokens and the cache's type change nothing.");
  if (engine_of(query.common.target)) {
    if (auto warning = too_few_gpus_warning(served, steps.back(), query.common.estimator.gpu))
      warnings.push_back(*std::move(warning));
  }
  std::int64_t longest = 0;
  for (const Step& step : steps) longest = std::max(longest, step.longest_context() + step.later_tokens);
  if (model.max_context > 0 && longest > model.max_context) {
    warnings.push_back(fmt::format("A sequence reaches {} tokens, and the config allows {}.",
                                   with_commas(longest), with_commas(model.max_context)));
  }
  return warnings;
}

}  // namespace rooftile
