#include "core/importers/shapes/expert_cells.hpp"

#include <fmt/format.h>

#include "core/importers/shapes/words.hpp"
#include "core/ops/moe/args.hpp"
#include "core/ops/moe/checkpoint_text.hpp"

namespace rooftile {

std::vector<std::pair<std::string_view, std::string>> expert_cells(const ExpertGemm& experts) {
  const MoeLayer& layer = experts.layer;
  return {{"op", std::string(name_of(Op::moe))},
          {"tokens", fmt::to_string(layer.tokens)},
          {"hidden", fmt::to_string(layer.hidden)},
          {"intermediate", fmt::to_string(layer.intermediate)},
          {"experts", fmt::to_string(layer.experts)},
          {"top_k", fmt::to_string(layer.top_k)},
          {"tp", fmt::to_string(layer.tp)},
          {"ep", fmt::to_string(layer.ep)},
          {"gated", fmt::to_string(layer.gated)},
          {"routing", routing_text(layer.routing)},
          {"part", std::string(name_of(experts.gemm))},
          {"engine", std::string(name_of(layer.engine))},
          {"checkpoint", checkpoint_text(experts.checkpoint)}};
}

Result<std::shared_ptr<const ExpertGemm>> read_expert_cells(
    const std::function<std::string(std::string_view name)>& cell, NumberStyle style) {
  if (cell("op") != name_of(Op::moe) || cell("top_k").empty()) return nullptr;
  MoeArgs args;
  FieldTable fields = fields_of(args);
  for (RequestField& field : fields.rows) {
    const std::string text = cell(field.name);
    const auto read = field.value.read_text({.text = text, .name = std::string(field.name), .style = style});
    if (!read) return fail(read.error());
  }
  if (args.part.value != MoePart::up && args.part.value != MoePart::down)
    return shapes::skip("A row of an MoE layer is one of its GEMMs, so its part must be up or down.");
  const auto checkpoint = parse_checkpoint(cell("checkpoint"));
  if (!checkpoint) return fail(checkpoint.error());
  return std::make_shared<const ExpertGemm>(
      ExpertGemm{.layer = {.tokens = args.tokens.value_or(0),
                           .hidden = args.hidden.value_or(0),
                           .intermediate = args.intermediate.value_or(0),
                           .experts = args.experts.value_or(0),
                           .top_k = args.top_k.value_or(0),
                           .tp = args.tp.value_or(1),
                           .ep = args.ep.value_or(1),
                           .gated = args.gated.value_or(true),
                           .routing = args.routing.value_or({}),
                           .engine = args.engine.value_or(Engine::vllm)},
                 .gemm = *args.part,
                 .checkpoint = *checkpoint});
}

}  // namespace rooftile
