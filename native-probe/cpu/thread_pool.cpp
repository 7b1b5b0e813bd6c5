#include "native-probe/cpu/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>

namespace rooftile::probe {
namespace {

// A refusal leaves the thread free to move, which costs only steadiness.
void pin(std::thread& thread, int cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  pthread_setaffinity_np(thread.native_handle(), sizeof set, &set);
}

}  // namespace

ThreadPool::ThreadPool(std::size_t workers, std::span<const int> cpus) {
  try {
    for (std::size_t worker = 0; worker < workers; ++worker) {
      threads_.emplace_back([this, worker] { serve(worker); });
      if (worker < cpus.size()) pin(threads_.back(), cpus[worker]);
    }
  } catch (...) {
    stop();
    throw;
  }
}

void ThreadPool::run(std::size_t workers, const Job& job) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  wanted_ = running_ = std::min(workers, size());
  ++round_;
  lock.unlock();
  started_.notify_all();
  lock.lock();
  finished_.wait(lock, [this] { return running_ == 0; });
}

double ThreadPool::time(std::size_t workers, const Job& job) {
  using Clock = std::chrono::steady_clock;
  workers = std::min(workers, size());
  if (workers == 0) return 0;
  std::vector<Clock::time_point> starts(workers);
  std::vector<Clock::time_point> ends(workers);
  run(workers, [&](std::size_t worker) {
    starts[worker] = Clock::now();
    job(worker);
    ends[worker] = Clock::now();
  });
  return std::chrono::duration<double>(std::ranges::max(ends) - std::ranges::min(starts)).count();
}

void ThreadPool::serve(std::size_t worker) {
  for (std::uint64_t served = 0;;) {
    std::unique_lock lock(mutex_);
    started_.wait(lock, [&] { return stopping_ || (round_ != served && worker < wanted_); });
    if (stopping_) return;
    served = round_;
    lock.unlock();
    (*job_)(worker);
    lock.lock();
    const bool last = --running_ == 0;
    lock.unlock();
    if (last) finished_.notify_one();
  }
}

void ThreadPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace rooftile::probe
