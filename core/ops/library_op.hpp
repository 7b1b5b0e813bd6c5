// An operation that a library runs, and that has no config to choose; and the columns of a table that state
// one.
#pragma once

#include <variant>

#include "core/ops/gemm/args.hpp"
#include "rooftile/ops/attention/layer.hpp"
#include "rooftile/ops/collective.hpp"

namespace rooftile {

using LibraryOp = std::variant<AttentionLayer, Collective>;

Result<Prediction> predict(const Estimator& estimator, const LibraryOp& op);

// What these have beside the batch, the type and the copies, whose fields are the GEMM's.
struct LibraryOpArgs {
  Arg<std::int64_t> q_len;
  Arg<std::int64_t> kv_len;
  Arg<std::int64_t> heads;
  Arg<std::int64_t> kv_heads;
  Arg<std::int64_t> head_dim;
  Arg<std::int64_t> v_head_dim;
  Arg<std::int64_t> window;
  Arg<bool> latent;
  Arg<DType> kv_dtype;
  Arg<std::int64_t> gpus;
  Arg<std::int64_t> bytes;

  void add_fields(FieldTable& table);

  // With the defaults filled in, and validated.
  [[nodiscard]] Result<LibraryOp> attention(const ProblemArgs& shared, const Gpu& gpu) const;
  [[nodiscard]] Result<LibraryOp> all_reduce() const;
};

}  // namespace rooftile
