// Folds launches into a Capture as they are read, so that a file's size does not decide the memory needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/diagnose/capture.hpp"

namespace rooftile {

// One launch, or with `calls`, one row of a summary. Cheap to make: nothing in it is owned.
struct SeenLaunch {
  std::string_view name;
  std::size_t gpu = 0;  // From CaptureBuilder::gpu; 0 where the file names none.
  Geometry geometry;
  KernelResources resources;
  std::optional<GemmCall> gemm;  // Only for the kernel that does the multiplying, not for its helpers.
  std::optional<AttentionCall> attention;  // Likewise.
  const Counters* counters = nullptr;

  std::int64_t calls = 1;
  std::optional<double> total_s;         // The time of all `calls`.
  std::optional<std::int64_t> start_ns;  // On any clock, in any order.
  std::optional<double> printed_share;

  std::int64_t correlation = 0;  // The id of the host's call that issued it. A graph's kernels share one.
  bool from_graph = false;       // Where the file says so outright.
  std::optional<std::uint32_t> step;  // A place among the steps that `annotate_steps` was given.
};

class CaptureBuilder {
 public:
  CaptureBuilder(Profiler profiler, CaptureKind kind, std::string format);

  // The index of the GPU with this key, which is added if it is new. One without launches is dropped at the
  // end.
  std::size_t gpu(std::string_view key);
  CapturedGpu& describe(std::size_t gpu) { return capture_.gpus[gpu]; }

  void add(const SeenLaunch& launch);
  // A copy or a fill: not a kernel, but the GPU is not idle during it.
  void add_transfer(std::size_t gpu, std::int64_t start_ns, double seconds);
  // Each step's annotations, in order of time.
  void annotate_steps(std::vector<std::vector<std::string>> annotations);
  // Says each sentence once.
  void warn(std::string sentence);

  [[nodiscard]] bool empty() const { return capture_.kernels.empty(); }
  Capture finish() &&;

 private:
  struct Interval {
    std::int64_t start_ns = 0;
    double seconds = 0;
    std::int64_t correlation = 0;
    std::uint32_t gpu = 0;
    std::optional<std::uint32_t> record;
    std::uint32_t step = 0;  // Counted from 1.
    bool from_graph = false;
  };
  using Intervals = std::ranges::subrange<std::deque<Interval>::iterator>;

  std::size_t record_for(const SeenLaunch& launch);
  void add_interval(Interval interval);
  void walk_timeline(Intervals intervals, std::span<const std::uint32_t> names);
  void walk_timelines();
  void drop_idle_gpus();

  Capture capture_;
  std::unordered_map<std::string, std::size_t> gpus_by_key_;
  std::unordered_map<std::string, std::size_t> records_by_key_;
  std::string key_;  // Kept for its capacity.
  std::deque<Interval> intervals_;
  std::vector<std::vector<std::string>> annotations_;
};

// Adds `more` to `record`, whose counters become the mean of both, weighted by time.
void absorb(KernelRecord& record, const KernelRecord& more);

}  // namespace rooftile
