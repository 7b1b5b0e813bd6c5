#include "core/importers/models/block_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"

namespace rooftile::models {
namespace {

// The bytes of a weight with two such sides, and of its scales, still fit 64 bits.
constexpr std::int64_t kLongestSide = 1 << 28;

// An architecture writes a dot for a name that its modules lack.
std::string dotted(const std::string& name) { return name == "." ? "" : "." + name; }

}  // namespace

std::vector<std::string> BlockBuilder::module_names(const Weight& weight) const {
  const FlatValues& modules = context_->config->architecture().modules;
  const auto spelled = [&](std::string_view key, const std::vector<std::string>& usual) {
    const auto found = modules.find(key);
    return found == modules.end() ? usual : found->second;
  };
  auto leaves = spelled(fmt::format("{}.{}", part_, weight.name), spelled(weight.name, {weight.name}));
  if (!weight.fused_name.empty()) add_once(leaves, weight.fused_name);
  std::vector<std::string> names;
  for (const std::string& layers : spelled("layers", {})) {
    for (const std::string& part : spelled(part_, {"."})) {
      for (const std::string& leaf : leaves)
        names.push_back(
            fmt::format("{}.{}{}{}", layers, context_->config->layer(), dotted(part), dotted(leaf)));
    }
  }
  return names;
}

void BlockBuilder::keep(Weight weight, const WeightScheme& scheme) {
  if (std::min(weight.n, weight.k) < 1 || std::max(weight.n, weight.k) > kLongestSide) {
    context_->config->refuse(
        {.message = fmt::format("The config's sizes make {}{} {}x{}, but its sides must be from 1 to {}.",
                                label_, weight.name, weight.n, weight.k, with_commas(kLongestSide))});
  }
  weight.name.insert(0, label_);
  if (!weight.fused_name.empty()) weight.fused_name.insert(0, label_);
  weight.types = scheme.types;
  weight.blocks = scheme.blocks;
  block.weights.push_back(std::move(weight));
}

const WeightScheme& BlockBuilder::add(Weight weight) {
  CheckpointTypes& types = *context_->types;
  const WeightScheme& scheme =
      types.quantises() ? types.scheme_for(module_names(weight), weight.role) : types.plain();
  keep(std::move(weight), scheme);
  return scheme;
}

void BlockBuilder::add_plain(Weight weight) { keep(std::move(weight), context_->types->plain()); }

bool shares_cache(const ModelContext& context) {
  return context.config->layer() >= context.layers - context.config->size("num_kv_shared_layers");
}

}  // namespace rooftile::models
