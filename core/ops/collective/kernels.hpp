// A collective as an operation of the model: one small kernel, which waits for the interconnect.
#pragma once

#include "core/model/fitted.hpp"
#include "core/ops/collective/interconnect.hpp"
#include "rooftile/ops/collective.hpp"

namespace rooftile {

const Operation& collective_operation();

// The kernels that rest on timings of their own: "links" or "pcie".
std::string_view format_of(const Interconnect& link);

FittedParameters fitted_for(const Estimator& estimator, const Collective& collective);

// Where a collective lies, for a CalibratedRange.
std::array<Named<double>, 2> position_of(const Collective& collective);

class CollectiveKernels final : public Kernels {
 public:
  CollectiveKernels(const Gpu& gpu, const Collective& collective);

  [[nodiscard]] const ModelInputs& inputs() const override { return inputs_; }
  [[nodiscard]] std::size_t count() const override { return 1; }
  void describe(std::span<const float> parameters, std::span<Work> work) const override;

 private:
  // The time of its bytes alone, at the links' full rate.
  [[nodiscard]] double wire_seconds() const;

  Collective collective_;
  Interconnect link_;
  ModelInputs inputs_;
};

}  // namespace rooftile
