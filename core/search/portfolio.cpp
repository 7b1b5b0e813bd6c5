// The model's errors are correlated: if it flatters one tile, it flatters that tile at every stage count. So
// this draws Monte Carlo samples of the error, with a term for each tile, depth, stage count and so on, and
// greedily adds the config that most lowers the expected best time.
#include "core/search/portfolio.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <memory>
#include <numeric>

#include "core/base/splitmix.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kSamples = ErrorSamples().size() * kLanes;
constexpr std::int64_t kLargestPortfolio = 64;  // Beyond it, the further picks are simply the next fastest.

constexpr float kRoundingMargin = 1.0001F;

struct ErrorTerm {
  std::uint64_t key;  // Configs with the same key share the term.
  float deviation;    // The standard deviation of the relative error.
};

std::uint64_t key(std::initializer_list<int> parts) {
  std::uint64_t value = 0;
  for (const int part : parts) value = (value * 8209) + static_cast<std::uint64_t>(part);
  return value;
}

std::array<ErrorTerm, 9> error_terms(const Config& c) {
  const Schedule& s = c.schedule;
  const int flags = static_cast<int>(key({s.staged_epilogue ? 1 : 0, s.stream_k ? 1 : 0, s.swap_ab ? 1 : 0}));
  return {{{key({c.block_m, c.block_n}), 0.03F},
           {key({c.block_k}), 0.015F},
           {key({c.warps}), 0.015F},
           {key({c.split_k}), 0.04F},
           {key({c.cluster_m, c.cluster_n}), 0.015F},
           {key({c.group_m}), 0.002F},
           {key({static_cast<int>(s.mainloop), flags, c.instruction.m}), 0.02F},
           {key({c.block_m, c.block_n, c.block_k, c.warps}), 0.015F},
           {key({c.block_m, c.block_n, c.block_k, c.warps, c.stages}), 0.01F}}};
}

// Most terms are shared by many configs, so each is drawn once.
using DrawnTerms = std::map<std::uint64_t, ErrorSamples>;

ErrorSamples draw_errors(const Config& config, DrawnTerms& drawn) {
  ErrorSamples times;
  times.fill(1);
  std::uint64_t kind = 0;
  for (const ErrorTerm& term : error_terms(config)) {
    const std::uint64_t seed = ((term.key * 16) + kind++) * kSamples;
    const auto [entry, is_new] = drawn.try_emplace(seed);
    ErrorSamples& error = entry->second;
    for (std::size_t sample = 0; is_new && sample < kSamples; ++sample)
      error[sample / kLanes].set(sample % kLanes, term.deviation * splitmix_normal(seed + sample));
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = times[i] + error[i];
  }
  return times;
}

// A config's time in each sample, as a multiple of the first config's predicted time.
struct SampledTimes {
  std::shared_ptr<const ErrorSamples> errors;
  float predicted = 1;

  [[nodiscard]] ROOFTILE_INLINE Lanes at(std::size_t i) const { return (*errors)[i] * predicted; }
  [[nodiscard]] ROOFTILE_INLINE Lanes savings(const ErrorSamples& best, std::size_t i) const {
    return max(best[i] - at(i), 0);
  }

  // What it takes off the `best` times, summed over the samples.
  [[nodiscard]] float gain(const ErrorSamples& best) const {
    float sum = 0;
    for (std::size_t i = 0; i < best.size(); ++i) {
      const Lanes some = savings(best, i);
      for (std::size_t lane = 0; lane < kLanes; ++lane) sum += some[lane];
    }
    return sum;
  }

  // The same, summed in lanes. That is far quicker, and within kRoundingMargin of it.
  [[nodiscard]] float rough_gain(const ErrorSamples& best) const {
    float sum = 0;
    with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
      Lanes sums = 0;
      for (std::size_t i = 0; i < best.size(); ++i) sums = sums + savings(best, i);
      for (std::size_t lane = 0; lane < kLanes; ++lane) sum += sums[lane];
    });
    return sum;
  }
};

std::vector<SampledTimes> sample_times(std::span<const Timed> ranked, const ErrorSampleMemo& kept) {
  DrawnTerms drawn;
  std::vector<SampledTimes> all;
  all.reserve(ranked.size());
  for (const Timed& timed : ranked) {
    const Config& c = timed.config;
    const std::uint64_t hash =
        splitmix64(key({c.block_m, c.block_n, c.block_k, c.warps, c.stages, c.split_k, c.group_m}));
    all.push_back({.errors = kept.get(
                       c, [&] { return draw_errors(c, drawn); }, static_cast<std::size_t>(hash)),
                   .predicted = static_cast<float>(timed.seconds / ranked.front().seconds)});
  }
  return all;
}

// The place among `positions` of the first with the greatest gain. A config's gain only falls as others are
// chosen, so its last one, in `rough_gains`, bounds it.
std::ptrdiff_t most_gainful(std::span<const std::size_t> positions, std::span<const SampledTimes> times,
                            const ErrorSamples& best, std::span<float> rough_gains) {
  float greatest = 0;
  const auto may_lead = [&](std::size_t position) {
    return kRoundingMargin * rough_gains[position] > greatest;
  };
  for (const std::size_t position : positions) {
    if (may_lead(position)) rough_gains[position] = times[position].rough_gain(best);
    greatest = std::max(greatest, rough_gains[position]);
  }
  auto pick = std::ranges::find_if(positions, may_lead);
  if (pick == positions.end()) return 0;
  for (auto other = pick + 1; other != positions.end(); ++other) {
    if (may_lead(*other) && times[*other].gain(best) > times[*pick].gain(best)) pick = other;
  }
  return pick - positions.begin();
}

}  // namespace

std::int64_t portfolio_pool(std::int64_t size) {
  return std::max(size, 128 + (2 * std::min(size, kLargestPortfolio)));
}

std::vector<std::size_t> choose_portfolio(std::span<const Timed> ranked, std::int64_t size,
                                          const ErrorSampleMemo& kept) {
  const std::size_t sampled =
      std::min(ranked.size(), static_cast<std::size_t>(portfolio_pool(kLargestPortfolio)));
  const std::vector<SampledTimes> times = sample_times(ranked.first(sampled), kept);

  std::vector<std::size_t> order(ranked.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto wanted = static_cast<std::size_t>(std::min<std::int64_t>(size, std::ssize(ranked)));
  ErrorSamples best = *times.front().errors;
  std::vector<float> rough_gains(sampled, std::numeric_limits<float>::infinity());
  for (std::ptrdiff_t chosen = 1;
       chosen < std::min<std::int64_t>(static_cast<std::int64_t>(wanted), kLargestPortfolio); ++chosen) {
    const auto rest = order.begin() + chosen;
    const auto pick =
        most_gainful({rest, order.begin() + static_cast<std::ptrdiff_t>(sampled)}, times, best, rough_gains) +
        rest;
    std::rotate(rest, pick, pick + 1);
    for (std::size_t i = 0; i < best.size(); ++i) best[i] = min(best[i], times[*rest].at(i));
  }
  order.resize(wanted);
  std::ranges::sort(order);
  return order;
}

}  // namespace rooftile
