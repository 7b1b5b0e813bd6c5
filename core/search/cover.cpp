#include "rooftile/search/cover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/base/text.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/search/explain.hpp"
#include "core/search/timing.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kEveryCandidate = std::numeric_limits<std::int32_t>::max();

// Raises `gain` if split-K would gain more at this token count.
Result<std::vector<Timed>> rank_at(const Estimator& estimator, const RankRequest& request,
                                   std::optional<SplitKGain>& gain) {
  const auto candidates =
      check_has_configs(request.family).and_then([&] { return list_candidates(estimator, request); });
  if (!candidates) {
    Error error = candidates.error();
    if (error.code == ErrorCode::no_candidate)
      error.message = fmt::format("At m = {}: {}", request.problem.m, error.message);
    return fail(error);
  }
  std::vector<Timed> ranked = fastest(estimator, request, *candidates, kEveryCandidate);
  // A cover has no spare, so it leans on a borderline config only where there is nothing else.
  const auto borderline = [&](const Timed& timed) {
    return launch_check(desc_of(estimator, request), request.family, timed.config).verdict != Verdict::fits;
  };
  if (!std::ranges::all_of(ranked, borderline)) std::erase_if(ranked, borderline);
  const double best_s = ranked.front().seconds;
  const auto split = fastest_splitting(estimator, request, *candidates);
  if (split && best_s >= (gain ? gain->speedup : kLeastSplitKSpeedup) * split->seconds)
    gain = describe_split_k_gain(fmt::format("m = {}", request.problem.m), best_s, split->seconds);
  return ranked;
}

}  // namespace

Result<Cover> cover_tokens(const Estimator& estimator, const RankRequest& request,
                           std::span<const std::int64_t> tokens, double allowed_loss,
                           std::optional<std::int64_t> most_configs) {
  const auto counts = distinct_counts(tokens);
  if (!counts) return fail(counts.error());
  const auto request_at = [&](std::size_t place) {
    RankRequest own = request;
    own.problem.m = (*counts)[place];
    return own;
  };
  std::optional<SplitKGain> gain;
  const ProblemTimer timer{
      .rank = [&](std::size_t place) { return rank_at(estimator, request_at(place), gain); },
      .time =
          [&](std::size_t place, std::span<const Config> configs) {
            return time_configs(estimator, request_at(place), configs);
          }};
  auto cover = fewest_configs(*counts, timer, allowed_loss, most_configs);
  if (cover) cover->split_k_gain = gain;
  return cover;
}

std::string serves_text(const Cover& cover, std::size_t config) {
  const auto serves = [&](const CoverPoint& point) { return point.config == config; };
  const auto end = cover.points.end();
  std::vector<std::string> runs;
  for (auto first = std::find_if(cover.points.begin(), end, serves); first != end;) {
    const auto past = std::find_if_not(first, end, serves);
    runs.push_back(past - first == 1 ? fmt::format("{}", first->tokens)
                                     : fmt::format("{} to {}", first->tokens, (past - 1)->tokens));
    first = std::find_if(past, end, serves);
  }
  return "m = " + join_choices(runs, "and");
}

std::string cover_text(const Cover& cover) {
  double worst = 0;
  for (const CoverPoint& point : cover.points) worst = std::max(worst, point.loss());
  const bool one = cover.configs.size() == 1;
  const std::string configs = one ? "One config" : fmt::format("{} configs", cover.configs.size());
  const std::string counts = cover.points.size() == 1
                                 ? "the one token count"
                                 : fmt::format("all {} token counts", cover.points.size());
  if (cover.capped) {
    return fmt::format("{}, the most that you allow, {} {}; the worst loss is {:.1f}%.", configs,
                       one ? "serves" : "serve", counts, worst * 100);
  }
  const std::string sentence =
      cover.allowed_loss == 0
          ? fmt::format("{} {} the best predicted time at {}.", configs, one ? "gives" : "give", counts)
          : fmt::format("{} {} within {:g}% of the best at {}; the worst loss is {:.1f}%.", configs,
                        one ? "stays" : "stay", cover.allowed_loss * 100, counts, worst * 100);
  return cover.proven_smallest ? sentence : sentence + " The search was cut short, so fewer might do.";
}

}  // namespace rooftile
