#include "core/search/gap.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace rooftile {
namespace {

// Gaps under this fraction of the time are not worth a cause.
constexpr double kTie = 0.001;

double term_s(const Prediction& prediction, Cause cause) {
  const Breakdown& terms = prediction.breakdown;
  const double penalty_s =
      prediction.seconds * prediction.basis.untimed_penalty / (1 + prediction.basis.untimed_penalty);
  const EnumArray<Cause, double> by_cause{
      {terms.matrix_s, terms.shared_memory_s, terms.l2_s, terms.dram_s, terms.latency_s, terms.spills_s,
       terms.main_loop_s, terms.epilogue_s, terms.wave_loss_s, terms.correction_s, penalty_s}};
  return by_cause[cause];
}

// The resource that does most to lengthen the main loop, if one stands out.
Cause main_loop_cause(const Prediction& fast, const Prediction& slow) {
  using enum Cause;
  // A resource matters as far as it comes near to binding. Stalls and spills always add.
  const auto weight = [&](Cause resource) {
    const bool adds = resource == latency || resource == spills;
    return (term_s(slow, resource) - term_s(fast, resource)) *
           (adds ? 1 : std::min(1.0, term_s(slow, resource) / term_s(slow, overlap)));
  };
  const Cause resource = std::ranges::max({matrix, shared_memory, l2, dram, latency, spills}, {}, weight);
  return weight(resource) > (term_s(slow, overlap) - term_s(fast, overlap)) / 4 ? resource : overlap;
}

// time = (work * idling + launch) * correction, where work is the main loop, the prologue and the epilogue.
struct TimeFactors {
  double work_s;
  double idling;
  double physical_s;
  double correction;

  explicit TimeFactors(const Breakdown& terms)
      : work_s(terms.main_loop_s + terms.epilogue_s),
        idling(1 + (terms.wave_loss_s / work_s)),
        physical_s(work_s + terms.wave_loss_s + terms.launch_s),
        correction(1 + (terms.correction_s / physical_s)) {}
};

// Idle SMs and the correction multiply the rest, so their own terms grow with any other cause; each is
// charged only for the change in its factor.
Cause main_cause(const ScoredConfig& faster, const ScoredConfig& slower) {
  using enum Cause;
  const Prediction& fast = faster.prediction;
  const Prediction& slow = slower.prediction;
  const auto excess_s = [&](Cause cause) { return term_s(slow, cause) - term_s(fast, cause); };
  const TimeFactors from(fast.breakdown);
  const TimeFactors to(slow.breakdown);
  const double idling = std::midpoint(from.idling, to.idling);
  const std::array physical{
      std::pair(excess_s(overlap) * idling, overlap),
      std::pair(excess_s(prologue_epilogue) * idling, prologue_epilogue),
      std::pair((to.idling - from.idling) * std::midpoint(from.work_s, to.work_s), waves)};
  const auto [largest_s, largest] = std::ranges::max(physical, {}, &std::pair<double, Cause>::first);
  const double correction_s = (to.correction - from.correction) *
                              std::midpoint(from.physical_s, to.physical_s) /
                              std::midpoint(from.correction, to.correction);
  // Spills lengthen both the main loop and the epilogue, and the correction has learned what more they cost.
  const bool only_slower_spills =
      slower.fit.spill_risk == SpillRisk::certain && faster.fit.spill_risk != SpillRisk::certain;
  const double spills_s = (excess_s(spills) * idling) + std::max(0.0, correction_s);
  if (only_slower_spills && excess_s(spills) > 0 && spills_s >= largest_s) return spills;
  if (correction_s > std::max(largest_s, to.physical_s - from.physical_s))
    return excess_s(untimed_penalty) > correction_s / 2 ? untimed_penalty : correction;
  return largest == overlap ? main_loop_cause(fast, slow) : largest;
}

}  // namespace

Gap find_gap(const ScoredConfig& own, const ScoredConfig& rival) {
  const double ratio = own.prediction.seconds / rival.prediction.seconds;
  if (std::max(ratio, 1 / ratio) < 1 + kTie) return {.ratio = ratio};
  const Cause cause = ratio < 1 ? main_cause(own, rival) : main_cause(rival, own);
  return {.ratio = ratio,
          .cause = cause,
          .own_s = term_s(own.prediction, cause),
          .rival_s = term_s(rival.prediction, cause)};
}

}  // namespace rooftile
