#include "host/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace rooftile {

unsigned usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
  return std::max(1U, std::thread::hardware_concurrency());
}

void run_on_threads(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work,
                    const std::function<void(std::size_t done)>& on_progress) {
  threads = std::min(threads, usable_cores());  // More would gain nothing, and each takes room for its stack.
  // The pieces differ in cost, so each thread takes a few at a time.
  constexpr std::size_t kMaxChunk = 64;
  const std::size_t chunk = std::clamp<std::size_t>(count / (kMaxChunk * threads), 1, kMaxChunk);
  std::atomic<std::size_t> next = 0;
  const auto work_through = [&](bool is_caller) {
    try {
      for (std::size_t first = 0; (first = next.fetch_add(chunk)) < count;) {
        for (std::size_t i = first; i < std::min(first + chunk, count); ++i) work(i);
        if (is_caller) on_progress(first);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  // A future waits for its thread, and brings back what the thread throws. Where the system has no
  // room for another thread, the second policy leaves its share to those that run.
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min<std::size_t>(threads, count))
    others.push_back(std::async(std::launch::async | std::launch::deferred, work_through, false));
  work_through(true);
  for (std::future<void>& other : others) other.get();
}

}  // namespace rooftile
