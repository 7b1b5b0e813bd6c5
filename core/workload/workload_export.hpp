// A workload's configs, written the way that another tool takes them.
#pragma once

#include <span>

#include "core/workload/workload_cover.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

// One script for each of this many of the costliest layers.
inline constexpr std::size_t kMostBenchScripts = 8;

// - triton: one list that covers the workload.
// - cutlass, ck: a kernel is compiled for its types and layout, so each such kind gets a file, with
//   the members of that list that serve it.
// - an engine or its tuner: see engine_export.hpp.
// - triton-bench: the members for each of the costliest n and k, as a script at the workload's values of m.
// Shapes that the target cannot take are named in the notes. If it takes none, that is the error.
Result<Export> export_workload(const Estimator& estimator, const RankRequest& request,
                               std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                               const ExportOptions& options, const CoverGoal& goal, const ParallelFor& run);

}  // namespace rooftile
