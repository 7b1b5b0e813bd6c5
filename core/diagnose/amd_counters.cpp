#include "core/diagnose/amd_counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/lists.hpp"

namespace rooftile {
namespace {

using enum AmdCounter;
using Counts = EnumArray<AmdCounter, double>;

constexpr double kWavefrontLanes = 64;
constexpr double kSimdsPerCu = 4;
constexpr double kOpsPerMop = 512;
constexpr double kCyclesPerQuad = 4;  // The wave counters tick once in four cycles.
constexpr double kLdsBytesPerAccess = 128;

// Counters come from different passes, so a share may come out a little over 1.
constexpr double kMostShare = 1.5;
// The Infinity Cache serves reads about three times as fast as HBM can.
constexpr double kMostDramShare = 4.5;

double known_or(double value, double otherwise) { return std::isnan(value) ? otherwise : value; }

// Not known only if neither is.
double known_sum(double first, double second) { return known_or(first + second, known_or(first, second)); }

double read_bytes(const Counts& counts, std::string_view arch) {
  const double small = known_or(counts[reads_32], 0);
  // gfx942 counts its 128-byte reads as bubbles. gfx950 does not, and nearly all of its reads are that size.
  const double by_default = arch == "gfx950" ? counts[reads] - small : known_or(counts[bubbles], 0);
  const double large = known_or(counts[reads_128], by_default);
  return known_or((128 * large) + (64 * std::max(counts[reads] - large - small, 0.0)) + (32 * small),
                  1024 * counts[fetch_kib]);
}

double written_bytes(const Counts& counts) {
  const double large = known_or(counts[writes_64], counts[writes]);
  return known_or((64 * large) + (32 * (counts[writes] - large)), 1024 * counts[write_kib]);
}

AmdRates rates_of(const Counts& counts, double seconds, const AmdPeaks& peaks) {
  AmdRates rates;
  for (const MfmaType type : all_of<MfmaType>())
    rates.matrix_ops[type] = counts.slots[index_of(mfma_f64) + index_of(type)] * kOpsPerMop / seconds;
  for (std::size_t i = 0; i <= index_of(fma_f64) - index_of(add_f16); ++i) {
    const double ops = counts.slots[index_of(add_f16) + i] * kWavefrontLanes * (i % 4 == 3 ? 2 : 1);
    rates.vector_ops = known_sum(rates.vector_ops, ops / seconds);
  }
  rates.dram_bytes = known_sum(read_bytes(counts, peaks.gpu.arch), written_bytes(counts)) / seconds;
  rates.l2_bytes =
      known_or(counts[l2_requests], counts[l2_hits] + counts[l2_misses]) * peaks.l2_line_bytes / seconds;
  rates.l1_bytes = counts[l1_accesses] * peaks.l1_line_bytes / seconds;
  rates.lds_bytes = (counts[lds_active] - counts[lds_conflicts]) * kLdsBytesPerAccess / seconds;
  return rates;
}

Metrics shares_of(const Counts& counts, const AmdPeaks& peaks) {
  // Other architectures count in other units.
  const double cu_cycles =
      std::isnan(peaks.waves_per_cu) ? kNotKnown : counts[cycles] / peaks.xcds * peaks.cus;
  Metrics shares;
  const auto set = [&](Metric metric, double share, AmdCounter percent) {
    shares.set(metric, known_or(share, counts[percent] / 100));
  };
  set(Metric::matrix, counts[mfma_busy] / (cu_cycles * kSimdsPerCu), mfma_pct);
  set(Metric::fp32, counts[valu_active] / cu_cycles, valu_busy_pct);
  set(Metric::scalar, counts[salu_active] / cu_cycles, salu_busy_pct);
  set(Metric::shared, counts[lds_active] / cu_cycles, lds_pct);
  set(Metric::l1, kNotKnown, memory_unit_pct);
  // rocprof-compute uses SQ_ACCUM_PREV_HIRES here, whose meaning changes from pass to pass.
  set(Metric::occupancy, counts[wave_cycles] * kCyclesPerQuad / (cu_cycles * peaks.waves_per_cu),
      occupancy_pct);
  set(Metric::active_threads, counts[valu_thread_cycles] / (counts[valu_active] * kWavefrontLanes),
      valu_threads_pct);
  set(Metric::l2_hit, counts[l2_hits] / (counts[l2_hits] + counts[l2_misses]), l2_hit_pct);
  shares.set(Metric::l1_hit, 1 - ((counts[l1_reads_of_l2] + counts[l1_writes_to_l2]) / counts[l1_accesses]));
  shares.set(Metric::stall_memory, counts[wait_cycles] / counts[wave_cycles]);
  shares.set(
      Metric::bank_conflicts,
      counts[lds_conflicts] / known_or(counts[lds_active] - counts[lds_conflicts], counts[lds_instructions]));
  return shares;
}

}  // namespace

Counters rate_activity(const AmdActivity& activity, const AmdPeaks& peaks,
                       std::vector<std::string>& warnings) {
  const AmdRates& rates = activity.rates;
  Metrics metrics = activity.shares;
  const auto raise = [&](Metric metric, double share) {
    if (!metrics[metric] || share > metrics[metric]) metrics.set(metric, share);
  };
  double ops = rates.vector_ops;
  double matrix_share = kNotKnown;
  for (const MfmaType type : all_of<MfmaType>()) {
    ops = known_sum(ops, rates.matrix_ops[type]);
    matrix_share = known_sum(matrix_share, rates.matrix_ops[type] / peaks.ceilings.matrix_ops[type]);
  }
  raise(Metric::matrix, matrix_share);
  // Packed instructions can double the rate, so the share of cycles is the better measure.
  if (!metrics[Metric::fp32]) raise(Metric::fp32, rates.vector_ops / peaks.ceilings.vector_ops);
  raise(Metric::dram, rates.dram_bytes / peaks.ceilings.dram_bytes);
  raise(Metric::l2, rates.l2_bytes / peaks.ceilings.l2_bytes);
  raise(Metric::l1, rates.l1_bytes / peaks.ceilings.l1_bytes);
  // The rate leaves out the cycles that conflicts take, and the share counts them.
  const double moving = rates.lds_bytes / peaks.ceilings.lds_bytes;
  const double busy = moving * (1 + metrics[Metric::bank_conflicts].value_or(0));
  raise(Metric::shared, metrics[Metric::shared] || moving > 1 ? moving : std::min(busy, 1.0));
  for (const Metric metric : all_of<Metric>()) {
    auto& share = metrics[metric];
    if (!share || metric >= Metric::dram_bytes_per_s || metric == Metric::bank_conflicts) continue;
    const bool is_possible = *share <= (metric == Metric::dram ? kMostDramShare : kMostShare);
    share = is_possible ? std::optional(std::min(*share, 1.0)) : std::nullopt;
    if (is_possible) continue;
    add_once(warnings,
             fmt::format("Some figures for {} are far over the GPU's peak, and are left out. Check that "
                         "the device is the one that ran it.",
                         name_of(metric)));
  }
  metrics.set(Metric::ops_per_s, ops);
  metrics.set(Metric::dram_bytes_per_s, rates.dram_bytes);
  if (rates.dram_bytes > 0 && std::isnan(peaks.ceilings.dram_bytes))
    add_once(
        warnings,
        "Nothing says which GPU counted these bytes. Give the run's whole folder, or name it with --device.");
  return {.metrics = metrics};
}

Counters derive_amd_counters(std::span<const AmdCount> counts, double seconds, const AmdPeaks& peaks,
                             std::vector<std::string>& warnings) {
  Counts all;
  all.slots.fill(kNotKnown);
  for (const AmdCount& count : counts) all[count.counter] = count.value;
  // A pass that saw no cycles or no waves measured nothing, so its zeros are not measurements.
  if (all[cycles] == 0 || all[wavefronts] == 0) {
    std::ranges::replace(all.slots, 0.0, kNotKnown);
    if (std::ranges::none_of(
            counts, [](const AmdCount& count) { return count.value > 0 && count.counter != cycles; }))
      return {.failed = true};
  }
  if (std::isnan(read_bytes(all, peaks.gpu.arch)) != std::isnan(written_bytes(all)))
    add_once(warnings,
             "The counters hold only one of HBM's reads and writes, so its traffic is a lower bound.");
  return rate_activity({.rates = rates_of(all, seconds, peaks), .shares = shares_of(all, peaks)}, peaks,
                       warnings);
}

}  // namespace rooftile
