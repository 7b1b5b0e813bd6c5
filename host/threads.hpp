// The threads that the core is lent for long work.
#pragma once

#include <cstddef>
#include <functional>

#include "core/base/parallel.hpp"

namespace rooftile {

// The processors that this process may run on.
unsigned usable_cores();

// As a ParallelFor. The calling thread is one of the `threads`, and it alone calls `on_progress`, with about
// how many are done. If that or `work` throws, the rest of the work is left undone.
void run_on_threads(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work,
                    const std::function<void(std::size_t done)>& on_progress);

}  // namespace rooftile
