// The GEMM as an operation of the model.
#pragma once

#include "core/model/operation.hpp"
#include "core/ops/gemm/cost/batch.hpp"

namespace rooftile {

const Operation& gemm_operation();

// The problem features that say what any kernel's work is. The rest are what libraries choose a kernel by.
inline constexpr std::size_t kWorkFeatures = 18;

// Where a kernel lies, for a CalibratedRange.
std::array<Named<double>, 6> position_of(const Problem& problem, const Config& config);

// A matrix as it lies in memory.
struct MatrixAccess {
  float bytes = 0;         // Of an element.
  float stored_bytes = 0;  // With its share of the scales and zero points.
  bool k_major = true;
  float extra_instructions = 0;  // Beyond one, to move 16 bytes, given the rows' alignment.
  float misalignment = 0;        // 0 if rows start on cache lines, up to 1 if they seldom do.
  // The work of dequantising an element, against that of converting it. 0 if it is multiplied as it is.
  float conversions = 0;
};

// A problem on a GPU, as the numbers that all its candidates share.
struct GemmInputs : ModelInputs {
  float m = 0, n = 0, k = 0, matrices = 0;  // Of `matrices` independent products.
  MatrixAccess a, b, c;
  float log_n_alignment = 0, log_k_alignment = 0;  // Of the largest power of two that divides each.
  float c_passes = 1;                              // 2 when accumulating.
  float accumulator_bytes = 0;
  float scalings_per_k = 0;  // Times that the accumulators are rescaled, for each element along k.
  bool quantises_a = false;
  bool scales_whole_rows = false;  // A's scale takes a pass over a whole row to find.
  bool can_pipeline = true;        // A compiler can load some steps ahead, given the GPU and the alignment.
};

GemmInputs gemm_inputs(const GemmDesc& desc);

// A short-lived view of some batches.
class GemmKernels final : public Kernels {
 public:
  GemmKernels(const GemmInputs& inputs, const GemmBatches& packed) : inputs_(inputs), packed_(&packed) {}
  GemmKernels(const GemmDesc& desc, const GemmBatches& packed) : GemmKernels(gemm_inputs(desc), packed) {}
  GemmKernels(const GemmInputs& inputs, std::span<const LaunchedBatch> launched)
      : inputs_(inputs), launched_(launched) {}

  [[nodiscard]] const ModelInputs& inputs() const override { return inputs_; }
  [[nodiscard]] std::size_t count() const override {
    return packed_ != nullptr ? packed_->count : launched_.size() * kLanes;
  }
  void describe(std::span<const float> parameters, std::span<Work> work) const override;
  void problem_features(std::span<float> values) const override;
  void kernel_features(std::size_t batch, std::span<Lanes> values) const override;
  void kind(std::size_t batch, std::span<Lanes> values) const override;

 private:
  [[nodiscard]] ROOFTILE_INLINE LaunchedBatch at(std::size_t batch) const {
    return packed_ != nullptr ? LaunchedBatch{.kernels = &packed_->batches[batch]} : launched_[batch];
  }

  GemmInputs inputs_;
  const GemmBatches* packed_ = nullptr;
  std::span<const LaunchedBatch> launched_;  // In its place.
};

}  // namespace rooftile
