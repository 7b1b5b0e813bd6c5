// Attention as an operation of the model: one FlashAttention kernel, and those that write the cache and
// combine its splits.
#pragma once

#include "core/model/fitted.hpp"
#include "core/ops/attention/tiling.hpp"

namespace rooftile {

const Operation& attention_operation();

// The kernels that rest on timings of their own: "decode fp8".
std::string_view format_of(const AttentionLayer& layer);

// For a valid layer.
const FittedParameters& fitted_for(const Estimator& estimator, const AttentionLayer& layer);

// Where a layer lies, for a CalibratedRange.
std::array<Named<double>, 6> position_of(const AttentionLayer& layer);

// Fails if the GPU cannot multiply the queries' type.
Result<void> check_types(const Gpu& gpu, const AttentionLayer& layer);

// What the work depends on. Bytes are of an element.
struct AttentionInputs : ModelInputs {
  AttentionTiling tiling;
  float tokens = 0, heads = 0, kv_heads = 0, head_dim = 0, v_head_dim = 0;
  float stored_dim = 0;  // Elements of one key and its value.
  float q_bytes = 0, kv_bytes = 0;
  float seen_share = 0;  // Of the keys, those inside the window.
  bool writes_cache = true;
};

class AttentionKernels final : public Kernels {
 public:
  AttentionKernels(const Gpu& gpu, const AttentionLayer& layer);

  [[nodiscard]] const ModelInputs& inputs() const override { return inputs_; }
  [[nodiscard]] std::size_t count() const override { return 1; }
  void describe(std::span<const float> parameters, std::span<Work> work) const override;
  void problem_features(std::span<float> values) const override;

 private:
  AttentionInputs inputs_;
  ThreadBlock block_;
};

}  // namespace rooftile
