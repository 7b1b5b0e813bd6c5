// A pass's linear layers, and the types that they run in.
#include "core/workload/transformer.hpp"

#include <algorithm>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/ops/gemm/family.hpp"
#include "core/workload/weight_shard.hpp"

namespace rooftile {
namespace {

DType supported_dtype(DType dtype, const TypeSupport& support) {
  return dtype == DType::bf16 && !support.bf16 ? DType::fp16 : dtype;
}

// Decode multiplies the queries by the keys' half of kv_b_proj, and attention's output by the values' half,
// head by head. The engines keep both halves unquantised.
void absorb(const Weight& kv_b, const Attention& attention, DType dtype, std::vector<Weight>& weights) {
  const auto half = [&](std::string_view name, LayerRole role, std::int64_t n, std::int64_t k) {
    return Weight{.name = kv_b.name + std::string(name),
                  .role = role,
                  .n = n,
                  .k = k,
                  .batch = attention.heads,
                  .split = Split::batch,
                  .types = {.a = dtype, .b = dtype}};
  };
  const auto first_out = std::ranges::find(weights, LayerRole::mixer_out, &Weight::role);
  weights.insert(first_out, {half(".w_uk", LayerRole::mixer_in, attention.kv_rank,
                                  attention.head_dim - attention.rotary_dim),
                             half(".w_uv", LayerRole::mixer_out, attention.v_head_dim, attention.kv_rank)});
}

// One GPU's weights of a block, one for each GEMM.
std::vector<Weight> running_weights(const Transformer& model, const Block& block, const ForwardPass& pass) {
  std::vector<Weight> whole = block.weights;
  if (const Weight* kv_b = find_weight(block, LayerRole::latent_up); kv_b && pass.phase == Phase::decode) {
    std::erase(whole, *kv_b);
    absorb(*kv_b, *block.attention, model.dtype, whole);
  }
  std::vector<Weight> running;
  for (const Weight& weight : whole) {
    const bool is_shared = weight.role == LayerRole::shared_up || weight.role == LayerRole::shared_down;
    if (is_shared && pass.fuses_shared_experts) continue;
    Weight shard = shard_of(weight, pass);
    if (shard.role == LayerRole::latent_up) shard.role = LayerRole::mixer_in;
    // The parts of one module are never apart.
    if ((pass.fused || shard.name == shard.fused_name) && !shard.fused_name.empty() && !running.empty() &&
        running.back().fused_name == shard.fused_name && running.back().types == shard.types) {
      running.back().name = shard.fused_name;
      running.back().n += shard.n;
    } else {
      running.push_back(std::move(shard));
    }
  }
  return running;
}

DType output_dtype(const Transformer& model, const ForwardPass& pass) {
  return model.dtype == DType::tf32 ? DType::fp32 : activation_dtype(model, pass);
}

LinearLayer dense_layer(const Transformer& model, const Weight& shard, std::int64_t rows,
                        const ForwardPass& pass) {
  const OperandTypes types = running_types(shard.types, model, pass.support);
  Problem problem{.m = rows,
                  .n = shard.n,
                  .k = shard.k,
                  .batch = shard.batch,
                  .dtype = types.a,
                  .b_dtype = types.b,
                  .out_dtype = output_dtype(model, pass),
                  .scales = types.scales,
                  .quantises_a = pass.quantises_a && bits_of(types.a) < 16};
  problem.acc_dtype = default_acc_dtype(problem.math_dtype());
  return {.name = shard.name, .role = shard.role, .problem = problem, .blocks = shard.blocks};
}

LinearLayer expert_layer(const Transformer& model, const Block& block, const Weight& shard,
                         const ForwardPass& pass) {
  ExpertGemm experts = routed_experts(model, block, pass);
  experts.gemm = shard.role == LayerRole::experts_up ? MoePart::up : MoePart::down;
  return {.name = shard.name,
          .role = shard.role,
          .problem = problem_of(experts, output_dtype(model, pass)),
          .blocks = shard.blocks,
          .experts = experts};
}

}  // namespace

bool Transformer::has_experts() const {
  return std::ranges::any_of(blocks, [](const Block& block) { return block.experts.has_value(); });
}

TypeSupport type_support(const Gpu& gpu) {
  return {.bf16 = gpu.supports(DType::bf16),
          .fp8 = gpu.supports(DType::fp8),
          .mxfp4 = gpu.supports(DType::fp4),
          .nvfp4 = multiplies_nvfp4(gpu)};
}

DType activation_dtype(const Transformer& model, const ForwardPass& pass) {
  return supported_dtype(model.dtype, pass.support);
}

DType cache_dtype(const Transformer& model, const ForwardPass& pass) {
  return pass.kv_dtype.value_or(model.kv_dtype.value_or(activation_dtype(model, pass)));
}

OperandTypes running_types(const OperandTypes& stored, const Transformer& model, const TypeSupport& support) {
  const auto is_lacking = [&](DType type) {
    return (type == DType::fp8 && !support.fp8) ||
           (type == DType::fp4 && !(stored.scales.is_nvfp4() ? support.nvfp4 : support.mxfp4));
  };
  const DType a =
      supported_dtype(is_lacking(stored.a) || is_lacking(stored.b) ? model.dtype : stored.a, support);
  const DType b = supported_dtype(stored.b, support);
  if (a == stored.a) return stored;
  return {.a = a, .b = b, .scales = scaling_of(stated_scales(stored.scales), a, b).value_or(stored.scales)};
}

bool can_fuse_shared_experts(const Transformer& model) {
  return model.has_experts() && std::ranges::all_of(model.blocks, [](const Block& block) {
           if (!block.experts) return true;
           const Weight& routed = *find_weight(block, LayerRole::experts_down);
           const Weight* shared = find_weight(block, LayerRole::shared_down);
           return shared != nullptr && shared->k % routed.k == 0 && shared->n == routed.n &&
                  shared->types == routed.types;
         });
}

Attention attention_in(const Attention& whole, const ForwardPass& pass) {
  Attention own = whole;
  own.heads = ceil_div(whole.heads, pass.tensor_parallel);
  own.kv_heads = ceil_div(whole.kv_heads, pass.tensor_parallel);
  if (whole.kv_rank > 0 && pass.phase == Phase::decode) {
    own.kv_heads = 1;
    own.head_dim = whole.kv_rank + whole.rotary_dim;
    own.v_head_dim = whole.kv_rank;
    own.latent = true;
  }
  return own;
}

Result<std::vector<LinearLayer>> linear_layers(const Transformer& model, const ForwardPass& pass) {
  if (const auto valid = check_sharding(model, pass); !valid) return fail(valid.error());
  std::vector<LinearLayer> layers;
  const auto add = [&](LinearLayer layer, std::size_t place, std::int64_t calls) {
    layer.block = place;
    layer.calls = calls;
    layers.push_back(std::move(layer));
  };
  for (std::size_t place = 0; place < model.blocks.size(); ++place) {
    const Block& block = model.blocks[place];
    for (const Weight& shard : running_weights(model, block, pass)) {
      add(is_routed(shard) ? expert_layer(model, block, shard, pass)
                           : dense_layer(model, shard, pass.tokens, pass),
          place, block.count);
    }
  }
  if (model.head) {
    const std::int64_t rows = model.is_encoder ? pass.tokens : pass.sequences.value_or(pass.tokens);
    add(dense_layer(model, shard_of(*model.head, pass), rows, pass), model.blocks.size(), 1);
  }
  return layers;
}

}  // namespace rooftile
