#include "core/workload/decode_scaling.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/workload/step_memory.hpp"
#include "core/workload/traffic.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kLastDrawnBatch = 1024;
constexpr std::int64_t kFirstDrawnContext = 128;
constexpr std::int64_t kLastDrawnContext = 131'072;  // For a model that states none.

struct DecodeAxis {
  std::int64_t Sequences::* quantity;
  std::int64_t first;
  std::int64_t last;
  std::int64_t most;  // The search for the limit of memory ends here.
};

DecodeCurve decode_curve(StepTimer& timer, const ServedModel& served, const Step& even,
                         const DecodeAxis& axis) {
  const auto step_at = [&](std::int64_t value) {
    Step step = even;
    step.batch.front().*axis.quantity = value;
    return step;
  };
  const auto fits = [&](std::int64_t value) { return fits_memory(served, step_at(value), timer.gpu()); };
  DecodeCurve curve;
  if (!fits(axis.most))
    curve.limit = *std::ranges::partition_point(std::views::iota(std::int64_t{1}, axis.most + 1), fits) - 1;

  std::set values{even.batch.front().*axis.quantity, axis.last};
  for (std::int64_t value = axis.first; value < axis.last; value *= 2) values.insert(value);
  if (curve.limit > 0 && curve.limit < *values.rbegin()) values.insert(*curve.limit);
  for (const std::int64_t value : values) {
    const Step step = step_at(value);
    const auto time = timer.time(served, step);
    if (!time) continue;  // Its sizes are beyond a kernel's.
    curve.points.push_back({.sequences = step.sequences(),
                            .context = step.mean_context(),
                            .seconds = time->seconds,
                            .low_s = time->low_s,
                            .high_s = time->high_s,
                            .fits_memory = fits(value)});
  }
  return curve;
}

}  // namespace

DecodeScaling scale_decode(StepTimer& timer, const ServedModel& served, const Step& step) {
  const Step even{.phase = Phase::decode,
                  .batch = {{.count = step.sequences(), .q_len = 1, .kv_len = step.mean_context()}},
                  .later_tokens = step.later_tokens};
  const std::int64_t stated = served.model->max_context;
  const std::int64_t longest = stated > 0 ? std::min(stated, kMaxContext) : kLastDrawnContext;
  return {
      .by_batch = decode_curve(timer, served, even, {&Sequences::count, 1, kLastDrawnBatch, kMaxSequences}),
      .by_context = decode_curve(
          timer, served, even,
          {&Sequences::kv_len, kFirstDrawnContext, longest, std::max(longest, step.mean_context())})};
}

}  // namespace rooftile
