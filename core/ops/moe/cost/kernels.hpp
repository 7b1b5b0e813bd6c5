// The mixture-of-experts layer as an operation of the model: two launches, each a GEMM with its helper
// kernels.
#pragma once

#include <memory>

#include "core/model/scorer.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "rooftile/ops/moe/layer.hpp"
#include "rooftile/ops/moe/load.hpp"

namespace rooftile {

const Operation& moe_operation();

inline const FittedParameters& fitted_for(const Estimator& estimator, const MoeRequest& request) {
  return estimator.moe->parameters(request.family, name_of(format_of(request.layer.up())),
                                   name_of(Format::wide));
}

// Where a kernel lies, for a CalibratedRange.
std::array<Named<double>, 6> position_of(const MoeLayer& layer, const Config& config);

// What one of the layer's GEMMs and its helpers depend on, whatever the config.
struct MoeInputs {
  GemmInputs gemm;  // With a matrix for each expert that has rows, and their mean as m.
  bool is_down = false;
  bool has_helpers = false;
  bool sglang = false;
  bool sorts = true;
  bool quantises = false;  // The helper makes 8- or 4-bit activations for this GEMM.
  bool fused = false;      // Triton's kernel, whose grid is sized for the worst case.
  float tokens = 0, experts = 0, local_experts = 0;
  float rows = 0, routed_rows = 0;  // On this GPU, and on all that share the experts.
  float fullest_rows = 0;           // Of one expert.
  float up_columns = 0;             // Of the first GEMM's result.
};

// One of the layer's GEMMs.
class MoeKernels final : public Kernels {
 public:
  MoeKernels(const MoeInputs& inputs, const ExpertLoad& load, std::shared_ptr<const GemmBatches> packed);

  [[nodiscard]] const ModelInputs& inputs() const override { return inputs_.gemm; }
  [[nodiscard]] std::size_t count() const override { return packed_->count; }
  void describe(std::span<const float> parameters, std::span<Work> work) const override;
  void problem_features(std::span<float> values) const override;
  void kernel_features(std::size_t batch, std::span<Lanes> values) const override;

 private:
  MoeInputs inputs_;
  std::shared_ptr<const GemmBatches> packed_;
  std::vector<Lanes> row_tiles_;  // For each batch.
};

// `gemm` is the layer's `up()` or `down()`.
MoeInputs moe_inputs(const GemmDesc& gemm, const MoeRequest& request, const ExpertLoad& load, bool is_down);

}  // namespace rooftile
