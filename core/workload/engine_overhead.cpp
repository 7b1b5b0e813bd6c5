#include "core/workload/engine_overhead.hpp"

namespace rooftile {
namespace {

// Fitted by scripts/fit_overhead.py on prefills and decodes of SGLang, which zksainx/pipeweave measured.
constexpr double kStepS = 800e-6;
constexpr double kTokenS = 1e-6;

}  // namespace

double engine_overhead_s(std::int64_t tokens) { return kStepS + (kTokenS * static_cast<double>(tokens)); }

}  // namespace rooftile
