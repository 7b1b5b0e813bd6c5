#include "core/workload/engine_overhead.hpp"

namespace rooftile {
namespace {

// Fitted by scripts/fit_overhead.py on twenty prefills and decodes of SGLang, which zksainx/pipeweave
// measured. The shortest of those prefills has 16,000 tokens and so hides a step's fixed time, which is taken
// from decode.
constexpr double kStepS = 850e-6;
constexpr double kPrefillTokenS = 2.7e-6;
constexpr double kDecodeTokenS = 1e-6;

}  // namespace

double engine_overhead_s(Phase phase, std::int64_t tokens) {
  return kStepS + ((phase == Phase::decode ? kDecodeTokenS : kPrefillTokenS) * static_cast<double>(tokens));
}

}  // namespace rooftile
