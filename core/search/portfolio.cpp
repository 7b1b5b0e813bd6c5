// The model's errors are shared: if it flatters one tile, it flatters that tile at every stage count. So this
// imagines many worlds, in each of which every tile, depth, stage count and so on is a little faster or
// slower than predicted, and adds the config that most lowers the best time over them.
#include "core/search/portfolio.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>

#include "core/base/scramble.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kWorlds = 256;
constexpr std::int64_t kLargestPortfolio = 64;  // Beyond it, the further picks are simply the next fastest.

struct Aspect {
  std::uint64_t value;
  float error;  // The standard deviation of the model's relative error that goes with it.
};

std::uint64_t key(std::initializer_list<int> parts) {
  std::uint64_t value = 0;
  for (const int part : parts) value = (value * 8209) + static_cast<std::uint64_t>(part);
  return value;
}

std::array<Aspect, 9> aspects_of(const Config& c) {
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

using Outcomes = std::array<float, kWorlds>;

// Each config's time in each world, as a multiple of the first one's predicted time.
std::vector<Outcomes> imagine(std::span<const Timed> ranked) {
  std::map<std::uint64_t, Outcomes> errors;  // Most aspects are shared by many configs.
  std::vector<Outcomes> all(ranked.size());
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    Outcomes& outcomes = all[i];
    outcomes.fill(1);
    std::uint64_t kind = 0;
    for (const Aspect& aspect : aspects_of(ranked[i].config)) {
      const std::uint64_t seed = ((aspect.value * 16) + kind++) * kWorlds;
      const auto [entry, is_new] = errors.try_emplace(seed);
      Outcomes& error = entry->second;
      for (std::size_t world = 0; is_new && world < kWorlds; ++world)
        error[world] = aspect.error * scrambled_normal(seed + world);
      for (std::size_t world = 0; world < kWorlds; ++world) outcomes[world] += error[world];
    }
    for (float& outcome : outcomes) outcome *= static_cast<float>(ranked[i].seconds / ranked.front().seconds);
  }
  return all;
}

}  // namespace

std::int64_t portfolio_pool(std::int64_t size) {
  return std::max(size, 128 + (2 * std::min(size, kLargestPortfolio)));
}

std::vector<std::size_t> choose_portfolio(std::span<const Timed> ranked, std::int64_t size) {
  const std::size_t imagined =
      std::min(ranked.size(), static_cast<std::size_t>(portfolio_pool(kLargestPortfolio)));
  const std::vector<Outcomes> outcomes = imagine(ranked.first(imagined));

  std::vector<std::size_t> order(ranked.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto wanted = static_cast<std::size_t>(std::min<std::int64_t>(size, std::ssize(ranked)));
  Outcomes best = outcomes.front();
  const auto gain = [&](std::size_t position) {
    float sum = 0;
    for (std::size_t world = 0; world < kWorlds; ++world)
      sum += std::max(best[world] - outcomes[position][world], 0.0F);
    return sum;
  };
  // A config's gain only falls as others are chosen, so its last one bounds it.
  std::vector<float> gains(imagined, std::numeric_limits<float>::infinity());
  for (std::ptrdiff_t chosen = 1;
       chosen < std::min<std::int64_t>(static_cast<std::int64_t>(wanted), kLargestPortfolio); ++chosen) {
    const auto rest = order.begin() + chosen;
    auto pick = rest;
    gains[*pick] = gain(*pick);
    for (auto other = rest + 1; other != order.begin() + static_cast<std::ptrdiff_t>(imagined); ++other) {
      if (gains[*other] > gains[*pick]) gains[*other] = gain(*other);
      if (gains[*other] > gains[*pick]) pick = other;
    }
    std::rotate(rest, pick, pick + 1);
    for (std::size_t world = 0; world < kWorlds; ++world)
      best[world] = std::min(best[world], outcomes[*rest][world]);
  }
  order.resize(wanted);
  std::ranges::sort(order);
  return order;
}

}  // namespace rooftile
