// Threads that sleep between rounds of work.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace rooftile::probe {

class ThreadPool {
 public:
  using Job = std::function<void(std::size_t worker)>;

  // Worker i stays on `cpus[i]`, if there is one. Throws if the system refuses a thread.
  explicit ThreadPool(std::size_t workers, std::span<const int> cpus = {});
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { stop(); }

  [[nodiscard]] std::size_t size() const { return threads_.size(); }

  // One round: wakes the first `workers` of them, each to call `job` once, and sleeps until all have
  // returned. One thread may call it at a time, and `job` must not throw.
  void run(std::size_t workers, const Job& job);

  // As `run`, and gives the seconds from the first job's start to the last one's end.
  double time(std::size_t workers, const Job& job);

 private:
  void serve(std::size_t worker);
  void stop();

  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const Job* job_ = nullptr;
  std::uint64_t round_ = 0;
  std::size_t wanted_ = 0;
  std::size_t running_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace rooftile::probe
