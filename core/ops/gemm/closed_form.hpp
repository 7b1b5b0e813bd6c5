// The closed-form model: a block takes as long as the slowest of the matrix units, L1 and L2, and the kernel
// as long as its waves of one block an SM. It leaves out DRAM, latency, stages, split-K and the launch.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/ops/gemm/family.hpp"
#include "rooftile/model/prediction.hpp"

namespace rooftile {

// Having no term for latency, the model would favour pipelines too shallow to hide it.
inline constexpr int kClosedFormLeastStages = 3;

class ClosedForm {
 public:
  struct Cost {
    BlockCycles block;
    double tiles_m = 0;
    double tiles_n = 0;
    double blocks = 0;
    double waves = 0;
    double cycles = 0;
  };

  explicit ClosedForm(const GemmDesc& desc)
      : m_(static_cast<double>(desc.problem.rows())),
        n_(static_cast<double>(desc.problem.n)),
        k_(static_cast<double>(desc.problem.k)),
        matrices_(static_cast<double>(desc.problem.matrices())),
        a_row_bytes_(k_ * bytes_of(desc.problem.dtype)),
        b_column_bytes_(k_ * bytes_of(desc.problem.b_dtype)),
        out_bytes_(bytes_of(desc.problem.out_dtype) * (desc.problem.accumulate ? 2 : 1)),
        sms_(desc.gpu.sms),
        ops_per_cycle_(desc.gpu.ops_per_cycle(desc.problem.math_dtype(), desc.problem.acc_dtype)),
        l1_bytes_per_cycle_(desc.gpu.l1_bytes_per_cycle),
        l2_bytes_per_cycle_(desc.gpu.l2_bytes_per_cycle) {}

  [[nodiscard]] bool has_one_wave(const Config& config) const {
    // Most problems are settled by their area, without a division.
    if (m_ * n_ > sms_ * config.block_m * config.block_n) return false;
    return divide_up(m_, config.block_m) * divide_up(n_, config.block_n) * matrices_ <= sms_;
  }

  [[nodiscard]] Cost cost(const Config& config) const {
    const double bm = config.block_m;
    const double bn = config.block_n;
    const double tiles_m = divide_up(m_, bm);
    const double tiles_n = divide_up(n_, bn);
    const double blocks = tiles_m * tiles_n * matrices_;
    const double waves = divide_up(blocks, sms_);

    const double a = a_row_bytes_ * bm;
    const double b = b_column_bytes_ * bn;
    const double out = bm * bn * out_bytes_;
    const bool multicast = waves > 1 && config.cluster_m * config.cluster_n > 1;
    const double loaded =
        multicast ? ((a * config.cluster_m) + (b * config.cluster_n)) / (config.cluster_m * config.cluster_n)
                  : a + b;
    const BlockCycles block{.compute = 2 * bm * bn * k_ / ops_per_cycle_,
                            .l1 = (a + b + out) / l1_bytes_per_cycle_,
                            .l2 = (loaded + out) / l2_bytes_per_cycle_};
    // blocks / SMs / efficiency is the number of waves.
    const double cycles = std::max({block.compute, block.l1, block.l2}) * waves;
    return {.block = block,
            .tiles_m = tiles_m,
            .tiles_n = tiles_n,
            .blocks = blocks,
            .waves = waves,
            .cycles = cycles};
  }

 private:
  // Baseline x86 has no instruction for a ceiling, but truncates in one.
  static double divide_up(double value, double divisor) {
    const double quotient = value / divisor;
    const auto whole = static_cast<double>(static_cast<std::int64_t>(quotient));
    return whole + static_cast<double>(whole < quotient);
  }

  double m_, n_, k_, matrices_;
  double a_row_bytes_, b_column_bytes_, out_bytes_;
  double sms_, ops_per_cycle_, l1_bytes_per_cycle_, l2_bytes_per_cycle_;
};

}  // namespace rooftile
