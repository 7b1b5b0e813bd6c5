// Building one block of the layer that a config has entered.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/importers/models/checkpoint_types.hpp"
#include "core/importers/models/layer_kinds.hpp"
#include "core/workload/transformer.hpp"

namespace rooftile::models {

// What every block is read with.
struct ModelContext {
  ModelConfig* config;
  CheckpointTypes* types;
  std::int64_t layers = 0;
  std::int64_t hidden = 0;
  bool gated_mlp = true;
  bool bidirectional = false;
};

class BlockBuilder {
 public:
  explicit BlockBuilder(const ModelContext& context) : context_(&context) {}

  // The weights that follow are in this part of the architecture's `modules`, and their names in reports open
  // with `label`.
  void enter(std::string_view part, std::string_view label = "") {
    part_ = part;
    label_ = label;
  }

  // Gives the weight the types of its module, whose last name is the weight's unless the architecture has
  // another.
  const WeightScheme& add(Weight weight);
  // For one that the engines never quantise.
  void add_plain(Weight weight);

  // Tensor parallelism must divide this evenly.
  void shard(std::int64_t count, std::string_view what, bool copied = false) {
    block.sharded_counts.push_back({.count = count, .what = what, .copied = copied});
  }

  Block block;

 private:
  [[nodiscard]] std::vector<std::string> module_names(const Weight& weight) const;
  void keep(Weight weight, const WeightScheme& scheme);

  const ModelContext* context_;
  std::string_view part_;
  std::string_view label_;
};

Block attention_block(const ModelContext& context, MixerKind kind);
Block cross_attention_block(const ModelContext& context);
// Absent if the recurrence is of a kind that is not known.
std::optional<Block> recurrent_block(const ModelContext& context);
Block mlp_block(const ModelContext& context, MlpKind kind);

// Whether the layer is one of the last few, which read the cache of earlier ones.
bool shares_cache(const ModelContext& context);

}  // namespace rooftile::models
