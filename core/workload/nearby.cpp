#include "core/workload/nearby.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/search/timing.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kNearDivisor = 8;
constexpr std::int64_t kAlignedElements = 16;
// Smaller gains are within the model's error, and not worth a change of shape.
constexpr double kLeastGain = 1.05;

struct Trial {
  Problem problem;
  Cliff cliff;
};

void add_padded(const Problem& problem, std::vector<Trial>& trials) {
  Problem padded = problem;
  // C is contiguous along n.
  for (std::int64_t* size : {problem.a_is_k_major() ? &padded.k : &padded.m,
                             problem.b_is_k_major() ? &padded.k : &padded.n, &padded.n}) {
    const std::int64_t aligned = round_up(*size, kAlignedElements);
    if (aligned - *size <= *size / kNearDivisor && aligned <= kMaxDimension) *size = aligned;
  }
  if (padded != problem && validate(padded)) trials.push_back({.problem = padded, .cliff = Cliff::alignment});
}

// `step` is how much of m one row of tiles holds.
void add_trimmed(const Problem& problem, std::int64_t step, const Waves& waves, std::vector<Trial>& trials) {
  const std::int64_t whole = problem.m;
  const auto add = [&](std::int64_t trimmed, Cliff cliff) {
    Problem smaller = problem;
    smaller.m = trimmed;
    const bool is_near = trimmed > 0 && trimmed < whole && whole - trimmed <= whole / kNearDivisor;
    if (is_near && std::ranges::count(trials, smaller, &Trial::problem) == 0)
      trials.push_back({.problem = smaller, .cliff = cliff});
  };
  // The most rows of tiles at which the busiest SM has one block fewer.
  const std::int64_t rounds = ceil_div<std::int64_t>(waves.blocks, waves.usable_sms);
  const std::int64_t blocks_per_row = std::max<std::int64_t>(waves.blocks / ceil_div(whole, step), 1);
  add(std::min((rounds - 1) * waves.usable_sms / blocks_per_row, whole / step) * step, Cliff::wave);
  add(whole / step * step, Cliff::tile);
  // The best config may have made the most of an awkward size with a tile that suits no other.
  for (const std::int64_t usual : {64, 256}) add(whole / usual * usual, Cliff::tile);
}

double time_of(const Estimator& estimator, const RankRequest& request, const Trial& trial,
               const Config& config, bool ranks) {
  if (ranks) {
    const auto ranked = shortlist(estimator, request);
    return ranked ? ranked->front().seconds : kCannotLaunch;
  }
  std::vector<Config> configs{config};
  // A misaligned problem's config is seldom pipelined, so the family's usual one joins it.
  if (trial.cliff == Cliff::alignment && request.pins.empty())
    configs.push_back(rules_of(request.family).complete(desc_of(estimator, request), {}));
  return std::ranges::min(time_configs(estimator, request, configs));
}

}  // namespace

std::optional<NearbySize> find_nearby_size(const Estimator& estimator, const RankRequest& request,
                                           const Timed& best, const Waves& waves, bool ranks) {
  const Problem& problem = request.problem;
  std::vector<Trial> trials;
  add_padded(problem, trials);
  // Only the tokens are the caller's to choose. A trained weight fixes n and k, and in its gradient's GEMM,
  // whose A is column-major, m too.
  if (problem.a_is_k_major())
    add_trimmed(problem, best.config.block_m * problem.active_groups(), waves, trials);

  RankRequest near = request;
  near.top = 1;
  std::optional<NearbySize> found;
  double best_rate = kLeastGain * problem.operations() / best.seconds;
  for (const Trial& trial : trials) {
    near.problem = trial.problem;
    // A library's time is that of the tile it would choose, which only a ranking gives.
    const double seconds =
        time_of(estimator, near, trial, best.config, ranks || !has_known_tile(request.family));
    // Padding is not work.
    const double rate = std::min(trial.problem.operations(), problem.operations()) / seconds;
    if (rate <= best_rate) continue;
    best_rate = rate;
    found = {.m = trial.problem.m,
             .n = trial.problem.n,
             .k = trial.problem.k,
             .seconds = seconds,
             .cliff = trial.cliff};
    if (trial.cliff == Cliff::alignment) break;  // Padding gives up no work, so it is the better advice.
  }
  return found;
}

std::string change_text(const Problem& problem, const NearbySize& nearby) {
  std::vector<std::string> changes;
  for (const auto& [name, from, to] :
       {std::tuple('m', problem.m, nearby.m), {'n', problem.n, nearby.n}, {'k', problem.k, nearby.k}}) {
    if (to != from) changes.push_back(fmt::format("{} to {}", name, to));
  }
  return (nearby.cliff == Cliff::alignment ? "pad " : "trim ") + join_choices(changes, "and");
}

}  // namespace rooftile
