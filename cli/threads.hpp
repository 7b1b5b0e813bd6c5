// The threads that the core is lent for long work.
#pragma once

#include <cstddef>
#include <string>

#include "core/base/parallel.hpp"

namespace rooftile::cli {

// The processors that this process may run on.
unsigned usable_cores();

using ProgressText = std::string (*)(std::size_t done, std::size_t count);

// The calling thread is one of the `threads`. A long run shows any `progress_text` on a terminal.
ParallelFor on_threads(unsigned threads, ProgressText progress_text = nullptr);

}  // namespace rooftile::cli
