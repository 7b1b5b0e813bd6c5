#include "core/search/config_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "core/search/set_cover.hpp"

namespace rooftile {
namespace {

static_assert(kMaxTokenCounts <= kMaxSetElements);
constexpr double kMaxLoss = 1;
constexpr std::size_t kPoolSize = 256;
// What a problem costs, as a multiple of its best time, if no config launches on it. Above any real slowdown.
constexpr double kUnservedCost = 1e3;
constexpr int kMostSwapRounds = 4;

// Places in a pool of configs.
using Chosen = std::vector<std::size_t>;

// One problem's cost with each config of the pool, and with none.
struct CostRow {
  std::vector<double> costs;
  double unserved = kCannotLaunch;

  [[nodiscard]] double cheapest(const Chosen& chosen, std::optional<std::size_t> skipped_slot) const {
    double least = unserved;
    for (std::size_t slot = 0; slot < chosen.size(); ++slot) {
      if (slot != skipped_slot) least = std::min(least, costs[chosen[slot]]);
    }
    return least;
  }
};

double total_cost(std::span<const CostRow> rows, const Chosen& chosen,
                  std::optional<std::size_t> skipped_slot = {}) {
  double total = 0;
  for (const CostRow& row : rows) total += row.cheapest(chosen, skipped_slot);
  return total;
}

// The config that does best in one slot beside the others, and the total cost with it.
std::pair<std::size_t, double> best_in_slot(std::span<const CostRow> rows, const Chosen& chosen,
                                            std::size_t slot) {
  std::vector<double> totals(rows.front().costs.size());
  for (const CostRow& row : rows) {
    const double without = row.cheapest(chosen, slot);
    for (std::size_t config = 0; config < totals.size(); ++config)
      totals[config] += std::min(without, row.costs[config]);
  }
  const auto least = std::ranges::min_element(totals);
  return {static_cast<std::size_t>(least - totals.begin()), *least};
}

// Local search: swaps one config at a time while that lowers the total cost, which it returns.
double swap_configs(std::span<const CostRow> rows, Chosen& chosen, int most_rounds) {
  double cost = total_cost(rows, chosen);
  for (int round = 0; round < most_rounds; ++round) {
    const double before = cost;
    for (std::size_t slot = 0; slot < chosen.size(); ++slot) {
      const auto [config, lower] = best_in_slot(rows, chosen, slot);
      if (lower >= cost) continue;
      chosen[slot] = config;
      cost = lower;
    }
    if (cost == before) break;
  }
  return cost;
}

// Drops the config that is missed least until `size` remain. False if that would leave a problem unserved.
bool drop_configs(std::span<const CostRow> rows, Chosen& chosen, std::int64_t size) {
  while (std::ssize(chosen) > size) {
    std::vector<double> totals(chosen.size());
    for (std::size_t slot = 0; slot < chosen.size(); ++slot) totals[slot] = total_cost(rows, chosen, slot);
    const auto least = std::ranges::min_element(totals);
    if (least == totals.end() || *least == kCannotLaunch) return false;
    chosen.erase(chosen.begin() + (least - totals.begin()));
  }
  return true;
}

// A config that is a candidate only for other problems may serve this one too.
std::vector<double> time_pool(std::span<const Config> pool, std::span<const Timed> ranked,
                              const ProblemTimer& timer, std::size_t problem) {
  std::vector<double> seconds = timer.time(problem, pool);
  for (const Timed& timed : ranked) {
    const auto found = std::ranges::lower_bound(pool, timed.config);
    if (found != pool.end() && *found == timed.config)
      seconds[static_cast<std::size_t>(found - pool.begin())] = timed.seconds;
  }
  return seconds;
}

// The configs that rank highest on the costliest problems. A problem's vote for its nth config is 1/n of its
// time.
std::vector<Config> vote_for_pool(std::span<const double> calls,
                                  std::span<const std::vector<Timed>> rankings) {
  std::map<Config, double> votes;
  for (std::size_t problem = 0; problem < calls.size(); ++problem) {
    double position = 0;
    for (const Timed& timed : rankings[problem])
      votes[timed.config] += calls[problem] * rankings[problem].front().seconds / ++position;
  }
  std::vector<std::pair<double, Config>> standing;
  standing.reserve(votes.size());
  for (const auto& [config, vote] : votes) standing.emplace_back(-vote, config);
  std::ranges::sort(standing);
  std::vector<Config> pool(std::min(standing.size(), kPoolSize));
  for (std::size_t i = 0; i < pool.size(); ++i) pool[i] = standing[i].second;
  return pool;
}

}  // namespace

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

Result<Cover> fewest_configs(std::span<const std::int64_t> counts, const ProblemTimer& timer,
                             double allowed_loss, std::optional<std::int64_t> most_configs) {
  if (const bool in_range = allowed_loss >= 0 && allowed_loss <= kMaxLoss; !in_range) {
    return fail(ErrorCode::bad_input, "max_loss",
                fmt::format("A loss of {:g} is out of range. Give a fraction from 0 to {:g}: 0.05 is 5%.",
                            allowed_loss, kMaxLoss));
  }
  std::vector<std::vector<Timed>> rankings;
  const auto best_s = [&](std::size_t problem) { return rankings[problem].front().seconds; };
  std::set<Config> near_best;
  for (std::size_t problem = 0; problem < counts.size(); ++problem) {
    auto ranked = timer.rank(problem);
    if (!ranked) return fail(ranked.error());
    rankings.push_back(std::move(*ranked));
    for (const Timed& timed : rankings.back()) {
      if (timed.seconds <= best_s(problem) * (1 + allowed_loss)) near_best.insert(timed.config);
    }
  }
  const std::vector<Config> pool(near_best.begin(), near_best.end());
  std::vector<std::vector<double>> seconds;
  std::vector<ElementSet> serves(pool.size());
  for (std::size_t problem = 0; problem < counts.size(); ++problem) {
    seconds.push_back(time_pool(pool, rankings[problem], timer, problem));
    for (std::size_t config = 0; config < pool.size(); ++config)
      serves[config][problem] = seconds[problem][config] <= best_s(problem) * (1 + allowed_loss);
  }

  auto [chosen, proven_smallest] = smallest_cover(serves);
  Cover cover{.allowed_loss = allowed_loss,
              .proven_smallest = proven_smallest,
              .capped = most_configs && std::ssize(chosen) > *most_configs};
  // A cost is a multiple of the problem's best time. In a capped cover, a config serves wherever it launches.
  std::vector<CostRow> rows(counts.size());
  for (std::size_t problem = 0; problem < counts.size(); ++problem) {
    for (std::size_t config = 0; config < pool.size(); ++config)
      rows[problem].costs.push_back(cover.capped || serves[config][problem]
                                        ? seconds[problem][config] / best_s(problem)
                                        : kCannotLaunch);
  }
  if (cover.capped && !drop_configs(rows, chosen, *most_configs)) {
    return fail(ErrorCode::no_candidate, "top",
                fmt::format("It takes {} to launch at every token count. Allow that many.",
                            count_of(std::ssize(chosen), "config")));
  }
  swap_configs(rows, chosen, std::numeric_limits<int>::max());  // Many covers are equally small.

  for (std::size_t problem = 0; problem < counts.size(); ++problem) {
    const std::vector<double>& times = seconds[problem];
    const std::size_t fastest =
        std::ranges::min(chosen, {}, [&](std::size_t config) { return times[config]; });
    const auto place =
        static_cast<std::size_t>(std::ranges::find(cover.configs, pool[fastest]) - cover.configs.begin());
    if (place == cover.configs.size()) cover.configs.push_back(pool[fastest]);
    cover.points.push_back({.tokens = counts[problem],
                            .config = place,
                            .seconds = times[fastest],
                            .best_s = std::min(best_s(problem), times[fastest])});
  }
  return cover;
}

// This is the k-median problem. Configs are added greedily, with a local search after each.
std::vector<Config> fastest_configs(std::span<const double> calls, const ProblemTimer& timer,
                                    const CoverGoal& goal, const ParallelFor& run) {
  std::vector<std::vector<Timed>> rankings(calls.size());
  run(calls.size(),
      [&](std::size_t problem) { rankings[problem] = timer.rank(problem).value_or(std::vector<Timed>{}); });
  const std::vector<Config> pool = vote_for_pool(calls, rankings);
  if (pool.empty()) return {};

  const auto best_cost = [&](std::size_t problem) {
    return rankings[problem].empty() ? 0 : calls[problem] * rankings[problem].front().seconds;
  };
  std::vector<CostRow> rows(calls.size());
  run(calls.size(), [&](std::size_t problem) {
    if (rankings[problem].empty()) return;
    rows[problem] = {.costs = timer.time(problem, pool), .unserved = kUnservedCost * best_cost(problem)};
    for (double& cost : rows[problem].costs) cost *= calls[problem];
  });
  std::erase_if(rows, [](const CostRow& row) { return row.costs.empty(); });
  double least = 0;
  for (std::size_t problem = 0; problem < calls.size(); ++problem) least += best_cost(problem);

  Chosen chosen;
  for (double cost = kCannotLaunch;
       std::ssize(chosen) < goal.most_configs && cost > least * (1 + goal.allowed_loss);) {
    const auto [config, lower] = best_in_slot(rows, chosen, chosen.size());
    if (lower >= cost) break;
    chosen.push_back(config);
    cost = swap_configs(rows, chosen, kMostSwapRounds);
  }
  std::vector<Config> configs(chosen.size());
  std::ranges::transform(chosen, configs.begin(), [&](std::size_t config) { return pool[config]; });
  return configs;
}

}  // namespace rooftile
