// A model's config as records: the linear layers of its forward passes.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/workload/weight_shard.hpp"

namespace rooftile {
namespace {

constexpr std::array<std::int64_t, 3> kUsualTokens{1, 64, 2048};

void note_experts(const ShapeOptions& options, std::vector<std::string>& notes) {
  const std::int64_t ep = options.expert_parallel;
  const std::int64_t slices = ceil_div(options.tensor_parallel, ep);
  std::string split = "Every GPU has a slice of every expert.";
  if (ep > 1) {
    split = fmt::format("The experts are shared out among {} {}, and the busiest is timed.", ep,
                        slices > 1 ? fmt::format("groups of {} GPUs", slices) : "GPUs");
  }
  notes.push_back(fmt::format(
      "The experts are one fused MoE layer of {}'s, with {} routing. Its two GEMMs share a config, and their "
      "times include top-k, sorting, the activation and the sum.{}",
      title_of(options.engine), routing_text(options.routing), ep * slices > 1 ? " " + split : ""));
  if (ep > options.tensor_parallel) {
    notes.emplace_back(
        "With more GPUs for the experts than for attention, the tokens are those of all GPUs for the "
        "experts, "
        "and of one GPU for the other layers.");
  }
}

void note_assumptions(const Transformer& model, const ShapeOptions& options,
                      const std::set<std::int64_t>& tokens, std::vector<std::string>& notes) {
  std::vector<std::string> counts;
  counts.reserve(tokens.size());
  for (const std::int64_t count : tokens) counts.push_back(std::to_string(count));
  notes.push_back(fmt::format(
      "One forward pass at {}{} token{}{}, on one GPU{}. Calls count layers, and the output head sees "
      "every token.",
      counts.size() > 1 ? "each of " : "", join_choices(counts, "and"), counts.back() == "1" ? "" : "s",
      options.tokens.empty() ? " (none were given)" : "",
      options.tensor_parallel > 1 ? fmt::format(" of {}", options.tensor_parallel) : ""));
  const bool low_rank = std::ranges::any_of(
      model.blocks, [](const Block& block) { return block.attention && block.attention->kv_rank > 0; });
  notes.emplace_back(options.unfused
                         ? "No projections are fused."
                         : "Fused projections, as in vLLM: those that read the same input, such as "
                           "Q with K and V, and gate with up.");
  notes.emplace_back(low_rank ? "Attention itself is left out. kv_b_proj is counted as in prefill; decode "
                                "absorbs it into two batched products."
                              : "Attention itself (QK and PV) is left out.");
  if (model.has_experts()) note_experts(options, notes);
  if (!model.left_out.empty())
    notes.push_back(fmt::format("Left out: {}.", join_choices(model.left_out, "and")));
}

bool fuses_shared_experts(const Transformer& model, const ShapeOptions& options) {
  const bool has_shared = std::ranges::any_of(
      model.blocks, [](const Block& block) { return find_weight(block, LayerRole::shared_down) != nullptr; });
  if (!has_shared || options.fuses_shared_experts) return has_shared && *options.fuses_shared_experts;
  if (options.engine != Engine::sglang || !options.fusing_vendor || !can_fuse_shared_experts(model))
    return false;
  const SharedFusion& fusion = model.shared_fusion;
  if (options.fusing_vendor == Vendor::amd) return fusion.on_amd;
  return options.expert_parallel == 1 ? fusion.on_nvidia : fusion.with_ep_on_nvidia;
}

}  // namespace

ForwardPass pass_of(const Transformer& model, const ShapeOptions& options) {
  return {.tensor_parallel = options.tensor_parallel,
          .expert_parallel = options.expert_parallel,
          .fused = !options.unfused,
          .routing = options.routing,
          .engine = options.engine,
          .fuses_shared_experts = fuses_shared_experts(model, options),
          .quantises_a = options.quantises_a.value_or(true),
          .support = options.support};
}

GemmRecord record_of(const LinearLayer& layer) {
  GemmRecord record = record_of(layer.problem);
  record.calls = layer.calls;
  record.label = layer.name;
  record.quantises_a = layer.problem.quantises_a;
  record.blocks = layer.blocks;
  if (layer.experts) record.experts = std::make_shared<const ExpertGemm>(*layer.experts);
  return record;
}

Result<ShapeFile> shapes::read_model(TextSource& source, const ShapeOptions& options,
                                     const RecordSink& sink) {
  auto file = import_model(source, options);
  if (!file || !options.lists_layers) return file;
  const Transformer& model = *file->model;
  std::set<std::int64_t> tokens(options.tokens.begin(), options.tokens.end());
  if (tokens.empty()) tokens.insert(kUsualTokens.begin(), kUsualTokens.end());
  ForwardPass pass = pass_of(model, options);
  note_assumptions(model, options, tokens, file->notes);
  if (pass.fuses_shared_experts)
    file->notes.emplace_back("The shared experts are fused: they count among the experts, and in top-k.");
  if (!model.has_experts() && options.expert_parallel > 1)
    file->warnings.emplace_back("The model has no experts, so expert parallelism changes nothing.");

  for (const std::int64_t count : tokens) {
    pass.tokens = count;
    const auto layers = linear_layers(model, pass);
    if (!layers) return fail(layers.error());
    for (const LinearLayer& layer : *layers) {
      if (const auto taken = sink(0, record_of(layer)); !taken) return fail(taken.error());
    }
  }
  return file;
}

}  // namespace rooftile
