#include "core/importers/models/model_notes.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"

namespace rooftile::models {
namespace {

std::string parameters_text(double count) {
  if (count >= 999.5e9) return fmt::format("{:.3g} trillion", count / 1e12);
  return count >= 999.5e6 ? fmt::format("{:.3g} billion", count / 1e9)
                          : fmt::format("{:.3g} million", count / 1e6);
}

std::string_view part_of(const Block& block, const Weight& weight) {
  switch (weight.role) {
    case LayerRole::mlp_up:
    case LayerRole::mlp_down:
      return "the dense MLPs";
    case LayerRole::router:
      return "the router";
    case LayerRole::shared_up:
    case LayerRole::shared_down:
      return "the shared experts";
    case LayerRole::experts_up:
    case LayerRole::experts_down:
      return "the routed experts";
    case LayerRole::other:
      return "the other projections";
    case LayerRole::head:
      return "the output head";
    default:
      if (weight.name.starts_with("indexer.")) return "the indexer";
      return block.attention ? "attention" : "the recurrent layers";
  }
}

std::string types_text(const OperandTypes& types) {
  return fmt::format("{} activations by {} weights{}", name_of(types.a), name_of(types.b),
                     types.scales.any() ? ", with " + scales_text(types.scales) + "," : "");
}

// The parts that have each type: "attention", "part of the dense MLPs".
std::map<OperandTypes, std::vector<std::string>> parts_by_types(const Transformer& model) {
  std::vector<std::pair<std::string_view, OperandTypes>> uses;
  for (const Block& block : model.blocks) {
    for (const Weight& weight : block.weights) add_once(uses, {part_of(block, weight), weight.types});
  }
  if (model.head) uses.emplace_back(part_of({}, *model.head), model.head->types);
  std::map<OperandTypes, std::vector<std::string>> parts;
  for (const auto& [part, types] : uses) {
    const bool is_whole = std::ranges::count(uses, part, &decltype(uses)::value_type::first) == 1;
    parts[types].push_back(fmt::format("{}{}", is_whole ? "" : "part of ", part));
  }
  return parts;
}

}  // namespace

std::string size_note(const Transformer& model) {
  const ParameterCount count = count_parameters(model);
  return fmt::format("The model has {} and {} parameters{}.", count_of(model.layers, "layer"),
                     parameters_text(count.total),
                     model.has_experts() ? ", of which a token uses " + parameters_text(count.active) : "");
}

std::vector<std::string> type_notes(const Transformer& model, std::string_view source,
                                    const TypeSupport& support) {
  const std::string_view dtype = name_of(activation_dtype(model, {.support = support}));
  std::string quantised;
  std::string plain;
  std::vector<std::string> lacking;
  for (const auto& [types, parts] : parts_by_types(model)) {
    if (bits_of(types.b) >= 16) {
      plain = fmt::format(" Left in {}: {}.", dtype, join_choices(parts, "and"));
      continue;
    }
    quantised += fmt::format("{}{} for {}", quantised.empty() ? "" : "; ", types_text(types),
                             join_choices(parts, "and"));
    if (bits_of(types.a) < 16 && bits_of(running_types(types, model, support).a) >= 16)
      add_once(lacking, std::string(name_of(types.b == DType::fp4 ? types.b : types.a)));
  }
  std::vector<std::string> notes{quantised.empty()
                                     ? fmt::format("Quantisation: none. Every layer is {}.", dtype)
                                     : fmt::format("Quantisation, {}: {}.{}", source, quantised, plain)};
  if (!lacking.empty()) {
    notes.push_back(fmt::format("The GPU cannot multiply this {}, so those layers run weight-only, in {}.",
                                join_choices(lacking), dtype));
  }
  return notes;
}

}  // namespace rooftile::models
