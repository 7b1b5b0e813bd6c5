// No timings cover these kernels, so the GPU's own parameters are the GEMM's.
#include "core/model/predict.hpp"

#include <cmath>

#include "core/model/memory.hpp"
#include "core/ops/gemm/cost/fitted.hpp"
#include "rooftile/ops/elementwise.hpp"

namespace rooftile {

Result<Prediction> predict(const Estimator& estimator, const Elementwise& kernel) {
  const double bytes = kernel.read_bytes + kernel.written_bytes;
  if (kernel.read_bytes < 0 || kernel.written_bytes < 0 || !std::isfinite(bytes))
    return fail(ErrorCode::bad_input, "bytes", "A kernel's bytes must be finite, and not negative.");
  const Gpu& gpu = estimator.gpu;
  const FittedParameters& fitted = fitted_for(estimator, Family::library, Problem{});
  const SharedParameters p(fitted.values);

  // The kernel before it has just written its input, so what fits in the cache is still there.
  const double cache_bytes = gpu.llc ? gpu.llc->bytes : gpu.l2_bytes;
  const double missed = miss_rate(static_cast<float>(bytes / (p["cache_share"] * cache_bytes)))[0];
  Breakdown terms{
      .l2_s =
          bytes * p["l2_cost"] * (1 + p["l2_contention"]) / (gpu.l2_bytes_per_cycle * gpu.sms * gpu.clock_hz),
      .dram_s = missed *
                ((kernel.read_bytes / p["dram_read_efficiency"]) +
                 (kernel.written_bytes / p["dram_write_efficiency"])) /
                gpu.dram_bytes_per_s,
      // A block starts, waits for its row and for its weights, and stores.
      .latency_s =
          (p["block_start_cycles"] + (3 * p["l2_latency_cycles"]) + p["dram_latency_cycles"]) / gpu.clock_hz,
      .launch_s = p["launch_us"] * 1e-6};
  terms.main_loop_s = terms.latency_s + std::max(terms.l2_s, terms.dram_s);
  const double seconds = terms.launch_s + terms.main_loop_s;
  const double spread = fitted.model->spreads.foreign;
  return Prediction{.seconds = seconds,
                    .cycles = seconds * gpu.clock_hz,
                    .low_s = std::max(seconds / (1 + spread), missed * bytes / gpu.dram_bytes_per_s),
                    .high_s = seconds * (1 + spread),
                    .basis = {.kind = Basis::Kind::untimed_family, .family = "elementwise", .gpu = gpu.name},
                    .limiter = find_limiter(terms),
                    .breakdown = terms,
                    .dram_bytes = missed * bytes};
}

}  // namespace rooftile
