// The distribution is the one that NVIDIA's AIConfigurator times layers under (collector/helper.py).
#include "core/ops/moe/power_law.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "core/base/splitmix.hpp"

namespace rooftile {
namespace {

// libm's logarithm and exponential differ between platforms in their last bits. These series do not, and are
// right to nine digits.
double series_log(double value) {
  int exponent = 0;
  const double mantissa = std::frexp(value, &exponent) * std::numbers::sqrt2;
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (const double term : {1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1.0})
    sum = (sum * ratio * ratio) + term;
  return (2 * ratio * sum) + ((exponent - 0.5) * std::numbers::ln2);
}

double series_exp(double value) {
  const double twos = std::floor((value * std::numbers::log2e) + 0.5);
  const double rest = value - (twos * std::numbers::ln2);
  double sum = 1;
  for (const double term : {1.0 / 8, 1.0 / 7, 1.0 / 6, 1.0 / 5, 1.0 / 4, 1.0 / 3, 1.0 / 2, 1.0})
    sum = 1 + (sum * rest * term);
  return std::ldexp(sum, static_cast<int>(twos));
}

// An expert's popularity, as a multiple of the least.
class Popularity {
 public:
  explicit Popularity(const MoeLayer& layer)
      : power_(1 - layer.routing.exponent),
        log_span_(series_log(layer.routed_rows() > layer.experts ? 0.8 * static_cast<double>(layer.tokens)
                                                                 : 2 / 0.01)),
        growth_(series_exp(power_ * log_span_) - 1) {}

  // The inverse of its distribution function.
  [[nodiscard]] double quantile(double share) const {
    constexpr double kNearZero = 1e-4;
    return series_exp(std::abs(power_) < kNearZero ? share * log_span_
                                                   : series_log(1 + (share * growth_)) / power_);
  }

 private:
  double power_;
  double log_span_;
  double growth_;
};

// Hands `rows` to the ranks one at a time in turn, passing over those without room. Returns what each got.
std::vector<std::int64_t> deal_to_ranks(std::int64_t rows, const std::vector<std::int64_t>& room) {
  std::vector<std::int64_t> dealt(room.size());
  while (rows > 0) {
    std::int64_t open = 0;
    for (std::size_t rank = 0; rank < room.size(); ++rank) open += dealt[rank] < room[rank] ? 1 : 0;
    const std::int64_t share = std::max<std::int64_t>(rows / std::max<std::int64_t>(open, 1), 1);
    for (std::size_t rank = 0; rank < room.size(); ++rank) {
      const std::int64_t taken = std::min({share, room[rank] - dealt[rank], rows});
      dealt[rank] += taken;
      rows -= taken;
    }
  }
  return dealt;
}

// As if each of `rows` in turn went to the emptiest expert.
void fill_emptiest(std::span<std::int64_t> counts, std::int64_t rows) {
  if (rows == 0) return;
  std::ranges::sort(counts);
  std::size_t raised = 1;
  for (; raised < counts.size(); ++raised) {
    const std::int64_t step = (counts[raised] - counts[raised - 1]) * static_cast<std::int64_t>(raised);
    if (step > rows) break;
    rows -= step;
  }
  const auto width = static_cast<std::int64_t>(raised);
  const std::int64_t level = counts[raised - 1] + (rows / width);
  for (std::size_t i = 0; i < raised; ++i)
    counts[i] = level + (static_cast<std::int64_t>(i) < rows % width ? 1 : 0);
}

// As if each of `rows` in turn came off the fullest.
void drain_fullest(std::span<std::int64_t> counts, std::int64_t rows) {
  for (std::int64_t& count : counts) count = -count;
  fill_emptiest(counts, rows);
  for (std::int64_t& count : counts) count = -count;
}

// Rounds the experts' shares to rows, makes the sum right, and appends those of the busiest rank.
void append_busiest(const MoeLayer& layer, std::span<const double> weights,
                    std::vector<std::int64_t>& drawn) {
  const auto local = static_cast<std::size_t>(layer.local_experts());
  const double scale =
      static_cast<double>(layer.routed_rows()) / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::int64_t> counts(weights.size());
  std::vector<std::int64_t> totals(static_cast<std::size_t>(layer.ep));
  std::int64_t overflow = 0;
  for (std::size_t expert = 0; expert < counts.size(); ++expert) {
    const auto rounded = static_cast<std::int64_t>(std::floor((weights[expert] * scale) + 0.5));
    counts[expert] = std::min(rounded, layer.tokens);  // A token takes an expert at most once.
    totals[expert / local] += counts[expert];
    overflow += rounded - counts[expert];
  }
  // Moves the totals, and returns by how much each moved.
  const auto adjust = [&](std::int64_t rows) {
    std::vector<std::int64_t> room = totals;
    if (rows > 0) {
      for (std::int64_t& held : room) held = (layer.tokens * layer.local_experts()) - held;
    }
    const std::int64_t possible = std::accumulate(room.begin(), room.end(), std::int64_t{0});
    std::vector<std::int64_t> dealt = deal_to_ranks(std::min(std::abs(rows), possible), room);
    for (std::size_t rank = 0; rank < totals.size(); ++rank)
      totals[rank] += rows > 0 ? dealt[rank] : -dealt[rank];
    return dealt;
  };
  const std::vector<std::int64_t> spilled = adjust(overflow);
  const std::int64_t shortfall =
      layer.routed_rows() - std::accumulate(totals.begin(), totals.end(), std::int64_t{0});
  const std::vector<std::int64_t> mended = adjust(shortfall);

  const auto rank = static_cast<std::size_t>(std::ranges::max_element(totals) - totals.begin());
  const std::span<std::int64_t> own = std::span(counts).subspan(rank * local, local);
  fill_emptiest(own, spilled[rank] + (shortfall > 0 ? mended[rank] : 0));
  if (shortfall < 0) drain_fullest(own, mended[rank]);
  drawn.insert(drawn.end(), own.begin(), own.end());
}

}  // namespace

std::vector<std::int64_t> draw_power_law(const MoeLayer& layer, std::int64_t draws) {
  const Popularity popularity(layer);
  std::vector<double> weights(static_cast<std::size_t>(layer.experts));
  std::vector<std::int64_t> drawn;
  drawn.reserve(static_cast<std::size_t>(draws * layer.local_experts()));
  std::uint64_t index = 0;
  for (std::int64_t draw = 0; draw < draws; ++draw) {
    for (double& weight : weights) weight = popularity.quantile(splitmix_uniform(index++));
    append_busiest(layer, weights, drawn);
  }
  return drawn;
}

}  // namespace rooftile
