#include "core/calibrate/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/base/lists.hpp"
#include "core/ops/gemm/candidates.hpp"

namespace rooftile {
namespace {

auto key_of(const Timing& timing) {
  return std::tie(timing.family, timing.op, timing.layer, timing.problem, timing.kernel);
}

std::string text_of(const Timing& timing) {
  if (const auto& op = timing.op) {
    const auto* attention = std::get_if<AttentionLayer>(&*op);
    return attention != nullptr ? layer_text(*attention) : collective_text(std::get<Collective>(*op));
  }
  return timing.layer ? layer_text(*timing.layer) : shape_text(timing.problem);
}

Result<Case> make_case(const Estimator& estimator, std::span<const Timing* const> timings) {
  auto made = open_case(*timings.front(), estimator.gpu);
  if (!made) return made;
  // Repeats of one config are not a choice between configs: their median stands for them.
  std::map<Config, std::vector<double>> repeats;
  for (const Timing* timing : timings) {
    const Config given = has_known_tile(timing->family) ? timing->config : Config{};
    repeats[made->problem->complete(estimator.gpu, given)].push_back(timing->seconds);
  }
  std::vector<Timed> medians;
  medians.reserve(repeats.size());
  for (const auto& [config, times] : repeats)
    medians.push_back({.config = config, .seconds = median_of(times)});
  std::ranges::sort(medians, precedes);
  for (const Timed& timed : medians) {
    made->configs.push_back(timed.config);
    made->seconds.push_back(timed.seconds);
  }
  made->prepare(estimator);
  return made;
}

std::uint64_t shape_hash(const Case& one, FoldBy unit) {
  return unit == FoldBy::weights ? one.weights_key() : one.problem->summary().shape_key;
}

}  // namespace

Result<Case> open_case(const Timing& timing, const Gpu& gpu) {
  auto problem = timed_problem_of(timing, gpu);
  if (!problem) {
    return fail(problem.error().code, problem.error().field,
                fmt::format("The timing of {}: {}", text_of(timing), problem.error().message));
  }
  return Case{.stated = {.family = timing.family,
                         .problem = timing.problem,
                         .kernel = timing.kernel,
                         .layer = timing.layer,
                         .op = timing.op},
              .problem = *std::move(problem)};
}

std::vector<std::vector<const Timing*>> group_by_problem(std::span<const Timing> timings) {
  std::vector<const Timing*> sorted;
  sorted.reserve(timings.size());
  for (const Timing& timing : timings) sorted.push_back(&timing);
  std::ranges::sort(sorted, {}, [](const Timing* timing) {
    return std::tuple_cat(key_of(*timing), std::tie(timing->seconds, timing->config));
  });
  std::vector<std::vector<const Timing*>> groups;
  for (const Timing* timing : sorted) {
    if (groups.empty() || key_of(*groups.back().front()) != key_of(*timing)) groups.emplace_back();
    groups.back().push_back(timing);
  }
  return groups;
}

Result<std::vector<Case>> group_cases(const Estimator& estimator, std::span<const Timing> timings) {
  if (timings.empty())
    return fail(ErrorCode::bad_input, "file", "There are no timings. Give rows with a positive time_us.");
  for (const Timing& timing : timings) {
    if (std::isfinite(timing.seconds) && timing.seconds > 0) continue;
    return fail(ErrorCode::bad_input, "time_us",
                fmt::format("The timing of {} is {} s. Leave out runs that failed.", text_of(timing),
                            timing.seconds));
  }
  std::vector<Case> cases;
  for (const auto& group : group_by_problem(timings)) {
    auto made = make_case(estimator, group);
    if (!made) return fail(made.error());
    cases.push_back(std::move(*made));
  }
  return cases;
}

std::vector<int> assign_folds(std::span<const Case> cases, int folds, FoldBy unit) {
  // With many shapes the hash alone decides, so that a shape is held out of every GPU's timings at once. A
  // few are dealt out in turn, so that no fold is empty.
  constexpr std::size_t kManyShapes = 100;
  std::map<std::uint64_t, std::uint64_t> turns;
  for (const Case& one : cases) turns[shape_hash(one, unit)] = 0;
  std::uint64_t turn = 0;
  // A model's layers recur in every source, however few each has.
  const bool by_hash =
      turns.size() >= kManyShapes || (unit == FoldBy::weights && !cases.front().stated.is_gemm());
  for (auto& [hash, own_turn] : turns) own_turn = by_hash ? hash : turn++;

  std::vector<int> assigned;
  assigned.reserve(cases.size());
  for (const Case& one : cases)
    assigned.push_back(static_cast<int>(turns[shape_hash(one, unit)] % static_cast<std::uint64_t>(folds)));
  return assigned;
}

}  // namespace rooftile
