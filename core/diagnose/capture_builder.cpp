#include "core/diagnose/capture_builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "core/base/lists.hpp"
#include "core/diagnose/unfused_attention.hpp"

namespace rooftile {
namespace {

// Launches whose throughputs differ stay apart, because each has a verdict of its own. Past this many
// records, those within a percentage point of each other are folded.
constexpr std::size_t kExactRecords = 20'000;

// One call of the host's that starts this many kernels has launched a graph.
constexpr int kFewestGraphKernels = 4;

// About 70 years. Keeps sums and differences of timestamps within 64 bits.
constexpr std::int64_t kLatestNs = std::int64_t{1} << 61;

constexpr std::size_t kMaxWarnings = 20;

template <class Number>
void append(std::string& key, Number value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  key.append(bytes.data(), bytes.size());
}

void append_gemm(std::string& key, const GemmCall& gemm) {
  for (const std::int64_t size : {gemm.m, gemm.n, gemm.k, gemm.batch}) append(key, size);
  for (const auto& type : {gemm.dtype, gemm.out_dtype}) append(key, type ? index_of(*type) + 1 : 0);
  append(key, index_of(gemm.scales.name));
  append(key, gemm.a_k_major);
  append(key, gemm.b_k_major);
}

void append_attention(std::string& key, const AttentionCall& call) {
  for (const std::int64_t size : {call.batch, call.q_len, call.kv_len, call.heads, call.kv_heads,
                                  call.head_dim, call.v_head_dim, call.window})
    append(key, size);
  append(key, call.causal ? static_cast<int>(*call.causal) : -1);
  append(key, call.dtype ? index_of(*call.dtype) + 1 : 0);
}

// A mean is over launches that all have the metric, so which ones are present is part of the key.
void append_counters(std::string& key, const Counters& counters, bool exact) {
  append(key, counters.failed);
  append(key, counters.printed ? index_of(*counters.printed) + 1 : 0);
  for (const Metric metric : all_of<Metric>()) {
    const auto& value = counters.metrics[metric];
    append(key, value.has_value());
    if (value && metric <= Metric::issue) append(key, exact ? *value : std::floor(*value * 100));
  }
}

void add_to(std::optional<double>& sum, const std::optional<double>& more) {
  if (more) sum = sum.value_or(0) + *more;
}

void blend(Counters& mean, const Counters& more, double weight) {
  const auto mix = [weight](auto& into, const auto& from) {
    for (std::size_t i = 0; i < into.size(); ++i) {
      auto& value = into[i];
      if (const auto& other = from[i]) value = value ? *value + (*other - *value) * weight : *other;
    }
  };
  mix(mean.metrics.slots, more.metrics.slots);
  mix(mean.block_limits.slots, more.block_limits.slots);
  if (!mean.printed) mean.printed = more.printed;
  mean.failed = mean.failed && more.failed;
}

// The part of the mean that belongs to the newcomers.
double launch_weight_of(const KernelRecord& record, std::int64_t calls,
                        const std::optional<double>& total_s) {
  if (record.total_s && total_s && *record.total_s + *total_s > 0) {
    return *total_s / (*record.total_s + *total_s);
  }
  const double all = static_cast<double>(record.calls) + static_cast<double>(calls);
  return all > 0 ? static_cast<double>(calls) / all : 0;
}

void add_calls(KernelRecord& record, std::int64_t calls) {
  record.calls = std::min(record.calls + std::clamp<std::int64_t>(calls, 0, kMostRunCount), kMostRunCount);
}

std::optional<double> if_valid(const std::optional<double>& value) {
  return value && std::isfinite(*value) && *value >= 0 ? value : std::nullopt;
}

}  // namespace

void absorb(KernelRecord& record, const KernelRecord& more) {
  blend(record.counters, more.counters, launch_weight_of(record, more.calls, more.total_s));
  add_calls(record, more.calls);
  add_to(record.total_s, more.total_s);
  add_to(record.gaps_s, more.gaps_s);
  add_to(record.printed_share, more.printed_share);
  record.graph_calls = std::min(record.graph_calls + more.graph_calls, record.calls);
  record.unfused_s += more.unfused_s;
}

CaptureBuilder::CaptureBuilder(Profiler profiler, CaptureKind kind, std::string format) {
  capture_.profiler = profiler;
  capture_.kind = kind;
  capture_.format = std::move(format);
}

std::size_t CaptureBuilder::gpu(std::string_view key) {
  const auto [found, is_new] = gpus_by_key_.try_emplace(std::string(key), capture_.gpus.size());
  if (is_new) capture_.gpus.emplace_back().key = key;
  return found->second;
}

std::size_t CaptureBuilder::record_for(const SeenLaunch& launch) {
  key_.clear();
  append(key_, launch.gpu);
  append(key_, launch.geometry.grid);
  append(key_, launch.geometry.block);
  append(key_, launch.gemm.has_value());
  if (launch.gemm) append_gemm(key_, *launch.gemm);
  append(key_, launch.attention.has_value());
  if (launch.attention) append_attention(key_, *launch.attention);
  append(key_, launch.counters != nullptr);
  if (launch.counters != nullptr) {
    append_counters(key_, *launch.counters, capture_.kernels.size() < kExactRecords);
  }
  key_ += launch.name;

  const auto [found, is_new] = records_by_key_.try_emplace(key_, capture_.kernels.size());
  if (is_new) {
    KernelRecord& record = capture_.kernels.emplace_back();
    record.name = launch.name;
    record.gpu = launch.gpu;
    record.geometry = launch.geometry;
    record.resources = launch.resources;
    record.gemm = launch.gemm;
    record.attention = launch.attention;
    if (launch.counters != nullptr) record.counters = *launch.counters;
  }
  return found->second;
}

void CaptureBuilder::add(const SeenLaunch& launch) {
  if (capture_.gpus.empty()) gpu("");
  const std::size_t index = record_for(launch);
  KernelRecord& record = capture_.kernels[index];
  const std::optional<double> total_s = if_valid(launch.total_s);
  if (launch.counters != nullptr) {
    blend(record.counters, *launch.counters, launch_weight_of(record, launch.calls, total_s));
  }
  add_calls(record, launch.calls);
  add_to(record.total_s, total_s);
  add_to(record.printed_share, if_valid(launch.printed_share));
  if (!launch.start_ns || !total_s) return;
  add_interval({.start_ns = *launch.start_ns,
                .seconds = *total_s,
                .correlation = launch.correlation,
                .gpu = static_cast<std::uint32_t>(launch.gpu),
                .record = static_cast<std::uint32_t>(index),
                .step = launch.step ? *launch.step + 1 : 0,
                .from_graph = launch.from_graph});
}

void CaptureBuilder::add_transfer(std::size_t gpu, std::int64_t start_ns, double seconds) {
  if (if_valid(seconds))
    add_interval({.start_ns = start_ns, .seconds = seconds, .gpu = static_cast<std::uint32_t>(gpu)});
}

void CaptureBuilder::add_interval(Interval interval) {
  if (interval.start_ns >= -kLatestNs && interval.start_ns <= kLatestNs &&
      interval.seconds * 1e9 <= static_cast<double>(kLatestNs)) {
    intervals_.push_back(interval);
  } else {
    warn("Some launches have a start or a duration that no run can have, and are left off the timeline.");
  }
}

void CaptureBuilder::annotate_steps(std::vector<std::vector<std::string>> annotations) {
  annotations_ = std::move(annotations);
}

void CaptureBuilder::warn(std::string sentence) {
  if (capture_.warnings.size() < kMaxWarnings) add_once(capture_.warnings, std::move(sentence));
}

// `intervals` are one GPU's, by their start.
void CaptureBuilder::walk_timeline(Intervals intervals, std::span<const std::uint32_t> names) {
  std::vector<std::int64_t> correlations;
  for (const Interval& interval : intervals) {
    if (interval.correlation != 0) correlations.push_back(interval.correlation);
  }
  std::ranges::sort(correlations);
  std::map<std::int64_t, std::uint32_t> graphs;
  const auto graph_of = [&](const Interval& interval) -> std::uint32_t {
    const auto sharers = std::ranges::equal_range(correlations, interval.correlation);
    if (!interval.from_graph && std::ssize(sharers) < kFewestGraphKernels) return 0;
    return graphs.try_emplace(interval.correlation, static_cast<std::uint32_t>(graphs.size() + 1))
        .first->second;
  };

  const Interval& first = intervals.front();
  Timeline timeline{.gpu = first.gpu, .start_ns = first.start_ns, .end_ns = first.start_ns};
  std::vector<std::uint32_t> marks;
  TracedLaunch next;
  for (const Interval& interval : intervals) {
    const std::int64_t idle_ns = std::max<std::int64_t>(interval.start_ns - timeline.end_ns, 0);
    const std::int64_t end_ns =
        std::max<std::int64_t>(interval.start_ns + std::llround(interval.seconds * 1e9), timeline.end_ns);
    const double idle_s = static_cast<double>(idle_ns) / 1e9;
    const double busy_s = static_cast<double>(end_ns - timeline.end_ns - idle_ns) / 1e9;
    const bool is_pause = idle_s > kPauseS;
    (is_pause ? timeline.pauses_s : timeline.gaps_s) += idle_s;
    timeline.pauses += is_pause ? 1 : 0;
    timeline.busy_s += busy_s;
    timeline.end_ns = end_ns;
    next.busy_s += static_cast<float>(busy_s);
    next.idle_s += static_cast<float>(idle_s);
    if (!interval.record || capture_.kind != CaptureKind::trace) continue;

    next.record = *interval.record;
    next.graph = graph_of(interval);
    next.seconds = interval.seconds;
    KernelRecord& record = capture_.kernels[next.record];
    add_to(record.gaps_s, is_pause ? 0 : idle_s);
    record.graph_calls += next.graph != 0 ? 1 : 0;
    timeline.sequence.launches.push_back(std::exchange(next, {}));
    marks.push_back(interval.step);
  }
  find_steps(timeline.sequence, marks, annotations_, names);
  capture_.timelines.push_back(std::move(timeline));
}

void CaptureBuilder::walk_timelines() {
  std::ranges::sort(intervals_, {}, [](const Interval& interval) {
    return std::tie(interval.gpu, interval.start_ns, interval.seconds, interval.record);
  });
  std::map<std::string_view, std::uint32_t> numbers;
  std::vector<std::uint32_t> names;
  names.reserve(capture_.kernels.size());
  for (const KernelRecord& record : capture_.kernels)
    names.push_back(numbers.try_emplace(record.name, static_cast<std::uint32_t>(names.size())).first->second);
  for (auto first = intervals_.begin(); first != intervals_.end();) {
    const auto end = std::ranges::upper_bound(first, intervals_.end(), first->gpu, {}, &Interval::gpu);
    walk_timeline({std::exchange(first, end), end}, names);
  }
}

void CaptureBuilder::drop_idle_gpus() {
  std::vector<std::optional<std::size_t>> kept(capture_.gpus.size());
  for (const KernelRecord& record : capture_.kernels) kept[record.gpu] = 0;
  std::vector<CapturedGpu> gpus;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (!kept[i]) continue;
    kept[i] = gpus.size();
    gpus.push_back(std::move(capture_.gpus[i]));
  }
  capture_.gpus = std::move(gpus);
  std::erase_if(capture_.timelines, [&](const Timeline& timeline) { return !kept[timeline.gpu]; });
  for (KernelRecord& record : capture_.kernels) record.gpu = kept[record.gpu].value_or(0);
  for (Timeline& timeline : capture_.timelines) timeline.gpu = kept[timeline.gpu].value_or(0);
}

Capture CaptureBuilder::finish() && {
  if (empty()) return std::move(capture_);
  walk_timelines();
  drop_idle_gpus();
  find_unfused_attention(capture_);
  return std::move(capture_);
}

}  // namespace rooftile
