// A model's config as records: the linear layers of its forward passes.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "core/base/text.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/workload/weight_shard.hpp"

namespace rooftile {
namespace {

constexpr std::array<std::int64_t, 3> kUsualTokens{1, 64, 2048};

void note_assumptions(const Transformer& model, const ShapeOptions& options,
                      const std::set<std::int64_t>& tokens, std::vector<std::string>& notes) {
  std::vector<std::string> counts;
  counts.reserve(tokens.size());
  for (const std::int64_t count : tokens) counts.push_back(std::to_string(count));
  notes.push_back(fmt::format(
      "One forward pass at {}{} token{}{}, on one GPU{}. Calls count layers, and the output head sees "
      "every token. Attention itself is left out.",
      counts.size() > 1 ? "each of " : "", join_choices(counts, "and"), counts.back() == "1" ? "" : "s",
      options.tokens.empty() ? " (none were given)" : "",
      options.tensor_parallel > 1 ? fmt::format(" of {}", options.tensor_parallel) : ""));
  if (!model.left_out.empty())
    notes.push_back(fmt::format("Left out: {}.", join_choices(model.left_out, "and")));
}

GemmRecord record_of_layer(const LinearLayer& layer) {
  GemmRecord record = record_of(layer.problem);
  record.calls = layer.calls;
  record.label = layer.name;
  record.quantises_a = layer.problem.quantises_a;
  record.blocks = layer.blocks;
  if (layer.experts) record.experts = std::make_shared<const ExpertGemm>(*layer.experts);
  return record;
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

Result<ShapeFile> shapes::read_model(TextSource& source, const ShapeOptions& options,
                                     const RecordSink& sink) {
  auto file = import_model(source, options);
  if (!file || !options.lists_layers) return file;
  const Transformer& model = *file->model;
  std::set<std::int64_t> tokens(options.tokens.begin(), options.tokens.end());
  if (tokens.empty()) tokens.insert(kUsualTokens.begin(), kUsualTokens.end());
  ForwardPass pass = pass_of(model, options);
  note_assumptions(model, options, tokens, file->notes);

  for (const std::int64_t count : tokens) {
    pass.tokens = count;
    const auto layers = linear_layers(model, pass);
    if (!layers) return fail(layers.error());
    for (const LinearLayer& layer : *layers) {
      if (const auto taken = sink(0, record_of_layer(layer)); !taken) return fail(taken.error());
    }
  }
  return file;
}

}  // namespace rooftile
