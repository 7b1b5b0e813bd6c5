// How the core, which has no threads, shares out long work.
#pragma once

#include <cstddef>
#include <functional>

namespace rooftile {

// Calls `work` once for each index below `count`, in any order and on any threads, and returns when all are
// done. The host owns the threads, and may show progress.
using ParallelFor = std::function<void(std::size_t count, const std::function<void(std::size_t)>& work)>;

// One that stays on the calling thread.
inline void run_in_order(std::size_t count, const std::function<void(std::size_t)>& work) {
  for (std::size_t index = 0; index < count; ++index) work(index);
}

}  // namespace rooftile
