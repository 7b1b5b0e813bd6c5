#include "core/importers/shapes/log_repeats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "core/base/lists.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

// Threads, output buffers and a script above its results put other records between the two of one call.
constexpr std::size_t kMostHeld = 1024;
// Keeps the sum of a million records' calls within 64 bits.
constexpr std::int64_t kMostCalls = std::int64_t{1} << 40;

// The kinds of an earlier and a later record that can be of one call. A tuner's record never is: it stands
// for a shape, and has its time.
constexpr std::array<std::pair<LogKind, LogKind>, 6> kPairs{{
    // A benchmark's input, and its result.
    {LogKind::bench_commands, LogKind::bench_output},
    {LogKind::blas_yaml, LogKind::bench_output},
    // Two bits of HIPBLASLT_LOG_MASK.
    {LogKind::bench_commands, LogKind::blaslt_log},
    {LogKind::blaslt_log, LogKind::bench_commands},
    // cuBLAS calls cuBLASLt.
    {LogKind::cublas_log, LogKind::blaslt_log},
    {LogKind::blaslt_log, LogKind::cublas_log},
}};

// Without what only some logs give: beta, the scales, the output's type and whether fp32 is rounded.
std::optional<Problem> call_of(const Result<GemmRecord>& record) {
  const auto problem = record.and_then([](const GemmRecord& given) { return problem_of(given, {}); });
  if (!problem || record->calls < 1 || record->calls > kMostCalls) return std::nullopt;
  const auto stored = [](DType type) { return type == DType::tf32 ? DType::fp32 : type; };
  return Problem{.m = problem->m,
                 .n = problem->n,
                 .k = problem->k,
                 .batch = problem->batch,
                 .groups = problem->groups,
                 .dtype = stored(problem->dtype),
                 .b_dtype = stored(problem->b_dtype),
                 .layout = problem->layout};
}

// For most functions rocblas-bench prints no types, so only the command above a result has them.
void take_types(const GemmRecord& command, GemmRecord& result) {
  for (const auto type : {&GemmRecord::a_type, &GemmRecord::b_type, &GemmRecord::c_type, &GemmRecord::d_type,
                          &GemmRecord::compute_type})
    result.*type = command.*type;
}

}  // namespace

Result<void> RepeatFilter::add(LogKind kind, LogRecord found) {
  const auto call = call_of(found.record);
  Held next{.kind = kind, .found = std::move(found), .call = call};
  if (next.call && next.found.is_total) {
    take_total(next);
  } else if (next.call) {
    count_untotalled(next, next.found.record->calls);
    const auto may_pair = [&](const auto& pair) {
      return pair.second == kind && held_counts_[pair.first] > 0;
    };
    if (std::ranges::any_of(kPairs, may_pair)) pair_with_earlier(next);
  }
  held_.push_back(std::move(next));
  ++held_counts_[kind];
  return held_.size() > kMostHeld ? pass_oldest() : Result<void>{};
}

Result<void> RepeatFilter::finish() {
  while (!held_.empty()) {
    if (auto passed = pass_oldest(); !passed) return passed;
  }
  return {};
}

void RepeatFilter::pair_with_earlier(Held& next) {
  const bool lacks_types = next.kind == LogKind::bench_output && next.found.record->a_type.empty();
  for (Held& earlier : std::views::reverse(held_)) {
    if (!earlier.call || !next.call || earlier.paired[next.kind] || next.paired[earlier.kind]) continue;
    Problem call = *next.call;
    if (lacks_types) {
      call.dtype = earlier.call->dtype;
      call.b_dtype = earlier.call->b_dtype;
    }
    if (call != *earlier.call || earlier.found.from_cublas != next.found.from_cublas ||
        !is_among(std::pair(earlier.kind, next.kind), kPairs))
      continue;
    if (lacks_types) take_types(*earlier.found.record, *next.found.record);
    earlier.paired[next.kind] = next.paired[earlier.kind] = true;
    const bool keeps_earlier = earlier.kind < next.kind;
    Held& repeat = keeps_earlier ? next : earlier;
    count_untotalled(repeat, -1);
    if (--repeat.found.record->calls > 0) return;
    repeat.call.reset();
    repeat.found.record = skip(fmt::format("It is the same call as that on line {}, which is counted.",
                                           (keeps_earlier ? earlier : next).found.line));
    return;
  }
}

void RepeatFilter::count_untotalled(const Held& held, std::int64_t calls) {
  const bool logs_calls = held.kind == LogKind::bench_commands || held.kind == LogKind::blaslt_log;
  if (logs_calls && held.call && !held.found.from_cublas) untotalled_[*held.call] += calls;
}

// A library prints its profile at exit, so that counts the calls logged above it, and none below.
void RepeatFilter::take_total(Held& total) {
  const auto logged = untotalled_.find(std::exchange(total.call, std::nullopt).value_or(Problem{}));
  if (logged == untotalled_.end()) return;
  std::int64_t& calls = total.found.record->calls;
  const std::int64_t repeated = std::clamp<std::int64_t>(logged->second, 0, calls);
  logged->second -= repeated;
  calls -= repeated;
  if (calls == 0) total.found.record = skip("It sums calls that are logged above it, which are counted.");
}

Result<void> RepeatFilter::pass_oldest() {
  const Held& oldest = held_.front();
  auto passed = (*sink_)(oldest.found.line, oldest.found.record);
  --held_counts_[oldest.kind];
  held_.pop_front();
  return passed;
}

}  // namespace rooftile::shapes
