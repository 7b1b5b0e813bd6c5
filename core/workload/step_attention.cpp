#include "core/workload/step_attention.hpp"

#include <algorithm>
#include <utility>

namespace rooftile {
namespace {

// A query sees only its own chunk, so each chunk is a sequence of its own.
std::vector<Sequences> in_chunks(const Step& step, std::int64_t chunk) {
  std::vector<Sequences> chunks;
  for (const Sequences& some : step.batch) {
    const std::int64_t last = ((some.kv_len - 1) % chunk) + 1;
    chunks.push_back({.count = some.count, .q_len = std::min(some.q_len, last), .kv_len = last});
    if (some.q_len > last)
      chunks.push_back(
          {.count = some.count * ((some.q_len - last) / chunk), .q_len = chunk, .kv_len = chunk});
  }
  return chunks;
}

AttentionLayer attention_layer(const Transformer& model, const Attention& own, const ForwardPass& pass,
                               const Step& step, const Gpu& gpu) {
  const DType activations = activation_dtype(model, pass);
  const bool is_chunked = own.chunked && own.window > 0;
  // Multi-head latent attention's prefill reads the keys and values that kv_b_proj has just made.
  const bool reads_cache = own.kind != AttentionKind::bidirectional && (own.kv_rank == 0 || own.latent);
  const DType cache = reads_cache ? cache_dtype(model, pass) : activations;
  // With an fp8 cache, the prefill kernels of Hopper and Blackwell quantise the queries too.
  const bool multiplies_fp8 = cache == DType::fp8 && step.phase == Phase::prefill && gpu.arch.is_sm(90, 109);
  return {.batch = is_chunked ? in_chunks(step, own.window) : step.batch,
          .heads = own.heads,
          .kv_heads = own.kv_heads,
          .head_dim = own.head_dim,
          .v_head_dim = own.v_head_dim,
          .window = is_chunked ? 0 : own.window,
          .latent = own.latent,
          .causal = own.kind != AttentionKind::bidirectional,
          .dtype = multiplies_fp8 ? DType::fp8 : activations,
          .kv_dtype = cache};
}

// Physics: a query reads its window and the keys that were picked, as if they were one longer window. The
// indexer is attention without values, over every key or every pooled one.
std::vector<StepOp> sparse_ops(const Attention& own, AttentionLayer layer, const Step& step, const Gpu& gpu) {
  const std::int64_t pooling = std::max<std::int64_t>(own.compression, 1);
  const std::int64_t offered = step.longest_context() / pooling;
  layer.window = own.window + (own.top_keys > 0 ? std::min(own.top_keys, offered) : offered);
  std::vector<StepOp> ops;
  if (own.index_heads > 0) {
    const DType type = gpu.supports(DType::fp8) ? DType::fp8 : layer.dtype;
    const AttentionLayer indexer{.batch = step.batch,
                                 .heads = own.index_heads,
                                 .kv_heads = 1,
                                 .head_dim = own.index_dim,
                                 .v_head_dim = 1,
                                 .window = pooling > 1 ? std::max<std::int64_t>(offered, 1) : 0,
                                 .latent = true,
                                 .dtype = type,
                                 .kv_dtype = DType::fp8};
    ops.push_back({.name = "indexer", .kind = OpKind::attention, .work = indexer, .is_approximate = true});
  }
  ops.push_back({.name = "sparse attention",
                 .kind = OpKind::attention,
                 .work = std::move(layer),
                 .is_approximate = true});
  return ops;
}

// Physics: decode reads and writes each sequence's state once. A prefill's chunked scan has no model.
StepOp recurrence_op(const Recurrence& recurrence, const ForwardPass& pass, const Step& step) {
  StepOp op{.name = recurrence.name.empty() ? "recurrence" : recurrence.name,
            .kind = OpKind::attention,
            .work = Unmodelled{}};
  if (step.phase == Phase::prefill || recurrence.state_bytes == 0) return op;
  const double bytes = static_cast<double>(recurrence.state_bytes) * static_cast<double>(step.sequences()) /
                       static_cast<double>(pass.tensor_parallel);
  op.work = Elementwise{.read_bytes = bytes, .written_bytes = bytes};
  op.is_approximate = true;
  return op;
}

}  // namespace

std::vector<StepOp> mixer_ops(const Transformer& model, const Block& block, const ForwardPass& pass,
                              const Step& step, const Gpu& gpu) {
  std::vector<StepOp> ops;
  if (block.recurrence) ops.push_back(recurrence_op(*block.recurrence, pass, step));
  if (!block.attention) return ops;
  const Attention own = attention_in(*block.attention, pass);
  if (own.kind == AttentionKind::cross) {
    ops.push_back({.name = "cross-attention", .kind = OpKind::attention, .work = Unmodelled{}});
    return ops;
  }
  AttentionLayer layer = attention_layer(model, own, pass, step, gpu);
  if (own.kind == AttentionKind::sparse) return sparse_ops(own, std::move(layer), step, gpu);
  ops.push_back({.name = own.window > 0 ? "window attention" : "attention",
                 .kind = OpKind::attention,
                 .work = std::move(layer)});
  return ops;
}

}  // namespace rooftile
