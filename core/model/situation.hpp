// A problem on a GPU, as the numbers that the physical model reads. It is the same for every candidate.
#pragma once

#include "core/ops/gemm/family.hpp"

namespace rooftile {

struct Operand {
  float bytes = 0;  // Of an element.
  bool k_major = true;
  float extra_loads = 0;   // Instructions beyond one that 16 bytes take, given the rows' alignment.
  float misalignment = 0;  // 0 if rows start on cache lines, up to 1 if they seldom do.
  bool converted = false;  // To the other operand's wider type.
};

struct Situation {
  // One of `matrices` independent products.
  float m = 0, n = 0, k = 0, matrices = 0;
  Operand a, b, c;
  float c_passes = 1;  // 2 when accumulating.
  float accumulator_bytes = 0;
  float scalings_per_k = 0;  // Times that the accumulators are rescaled, for each element along k.
  float compulsory_bytes = 0;

  float sms = 0;
  float cluster_groups = 0;
  float warp_size = 0;
  float matrix_ops_per_cycle = 0;
  float vector_ops_per_cycle = 0;
  float l1_bytes_per_cycle = 0;
  float l2_bytes_per_cycle = 0;
  float cache_bytes = 0;  // The last level.
  float shared_bytes_per_sm = 0;
  float shared_overhead_bytes = 0;  // The driver's, for each block.
  float registers_per_sm = 0;
  float warps_per_sm = 0;
  float blocks_per_sm = 0;
  float tensor_memory_columns = 0;
  float power_draw = 0;  // The square root of thousands of fp16 operations a cycle, for each watt.

  // Nothing above depends on the clock or the bandwidth. Only `to_seconds` reads what follows.
  float seconds_per_cycle = 0;
  float seconds_per_dram_byte = 0;
  float floor_s = 0;  // The roofline, which no time may beat.
};

Situation make_situation(const GemmDesc& desc);

}  // namespace rooftile
