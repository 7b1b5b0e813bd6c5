// What a transformer's weights and caches take.
#include <algorithm>

#include "core/workload/transformer.hpp"
#include "core/workload/weight_shard.hpp"

namespace rooftile {
namespace {

// An indexer's key is fp8, with an fp32 scale.
constexpr double kIndexScaleBytes = 4;

double elements_of(const Weight& weight) {
  return static_cast<double>(weight.batch) * static_cast<double>(weight.n) * static_cast<double>(weight.k);
}

double shard_bytes(const Weight& weight, const ForwardPass& pass) {
  const Weight shard = shard_of(weight, pass);
  const OperandFormat format{.dtype = shard.types.b, .quantisation = shard.types.scales.b};
  return static_cast<double>(shard.batch) * format.bytes(shard.n, shard.k);
}

Weight embedding_of(const Transformer& model) {
  return {.role = LayerRole::head,
          .n = model.vocabulary,
          .k = model.embedding_width,
          .split = Split::n,
          .types = {.a = model.dtype, .b = model.dtype}};
}

double attention_cache_bytes(const Attention& whole, ForwardPass pass, DType dtype, std::int64_t length) {
  if (whole.shares_cache || whole.kind == AttentionKind::bidirectional || whole.kind == AttentionKind::cross)
    return 0;
  pass.phase = Phase::decode;
  const Attention own = attention_in(whole, pass);
  const std::int64_t recent = own.window > 0 ? std::min(own.window, length) : length;
  const std::int64_t pooled = own.compression > 0 ? length / own.compression : 0;
  const std::int64_t width = own.kv_heads * (own.head_dim + (own.latent ? 0 : own.v_head_dim));
  const double bytes = static_cast<double>(recent + pooled) * static_cast<double>(width) * bytes_of(dtype);
  if (own.index_heads == 0) return bytes;
  return bytes + (static_cast<double>(own.compression > 0 ? pooled : length) *
                  (static_cast<double>(own.index_dim) + kIndexScaleBytes));
}

}  // namespace

double weight_bytes(const Transformer& model, const ForwardPass& pass) {
  double bytes = shard_bytes(embedding_of(model), pass);
  if (model.head && !model.ties_head) bytes += shard_bytes(*model.head, pass);
  for (const Block& block : model.blocks) {
    for (const Weight& weight : block.weights)
      bytes += static_cast<double>(block.count) * shard_bytes(weight, pass);
  }
  return bytes;
}

double cache_bytes(const Transformer& model, const ForwardPass& pass, std::int64_t length) {
  double bytes = 0;
  for (const Block& block : model.blocks) {
    const auto count = static_cast<double>(block.count);
    if (block.attention)
      bytes += count * attention_cache_bytes(*block.attention, pass, cache_dtype(model, pass), length);
    if (block.recurrence)
      bytes += count * static_cast<double>(block.recurrence->state_bytes) /
               static_cast<double>(pass.tensor_parallel);
  }
  return bytes;
}

ParameterCount count_parameters(const Transformer& model) {
  const double ends =
      elements_of(embedding_of(model)) + (model.head && !model.ties_head ? elements_of(*model.head) : 0);
  ParameterCount count{.total = ends, .active = ends};
  for (const Block& block : model.blocks) {
    for (const Weight& weight : block.weights) {
      const double all = static_cast<double>(block.count) * elements_of(weight);
      count.total += all;
      count.active += is_routed(weight) ? all * static_cast<double>(block.experts->top_k) /
                                              static_cast<double>(weight.batch)
                                        : all;
    }
  }
  return count;
}

}  // namespace rooftile
