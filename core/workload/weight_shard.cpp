#include "core/workload/weight_shard.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/ops/moe/parallelism.hpp"

namespace rooftile {
namespace {

// vLLM's DEFAULT_VOCAB_PADDING_SIZE, and SGLang's.
constexpr std::int64_t kVocabularyMultiple = 64;

}  // namespace

std::int64_t expert_slices(const ForwardPass& pass) {
  return expert_slices(pass.tensor_parallel, pass.expert_parallel).value_or(1);
}

Weight shard_of(Weight weight, const ForwardPass& pass) {
  const std::int64_t gpus = is_routed(weight) ? expert_slices(pass) : pass.tensor_parallel;
  if (weight.role == LayerRole::head) weight.n = round_up(weight.n, kVocabularyMultiple);
  if (is_routed(weight)) weight.batch = ceil_div(weight.batch, pass.expert_parallel);
  if (weight.split == Split::n) weight.n = std::max(ceil_div(weight.n, gpus), weight.least_n);
  if (weight.split == Split::k) weight.k = ceil_div(weight.k, gpus);
  if (weight.split == Split::batch) weight.batch = ceil_div(weight.batch, gpus);
  return weight;
}

const Weight* find_weight(const Block& block, LayerRole role) {
  const auto found = std::ranges::find(block.weights, role, &Weight::role);
  return found == block.weights.end() ? nullptr : &*found;
}

ExpertGemm routed_experts(const Transformer& model, const Block& block, const ForwardPass& pass) {
  const Weight& up = *find_weight(block, LayerRole::experts_up);
  const Weight& down = *find_weight(block, LayerRole::experts_down);
  const OperandTypes types = running_types(up.types, model, pass.support);
  ExpertGemm experts{.layer = {.tokens = pass.tokens,
                               .hidden = up.k,
                               .intermediate = down.k,
                               .experts = up.batch,
                               .top_k = block.experts->top_k,
                               .tp = expert_slices(pass),
                               .ep = pass.expert_parallel,
                               .dtype = types.a,
                               .b_dtype = types.b,
                               .scales = types.scales,
                               .gated = up.n != down.k,
                               .routing = pass.routing,
                               .engine = pass.engine},
                     .checkpoint = block.experts->checkpoint};
  const Weight* shared = find_weight(block, LayerRole::shared_down);
  if (shared == nullptr) return experts;
  experts.checkpoint.shared = pass.fuses_shared_experts ? SharedExperts::fused : SharedExperts::apart;
  if (pass.fuses_shared_experts) {
    // Each rank holds a copy.
    const std::int64_t copies = shared->k / down.k * pass.expert_parallel;
    experts.layer.experts += copies;
    experts.layer.top_k += copies;
  }
  return experts;
}

}  // namespace rooftile
