#include "core/diagnose/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

// Two runs of one program differ by about this much.
constexpr double kNoise = 0.03;

using Place = std::pair<std::string, std::string>;  // The GPU's key, and the kernel's canonical name.
using Sides = std::map<Place, KernelSide>;

Sides sides_of(const Diagnosis& diagnosis, bool by_gpu) {
  Sides sides;
  for (std::size_t i = 0; i < diagnosis.kernels.size(); ++i) {
    const RunKernel& kernel = diagnosis.kernels[i].all;
    KernelSide& side = sides[{by_gpu ? diagnosis.gpus[kernel.gpu].run.captured.key : "",
                              canonical_kernel_name(kernel.name)}];
    side.name = kernel.name;
    side.members.push_back(i);
    side.calls += kernel.calls;
    if (kernel.total_s) side.total_s = side.total_s.value_or(0) + *kernel.total_s;
    if (kernel.total_s > diagnosis.kernels[side.members[0]].all.total_s)
      std::swap(side.members[0], side.members.back());
  }
  return sides;
}

// What stays when a kernel is retiled or its template arguments change: its shapes, or else its short name.
using MatchKey = std::tuple<std::string, std::set<GemmCall>, std::string>;

MatchKey match_key_of(const Place& place, const KernelSide& side, const Diagnosis& diagnosis) {
  std::set<GemmCall> shapes;
  for (const std::size_t member : side.members) {
    for (const RunKernel& part : diagnosis.kernels[member].parts) {
      if (part.gemm) shapes.insert(*part.gemm);
    }
  }
  std::string name = shapes.empty() ? short_kernel_name(side.name) : "";
  return {place.first, std::move(shapes), std::move(name)};
}

// The kernels of `sides` that `others` lacks, but for those that are alike.
std::map<MatchKey, Place> left_over(const Sides& sides, const Sides& others, const Diagnosis& diagnosis) {
  std::map<MatchKey, Place> unpaired;
  std::set<MatchKey> shared;
  for (const auto& [place, side] : sides) {
    if (others.contains(place)) continue;
    const auto [entry, is_new] = unpaired.try_emplace(match_key_of(place, side, diagnosis), place);
    if (!is_new) shared.insert(entry->first);
  }
  for (const MatchKey& key : shared) unpaired.erase(key);
  return unpaired;
}

ChangeKind kind_of(double speedup) {
  if (std::abs(speedup - 1) < kNoise) return ChangeKind::same;
  return speedup > 1 ? ChangeKind::faster : ChangeKind::slower;
}

KernelChange change_of(std::optional<KernelSide> before, std::optional<KernelSide> after) {
  KernelChange change;
  const auto total_s = [](const std::optional<KernelSide>& side) {
    return side ? side->total_s.value_or(0) : 0;
  };
  if (!before || !after) {
    change.kind = before ? ChangeKind::removed : ChangeKind::added;
  } else if (before->mean_s() > 0 && after->mean_s() > 0) {
    change.speedup = before->mean_s().value_or(1) / after->mean_s().value_or(1);
    change.kind = kind_of(*change.speedup);
  }
  if (change.kind != ChangeKind::untimed) change.change_s = total_s(after) - total_s(before);
  change.before = std::move(before);
  change.after = std::move(after);
  return change;
}

std::string answer_of(const RunComparison& comparison, const Diagnosis& before, const Diagnosis& after) {
  std::string text = "One of the runs has no times, so only verdicts compare.";
  if (const auto speedup = comparison.speedup) {
    const ChangeKind kind = kind_of(*speedup);
    text = fmt::format("Kernel time went from {} to {}: {}.", format_duration(before.kernel_s.value_or(0)),
                       format_duration(after.kernel_s.value_or(0)),
                       kind == ChangeKind::same     ? "about the same"
                       : kind == ChangeKind::faster ? times_text(*speedup) + " as fast"
                                                    : times_text(1 / *speedup) + " as slow");
  }
  if (before.verdict != after.verdict) {
    text += fmt::format(" The verdict went from {} to {}.", name_of(before.verdict), name_of(after.verdict));
  }
  if (before.tally.calls != after.tally.calls) {
    text += fmt::format(" Launches went from {} to {}, so check that both runs did the same work.",
                        with_commas(before.tally.calls), with_commas(after.tally.calls));
  }
  return text;
}

}  // namespace

std::optional<double> KernelSide::mean_s() const {
  return total_s && calls > 0 ? std::optional(*total_s / static_cast<double>(calls)) : std::nullopt;
}

RunComparison compare_runs(const Diagnosis& before, const Diagnosis& after) {
  const bool by_gpu = before.gpus.size() > 1 && after.gpus.size() > 1;
  Sides earlier = sides_of(before, by_gpu);
  const Sides later = sides_of(after, by_gpu);
  const bool renamed = before.tally.kernels == 1 && after.tally.kernels == 1 && earlier.size() == 1;

  const auto gone = left_over(earlier, later, before);
  const auto come = left_over(later, earlier, after);
  RunComparison comparison;
  for (const auto& [place, side] : later) {
    auto match = renamed ? earlier.begin() : earlier.find(place);
    if (match == earlier.end()) {
      const MatchKey key = match_key_of(place, side, after);
      if (gone.contains(key) && come.contains(key)) match = earlier.find(gone.at(key));
    }
    if (match == earlier.end()) {
      comparison.changes.push_back(change_of(std::nullopt, side));
    } else {
      comparison.changes.push_back(change_of(std::move(earlier.extract(match).mapped()), side));
    }
  }
  for (const auto& [place, side] : earlier) comparison.changes.push_back(change_of(side, std::nullopt));
  std::ranges::stable_sort(comparison.changes, std::greater{},
                           [](const KernelChange& change) { return std::abs(change.change_s); });

  if (before.kernel_s && after.kernel_s) comparison.speedup = *before.kernel_s / *after.kernel_s;
  comparison.answer = answer_of(comparison, before, after);
  return comparison;
}

}  // namespace rooftile
