#include "core/workload/workload_cover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "core/base/text.hpp"
#include "core/search/timing.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kNominations = 24;  // A config that is no shape's best may still be good for many.

struct ShapeSample {
  std::vector<std::size_t> places;
  std::vector<double> calls;  // Each shape's own, and those of the shapes that it stands for.
};

// A shape with more than a sample's share of the time stands for itself. The others are taken at even steps
// of their running total, and each stands for its step.
ShapeSample take_sample(std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                        std::span<const std::size_t> places) {
  const auto time_of = [&](std::size_t place) { return weighted_seconds(shapes[place], plan.shapes[place]); };
  double total_s = 0;
  for (const std::size_t place : places) total_s += time_of(place);
  const double step_s = places.size() > kCoverSample ? total_s / kCoverSample : 0;
  ShapeSample sample;
  double passed_s = 0;
  for (const std::size_t place : places) {
    passed_s += time_of(place);
    if (passed_s < step_s && place != places.back()) continue;
    sample.places.push_back(place);
    sample.calls.push_back(std::exchange(passed_s, 0) / plan.shapes[place].seconds);
  }
  return sample;
}

// Puts the members in order of time, and drops any that serves nothing.
void sort_members(WorkloadCover& cover) {
  std::vector<std::size_t> order(cover.members.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t member) { return cover.members[member].seconds; });
  std::vector<CoverMember> sorted;
  std::vector<std::int32_t> indices(order.size());
  for (const std::size_t member : order) {
    indices[member] = static_cast<std::int32_t>(sorted.size());
    if (cover.members[member].shapes > 0) sorted.push_back(cover.members[member]);
  }
  cover.members = std::move(sorted);
  for (CoverChoice& choice : cover.choices) {
    if (choice.member >= 0) choice.member = indices[static_cast<std::size_t>(choice.member)];
  }
}

}  // namespace

std::vector<double> time_on_shape(const Estimator& estimator, const RankRequest& request,
                                  std::span<const Config> configs) {
  std::vector<double> times = time_configs(estimator, request, configs);
  // A Triton kernel applies one scale a step, so a deeper step would launch and be wrong.
  if (const auto deepest = request.problem.scales.deepest_step();
      deepest && request.family == Family::triton) {
    for (std::size_t i = 0; i < configs.size(); ++i) {
      if (configs[i].block_k > *deepest) times[i] = kCannotLaunch;
    }
  }
  return times;
}

WorkloadCover cover_workload(const Estimator& estimator, const RankRequest& request,
                             std::span<const WorkShape> shapes, const WorkloadPlan& plan,
                             std::span<const std::size_t> places, const CoverGoal& goal,
                             const ParallelFor& run) {
  const auto request_for = [&](std::size_t place) {
    RankRequest own = request;
    own.problem = shapes[place].problem;
    own.top = kNominations;
    own.portfolio = false;
    return own;
  };
  std::vector<std::size_t> dense(places.begin(), places.end());
  std::erase_if(dense, [&](std::size_t place) { return shapes[place].experts != nullptr; });
  const ShapeSample sample = take_sample(shapes, plan, dense);
  const ProblemTimer timer{
      .rank = [&](std::size_t i) { return shortlist(estimator, request_for(sample.places[i])); },
      .time =
          [&](std::size_t i, std::span<const Config> pool) {
            return time_on_shape(estimator, request_for(sample.places[i]), pool);
          }};
  const std::vector<Config> configs =
      dense.empty() ? std::vector<Config>{} : fastest_configs(sample.calls, timer, goal, run);
  WorkloadCover cover{.choices = std::vector<CoverChoice>(places.size()),
                      .expert_shapes = std::ssize(places) - std::ssize(dense)};
  run(configs.empty() ? 0 : places.size(), [&](std::size_t i) {
    if (shapes[places[i]].experts) return;
    const std::vector<double> times = time_on_shape(estimator, request_for(places[i]), configs);
    if (const auto least = std::ranges::min_element(times); *least != kCannotLaunch)
      cover.choices[i] = {.member = static_cast<std::int32_t>(least - times.begin()),
                          .seconds = static_cast<float>(*least)};
  });

  for (const Config& config : configs) cover.members.push_back({.config = config});
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto [index, seconds] = cover.choices[i];
    if (index < 0) {
      cover.unserved += shapes[places[i]].experts ? 0 : 1;
      continue;
    }
    const WorkShape& shape = shapes[places[i]];
    const double calls = plan.shapes[places[i]].weight * static_cast<double>(shape.calls);
    if (shape.step == plan.totals.step) cover.totals_step_s += calls * seconds;
    CoverMember& member = cover.members[static_cast<std::size_t>(index)];
    if (member.shapes++ == 0) member.costliest = places[i];
    member.seconds += calls * seconds;
    cover.seconds += calls * seconds;
    // A config that the family lists only for other shapes may be a little faster than this one's best.
    cover.best_s += calls * std::min<double>(seconds, plan.shapes[places[i]].seconds);
  }
  sort_members(cover);
  return cover;
}

std::string cover_text(const WorkloadCover& cover) {
  const std::string experts =
      cover.expert_shapes > 0 ? " The experts are left out, since an engine's own kernel runs them." : "";
  if (cover.expert_shapes == std::ssize(cover.choices)) return "There is no dense GEMM to cover." + experts;
  if (cover.members.empty()) return "No config is sure to launch on these shapes.";
  const bool one = cover.members.size() == 1;
  const std::int64_t served = std::ssize(cover.choices) - cover.unserved - cover.expert_shapes;
  std::string text = fmt::format(
      "{} {} {} in {:.1f}% more time than each shape's own best.",
      one ? "One config" : fmt::format("{} configs", cover.members.size()), one ? "runs" : "run",
      served == 1
          ? "the one shape"
          : (cover.unserved == 0 ? "all " : "") + count_of(served, experts.empty() ? "shape" : "dense shape"),
      cover.loss() * 100);
  if (cover.unserved > 0)
    text += fmt::format(" None of them is sure to launch on {}.", count_of(cover.unserved, "other shape"));
  return text + experts;
}

}  // namespace rooftile
