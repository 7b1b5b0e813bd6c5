// The GEMM's table of fitted parameters. data/model/gemm/constants.json holds their values.
#pragma once

#include "core/model/parameters.hpp"

namespace rooftile {

inline constexpr auto kGemmParameters = [] {
  using enum Transform;
  using enum Varies;
  return with_shared_parameters(std::to_array<ParameterSpec>({
      // Shared memory
      {"shared_read_cost", "passes/read", log, 1, 0.4, both},
      {"shared_write_cost", "passes", log, 1, 0.6, both},
      {"vector_read_cost", "ratio", log, 3, 0.7, software},
      {"transpose_cost", "passes", log, 2, 1, both},
      {"async_transpose_cost", "passes", log, 10, 1, software},
      {"vector_transpose_cost", "passes/read", log, 3, 1, software},
      {"half_transpose_cost", "passes/read", log, 0.1, 1, both},
      // Loads from L2
      {"strided_l2_cost", "ratio", log, 1, 0.3, both},
      {"b_load_cost", "ratio", log, 1, 0.2, both},
      {"multicast_share", "fraction", logit, 0.8, 0.8, hardware},
      {"padding_load_share", "fraction", logit, 0.4, 1, software},
      {"short_run_bytes", "bytes/run", log, 24, 0.8, both},
      {"misaligned_run_bytes", "bytes/run", log, 24, 0.8, both},
      {"narrow_load_cost", "ratio", log, 4, 0.8, both},
      // The whole step
      {"uneven_tile_cost", "ratio", log, 1.04, 0.06, software},
      {"other_order_cost", "ratio", log, 1.015, 0.02, software},
      // The epilogue, and split-K
      {"narrow_store_cost", "ratio", log, 0.3, 1, software},
      {"spill_end_depth", "elements of k", log, 256, 0.2, software},
      {"split_cost", "ratio", log, 1.5, 0.7, software},
      {"split_launch_us", "µs", log, 1.5, 0.6, library},
      // Quantisation
      {"convert_instructions", "instructions/element", log, 1.5, 0.7, software},
      {"rescale_instructions", "instructions/accumulator", log, 1.5, 0.7, software},
      {"quantise_us", "µs", log, 2, 0.8, library},
      {"quantise_row_ns", "ns/element", log, 0.2, 1, library},
      {"quantise_cost", "ratio", log, 1.2, 0.5, library},
      // DRAM
      {"dram_run_bytes", "bytes/run", log, 8, 1, both},
      {"reread_run_bytes", "bytes/run", log, 32, 1, hardware},
      {"strided_dram_cost", "ratio", log, 1, 0.15, both},
      {"drift_share", "fraction", logit, 0.1, 1, both},
      {"stagger_waves", "waves", log, 5, 0.1, hardware},
      {"drift_footprint", "caches", log, 6, 1, hardware},
  }));
}();

using GemmParameters = Parameters<kGemmParameters>;

}  // namespace rooftile
