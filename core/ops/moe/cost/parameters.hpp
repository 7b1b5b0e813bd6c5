// The MoE layer's table of fitted parameters: the GEMM's, then its own. data/model/moe/constants.json holds
// their values.
#pragma once

#include "core/ops/gemm/cost/parameters.hpp"

namespace rooftile {

inline constexpr auto kMoeParameters = [] {
  using enum Transform;
  using enum Varies;
  return extended(kGemmParameters, std::to_array<ParameterSpec>({
                                       // The fused kernel
                                       {"index_load_cycles", "cycles", log, 300, 1, software},
                                       {"surplus_block_ns", "ns/block", log, 60, 1, library},
                                       {"remote_store_share", "fraction", logit, 0.5, 1.5, library},
                                       // Before it: top-k and sorting
                                       {"routing_us", "µs", log, 7, 0.7, library},
                                       {"unsorted_share", "fraction", logit, 0.7, 1, library},
                                       {"sort_row_ns", "ns/row", log, 0.5, 1, library},
                                       {"sort_expert_ns", "ns/expert", log, 10, 1, library},
                                       {"gather_cost", "ratio", log, 0.1, 1.5, library},
                                       // After each GEMM: the activation, and the sum
                                       {"elementwise_us", "µs", log, 2.5, 0.7, library},
                                       {"activation_cost", "ratio", log, 1.2, 0.7, library},
                                       {"sum_cost", "ratio", log, 1.2, 0.7, library},
                                       {"remote_row_share", "fraction", logit, 0.5, 1.5, library},
                                       {"sglang_fixed_cost", "ratio", log, 1, 0.4, library},
                                       {"sglang_bytes_cost", "ratio", log, 1, 0.4, library},
                                   }));
}();

using MoeParameters = Parameters<kMoeParameters>;

}  // namespace rooftile
