#include "core/search/ranking_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/ops/gemm/candidates.hpp"
#include "core/search/explain.hpp"
#include "core/search/gap.hpp"
#include "core/search/portfolio.hpp"

namespace rooftile {

std::vector<Timed> Choice::chosen() const {
  std::vector<Timed> list;
  list.reserve(positions.size());
  for (const std::size_t position : positions) list.push_back(ranked[position]);
  return list;
}

Choice choose_kernels(const Estimator& estimator, const FastestKernels& fastest, std::int64_t top,
                      bool portfolio) {
  const bool varies = portfolio && top > 1;
  Choice choice{.ranked = fastest(varies ? portfolio_pool(top) : std::max<std::int64_t>(top, 2))};
  if (varies) {
    choice.positions = choose_portfolio(choice.ranked, top, estimator.memos->error_samples);
  } else {
    choice.positions.resize(static_cast<std::size_t>(std::min<std::int64_t>(top, std::ssize(choice.ranked))));
    std::iota(choice.positions.begin(), choice.positions.end(), std::size_t{0});
  }
  return choice;
}

std::vector<Config> configs_to_explain(const Choice& choice) {
  std::vector<Config> configs;
  configs.reserve(choice.positions.size() + 1);
  for (const std::size_t position : choice.positions) configs.push_back(choice.ranked[position].config);
  if (choice.ranked.size() > 1 && std::ranges::count(choice.positions, 1) == 0)
    configs.push_back(choice.ranked[1].config);
  return configs;
}

std::vector<RankedConfig> explain_choice(const Choice& choice, Family family,
                                         std::vector<ScoredConfig> scored) {
  const std::size_t chosen = choice.positions.size();
  std::vector<RankedConfig> configs;
  configs.reserve(chosen);
  for (std::size_t i = 0; i < chosen; ++i) {
    configs.push_back({std::move(scored[i]), static_cast<std::int64_t>(choice.positions[i]) + 1});
    RankedConfig& ranked = configs.back();
    const RankedConfig& best = configs.front();
    if (i > 0) ranked.why = why_it_trails(ranked.gap.emplace(find_gap(ranked, best)), ranked, best);
  }
  RankedConfig& best = configs.front();
  if (choice.ranked.size() > 1) {
    const ScoredConfig& runner_up = scored.size() > chosen ? scored.back() : configs[1];
    best.why = why_it_leads(best.gap.emplace(find_gap(best, runner_up)), best, runner_up);
  } else {
    best.why = has_known_tile(family) ? "It is the only candidate."
                                      : "A library chooses its own tile, so there is one time.";
  }
  return configs;
}

void explain_place(RankedConfig& asked, const Timed& timed, std::span<const Timed> all,
                   const ConfigScorer& score) {
  if (asked.fit.verdict == Verdict::fails) {
    asked.why = fmt::format("It cannot launch: {}.", asked.fit.reason);
    return;
  }
  asked.rank = 1 + std::ranges::count_if(all, [&](const Timed& other) { return precedes(other, timed); });
  if (timed.config == all.front().config) {
    asked.why = "It is the best of the candidates.";
  } else {
    const ScoredConfig best = score(all.front().config);
    asked.why = why_it_trails(asked.gap.emplace(find_gap(asked, best)), asked, best);
  }
}

Roofline roofline_of(const Gpu& gpu, const Problem& problem, double operations, double bytes) {
  const double peak = gpu.ops_per_cycle(problem.math_dtype(), problem.acc_dtype) * gpu.sms * gpu.clock_hz;
  return {.operations = operations,
          .compulsory_bytes = bytes,
          .peak_ops_per_s = peak,
          .dram_bytes_per_s = gpu.dram_bytes_per_s,
          .compute_bound_s = operations / peak,
          .dram_bound_s = bytes / gpu.dram_bytes_per_s};
}

RankRequest without_search(RankRequest request) {
  request.pins = {};
  request.top = 1;
  return request;
}

Result<void> check_ranges(std::span<const Config> configs) {
  for (std::size_t index = 0; index < configs.size(); ++index) {
    if (const auto valid = validate(configs[index]); !valid)
      return fail(valid.error().code, "configs",
                  fmt::format("In the config at index {}, {}", index, valid.error().message));
  }
  return {};
}

Result<void> check_asked(const Pins& asked) {
  if (!asked.empty()) return {};
  return fail(ErrorCode::bad_input, "config", "Name a config to ask about, such as \"128x128x64 stages=4\".");
}

void mark_unlaunchable(ScoredConfig& scored) {
  scored.fit.verdict = Verdict::fails;
  scored.prediction.validated = false;
  scored.prediction.basis.kind = Basis::Kind::cannot_launch;
}

void mark_unsupported(ScoredConfig& scored, const Error& why) {
  mark_unlaunchable(scored);
  scored.fit.obstacle = Obstacle::unsupported;
  scored.fit.needed = scored.fit.available = 0;
  scored.fit.reason = why.message;
}

}  // namespace rooftile
