#include "rooftile/search/cover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "core/ops/gemm/candidates.hpp"
#include "core/search/explain.hpp"
#include "core/search/set_cover.hpp"

namespace rooftile {
namespace {

static_assert(kMaxTokenCounts <= kMaxSetElements);

constexpr double kMaxLoss = 1;
constexpr std::int64_t kEveryCandidate = std::numeric_limits<std::int32_t>::max();

// The ranking at one token count.
struct Column {
  RankRequest request;
  std::map<Config, double> seconds;  // Of the candidates that may serve.
  double best_s = 0;
  std::optional<Timed> splitting;
};

// A config that is within the loss somewhere.
struct Contender {
  Config config;
  ElementSet serves;
  std::vector<double> seconds;  // For each column; 0 where it may not launch.
};

Result<std::vector<std::int64_t>> distinct_counts(std::span<const std::int64_t> tokens) {
  const std::set<std::int64_t> counts(tokens.begin(), tokens.end());
  if (counts.empty())
    return fail(ErrorCode::bad_input, "tokens", "Give at least one token count, such as 1,16,256.");
  for (const std::int64_t count : counts) {
    if (count >= 1 && count <= kMaxDimension) continue;
    return fail(ErrorCode::bad_input, "tokens",
                fmt::format("{} is not a token count. Give whole numbers from 1 to {}.", count,
                            with_commas(kMaxDimension)));
  }
  if (counts.size() > kMaxTokenCounts) {
    return fail(ErrorCode::limit_exceeded, "tokens",
                fmt::format("There are {} token counts, over the limit of {}. Keep those that you run most.",
                            with_commas(std::ssize(counts)), kMaxTokenCounts));
  }
  return std::vector(counts.begin(), counts.end());
}

bool surely_launches(const Estimator& estimator, const RankRequest& request, const Config& config) {
  const GemmDesc desc = desc_of(estimator, request);
  return launch_verdict(desc, config, rules_of(request.family).resources(desc, config)) == Verdict::fits;
}

Result<Column> rank_column(const Estimator& estimator, RankRequest request, std::int64_t tokens) {
  request.problem.m = tokens;
  const auto candidates = list_candidates(estimator, request);
  if (!candidates) {
    Error error = candidates.error();
    if (error.code == ErrorCode::no_candidate)
      error.message = fmt::format("At m = {}: {}", tokens, error.message);
    return fail(error);
  }
  std::vector<Timed> ranked = fastest(estimator, request, *candidates, kEveryCandidate);
  // A cover has no spare, so it leans on a borderline config only where there is nothing else.
  const auto doubtful = [&](const Timed& timed) {
    return !surely_launches(estimator, request, timed.config);
  };
  if (!std::ranges::all_of(ranked, doubtful)) std::erase_if(ranked, doubtful);

  Column column{.request = request,
                .seconds = {},
                .best_s = ranked.front().seconds,
                .splitting = fastest_splitting(estimator, request, *candidates)};
  for (const Timed& timed : ranked) column.seconds.emplace(timed.config, timed.seconds);
  return column;
}

// A family lists different candidates for each m, but one that it lists elsewhere may serve here too.
std::optional<double> seconds_in(const Estimator& estimator, const Column& column, const Config& config) {
  if (const auto listed = column.seconds.find(config); listed != column.seconds.end()) return listed->second;
  const auto scored = score(estimator, column.request, config);
  if (!scored || scored->fit.verdict != Verdict::fits) return std::nullopt;
  return scored->prediction.seconds;
}

std::vector<Contender> find_contenders(const Estimator& estimator, std::span<const Column> columns,
                                       double allowed_loss) {
  const auto near_best = [&](const Column& column, double seconds) {
    return seconds <= column.best_s * (1 + allowed_loss);
  };
  std::set<Config> configs;
  for (const Column& column : columns) {
    for (const auto& [config, seconds] : column.seconds) {
      if (near_best(column, seconds)) configs.insert(config);
    }
  }
  std::vector<Contender> contenders;
  for (const Config& config : configs) {
    Contender contender{.config = config, .serves = {}, .seconds = std::vector<double>(columns.size())};
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto seconds = seconds_in(estimator, columns[i], config);
      contender.serves[i] = seconds && near_best(columns[i], *seconds);
      contender.seconds[i] = seconds.value_or(0);
    }
    contenders.push_back(std::move(contender));
  }
  return contenders;
}

using Team = std::vector<const Contender*>;

// Null if none of the team serves that column.
const Contender* fastest_in(const Team& team, std::size_t column) {
  const Contender* fastest = nullptr;
  for (const Contender* member : team) {
    if (!member->serves[column]) continue;
    if (fastest == nullptr || member->seconds[column] < fastest->seconds[column]) fastest = member;
  }
  return fastest;
}

// The team's times, each as a multiple of its column's best, added up. Absent if it leaves a column unserved.
std::optional<double> total_slowdown(const Team& team, std::span<const Column> columns) {
  double total = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Contender* fastest = fastest_in(team, i);
    if (fastest == nullptr) return std::nullopt;
    total += fastest->seconds[i] / columns[i].best_s;
  }
  return total;
}

// Many covers are equally small. Swaps one member at a time while that makes the team faster.
void speed_up(Team& team, std::span<const Contender> contenders, std::span<const Column> columns) {
  std::optional<double> least = total_slowdown(team, columns);
  for (bool improved = true; improved;) {
    improved = false;
    for (const Contender*& member : team) {
      for (const Contender& other : contenders) {
        const Contender* before = std::exchange(member, &other);
        if (const auto total = total_slowdown(team, columns); total && total < least) {
          least = total;
          improved = true;
        } else {
          member = before;
        }
      }
    }
  }
}

// Takes the team down to `size`, each time without the member that is missed least. A config then serves
// wherever it launches. False if no such team serves every column.
bool shrink(Team& team, std::int64_t size, std::span<Contender> contenders, std::span<const Column> columns) {
  for (Contender& contender : contenders) {
    for (std::size_t i = 0; i < columns.size(); ++i) contender.serves[i] = contender.seconds[i] > 0;
  }
  while (std::ssize(team) > size) {
    std::optional<std::pair<double, Team>> best;
    for (const Contender* member : team) {
      Team rest = team;
      std::erase(rest, member);
      const auto total = total_slowdown(rest, columns);
      if (total && (!best || *total < best->first)) best.emplace(*total, std::move(rest));
    }
    if (!best) return false;
    team = std::move(best->second);
  }
  return true;
}

std::optional<SplitKGain> largest_split_k_gain(std::span<const Column> columns) {
  std::optional<SplitKGain> gain;
  for (const Column& column : columns) {
    const double least = gain ? gain->speedup : kLeastSplitKSpeedup;
    if (!column.splitting || column.best_s < least * column.splitting->seconds) continue;
    gain = describe_split_k_gain(fmt::format("m = {}", column.request.problem.m), column.best_s,
                                 column.splitting->seconds);
  }
  return gain;
}

}  // namespace

Result<Cover> cover_tokens(const Estimator& estimator, const RankRequest& request,
                           std::span<const std::int64_t> tokens, double allowed_loss,
                           std::optional<std::int64_t> most_configs) {
  const auto counts = distinct_counts(tokens);
  if (!counts) return fail(counts.error());
  if (const bool in_range = allowed_loss >= 0 && allowed_loss <= kMaxLoss; !in_range) {
    return fail(ErrorCode::bad_input, "max_loss",
                fmt::format("A loss of {:g} is out of range. Give a fraction from 0 to {:g}: 0.05 is 5%.",
                            allowed_loss, kMaxLoss));
  }
  if (request.family == Family::library) {
    return fail(
        ErrorCode::unsupported_family, "family",
        "A vendor library chooses its own tiles, so there are no configs to choose among. Name a kernel "
        "family, such as triton.");
  }
  std::vector<Column> columns;
  for (const std::int64_t count : *counts) {
    auto column = rank_column(estimator, request, count);
    if (!column) return fail(column.error());
    columns.push_back(std::move(*column));
  }

  std::vector<Contender> contenders = find_contenders(estimator, columns, allowed_loss);
  std::vector<ElementSet> sets(contenders.size());
  std::ranges::transform(contenders, sets.begin(), &Contender::serves);
  const SetCover smallest = smallest_cover(sets);
  Team team;
  for (const std::size_t place : smallest.chosen) team.push_back(&contenders[place]);
  Cover cover{.allowed_loss = allowed_loss,
              .proven_smallest = smallest.proven_smallest,
              .capped = most_configs && std::ssize(team) > *most_configs,
              .split_k_gain = largest_split_k_gain(columns)};
  if (cover.capped && !shrink(team, *most_configs, contenders, columns)) {
    return fail(ErrorCode::no_candidate, "top",
                fmt::format("It takes {} to launch at every token count. Allow that many.",
                            count_of(std::ssize(team), "config")));
  }
  speed_up(team, contenders, columns);

  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Contender& server = *fastest_in(team, i);
    const auto place =
        static_cast<std::size_t>(std::ranges::find(cover.configs, server.config) - cover.configs.begin());
    if (place == cover.configs.size()) cover.configs.push_back(server.config);
    cover.points.push_back({.tokens = (*counts)[i],
                            .config = place,
                            .seconds = server.seconds[i],
                            .best_s = std::min(columns[i].best_s, server.seconds[i])});
  }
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
