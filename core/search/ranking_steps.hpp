// The steps of a ranking that are the same for every operation.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "rooftile/search/rank.hpp"

namespace rooftile {

// The fastest kernels, at least two where there are two, and the positions of those that were asked for.
struct Choice {
  std::vector<Timed> ranked;
  std::vector<std::size_t> positions;

  [[nodiscard]] std::vector<Timed> chosen() const;
};

// Gives up to so many of the fastest kernels, in order.
using FastestKernels = std::function<std::vector<Timed>(std::int64_t count)>;
Choice choose_kernels(const Estimator& estimator, const FastestKernels& fastest, std::int64_t top,
                      bool portfolio);

// Predicts and checks a complete config.
using ConfigScorer = std::function<ScoredConfig(const Config& config)>;

// The configs whose scores `explain_choice` takes: the chosen ones, and then the runner-up if it is not among
// them.
std::vector<Config> configs_to_explain(const Choice& choice);

// The chosen configs, each with its rank and its reason.
std::vector<RankedConfig> explain_choice(const Choice& choice, Family family,
                                         std::vector<ScoredConfig> scored);

// Gives `asked` its rank among `all`, which are in order, and says why it stands there.
void explain_place(RankedConfig& asked, const Timed& timed, std::span<const Timed> all,
                   const ConfigScorer& score);

// Of so much work in the types of `problem`.
Roofline roofline_of(const Gpu& gpu, const Problem& problem, double operations, double bytes);

// For a question about given configs.
RankRequest without_search(RankRequest request);

// Checks each config's numbers. The error names the config's index.
Result<void> check_ranges(std::span<const Config> configs);

// Checks that a why-not names something.
Result<void> check_asked(const Pins& asked);

void mark_unlaunchable(ScoredConfig& scored);

// A kernel that the GPU or the family lacks cannot launch, but still gets a time.
void mark_unsupported(ScoredConfig& scored, const Error& why);

}  // namespace rooftile
