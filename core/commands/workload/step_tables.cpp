#include "core/commands/workload/step_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "core/commands/workload/step_text.hpp"

namespace rooftile {
namespace {

constexpr double kLeastShownShare = 0.01;
constexpr std::size_t kMostDetailedSteps = 4;

std::string step_share_text(double seconds, const StepTime& time) {
  return seconds > 0 ? fmt::format("{:.1f}%", 100 * seconds / time.seconds) : "";
}

ShownCell step_name_cell(const WorkloadReport& report, std::size_t place) {
  return words("step", report.input.step_names[report.input.steps[place].number]);
}

// Blocks that differ have some operations alike.
std::vector<TimedOp> merged_ops(const StepTime& time) {
  std::vector<TimedOp> ops;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const TimedOp& op : time.ops) {
    const auto [place, is_new] = places.try_emplace({op.name, op_shape_text(op)}, ops.size());
    if (is_new) {
      ops.push_back(op);
    } else {
      ops[place->second].count += op.count;
    }
  }
  return ops;
}

}  // namespace

ShownRows step_rows(const WorkloadReport& report, std::size_t rows) {
  ShownRows shown;
  for (std::size_t place = 0; place < std::min(rows, report.steps.size()); ++place) {
    const StepReport& step = report.steps[place];
    const StepMemory& memory = step.memory;
    const auto tokens = static_cast<double>(report.input.steps[place].step.tokens());
    shown.push_back({step_name_cell(report, place),
                     {"time", format_duration(step.time.seconds)},
                     words("range", duration_range(step.time.low_s, step.time.high_s)),
                     {"tokens/s", with_commas(std::llround(tokens / step.time.seconds))},
                     {"weights", size_text(memory.weight_bytes)},
                     {"KV cache", memory.cache_bytes > 0 ? size_text(memory.cache_bytes) : ""},
                     words("fits in", memory.fits() ? size_text(memory.usable_bytes) : "no"),
                     {"second GPU", step.other ? format_duration(step.other->time.seconds) : ""}});
  }
  return without_empty_columns(std::move(shown));
}

ShownRows split_rows(const WorkloadReport& report, std::size_t rows) {
  ShownRows shown;
  for (std::size_t place = 0; place < std::min(rows, report.steps.size()); ++place) {
    const StepTime& time = report.steps[place].time;
    shown.push_back({step_name_cell(report, place)});
    for (const OpKind kind : all_of<OpKind>())
      shown.back().push_back({kind_text(kind), step_share_text(time.kinds_s[kind], time)});
  }
  return without_empty_columns(std::move(shown));
}

ShownRows op_rows(const WorkloadReport& report, std::size_t place, std::size_t rows) {
  const StepTime& time = report.steps[place].time;
  std::vector<TimedOp> ops = merged_ops(time);
  std::erase_if(ops,
                [&](const TimedOp& op) { return op.time && op.total_s() < kLeastShownShare * time.seconds; });
  std::ranges::stable_sort(ops, std::greater{}, &TimedOp::total_s);
  ops.resize(std::min(rows, ops.size()));
  ShownRows shown;
  for (const TimedOp& op : ops) {
    const OpTime each = op.time.value_or(OpTime{});
    shown.push_back({words("operation", op.name),
                     words("shape", op_shape_text(op)),
                     {"count", with_commas(op.count)},
                     {"each", op.time ? format_duration(each.seconds) : "no time"},
                     {"share", step_share_text(op.total_s(), time)},
                     words("limiter", each.limiter ? name_of(*each.limiter) : ""),
                     words("kernel", each.family ? name_of(*each.family) : ""),
                     words("rests on", op.time ? evidence_text(each.evidence) : "")});
  }
  return without_empty_columns(std::move(shown));
}

std::vector<std::size_t> detailed_steps(const WorkloadReport& report) {
  if (report.steps.size() > kMostDetailedSteps) return {0, report.steps.size() - 1};
  std::vector<std::size_t> places(report.steps.size());
  std::iota(places.begin(), places.end(), std::size_t{0});
  return places;
}

}  // namespace rooftile
