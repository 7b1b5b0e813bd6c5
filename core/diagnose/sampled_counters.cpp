#include "core/diagnose/sampled_counters.hpp"

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "core/diagnose/capture_builder.hpp"

namespace rooftile {
namespace {

// A file's records of one kernel, taken together for each size of launch. A size of 0 is not known, and
// agrees with any.
class RecordsByLaunchSize {
 public:
  explicit RecordsByLaunchSize(std::span<const KernelRecord* const> records) : records_(records) {
    for (std::size_t i = 0; i < records.size(); ++i) places_[size_of(records[i]->geometry)].push_back(i);
  }

  const KernelRecord& of(const Geometry& geometry) {
    const auto [entry, is_new] = merged_.try_emplace(size_of(geometry));
    KernelRecord& other = entry->second;
    if (!is_new) return other;
    for (const std::size_t place : agreeing_with(entry->first)) {
      if (other.calls == 0) {
        other = *records_[place];
      } else {
        absorb(other, *records_[place]);
      }
    }
    return other;
  }

 private:
  using Size = std::pair<double, double>;  // Blocks, and threads.

  static Size size_of(const Geometry& geometry) { return {geometry.blocks(), geometry.threads()}; }

  [[nodiscard]] std::set<std::size_t> agreeing_with(Size size) const {
    const auto [blocks, threads] = size;
    std::set<std::size_t> found;
    if (blocks != 0 && threads != 0) {
      for (const Size& other : {size, Size(0, threads), Size(blocks, 0), Size(0, 0)}) {
        if (const auto entry = places_.find(other); entry != places_.end())
          found.insert(entry->second.begin(), entry->second.end());
      }
      return found;
    }
    const auto agree = [](double one, double other) { return one == 0 || other == 0 || one == other; };
    for (const auto& [other, places] : places_) {
      if (agree(blocks, other.first) && agree(threads, other.second))
        found.insert(places.begin(), places.end());
    }
    return found;
  }

  std::span<const KernelRecord* const> records_;
  std::map<Size, std::vector<std::size_t>> places_;
  std::map<Size, KernelRecord> merged_;
};

// Copies to `kernel` what only `other` has.
void fill_missing(RunKernel& kernel, const KernelRecord& other, Profiler profiler) {
  const auto fill = [](auto& into, const auto& from) {
    for (std::size_t i = 0; i < into.size(); ++i) {
      if (!into[i]) into[i] = from[i];
    }
  };
  if (other.counters.metrics.empty()) return;
  Counters& counters = kernel.counters;
  if (!counters.metrics[Metric::compute] && !counters.metrics[Metric::memory]) kernel.profiler = profiler;
  fill(counters.metrics.slots, other.counters.metrics.slots);
  fill(counters.block_limits.slots, other.counters.block_limits.slots);
  if (!counters.printed) counters.printed = other.counters.printed;
  counters.failed = counters.failed && other.counters.failed;
  if (kernel.resources == KernelResources{}) kernel.resources = other.resources;
  if (!kernel.has_shape()) kernel.gemm = other.gemm;
  if (!kernel.total_s && other.calls == kernel.calls) kernel.total_s = other.total_s;
  if (other.calls < kernel.calls) kernel.sampled_calls = other.calls;
}

}  // namespace

void add_sampled_counters(std::span<RunKernel> kernels, std::span<const std::size_t> places,
                          std::span<const KernelRecord* const> records, Profiler profiler) {
  RecordsByLaunchSize by_size(records);
  for (const std::size_t place : places)
    fill_missing(kernels[place], by_size.of(kernels[place].geometry), profiler);
}

}  // namespace rooftile
