#include "core/diagnose/flowchart.hpp"

#include <algorithm>
#include <cmath>

namespace rooftile {

Decision classify(const Signals& signals, const FlowchartThresholds& thresholds) {
  const double compute = signals.compute.value_or(0);
  const double memory = signals.memory.value_or(0);
  const double busiest = std::max(compute, memory);
  const Bottleneck busier = compute >= memory ? Bottleneck::compute : Bottleneck::memory;
  const double low = signals.from_roofline ? thresholds.near_roof : thresholds.low;
  const bool has_any = signals.compute || signals.memory;
  const bool has_both = signals.compute && signals.memory;

  if (signals.failed) return {Question::failed, Bottleneck::unknown};
  if (signals.in_conflict) return {Question::conflict, Bottleneck::mixed};
  if (has_any && reaches(busiest, thresholds.high)) return {Question::high, busier};
  if (!has_any && signals.launch_bound) return {Question::launches, Bottleneck::latency};
  if (!has_both) return {Question::missing, Bottleneck::unknown};
  const bool one_leads = reaches(std::abs(compute - memory), thresholds.margin);
  if (signals.modelled && !(reaches(busiest, low) && one_leads)) return {Question::model, *signals.modelled};
  if (!reaches(busiest, low)) return {Question::low, Bottleneck::latency};
  if (one_leads) return {Question::margin, busier};
  return {Question::balanced, Bottleneck::mixed};
}

}  // namespace rooftile
