#include "core/diagnose/trace_steps.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace rooftile {
namespace {

// Fewer launches are a benchmark's loop, and no step.
constexpr std::size_t kShortestPeriod = 3;
// The rarest kernels that are tried as a step's anchor.
constexpr std::size_t kMostAnchors = 32;
// A graph of this many kernels holds more than one layer.
constexpr std::size_t kWholeStepGraph = 64;

std::size_t launches_in(std::span<const TraceStep> steps) {
  std::size_t count = 0;
  for (const TraceStep& step : steps) count += step.end - step.first;
  return count;
}

// A step for each mark, in rising order. A straggler on another stream does not reopen its step.
template <class Mark>
std::vector<TraceStep> marked_steps(std::size_t count, Mark mark_of) {
  std::vector<TraceStep> steps;
  std::uint32_t present = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t mark = mark_of(i);
    if (mark > present) steps.push_back({.first = i});
    present = std::max(present, mark);
    if (mark != 0 && mark == present) steps.back().end = i + 1;
  }
  return steps;
}

// Steps that each hold one of `places`, if most launches then lie in a step that equals its neighbour.
std::vector<TraceStep> steps_around(std::span<const std::size_t> places,
                                    std::span<const std::uint32_t> order) {
  const std::size_t last = places.back();
  const std::size_t period = last - places[places.size() - 2];
  // A step opens as far before its anchor as the first two agree.
  std::size_t lead = 0;
  while (lead < places[0] && lead + 1 < places[1] - places[0] &&
         order[places[0] - lead - 1] == order[places[1] - lead - 1])
    ++lead;
  std::vector<TraceStep> steps;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::size_t next = i + 1 < places.size() ? places[i + 1] : last + period;
    steps.push_back({.first = places[i] - lead, .end = std::min(next - lead, order.size())});
  }
  const auto same = [&](std::size_t one, std::size_t other) {
    const auto part = [&](const TraceStep& step) { return order.subspan(step.first, step.end - step.first); };
    return other < steps.size() && std::ranges::equal(part(steps[one]), part(steps[other]));
  };
  std::size_t repeated = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::size_t length = steps[i].end - steps[i].first;
    if (length >= kShortestPeriod && (same(i, i + 1) || (i > 0 && same(i, i - 1)))) repeated += length;
  }
  if (2 * repeated <= order.size()) return {};
  if (!same(steps.size() - 1, steps.size() - 2)) steps.pop_back();  // The trace ends within it.
  return steps;
}

// The rarest kernel that recurs gives the longest period, which is a step's and not a layer's.
std::vector<TraceStep> periodic_steps(std::span<const TracedLaunch> launches,
                                      std::span<const std::uint32_t> names) {
  std::vector<std::uint32_t> order;
  order.reserve(launches.size());
  std::map<std::uint32_t, std::vector<std::size_t>> places;
  for (const TracedLaunch& launch : launches) {
    places[names[launch.record]].push_back(order.size());
    order.push_back(names[launch.record]);
  }
  std::vector<std::span<const std::size_t>> anchors;
  for (const auto& [name, own] : places) {
    if (own.size() > 1 && 4 * (own.back() - own.front()) > order.size()) anchors.emplace_back(own);
  }
  std::ranges::stable_sort(anchors, {}, [](const auto& own) { return own.size(); });
  anchors.resize(std::min(anchors.size(), kMostAnchors));
  for (const auto& anchor : anchors) {
    if (auto steps = steps_around(anchor, order); !steps.empty()) return steps;
  }
  return {};
}

}  // namespace

void find_steps(LaunchSequence& sequence, std::span<const std::uint32_t> marks,
                std::span<const std::vector<std::string>> annotations, std::span<const std::uint32_t> names) {
  const std::vector<TracedLaunch>& launches = sequence.launches;
  sequence.steps = marked_steps(launches.size(), [&](std::size_t i) { return marks[i]; });
  if (!sequence.steps.empty()) {
    for (TraceStep& step : sequence.steps) step.annotations = annotations[marks[step.first] - 1];
    sequence.source = StepSource::annotations;
    return;
  }
  std::vector<TraceStep> graphs =
      marked_steps(launches.size(), [&](std::size_t i) { return launches[i].graph; });
  sequence.steps = periodic_steps(launches, names);
  // An engine may also capture a graph for each piece of a step, between its attention kernels.
  const bool are_whole =
      graphs.size() <= sequence.steps.size() || launches_in(graphs) >= kWholeStepGraph * graphs.size();
  if (2 * launches_in(graphs) > launches.size() && (are_whole || sequence.steps.empty())) {
    sequence.steps = std::move(graphs);
    sequence.source = StepSource::graphs;
  }
}

std::optional<StepSummary> summarise_steps(const LaunchSequence& sequence) {
  const std::vector<TraceStep>& steps = sequence.steps;
  if (steps.empty()) return std::nullopt;
  std::vector<StepSummary> each(steps.size(), {.source = sequence.source, .count = std::ssize(steps)});
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const bool is_last = i + 1 == steps.size();
    const std::size_t end = is_last ? steps[i].end : steps[i + 1].first;
    for (std::size_t at = steps[i].first; at < end; ++at) {
      each[i].busy_s += sequence.launches[at].busy_s;
      if (is_last && at + 1 == end) break;
      const double idle_s = sequence.launches[at + 1].idle_s;
      (idle_s > kPauseS ? each[i].host_s : each[i].gaps_s) += idle_s;
    }
  }
  const auto median = each.begin() + (std::ssize(each) - 1) / 2;
  std::ranges::stable_sort(each, {}, &StepSummary::host_s);
  const double host_s = each.size() > 2 ? median->host_s : 0;
  std::ranges::stable_sort(each, {}, [](const StepSummary& step) { return step.busy_s + step.gaps_s; });
  median->host_s = host_s;
  return *median;
}

}  // namespace rooftile
