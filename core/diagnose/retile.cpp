#include "core/diagnose/retile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.hpp"
#include "core/diagnose/predicted_times.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

// A smaller predicted gain is not worth a change.
constexpr double kLeastGain = 1.1;
// The widest load.
constexpr int kAlignmentBits = 128;

Problem problem_with(const GemmCall& gemm, const NamedTile& tile, DType dtype) {
  Problem problem = problem_of(gemm, dtype);
  if (tile.half_accumulator && dtype == DType::fp16) problem.acc_dtype = DType::fp16;
  if (tile.scales && dtype == tile.dtype && !problem.scales.any()) problem.scales = *tile.scales;
  return problem;
}

// The two ranges are taken as independent, so their relative widths add in quadrature.
PredictedGain gain_of(const Prediction& from, const Prediction& to) {
  const auto spread = [](double one, double other) {
    return 1 + std::sqrt((one - 1) * (one - 1) + (other - 1) * (other - 1));
  };
  const double ratio = from.seconds / to.seconds;
  return {.ratio = ratio,
          .low = ratio / spread(from.seconds / from.low_s, to.high_s / to.seconds),
          .high = ratio * spread(from.high_s / from.seconds, to.seconds / to.low_s)};
}

Problem aligned(Problem problem) {
  const std::int64_t multiple = kAlignmentBits / bits_of(problem.dtype);
  problem.n = round_up(problem.n, multiple);
  if (problem.a_is_k_major() || problem.b_is_k_major()) problem.k = round_up(problem.k, multiple);
  if (!problem.a_is_k_major()) problem.m = round_up(problem.m, multiple);
  return problem;
}

// What the same family could do with every row aligned.
std::optional<PaddedProblem> try_padding(const Estimator& estimator, const Retiling& retiling) {
  const Problem padded = aligned(retiling.problem);
  if (padded == retiling.problem) return std::nullopt;
  const auto ranking = rank(estimator, {.problem = padded, .family = retiling.family, .top = 1});
  if (!ranking) return std::nullopt;
  const PredictedGain gain = gain_of(retiling.current.prediction, ranking->configs.front().prediction);
  return gain.ratio >= kLeastGain ? std::optional(PaddedProblem{padded, gain}) : std::nullopt;
}

std::string gain_text(const PredictedGain& gain) {
  return fmt::format("predicted {} as fast ({} to {})", times_text(gain.ratio), times_text(gain.low),
                     times_text(gain.high));
}

std::string suggestion_of(const Retiling& retiling, const RunKernel& kernel) {
  // A measured time outweighs the model's opinion of the present tile.
  const auto measured_s = mean_seconds(kernel);
  const bool beats_best = measured_s && *measured_s < retiling.best.prediction.seconds;
  std::string tile;
  if (retiling.gain.ratio >= kLeastGain && !beats_best) {
    std::string how = "Use";
    if (retiling.closed && retiling.family == Family::tensile)
      how = "Tune hipBLASLt for this shape, looking for";
    if (retiling.closed && retiling.family != Family::tensile) {
      how = fmt::format("Try another back end, {}, with",
                        retiling.family == Family::triton ? "Triton" : "CUTLASS");
    }
    tile = fmt::format("{} {}: it fits, and is {}.", how, config_text(retiling.best.config),
                       gain_text(retiling.gain));
  }
  const auto& padded = retiling.padded;
  if (!padded || (!retiling.closed && padded->gain.ratio < kLeastGain * retiling.gain.ratio)) return tile;
  return fmt::format(
      "Pad the problem to {}, so that its rows are aligned to 16 bytes: with the best tile, that is {}.{}{}",
      shape_text(padded->problem), gain_text(padded->gain), tile.empty() ? "" : " ", tile);
}

std::string text_of(const Retiling& retiling, const RunKernel& kernel, bool transposed) {
  const Config& config = retiling.current.config;
  std::string text = fmt::format(
      "Its tile, {}{}, ranks {}{} of {} {} configs for {}.",
      retiling.names_depth ? tile_text(config) : fmt::format("{}x{}", config.block_m, config.block_n),
      transposed ? " (the name has m and n swapped, as BLAS does)" : "",
      retiling.names_depth ? "" : "at best ", with_commas(retiling.current.rank),
      with_commas(std::max(retiling.candidates, retiling.current.rank)), name_of(retiling.family),
      shape_text(retiling.problem));
  if (!retiling.names_depth) text += " Its name does not give its depth in k.";
  if (retiling.family == Family::triton) text += " Its own family is not modelled for this problem.";
  const auto untimed = [](const Prediction& prediction) {
    return prediction.basis.evidence() == Evidence::physics;
  };
  const Prediction& best = retiling.best.prediction;
  if (retiling.suggestion.empty() && retiling.gain.ratio >= kLeastGain) {
    return text + fmt::format(" It ran in {}, and the best is predicted to take {}, so keep it.",
                              format_duration(mean_seconds(kernel).value_or(0)),
                              format_duration(best.seconds));
  }
  if (retiling.suggestion.empty()) {
    return text + " No other is predicted to be much faster" +
           (untimed(retiling.current.prediction) ? ", but that rests on physics alone." : ".");
  }
  text += " " + retiling.suggestion;
  if (untimed(best) || untimed(retiling.current.prediction)) text += " That rests on physics alone.";
  return text;
}

}  // namespace

std::string named_tile_text(const NamedTile& tile) {
  return fmt::format("{}x{}{}", tile.block_m, tile.block_n,
                     tile.block_k ? fmt::format("x{}", *tile.block_k) : "");
}

Result<Retiling> retile(const Estimator& estimator, const RunKernel& kernel, const NamedTile& tile,
                        DType dtype) {
  const Problem problem = problem_with(kernel.gemm.value_or(GemmCall{}), tile, dtype);
  const auto named = kernel_config(estimator, problem, kernel.name, tile, kernel.geometry);
  if (!named) return fail(named.error());
  const RankRequest request{.problem = problem, .family = named->family, .top = 1};
  const auto ranking = rank(estimator, request);
  if (!ranking) return fail(ranking.error());
  const auto current = why_not(estimator, request, named->pins);
  if (!current) return fail(current.error());

  Retiling retiling{.problem = problem,
                    .family = named->family,
                    .closed = tile.library == TileLibrary::cublas || !kernel.type.is_editable(),
                    .candidates = ranking->candidates_scored,
                    .asked = kernel_config_text(*named),
                    .names_depth = tile.block_k.has_value(),
                    .current = current->asked,
                    .best = ranking->configs.front()};
  if (retiling.current.rank > 1)
    retiling.gain = gain_of(retiling.current.prediction, retiling.best.prediction);
  retiling.padded = try_padding(estimator, retiling);
  retiling.suggestion = suggestion_of(retiling, kernel);
  retiling.text = text_of(retiling, kernel, named->transposed && tile.block_m != tile.block_n);
  return retiling;
}

}  // namespace rooftile
