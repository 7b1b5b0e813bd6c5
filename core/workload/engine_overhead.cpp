#include "core/workload/engine_overhead.hpp"

namespace rooftile {
namespace {

// Priors. A decode step is replayed from a graph, and a prefill is launched kernel by kernel.
constexpr double kDecodeStepS = 500e-6;
constexpr double kPrefillStepS = 2e-3;
constexpr double kSequenceS = 5e-6;
constexpr double kKernelGapS = 0.5e-6;

}  // namespace

double engine_overhead_s(const StepSize& step) {
  return (step.phase == Phase::decode ? kDecodeStepS : kPrefillStepS) +
         (kSequenceS * static_cast<double>(step.sequences)) +
         (kKernelGapS * static_cast<double>(step.kernels));
}

}  // namespace rooftile
