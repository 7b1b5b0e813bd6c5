// The threads that plan a workload.
#pragma once

#include "core/base/parallel.hpp"

namespace rooftile::cli {

// The processors that this process may run on.
unsigned usable_cores();

// The calling thread is one of the `threads`. A long run shows its progress on a terminal.
ParallelFor on_threads(unsigned threads);

}  // namespace rooftile::cli
