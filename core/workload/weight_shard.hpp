// One GPU's part of a transformer's weights.
#pragma once

#include "core/workload/transformer.hpp"

namespace rooftile {

constexpr bool is_routed(const Weight& weight) {
  return weight.role == LayerRole::experts_up || weight.role == LayerRole::experts_down;
}

// The GPUs that each hold a slice of the same experts.
std::int64_t expert_slices(const ForwardPass& pass);

// The weight with one GPU's sizes, rounded up.
Weight shard_of(Weight weight, const ForwardPass& pass);

// Null if the block has none.
const Weight* find_weight(const Block& block, LayerRole role);

// Of a block with experts. Its shared ones are among them if the pass fuses them. It is not validated.
ExpertGemm routed_experts(const Transformer& model, const Block& block, const ForwardPass& pass);

}  // namespace rooftile
