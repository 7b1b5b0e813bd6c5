// One attention layer on one GPU, as a serving engine's library runs it.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "rooftile/model/prediction.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {

// Sequences of one length. The queries are the last `q_len` of the `kv_len` positions.
struct Sequences {
  std::int64_t count = 1;
  std::int64_t q_len = 1;
  std::int64_t kv_len = 1;

  auto operator<=>(const Sequences&) const = default;
};

struct AttentionLayer {
  std::vector<Sequences> batch;
  std::int64_t heads = 0;  // This GPU's.
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t v_head_dim = 0;
  std::int64_t window = 0;    // The most keys that a query sees; 0 for all.
  bool latent = false;        // V is a part of K, as in MLA decode.
  bool causal = true;         // A query sees no later key.
  DType dtype = DType::bf16;  // Of the queries, and so of the arithmetic.
  DType kv_dtype = DType::bf16;
  int copies = 0;  // As in Problem.
  // The time includes the kernel that stores the new keys and values. SDPA has none.
  bool writes_cache = true;

  // For one head of one such sequence: the pairs of a query and a key that it sees, and the keys that any
  // sees.
  [[nodiscard]] double pairs(const Sequences& sequences) const;
  [[nodiscard]] double keys(const Sequences& sequences) const;

  [[nodiscard]] double tokens() const;
  [[nodiscard]] double cache_bytes_per_token() const;
  [[nodiscard]] double flops() const;  // Of the pairs that are not masked.
  [[nodiscard]] double bytes() const;  // Queries, keys and values read once, and the result written.

  auto operator<=>(const AttentionLayer&) const = default;
};

Result<void> validate(const AttentionLayer& layer);

// "8 x 1 query on 4096 keys, 32 heads of 128"
std::string layer_text(const AttentionLayer& layer);

Result<Prediction> predict(const Estimator& estimator, const AttentionLayer& layer);

}  // namespace rooftile
