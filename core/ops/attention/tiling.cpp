#include "core/ops/attention/tiling.hpp"

#include <algorithm>
#include <cmath>

namespace rooftile {
namespace {

// Speculative decoding verifies a few tokens at once, on the decode kernels.
constexpr std::int64_t kMostDecodeQueries = 8;
constexpr double kLeastStepsOfSplit = 2;

double attention_block_m(const Gpu& gpu, const AttentionLayer& layer, double rows) {
  // wgmma has 64 rows. Blackwell's kernels swap the operands of a short tile, and others have instructions
  // of 16.
  const double least = gpu.arch.best_unit == MathUnit::wgmma ? 64 : 16;
  // The accumulators of a wide head fill the registers.
  const double most = layer.v_head_dim > 256 ? 64 : 128;
  double block_m = least;
  while (block_m < std::min(rows, most)) block_m *= 2;
  return block_m;
}

}  // namespace

bool is_decode(const AttentionLayer& layer) {
  return std::ranges::all_of(layer.batch,
                             [](const Sequences& some) { return some.q_len <= kMostDecodeQueries; });
}

AttentionTiling tile_attention(const Gpu& gpu, const AttentionLayer& layer) {
  const auto real = [](std::int64_t size) { return static_cast<double>(size); };
  const double group = real(layer.heads) / real(layer.kv_heads);
  const double tokens = layer.tokens();
  AttentionTiling tiling{.decode = is_decode(layer)};
  for (const Sequences& some : layer.batch) {
    const double share = real(some.count * some.q_len) / tokens;
    tiling.sequences += real(some.count);
    tiling.keys += real(some.count) * layer.keys(some);
    tiling.q_len += share * real(some.q_len);
    tiling.kv_len += share * real(some.kv_len);
  }
  tiling.block_m = attention_block_m(gpu, layer, tiling.q_len * group);
  tiling.block_n = layer.head_dim > 192 || !gpu.arch.is_sm(90, 109) ? 64 : 128;

  double steps = 0;
  double loaded_keys = 0;
  for (const Sequences& some : layer.batch) {
    const double queries = real(some.q_len);
    const double tiles = real(some.count * layer.kv_heads) * std::ceil(queries * group / tiling.block_m);
    // A tile loads every key that any of its queries sees, so it reaches past its average query's at the
    // diagonal and at the window's far edge.
    const double overhang = std::clamp(tiling.block_m / group, 1.0, queries) - 1;
    const bool windowed = layer.window > 0 && layer.window < some.kv_len;
    const double most_keys =
        std::min(real(some.kv_len), windowed ? real(layer.window) + overhang : real(some.kv_len));
    const double mean_keys =
        std::min((layer.pairs(some) / queries) + (windowed ? overhang : overhang / 2), most_keys);
    const double longest = std::ceil(most_keys / tiling.block_n);
    tiling.tiles += tiles;
    tiling.longest_steps = std::max(tiling.longest_steps, longest);
    steps += tiles * std::clamp((mean_keys / tiling.block_n) + 0.5, 1.0, longest);
    loaded_keys += tiles * mean_keys;
  }
  tiling.mean_steps = steps / tiling.tiles;
  tiling.keys_per_step = loaded_keys / steps;
  tiling.rows = tokens * real(layer.heads) / tiling.tiles;
  // The libraries cut the keys so that each SM has an equal share, which no whole number of splits gives.
  if (tiling.decode)
    tiling.splits = std::max(std::min(gpu.sms / tiling.tiles, tiling.mean_steps / kLeastStepsOfSplit), 1.0);
  return tiling;
}

}  // namespace rooftile
