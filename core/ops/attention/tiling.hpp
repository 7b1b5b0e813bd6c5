// How a FlashAttention kernel divides a layer. The libraries' own tiles are not known, so these are the usual
// ones for each kind of matrix instruction.
#pragma once

#include "rooftile/ops/attention/layer.hpp"

namespace rooftile {

// A thread block takes `block_m` rows, which are queries of the heads that share one KV head, and steps
// through the keys that they see, `block_n` at a time.
struct AttentionTiling {
  bool decode = false;
  double block_m = 0, block_n = 0;
  double rows = 0;                           // Of a block, those that are not padding.
  double tiles = 0;                          // Before splitting.
  double splits = 1;                         // Blocks that share a tile's keys.
  double mean_steps = 0, longest_steps = 0;  // Of a tile.
  double keys_per_step = 0;                  // Fewer than `block_n` where a sequence ends.

  double sequences = 0;
  double keys = 0;               // Of all sequences.
  double q_len = 0, kv_len = 0;  // Of the sequence that the average token is in.
};

// Whether its queries are so few that the kernels split the keys instead.
bool is_decode(const AttentionLayer& layer);

AttentionTiling tile_attention(const Gpu& gpu, const AttentionLayer& layer);

}  // namespace rooftile
