// Attention's table of fitted parameters. data/model/attention/constants.json holds their values.
#pragma once

#include "core/model/parameters.hpp"

namespace rooftile {

inline constexpr auto kAttentionParameters = [] {
  using enum Transform;
  using enum Varies;
  return with_shared_parameters(std::to_array<ParameterSpec>({
      // The main loop
      {"softmax_flops", "FLOP/score", log, 12, 0.8, both},
      {"convert_flops", "FLOP/element", log, 3, 1.2, library},
      {"step_cost", "ratio", log, 0.05, 1, both},
      {"padded_row_share", "fraction", logit, 0.6, 1.5, library},
      {"masked_steps", "steps/tile", log, 0.5, 0.8, both},
      {"page_table_cycles", "cycles", log, 500, 1.2, both},
      // DRAM
      {"kv_read_cost", "ratio", log, 1, 0.2, library},
      {"query_cost", "ratio", log, 1, 0.6, library},
      {"reread_share", "fraction", logit, 0.1, 1.5, both},
      // The kernels around it
      {"cache_write_us", "µs", log, 3, 1, both},
      {"cache_write_cost", "ratio", log, 1.5, 1, library},
      {"sequence_ns", "ns/sequence", log, 3, 1.5, library},
      {"combine_us", "µs", log, 2, 1, both},
  }));
}();

using AttentionParameters = Parameters<kAttentionParameters>;

}  // namespace rooftile
