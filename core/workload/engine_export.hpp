// The files that vLLM or SGLang loads for a workload.
#pragma once

#include <cstddef>
#include <span>

#include "core/workload/plan.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

// For the options' engine: the files of each MoE layer, and one for each n and k of the dense block-scaled
// layers. For its tuner: a script for each MoE layer. `order` lists places in `shapes`, the costliest first.
Result<Export> export_for_engine(const Estimator& estimator, const RankRequest& request,
                                 std::span<const WorkShape> shapes, std::span<const std::size_t> order,
                                 ExportOptions options, const ParallelFor& run);

}  // namespace rooftile
