#include "cli/threads.hpp"

#include "cli/progress.hpp"

namespace rooftile::cli {

ParallelFor on_threads(unsigned threads, ProgressText progress_text) {
  return [threads, progress_text](std::size_t count, const std::function<void(std::size_t)>& work) {
    LateProgress progress;
    run_on_threads(threads, count, work, [&](std::size_t done) {
      if (progress_text != nullptr) progress.show([&] { return progress_text(done, count); });
    });
  };
}

}  // namespace rooftile::cli
