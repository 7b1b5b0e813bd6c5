#include "core/ops/attention/kernels.hpp"

#include <algorithm>

#include "core/model/occupancy.hpp"
#include "core/ops/attention/parameters.hpp"

namespace rooftile {
namespace {

constexpr float kResultBytes = 2;
constexpr float kPartialBytes = 4;  // A split's result is in fp32.

auto attention_features(const AttentionInputs& layer) {
  const auto log2 = [](double value) { return rough_log2(static_cast<float>(value))[0]; };
  const AttentionTiling& tiling = layer.tiling;
  return std::to_array<Named<float>>({
      {"log_sequences", log2(tiling.sequences)},
      {"log_q_len", log2(tiling.q_len)},
      {"log_kv_len", log2(tiling.kv_len)},
      {"log_few_keys", std::min(log2(tiling.kv_len), 9.0F)},
      {"log_kv_heads", log2(layer.kv_heads)},
      {"log_group", log2(layer.heads / layer.kv_heads)},
      {"log_head_dim", 2 * log2(layer.head_dim)},
      {"log_kv_bytes", log2(layer.kv_bytes)},
      {"log_seen_share", log2(layer.seen_share)},
      {"log_row_fill", log2(tiling.rows / tiling.block_m)},
      {"log_splits", log2(tiling.splits)},
  });
}

AttentionInputs attention_inputs(const Gpu& gpu, const AttentionLayer& layer) {
  const auto real = [](auto value) { return static_cast<float>(value); };
  const AttentionTiling tiling = tile_attention(gpu, layer);
  // The new tokens' keys and values have just been computed, and the others come from DRAM.
  const double cached_bytes = std::max(tiling.keys - layer.tokens(), 0.0) * layer.cache_bytes_per_token();
  const double window = layer.window > 0 ? static_cast<double>(layer.window) : tiling.kv_len;
  return {model_inputs(gpu, {.math_dtype = layer.dtype,
                             .flops = layer.flops(),
                             .compulsory_bytes = layer.bytes(),
                             .weight_bytes = cached_bytes,
                             .copies = layer.copies}),
          tiling,
          real(layer.tokens()),
          real(layer.heads),
          real(layer.kv_heads),
          real(layer.head_dim),
          real(layer.v_head_dim),
          real(layer.head_dim + (layer.latent ? 0 : layer.v_head_dim)),
          real(bytes_of(layer.dtype)),
          real(bytes_of(layer.kv_dtype)),
          real(std::min(window / tiling.kv_len, 1.0)),
          layer.writes_cache};
}

// Two stages of keys and values, beside the queries.
ThreadBlock attention_block(const Gpu& gpu, const AttentionInputs& layer) {
  const auto block_m = static_cast<float>(layer.tiling.block_m);
  const auto block_n = static_cast<float>(layer.tiling.block_n);
  const bool specialised = gpu.arch.is_sm(90, 109);
  const float math_warps = block_m > 64 ? 8 : 4;
  const float shared_bytes =
      (block_m * layer.head_dim * layer.q_bytes) + (2 * block_n * layer.stored_dim * layer.kv_bytes);
  ThreadBlock block{.cluster_size = 1,
                    .stages = 2,
                    .warps = math_warps + (specialised ? 4.0F : 0.0F),
                    .math_warps = math_warps,
                    .shared_bytes = std::min(shared_bytes, static_cast<float>(gpu.shared_bytes_per_block)),
                    .tensor_memory_columns = 1,
                    .registers = 160,
                    .register_limit = 255};
  for (const Trait trait : {Trait::async_mma, Trait::tma_loads, Trait::warp_specialised, Trait::persistent})
    block.traits.v |= specialised ? flag_bit(trait) : 0;
  return block;
}

// Physics: causal tiles differ in length, and the longest go first. So the work evens out once there are
// blocks enough, and until then the longest sets the time.
Grid attention_grid(const AttentionParameters& p, const AttentionInputs& layer) {
  const AttentionTiling& tiling = layer.tiling;
  const double blocks = tiling.tiles * tiling.splits;
  const double uneven = tiling.decode ? 0 : tiling.longest_steps * std::min(layer.machine.sms / blocks, 1.0);
  const double steps = std::max(tiling.mean_steps / tiling.splits, uneven);
  return {.tiles_m = static_cast<float>(tiling.tiles),
          .tiles_n = static_cast<float>(tiling.splits),
          .blocks = static_cast<float>(blocks),
          .steps = static_cast<float>(steps) + p["masked_steps"]};
}

// Physics: two products, and a softmax of each score. Penalty: a kernel may have a tile shorter than ours.
StepWork attention_step(const AttentionParameters& p, const AttentionInputs& layer) {
  const auto real = [](double value) { return static_cast<float>(value); };
  const AttentionTiling& tiling = layer.tiling;
  const float rows = real(tiling.rows) + (p["padded_row_share"] * real(tiling.block_m - tiling.rows));
  const float scores = rows * real(tiling.block_n);
  const float elements = real(tiling.keys_per_step) * layer.stored_dim;
  const float converted = layer.kv_bytes < layer.q_bytes ? elements : 0;
  const float bytes = elements * layer.kv_bytes;
  // Each warp, or group of four, reads the whole tile of keys and values for its own rows.
  const float readers = std::max(real(tiling.block_m) / 64, 1.0F);
  return {.matrix_flops = 2 * scores * (layer.head_dim + layer.v_head_dim),
          .vector_flops = (p["softmax_flops"] * scores) + (p["convert_flops"] * converted),
          .special_ops = scores,
          .shared_bytes = (1 + readers) * bytes,
          .l2_bytes = bytes,
          .issued_bytes = bytes,
          .penalty = p["step_cost"]};
}

// Physics: the tiles of a sequence share its keys through L2, less well the more of it they fill.
DramWork attention_dram(const AttentionParameters& p, const AttentionInputs& layer) {
  const AttentionTiling& tiling = layer.tiling;
  const float key_bytes = layer.stored_dim * layer.kv_bytes;
  const float cache_bytes = static_cast<float>(tiling.keys) * layer.kv_heads * key_bytes;
  const float loaded_bytes =
      static_cast<float>(tiling.tiles * tiling.mean_steps * tiling.keys_per_step) * key_bytes;
  const float footprint = static_cast<float>(tiling.kv_len) * key_bytes / layer.machine.cache_bytes;
  const float reread_bytes =
      p["reread_share"] * std::min(footprint, 1.0F) * std::max(loaded_bytes - cache_bytes, 0.0F);
  const float rows = layer.tokens * layer.heads;
  const float query_bytes = rows * layer.head_dim * layer.q_bytes;
  return {.requested_bytes = std::max(loaded_bytes, cache_bytes) + query_bytes,
          .read_bytes = cache_bytes + reread_bytes + query_bytes,
          .effective_read_bytes =
              (p["kv_read_cost"] * (cache_bytes + reread_bytes)) + (p["query_cost"] * query_bytes),
          .write_bytes = p["query_cost"] * rows * layer.v_head_dim * kResultBytes};
}

// Physics: one kernel stores the new keys and values, another plans each sequence's tiles, and a third sums
// the splits' results.
HelperWork attention_helpers(const AttentionParameters& p, const AttentionInputs& layer) {
  const auto extra_splits = static_cast<float>(layer.tiling.splits - 1);
  const float new_bytes = layer.tokens * layer.kv_heads * layer.stored_dim * (kResultBytes + layer.kv_bytes);
  // Only the whole layer was timed, and what the fit charges beyond one pass over those bytes is the cost of
  // each token's rows to the other kernels. That stays without the write.
  const float write_us = layer.writes_cache ? p["cache_write_us"] : 0;
  const float passes = layer.writes_cache ? p["cache_write_cost"] : std::max(p["cache_write_cost"] - 1, 0.0F);
  return {.fixed_us = write_us + (1e-3F * p["sequence_ns"] * static_cast<float>(layer.tiling.sequences)) +
                      (p["combine_us"] * std::min(extra_splits, 1.0F)),
          .dram_bytes = (passes * new_bytes) +
                        (extra_splits * layer.tokens * layer.heads * layer.v_head_dim * kPartialBytes)};
}

}  // namespace

const Operation& attention_operation() {
  static const Operation operation{.name = "attention",
                                   .parameters = kAttentionParameters,
                                   .problem_features = names_in(attention_features({})),
                                   .axes = names_in(position_of(AttentionLayer{}))};
  return operation;
}

std::array<Named<double>, 6> position_of(const AttentionLayer& layer) {
  const auto real = [](std::int64_t size) { return static_cast<double>(size); };
  Sequences all{.count = 0};
  for (const Sequences& some : layer.batch) {
    all = {.count = all.count + some.count,
           .q_len = std::max(all.q_len, some.q_len),
           .kv_len = std::max(all.kv_len, some.kv_len)};
  }
  return {{{"batch", real(all.count)},
           {"q_len", real(all.q_len)},
           {"kv_len", real(all.kv_len)},
           {"heads", real(layer.heads)},
           {"head_dim", real(layer.head_dim)},
           {"bits", real(bits_of(layer.kv_dtype))}}};
}

AttentionKernels::AttentionKernels(const Gpu& gpu, const AttentionLayer& layer)
    : inputs_(attention_inputs(gpu, layer)), block_(attention_block(gpu, inputs_)) {}

void AttentionKernels::describe(std::span<const float> parameters, std::span<Work> work) const {
  const AttentionParameters p(parameters);
  const auto rows = static_cast<float>(inputs_.tiling.rows);
  const Grid grid = attention_grid(p, inputs_);
  // Physics: a block reads its sequence's length and pages before it can load a key.
  const float index_bytes = p["page_table_cycles"] * inputs_.machine.l2_bytes_per_cycle;
  work[0] = {.block = &block_,
             .grid = grid,
             .occupancy = occupancy_of(inputs_.machine, block_, grid),
             .step = attention_step(p, inputs_),
             .outside_loop = {.load_bytes = index_bytes + (rows * inputs_.head_dim * inputs_.q_bytes),
                              .store_bytes = rows * inputs_.v_head_dim * kResultBytes},
             .dram = attention_dram(p, inputs_),
             .helper = attention_helpers(p, inputs_)};
}

void AttentionKernels::problem_features(std::span<float> values) const {
  copy_values(attention_features(inputs_), values);
}

}  // namespace rooftile
