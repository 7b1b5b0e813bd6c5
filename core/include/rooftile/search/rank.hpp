// Ranking a family's configs for a problem, and the questions that follow from a ranking.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rooftile/model/prediction.hpp"
#include "rooftile/ops/estimator.hpp"
#include "rooftile/ops/gemm/fit.hpp"
#include "rooftile/ops/gemm/request.hpp"

namespace rooftile {

struct ScoredConfig {
  Config config;  // For `library`, a tile that stands in for the unknown one.
  Prediction prediction;
  Fit fit;
};

// What does most to separate two configs' times. The first six are resources of the main loop, and `overlap`
// is the main loop where none of them stands out.
enum class Cause : std::uint8_t {
  matrix,
  shared_memory,
  l2,
  dram,
  latency,
  spills,
  overlap,
  prologue_epilogue,
  waves,
  correction,
  untimed_penalty  // On a kind of config that was never seen to be fast.
};
constexpr auto enum_names(Cause /*tag*/) {
  return name_list("matrix", "shared_memory", "l2", "dram", "latency", "spills", "overlap",
                   "prologue_epilogue", "waves", "correction", "untimed_penalty");
}

// How a config's time compares with a rival's.
struct Gap {
  double ratio = 1;            // Its time over the rival's.
  std::optional<Cause> cause;  // Absent for a tie.
  // The cause's term in each one's breakdown.
  double own_s = 0;
  double rival_s = 0;
};

struct RankedConfig : ScoredConfig {
  std::int64_t rank = 0;  // From 1, among all kernels, each at its best tile order. 0 if it cannot launch.
  std::string why;        // A sentence: why the first beats the runner-up, or why this one trails the first.
  std::string needs;      // What the user's kernel must support, such as split-K. Usually empty.
  // The values behind `why`. Absent where there is no rival, or the config cannot launch.
  std::optional<Gap> gap;
  bool is_heuristic_pick = false;  // The family launches it when left to itself, as DeepGEMM does.
};

struct Roofline {
  double operations = 0;
  double compulsory_bytes = 0;
  double peak_ops_per_s = 0;
  double dram_bytes_per_s = 0;
  double compute_bound_s = 0;
  double dram_bound_s = 0;
};

// What a Triton kernel would gain if it could split K.
struct SplitKGain {
  double speedup = 1;
  std::string text;  // A sentence.
};

struct Ranking {
  std::string answer;                   // "128x256x64 at 3 stages: about 190 µs, limited by the matrix units"
  std::int64_t candidates_scored = 0;   // Distinct configs that launch, and were weighed.
  std::int64_t candidates_dropped = 0;  // Listed, but would not launch.
  std::vector<RankedConfig> configs;    // Best first, and each kernel once; never empty.
  // The config that `is_heuristic_pick`, whether or not it is among `configs` or meets the pins.
  std::optional<RankedConfig> heuristic_pick;
  std::optional<SplitKGain> split_k_gain;
  Roofline roofline;
  std::vector<std::string> warnings;
};

// Each function checks its request, and fails with the cause and the way out.
Result<Ranking> rank(const Estimator& estimator, const RankRequest& request);

// One config's time, even if it cannot launch. Zeros in `config` take the family's defaults; the request's
// pins, top and portfolio play no part.
Result<ScoredConfig> score(const Estimator& estimator, const RankRequest& request, const Config& config);

// What `score` gives for each of `configs`, in their order, and several times as fast.
Result<std::vector<ScoredConfig>> score_configs(const Estimator& estimator, const RankRequest& request,
                                                std::span<const Config> configs);

struct WhyNot {
  RankedConfig asked;    // Its rank is the place that it has or would have; `why` is the answer.
  bool offered = false;  // Whether it is among the candidates.
};

// "Why not this config?" Parameters that `asked` leaves open take the request's pins, and then their best
// values or, in a whole `triton.Config`, Triton's defaults.
Result<WhyNot> why_not(const Estimator& estimator, const RankRequest& request, const Pins& asked);

struct SweepPoint {
  std::int64_t m = 0;
  double best_s = 0;
  Config best;
  std::optional<double> chosen_s;  // Absent where the chosen config cannot launch.
  std::int64_t chosen_waves = 0;
};

// The time as m runs from 1 to `max_m`, for the best config at each m and for `chosen` throughout. The points
// include both sides of the chosen config's wave cliffs, and the request's own m if it is in range.
Result<std::vector<SweepPoint>> sweep_m(const Estimator& estimator, const RankRequest& request,
                                        const Config& chosen, std::int64_t max_m);

// The order of `rank` and its times, with no explanations: for callers with many problems.
Result<std::vector<Timed>> shortlist(const Estimator& estimator, const RankRequest& request);

// One of a caller's own configs. `config` has the family's defaults in place of its zeros.
struct GivenConfig : Timed {
  std::size_t index = 0;  // Its place in the caller's list.
  LaunchCheck fit;
};

// Every one of `configs`, fastest first, with those that cannot launch last. Equal configs keep their order.
// Each time and check is that of `score`; the request's pins, top and portfolio play no part. Fails if the
// family has no kernels for the problem, or chooses its own tile.
Result<std::vector<GivenConfig>> rank_configs(const Estimator& estimator, const RankRequest& request,
                                              std::span<const Config> configs);

}  // namespace rooftile
