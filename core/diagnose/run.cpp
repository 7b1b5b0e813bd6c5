#include "core/diagnose/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "core/base/lists.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/sampled_counters.hpp"

namespace rooftile {
namespace {

// Two exports of one report differ by their rounding: three digits in Nsight Compute's text, none in a
// summary.
constexpr double kCountersRounding = 0.005;
constexpr double kStatisticsRounding = 1e-6;

// Shares are printed to a tenth of a percent, so smaller ones say little of the whole.
constexpr double kLeastPreciseShare = 0.01;
constexpr double kLeastUnlisted = 0.02;

std::optional<Vendor> vendor_of(Profiler profiler) {
  if (profiler == Profiler::metrics || profiler == Profiler::pytorch) return std::nullopt;
  const bool nvidia = profiler == Profiler::nsight_compute || profiler == Profiler::nsight_systems;
  return nvidia ? Vendor::nvidia : Vendor::amd;
}

std::int64_t calls_in(const Capture& capture) {
  std::int64_t calls = 0;
  for (const KernelRecord& record : capture.kernels) calls += record.calls;
  return calls;
}

bool could_be_one(const CapturedGpu& left, const CapturedGpu& right) {
  const auto agree = [](const std::string& one, const std::string& other) {
    return one.empty() || other.empty() || one == other;
  };
  return (!left.vendor || !right.vendor || left.vendor == right.vendor) && agree(left.arch, right.arch) &&
         (!left.sms || !right.sms || left.sms == right.sms);
}

void complete(CapturedGpu& gpu, const CapturedGpu& more) {
  if (gpu.key.empty()) gpu.key = more.key;
  if (gpu.name.empty()) gpu.name = more.name;
  if (gpu.arch.empty()) gpu.arch = more.arch;
  if (!gpu.vendor) gpu.vendor = more.vendor;
  if (!gpu.sms) gpu.sms = more.sms;
  if (!gpu.dram_bytes) gpu.dram_bytes = more.dram_bytes;
  if (!gpu.measured_dram_bytes_per_s) gpu.measured_dram_bytes_per_s = more.measured_dram_bytes_per_s;
}

// The kernel time that the rows of a summary leave out.
double unlisted_seconds(const Capture& capture) {
  double listed_s = 0;
  double precise_s = 0;
  double precise_share = 0;
  for (const KernelRecord& record : capture.kernels) {
    listed_s += record.total_s.value_or(0);
    if (record.printed_share.value_or(0) < kLeastPreciseShare) continue;
    precise_s += record.total_s.value_or(0);
    precise_share += record.printed_share.value_or(0);
  }
  const double whole_s = precise_share > 0 ? precise_s / precise_share : 0;
  return whole_s - listed_s > kLeastUnlisted * whole_s ? whole_s - listed_s : 0;
}

// Equal for two files that record the same launches: their trace's start, or else their first time.
using CaptureFingerprint = std::pair<std::int64_t, std::optional<double>>;

CaptureFingerprint fingerprint_of(const Capture& capture) {
  const std::int64_t start_ns = capture.timelines.empty() ? 0 : capture.timelines.front().start_ns;
  return {start_ns, start_ns == 0 ? capture.kernels.front().total_s : std::nullopt};
}

bool same_metrics(const Counters& left, const Counters& right) {
  return std::ranges::equal(left.metrics.slots, right.metrics.slots, [](const auto& one, const auto& other) {
    return one.has_value() == other.has_value();
  });
}

class Merger {
 public:
  void add(const Capture& capture);
  ProfiledRun finish() && { return std::move(run_); }

 private:
  using Records = std::vector<const KernelRecord*>;

  using KernelsByGpu = std::map<std::size_t, std::vector<std::size_t>>;

  [[nodiscard]] std::vector<std::size_t> gpus_keyed(const std::string& key) const;
  [[nodiscard]] std::vector<std::size_t> possible_gpus(const Capture& capture, const CapturedGpu& gpu) const;
  [[nodiscard]] std::optional<std::size_t> find_gpu(const Capture& capture, const CapturedGpu& gpu) const;
  std::size_t place_gpu(const Capture& capture, std::size_t index);
  [[nodiscard]] std::vector<std::size_t> same_name(const KernelRecord& record) const;
  [[nodiscard]] bool repeats_launches(const Capture& capture, const Records& records,
                                      std::span<const std::size_t> known) const;
  [[nodiscard]] const Capture* find_duplicate(const Capture& capture) const;
  void fill_from(const Capture& capture, const Records& records, std::span<const std::size_t> known);
  void append(const Capture& capture, const Records& records);
  void add_timeline(const Timeline& timeline);

  ProfiledRun run_;
  std::map<CaptureFingerprint, std::vector<const Capture*>> added_;
  std::vector<const Capture*> origins_;                          // Of each of run_.kernels.
  std::vector<Profiler> gpu_profilers_;                          // That first told of each of run_.gpus.
  std::vector<std::size_t> placed_;                              // The present capture's GPUs, in run_.gpus.
  std::vector<std::uint32_t> kept_;                              // Its records, in run_.kernels.
  std::vector<std::vector<std::size_t>> possible_;               // Those that each of them may be.
  std::map<std::string, std::vector<std::size_t>> gpus_by_key_;  // All but the first.
  std::map<std::string, KernelsByGpu> by_name_;
  std::map<std::string, KernelsByGpu> by_base_name_;
};

// With the first GPU whatever its key, which alone can change.
std::vector<std::size_t> Merger::gpus_keyed(const std::string& key) const {
  std::vector<std::size_t> found;
  if (const auto keyed = gpus_by_key_.find(key); keyed != gpus_by_key_.end()) found = keyed->second;
  if (!run_.gpus.empty()) found.insert(found.begin(), 0);
  return found;
}

// Tools number GPUs differently, and a summary does not number them at all.
std::optional<std::size_t> Merger::find_gpu(const Capture& capture, const CapturedGpu& gpu) const {
  for (const std::size_t i : gpus_keyed(gpu.key)) {
    const CapturedGpu& known = run_.gpus[i].captured;
    const bool same_tool = gpu_profilers_[i] == capture.profiler;
    const bool same_name = !same_tool || known.name.empty() || gpu.name.empty() || known.name == gpu.name;
    const bool alone = run_.gpus.size() == 1 && capture.gpus.size() == 1;
    const bool same_place =
        known.key == gpu.key || (alone && (!same_tool || known.key.empty() || gpu.key.empty()));
    if (same_place && same_name && could_be_one(known, gpu)) return i;
  }
  return std::nullopt;
}

std::size_t Merger::place_gpu(const Capture& capture, std::size_t index) {
  const CapturedGpu& gpu = capture.gpus[index];
  if (const auto found = find_gpu(capture, gpu)) {
    complete(run_.gpus[*found].captured, gpu);
    return *found;
  }
  if (!run_.gpus.empty()) gpus_by_key_[gpu.key].push_back(run_.gpus.size());
  run_.gpus.push_back({.captured = gpu});
  gpu_profilers_.push_back(capture.profiler);
  return run_.gpus.size() - 1;
}

// A GPU that has neither a key nor a name may be any.
std::vector<std::size_t> Merger::possible_gpus(const Capture& capture, const CapturedGpu& gpu) const {
  const auto is_nameless = [](const CapturedGpu& one) { return one.key.empty() && one.name.empty(); };
  std::vector<std::size_t> found = gpus_keyed("");
  if (is_nameless(gpu)) {
    found.resize(run_.gpus.size());
    std::iota(found.begin(), found.end(), std::size_t{0});
  }
  const auto place = find_gpu(capture, gpu);
  std::erase_if(found, [&](std::size_t index) {
    const CapturedGpu& other = run_.gpus[index].captured;
    return index == place || !(is_nameless(gpu) || is_nameless(other)) || !could_be_one(gpu, other);
  });
  if (place) found.push_back(*place);
  return found;
}

// The kernels of earlier files that have this one's name, and may have run on its GPU, in order.
std::vector<std::size_t> Merger::same_name(const KernelRecord& record) const {
  const std::string name = canonical_kernel_name(record.name);
  std::vector<std::size_t> found;
  for (const auto* index : {&by_name_, &by_base_name_}) {
    const auto named = index->find(name);
    if (named == index->end() || !found.empty()) continue;
    for (const std::size_t gpu : possible_[record.gpu]) {
      if (const auto here = named->second.find(gpu); here != named->second.end())
        found.insert(found.end(), here->second.begin(), here->second.end());
    }
  }
  if (possible_[record.gpu].size() > 1) std::ranges::sort(found);
  return found;
}

// Whether `records` are the launches that `known` already counts, rather than more of the same kernel.
bool Merger::repeats_launches(const Capture& capture, const Records& records,
                              std::span<const std::size_t> known) const {
  if (known.empty()) return false;
  const Capture& earlier = *origins_[known.front()];
  if (earlier.kind != capture.kind || earlier.profiler != capture.profiler) return true;
  if (capture.kind == CaptureKind::trace) return false;
  if (!same_metrics(run_.kernels[known.front()].counters, records.front()->counters)) return true;

  double known_s = 0;
  double new_s = 0;
  for (const KernelRecord* record : records) new_s += record->total_s.value_or(0);
  for (std::size_t i = 0; i < known.size() && known_s < 2 * new_s; ++i)
    known_s += run_.kernels[known[i]].total_s.value_or(0);
  const double rounding = capture.kind == CaptureKind::counters ? kCountersRounding : kStatisticsRounding;
  return new_s > 0 && std::abs(new_s - known_s) <= rounding * new_s;
}

// An earlier file that leaves this one nothing to add.
const Capture* Merger::find_duplicate(const Capture& capture) const {
  const auto alike = added_.find(fingerprint_of(capture));
  for (const Capture* earlier : alike == added_.end() ? std::span<const Capture* const>() : alike->second) {
    if (earlier->gpus == capture.gpus && earlier->kernels == capture.kernels &&
        earlier->timelines == capture.timelines) {
      return earlier;
    }
    const bool both_traces = earlier->kind == CaptureKind::trace && capture.kind == CaptureKind::trace;
    if (both_traces && earlier->gpus == capture.gpus && !capture.timelines.empty() &&
        std::ranges::equal(earlier->timelines, capture.timelines, {}, &Timeline::start_ns,
                           &Timeline::start_ns) &&
        earlier->kernels.front().total_s >= capture.kernels.front().total_s &&
        earlier->timelines.front().start_ns != 0) {
      return earlier;  // The same trace, cut off sooner.
    }
  }
  if (capture.kind != CaptureKind::statistics) return nullptr;
  for (const KernelRecord& record : capture.kernels) {
    if (!record.counters.metrics.empty()) return nullptr;
    // Traces are added first.
    if (const auto known = same_name(record);
        !known.empty() && origins_[known.front()]->kind == CaptureKind::trace)
      return origins_[known.front()];
  }
  return nullptr;
}

void Merger::fill_from(const Capture& capture, const Records& records, std::span<const std::size_t> known) {
  add_sampled_counters(run_.kernels, known, records, capture.profiler);
  for (const std::size_t index : known) {
    if (const auto& gpu = capture.gpus[records.front()->gpu];
        capture.gpus.size() == 1 && run_.gpus.size() == 1) {
      complete(run_.gpus[run_.kernels[index].gpu].captured, gpu);
    }
  }
}

void Merger::append(const Capture& capture, const Records& records) {
  const std::string name = canonical_kernel_name(records.front()->name);
  const std::string base_name = base_kernel_name(records.front()->name);
  for (const KernelRecord* record : records) {
    by_name_[name][placed_[record->gpu]].push_back(run_.kernels.size());
    by_base_name_[base_name][placed_[record->gpu]].push_back(run_.kernels.size());
    origins_.push_back(&capture);
    kept_[static_cast<std::size_t>(record - capture.kernels.data())] =
        static_cast<std::uint32_t>(run_.kernels.size());
    RunKernel& kernel = run_.kernels.emplace_back(RunKernel{*record, capture.profiler});
    kernel.gpu = placed_[record->gpu];
  }
}

void Merger::add_timeline(const Timeline& timeline) {
  RunGpu& gpu = run_.gpus[placed_[timeline.gpu]];
  gpu.span_s += timeline.busy_s + timeline.gaps_s + timeline.pauses_s;
  gpu.gaps_s += timeline.gaps_s;
  gpu.pauses_s += timeline.pauses_s;
  gpu.pauses += timeline.pauses;
  // Of several traces of one GPU, the one with most steps speaks for it.
  const auto steps = summarise_steps(timeline.sequence);
  if (steps && (!gpu.steps || steps->count > gpu.steps->count)) gpu.steps = steps;
  RunSequence& sequence = run_.sequences.emplace_back(RunSequence{timeline.sequence, placed_[timeline.gpu]});
  for (TracedLaunch& launch : sequence.launches) {
    launch.record = kept_[launch.record];
    gpu.graph_calls += launch.graph != 0 ? 1 : 0;
  }
}

void Merger::add(const Capture& capture) {
  possible_.clear();
  for (const CapturedGpu& gpu : capture.gpus) possible_.push_back(possible_gpus(capture, gpu));
  if (const Capture* earlier = find_duplicate(capture)) {
    run_.warnings.push_back(fmt::format("{} tells of the same launches as {}, so they are counted once.",
                                        capture.source, earlier->source));
    return;
  }
  std::map<std::pair<std::size_t, std::string_view>, Records> kernels;
  for (const KernelRecord& record : capture.kernels) kernels[{record.gpu, record.name}].push_back(&record);

  // All is decided before a GPU is placed, since a new one changes which could be meant.
  std::vector<const Records*> fresh;
  std::set<std::size_t> used_gpus;
  for (const auto& [key, records] : kernels) {
    if (const auto known = same_name(*records.front()); repeats_launches(capture, records, known)) {
      fill_from(capture, records, known);
    } else {
      fresh.push_back(&records);
      used_gpus.insert(key.first);
    }
  }
  placed_.assign(capture.gpus.size(), 0);
  for (const std::size_t gpu : used_gpus) placed_[gpu] = place_gpu(capture, gpu);
  kept_.assign(capture.kernels.size(), 0);
  for (const Records* records : fresh) append(capture, *records);

  if (!fresh.empty() && fresh.size() == kernels.size()) {
    run_.gpus[placed_[0]].unlisted_s += unlisted_seconds(capture);
    for (const Timeline& timeline : capture.timelines) {
      if (capture.kind == CaptureKind::trace) add_timeline(timeline);
    }
  }
  add_once(run_.formats, capture.format);
  added_[fingerprint_of(capture)].push_back(&capture);
}

}  // namespace

ProfiledRun merge_captures(std::vector<Capture> captures) {
  std::vector<std::string> warnings;
  for (Capture& capture : captures) {
    for (const std::string& warning : capture.warnings) {
      warnings.push_back(captures.size() > 1 ? fmt::format("{}: {}", capture.source, warning) : warning);
    }
    for (CapturedGpu& gpu : capture.gpus) {
      if (!gpu.vendor) gpu.vendor = vendor_of(capture.profiler);
    }
  }
  std::erase_if(captures, [](const Capture& capture) { return capture.kernels.empty(); });
  std::ranges::stable_sort(captures, std::greater{}, [](const Capture& capture) {
    return std::tuple(capture.kind == CaptureKind::trace, calls_in(capture), capture.kind);
  });

  Merger merger;
  for (const Capture& capture : captures) merger.add(capture);
  ProfiledRun run = std::move(merger).finish();
  run.warnings.insert(run.warnings.begin(), warnings.begin(), warnings.end());

  // Shares of different wholes do not mix, and where all kernels are listed their times are more exact.
  const bool one_summary = !captures.empty() && run.kernels.size() == captures.front().kernels.size();
  for (RunKernel& kernel : run.kernels) {
    const bool needed = run.gpus[kernel.gpu].unlisted_s > 0 || !kernel.total_s;
    if (!one_summary || !needed) kernel.printed_share.reset();
  }
  return run;
}

}  // namespace rooftile
