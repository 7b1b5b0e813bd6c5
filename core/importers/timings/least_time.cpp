#include "core/importers/timings/least_time.hpp"

#include <algorithm>

namespace rooftile {
namespace {

// A card that is cool boosts past the clock that it sustains, and some are sold overclocked.
constexpr double kHeadroom = 1.5;
// A block's first load alone waits longer.
constexpr double kShortestKernelS = 0.2e-6;

double least_roofline_seconds(double flops, double ops_per_cycle, double bytes, const Gpu& gpu) {
  const double compute_s = flops / (ops_per_cycle * gpu.sms * gpu.clock_hz);
  const double cache_bytes = gpu.l2_bytes + (gpu.llc ? gpu.llc->bytes : 0);
  const double dram_s = (bytes - cache_bytes) / gpu.dram_bytes_per_s;
  return std::max(std::max(compute_s, dram_s) / kHeadroom, kShortestKernelS);
}

}  // namespace

double least_possible_seconds(const Problem& problem, const Gpu& gpu) {
  // Libraries round fp32 to tf32 unasked, and convert wide activations to the type of 8-bit weights.
  const DType math = problem.math_dtype();
  double ops_per_cycle = gpu.ops_per_cycle(math == DType::fp32 ? DType::tf32 : math, problem.acc_dtype);
  for (const DType type : {problem.dtype, problem.b_dtype})
    ops_per_cycle = std::max(ops_per_cycle, gpu.ops_per_cycle(type, problem.acc_dtype));

  // A batch may share its operands, and the rows of a grouped call may all go to one group.
  Problem one = problem;
  one.batch = one.groups = 1;
  return least_roofline_seconds(problem.operations(), ops_per_cycle, one.compulsory_bytes(), gpu);
}

double least_possible_seconds(const LibraryOp& op, const Gpu& gpu) {
  // A node may have better links than the card's usual ones.
  const auto* layer = std::get_if<AttentionLayer>(&op);
  if (layer == nullptr) return kShortestKernelS;
  const double ops_per_cycle =
      std::max(gpu.ops_per_cycle(layer->dtype, DType::fp32), gpu.ops_per_cycle(layer->kv_dtype, DType::fp32));
  return least_roofline_seconds(layer->flops(), ops_per_cycle, layer->bytes(), gpu);
}

}  // namespace rooftile
