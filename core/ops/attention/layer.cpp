#include "rooftile/ops/attention/layer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "core/base/text.hpp"

namespace rooftile {
namespace {

// Above any model's, and low enough for single precision to hold the work.
constexpr std::int64_t kMostPositions = 1 << 26;
constexpr std::int64_t kMostSequences = 1 << 20;
constexpr std::int64_t kMostHeads = 1 << 12;
constexpr std::int64_t kMostHeadDim = 1 << 13;

Result<void> check_attention_size(const char* name, std::int64_t value, std::int64_t least,
                                  std::int64_t most) {
  if (value >= least && value <= most) return {};
  return fail(ErrorCode::bad_input, name,
              fmt::format("{} is {}. It must be from {} to {}.", name, value, least, with_commas(most)));
}

Result<void> validate_sequences(const Sequences& sequences, bool causal) {
  return check_attention_size("batch", sequences.count, 1, kMostSequences)
      .and_then([&] { return check_attention_size("q_len", sequences.q_len, 1, kMostPositions); })
      .and_then([&] { return check_attention_size("kv_len", sequences.kv_len, 1, kMostPositions); })
      .and_then([&]() -> Result<void> {
        if (!causal || sequences.q_len <= sequences.kv_len) return {};
        return fail(ErrorCode::bad_input, "kv_len",
                    fmt::format("kv_len is {}, which is less than q_len, {}. It counts the new tokens too.",
                                sequences.kv_len, sequences.q_len));
      });
}

Result<void> validate_attention_types(const AttentionLayer& layer) {
  for (const auto& [name, type] : {std::pair("dtype", layer.dtype), {"kv_dtype", layer.kv_dtype}}) {
    if (type != DType::fp64 && type != DType::int32) continue;
    return fail(ErrorCode::unsupported_type, name,
                fmt::format("No attention kernel has {} {}. Use bf16, fp16 or fp8.", name, name_of(type)));
  }
  return {};
}

}  // namespace

double AttentionLayer::pairs(const Sequences& sequences) const {
  const auto queries = static_cast<double>(sequences.q_len);
  const auto all = static_cast<double>(sequences.kv_len);
  const double most = window > 0 ? std::min(static_cast<double>(window), all) : all;
  if (!causal) return queries * most;
  // Each query sees one key more than the last, until the window is full.
  const double earlier = all - queries;
  const double growing = std::clamp(most - earlier, 0.0, queries);
  return (growing * (earlier + ((growing + 1) / 2))) + ((queries - growing) * most);
}

double AttentionLayer::keys(const Sequences& sequences) const {
  return static_cast<double>(window > 0 ? std::min(sequences.kv_len, window + sequences.q_len - 1)
                                        : sequences.kv_len);
}

double AttentionLayer::tokens() const {
  double sum = 0;
  for (const Sequences& sequences : batch) sum += static_cast<double>(sequences.count * sequences.q_len);
  return sum;
}

double AttentionLayer::cache_bytes_per_token() const {
  return static_cast<double>(kv_heads * (head_dim + (latent ? 0 : v_head_dim))) * bytes_of(kv_dtype);
}

double AttentionLayer::flops() const {
  double sum = 0;
  for (const Sequences& sequences : batch) sum += static_cast<double>(sequences.count) * pairs(sequences);
  return 2 * sum * static_cast<double>(heads * (head_dim + v_head_dim));
}

double AttentionLayer::bytes() const {
  double all_keys = 0;
  for (const Sequences& sequences : batch) all_keys += static_cast<double>(sequences.count) * keys(sequences);
  const double head_bytes = (static_cast<double>(head_dim) * bytes_of(dtype)) +
                            (static_cast<double>(v_head_dim) * std::max(bytes_of(dtype), 2.0));
  return (all_keys * cache_bytes_per_token()) + (tokens() * static_cast<double>(heads) * head_bytes);
}

Result<void> validate(const AttentionLayer& layer) {
  if (layer.batch.empty()) return fail(ErrorCode::bad_input, "batch", "The batch has no sequence.");
  for (const Sequences& sequences : layer.batch) {
    if (auto valid = validate_sequences(sequences, layer.causal); !valid) return valid;
  }
  using Size = std::tuple<const char*, std::int64_t, std::int64_t, std::int64_t>;
  for (const auto& [name, value, least, most] :
       {Size("heads", layer.heads, 1, kMostHeads), Size("kv_heads", layer.kv_heads, 1, kMostHeads),
        Size("head_dim", layer.head_dim, 1, kMostHeadDim),
        Size("v_head_dim", layer.v_head_dim, 1, kMostHeadDim),
        Size("window", layer.window, 0, kMostPositions), Size("copies", layer.copies, 0, kMostSequences)}) {
    if (auto valid = check_attention_size(name, value, least, most); !valid) return valid;
  }
  if (layer.kv_heads > layer.heads) {
    return fail(ErrorCode::bad_input, "kv_heads",
                fmt::format("kv_heads is {}, which is more than the {} heads. Give both for one GPU.",
                            layer.kv_heads, layer.heads));
  }
  if (layer.latent && layer.v_head_dim > layer.head_dim) {
    return fail(ErrorCode::bad_input, "v_head_dim",
                fmt::format("v_head_dim is {}, but a latent V is a part of K, which has {}.",
                            layer.v_head_dim, layer.head_dim));
  }
  return validate_attention_types(layer);
}

std::string layer_text(const AttentionLayer& layer) {
  const std::string heads = fmt::format("{} of {}", count_of(layer.heads, "head"), layer.head_dim);
  if (layer.batch.size() != 1) return fmt::format("{:.0f} tokens, {}", layer.tokens(), heads);
  const Sequences& all = layer.batch.front();
  return fmt::format("{} x {} on {}, {}", all.count, count_of(all.q_len, "token"),
                     count_of(all.kv_len, "key"), heads);
}

}  // namespace rooftile
