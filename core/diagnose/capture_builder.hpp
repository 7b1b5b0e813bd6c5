// Folds launches into a Capture as they are read, so that a file's size does not decide the memory needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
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
  const Counters* counters = nullptr;

  std::int64_t calls = 1;
  std::optional<double> total_s;         // The time of all `calls`.
  std::optional<std::int64_t> start_ns;  // On any clock, in any order.
  std::optional<double> printed_share;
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
  // Says each sentence once.
  void warn(std::string sentence);

  [[nodiscard]] bool empty() const { return capture_.kernels.empty(); }
  Capture finish() &&;

 private:
  struct Interval {
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::uint32_t gpu = 0;
    std::optional<std::uint32_t> record;
  };

  std::size_t record_for(const SeenLaunch& launch);
  void add_interval(std::size_t gpu, std::int64_t start_ns, double seconds,
                    std::optional<std::size_t> record);
  void walk_timelines();
  void drop_idle_gpus();

  Capture capture_;
  std::unordered_map<std::string, std::size_t> gpus_by_key_;
  std::unordered_map<std::string, std::size_t> records_by_key_;
  std::string key_;  // Kept for its capacity.
  std::vector<Interval> intervals_;
};

// Adds `more` to `record`, whose counters become the mean of both, weighted by time.
void absorb(KernelRecord& record, const KernelRecord& more);

}  // namespace rooftile
