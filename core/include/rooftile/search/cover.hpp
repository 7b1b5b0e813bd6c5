// The fewest configs that serve a range of token counts. Users compile every config that they list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rooftile/search/rank.hpp"

namespace rooftile {

inline constexpr std::size_t kMaxTokenCounts = 256;

// A config's loss at a token count is how much longer it takes than the best there: 0.05 is 5% longer.
inline constexpr double kDefaultLoss = 0.05;

// Whoever gives a number of configs and no loss asks for the best of that many.
constexpr double usual_loss(std::optional<std::int64_t> most_configs) {
  return most_configs ? 0 : kDefaultLoss;
}

struct CoverPoint {
  std::int64_t tokens = 0;
  std::size_t config = 0;  // Its place in Cover::configs.
  double seconds = 0;
  double best_s = 0;  // The fastest candidate's time.

  [[nodiscard]] double loss() const { return (seconds / best_s) - 1; }
};

struct Cover {
  std::vector<Config> configs;     // In order of the first token count that each serves.
  std::vector<CoverPoint> points;  // One for each distinct token count, rising.
  double allowed_loss = 0;
  bool proven_smallest = true;             // False if the search was cut short: a smaller set may then exist.
  bool capped = false;                     // Too few configs were allowed to stay within the loss.
  std::optional<SplitKGain> split_k_gain;  // At the count that would gain most.
};

// Each of `tokens` takes the place of the problem's m. If it takes over `most_configs` to stay within the
// loss, the cover is the best found of that many. The request's top and portfolio play no part.
Result<Cover> cover_tokens(const Estimator& estimator, const RankRequest& request,
                           std::span<const std::int64_t> tokens, double allowed_loss,
                           std::optional<std::int64_t> most_configs = {});

// Where one of a cover's configs serves: "m = 1 to 32 and 256".
std::string serves_text(const Cover& cover, std::size_t config);

// "3 configs stay within 5% of the best at all 12 token counts; the worst loss is 4.2%."
std::string cover_text(const Cover& cover);

}  // namespace rooftile
