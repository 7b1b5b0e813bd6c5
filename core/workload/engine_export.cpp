#include "core/workload/engine_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/base/lists.hpp"
#include "core/ops/engines.hpp"
#include "core/ops/gemm/exports/block_matmul.hpp"
#include "core/search/moe_export.hpp"
#include "core/workload/block_layers.hpp"
#include "core/workload/export_parts.hpp"

namespace rooftile {
namespace {

struct DistinctMoeLayer {
  ExpertGemm experts;
  std::int64_t shapes = 0;
};

// Each layer once, whatever its tokens.
std::vector<DistinctMoeLayer> distinct_moe_layers(std::span<const WorkShape> shapes,
                                                  std::span<const std::size_t> order) {
  std::map<ExpertGemm, std::size_t> indices;
  std::vector<DistinctMoeLayer> layers;
  for (const std::size_t place : order) {
    if (!shapes[place].experts) continue;
    ExpertGemm experts = *shapes[place].experts;
    experts.layer.tokens = 1;
    experts.gemm = MoePart::up;
    const auto [index, is_new] = indices.try_emplace(experts, layers.size());
    if (is_new) layers.push_back({.experts = experts});
    ++layers[index->second].shapes;
  }
  return layers;
}

// Experts of a type that has no file are left out. Any other fault would stop the engine too.
Result<void> add_moe_files(ExportParts& parts, const Estimator& estimator, const RankRequest& request,
                           std::span<const DistinctMoeLayer> layers, const ExportOptions& options) {
  std::set<std::string> names;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const auto& [experts, shapes] = layers[i];
    const MoeRequest own{.layer = experts.layer,
                         .family = request.family,
                         .kernel = {.triton_release = request.kernel.triton_release},
                         .pins = request.pins};
    auto part = export_moe(estimator, own, options, experts.checkpoint);
    if (!part && part.error().field != "dtype") return fail(part.error());
    const std::string prefix = is_tuner(options.target) && layers.size() > 1 ? fmt::format("{}_", i + 1) : "";
    if (part && !names.insert(prefix + part->files.front().name).second) {
      parts.note(fmt::format("Several layers look for {}. It is chosen for the costliest.",
                             part->files.front().name));
      continue;
    }
    // The workload's report has these already.
    if (part)
      std::erase_if(part->notes, [&](const std::string& said) { return is_among(said, estimator.warnings); });
    parts.add(std::move(part), prefix, shapes);
  }
  return {};
}

void add_dense_files(ExportParts& parts, const Estimator& estimator, const RankRequest& request,
                     const BlockLayers& found, const ExportOptions& options, const ParallelFor& run) {
  std::vector<Result<Export>> files(found.layers.size());
  run(files.size(), [&](std::size_t i) {
    files[i] = export_block_layer(estimator, request, found.layers[i], options);
    if (files[i]) files[i]->notes.clear();  // They would repeat for each layer.
  });
  for (Result<Export>& file : files) parts.add(std::move(file), "", 1);
  if (found.refusal) parts.add(fail(*found.refusal), "", found.refused);
}

}  // namespace

Result<Export> export_for_engine(const Estimator& estimator, const RankRequest& request,
                                 std::span<const WorkShape> shapes, std::span<const std::size_t> order,
                                 ExportOptions options, const ParallelFor& run) {
  const std::vector<DistinctMoeLayer> moe_layers = distinct_moe_layers(shapes, order);
  if (moe_layers.empty() && is_tuner(options.target)) {
    return fail(ErrorCode::bad_input, "target",
                fmt::format("The {} export is for MoE layers, and this workload has none. Give the config of "
                            "a model with experts, or export for triton-bench.",
                            name_of(options.target)));
  }
  options.several_files = true;
  // A model's tokens name the steps to look at, and its files must serve all the others too.
  if (std::ranges::any_of(shapes, [](const WorkShape& shape) { return shape.step > 0; }))
    options.tokens = with_engine_token_counts(options.tokens);

  ExportParts parts;
  if (const auto added = add_moe_files(parts, estimator, request, moe_layers, options); !added)
    return fail(added.error());
  if (is_tuner(options.target)) return std::move(parts).finish();

  const Engine engine = engine_of(options.target).value_or(Engine::vllm);
  const BlockLayers dense = find_block_layers(engine, shapes, order);
  if (!dense.layers.empty() || moe_layers.empty())
    add_dense_files(parts, estimator, request, dense, options, run);
  if (dense.layers.empty()) return std::move(parts).finish();
  for (const std::string& sentence : dense.notes) parts.note(sentence);
  if (const auto sentence = vllm_pins_note(estimator.gpu, request.pins)) parts.note(*sentence);
  const DType type = dense.layers.front().problem.dtype;
  for (const std::string& sentence : block_matmul_conditions(engine, estimator.gpu, type))
    parts.note(sentence);
  return std::move(parts).finish();
}

}  // namespace rooftile
