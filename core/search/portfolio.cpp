// The model's errors are correlated: if it flatters one tile, it flatters that tile at every stage count. So
// this draws Monte Carlo samples of the error, with a term for each tile, depth, stage count and so on, and
// greedily adds the config that most lowers the expected best time.
#include "core/search/portfolio.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>

#include "core/base/scramble.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kSamples = 256;
constexpr std::int64_t kLargestPortfolio = 64;  // Beyond it, the further picks are simply the next fastest.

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

using Samples = std::array<float, kSamples>;

// Each config's time in each sample, as a multiple of the first one's predicted time.
std::vector<Samples> sample_times(std::span<const Timed> ranked) {
  std::map<std::uint64_t, Samples> errors;  // Most terms are shared by many configs.
  std::vector<Samples> all(ranked.size());
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    Samples& times = all[i];
    times.fill(1);
    std::uint64_t kind = 0;
    for (const ErrorTerm& term : error_terms(ranked[i].config)) {
      const std::uint64_t seed = ((term.key * 16) + kind++) * kSamples;
      const auto [entry, is_new] = errors.try_emplace(seed);
      Samples& error = entry->second;
      for (std::size_t sample = 0; is_new && sample < kSamples; ++sample)
        error[sample] = term.deviation * scrambled_normal(seed + sample);
      for (std::size_t sample = 0; sample < kSamples; ++sample) times[sample] += error[sample];
    }
    for (float& time : times) time *= static_cast<float>(ranked[i].seconds / ranked.front().seconds);
  }
  return all;
}

}  // namespace

std::int64_t portfolio_pool(std::int64_t size) {
  return std::max(size, 128 + (2 * std::min(size, kLargestPortfolio)));
}

std::vector<std::size_t> choose_portfolio(std::span<const Timed> ranked, std::int64_t size) {
  const std::size_t sampled =
      std::min(ranked.size(), static_cast<std::size_t>(portfolio_pool(kLargestPortfolio)));
  const std::vector<Samples> times = sample_times(ranked.first(sampled));

  std::vector<std::size_t> order(ranked.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto wanted = static_cast<std::size_t>(std::min<std::int64_t>(size, std::ssize(ranked)));
  Samples best = times.front();
  const auto gain = [&](std::size_t position) {
    float sum = 0;
    for (std::size_t sample = 0; sample < kSamples; ++sample)
      sum += std::max(best[sample] - times[position][sample], 0.0F);
    return sum;
  };
  // A config's gain only falls as others are chosen, so its last one bounds it.
  std::vector<float> gains(sampled, std::numeric_limits<float>::infinity());
  for (std::ptrdiff_t chosen = 1;
       chosen < std::min<std::int64_t>(static_cast<std::int64_t>(wanted), kLargestPortfolio); ++chosen) {
    const auto rest = order.begin() + chosen;
    auto pick = rest;
    gains[*pick] = gain(*pick);
    for (auto other = rest + 1; other != order.begin() + static_cast<std::ptrdiff_t>(sampled); ++other) {
      if (gains[*other] > gains[*pick]) gains[*other] = gain(*other);
      if (gains[*other] > gains[*pick]) pick = other;
    }
    std::rotate(rest, pick, pick + 1);
    for (std::size_t sample = 0; sample < kSamples; ++sample)
      best[sample] = std::min(best[sample], times[*rest][sample]);
  }
  order.resize(wanted);
  std::ranges::sort(order);
  return order;
}

}  // namespace rooftile
