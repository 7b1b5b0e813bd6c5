// Giving the counters of one file to the launches that another file counts.
#pragma once

#include <cstddef>
#include <span>

#include "core/diagnose/run.hpp"

namespace rooftile {

// Each of `kernels` at `places` takes what it lacks from those of `records` that have its size of launch. All
// are of one kernel, and `profiler` measured the records.
void add_sampled_counters(std::span<RunKernel> kernels, std::span<const std::size_t> places,
                          std::span<const KernelRecord* const> records, Profiler profiler);

}  // namespace rooftile
