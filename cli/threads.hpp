// Long work on many threads, with its progress.
#pragma once

#include <cstddef>
#include <string>

#include "host/threads.hpp"

namespace rooftile::cli {

using ProgressText = std::string (*)(std::size_t done, std::size_t count);

// The calling thread is one of the `threads`. A long run shows any `progress_text` on a terminal.
ParallelFor on_threads(unsigned threads, ProgressText progress_text = nullptr);

}  // namespace rooftile::cli
