#include "core/ops/library_op.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/device/device_args.hpp"

namespace rooftile {
namespace {

using NamedSize = std::pair<const char*, const Arg<std::int64_t>*>;

Result<void> require_sizes(std::initializer_list<NamedSize> sizes, std::string_view needs) {
  for (const auto& [name, size] : sizes) {
    if (!*size) return fail(ErrorCode::bad_input, name, fmt::format("{} is missing. {}", name, needs));
  }
  return {};
}

}  // namespace

Result<Prediction> predict(const Estimator& estimator, const LibraryOp& op) {
  return std::visit([&](const auto& one) { return predict(estimator, one); }, op);
}

void LibraryOpArgs::add_fields(FieldTable& table) {
  table.add_key("q_len", integer_value(q_len), "New tokens of each sequence");
  table.add_key("kv_len", integer_value(kv_len), "Positions of each sequence, the new ones included");
  table.add_key("heads", integer_value(heads), "Query heads on one GPU");
  table.add_key("kv_heads", integer_value(kv_heads), "KV heads on one GPU");
  table.add_key("head_dim", integer_value(head_dim), "The size of a query and a key");
  table.add_key("v_head_dim", integer_value(v_head_dim), "The size of a value");
  table.add_key("window", integer_value(window, 0, kMaxDimension),
                "The most keys that a query sees; 0 for all");
  table.add_switch("latent", latent, "V is a part of K, as in MLA decode");
  table.add_key("kv_dtype", dtype_value(kv_dtype), "Type of the KV cache");
  table.add_key("gpus", integer_value(gpus), "GPUs in an all-reduce");
  table.add_key("bytes", integer_value(bytes, 1, std::int64_t{1} << 50), "Bytes of each GPU's tensor");
}

Result<LibraryOp> LibraryOpArgs::attention(const ProblemArgs& shared, const Gpu& gpu) const {
  const auto types =
      require_sizes({{"q_len", &q_len}, {"kv_len", &kv_len}, {"heads", &heads}, {"head_dim", &head_dim}},
                    "Attention needs q_len, kv_len, heads and head_dim.")
          .and_then([&] { return resolve_types({.dtype = shared.dtype.value}, gpu.default_dtype()); });
  if (!types) return fail(types.error());
  const bool is_latent = latent.value_or(false);
  if (is_latent && !v_head_dim)
    return fail(ErrorCode::bad_input, "v_head_dim",
                "v_head_dim is missing. Latent attention needs it, as in 512.");
  const AttentionLayer layer{
      .batch = {{.count = shared.batch.value_or(1), .q_len = *q_len, .kv_len = *kv_len}},
      .heads = *heads,
      .kv_heads = kv_heads.value_or(is_latent ? 1 : *heads),
      .head_dim = *head_dim,
      .v_head_dim = v_head_dim.value_or(*head_dim),
      .window = window.value_or(0),
      .latent = is_latent,
      .dtype = types->a,
      .kv_dtype = kv_dtype.value_or(types->a),
      .copies = static_cast<int>(shared.copies.value_or(0))};
  return validate(layer).map([&] { return LibraryOp(layer); });
}

Result<LibraryOp> LibraryOpArgs::all_reduce() const {
  if (auto given = require_sizes({{"gpus", &gpus}, {"bytes", &bytes}}, "An all-reduce needs gpus and bytes.");
      !given)
    return fail(given.error());
  const Collective collective{.gpus = *gpus, .bytes = *bytes};
  return validate(collective).map([&] { return LibraryOp(collective); });
}

}  // namespace rooftile
