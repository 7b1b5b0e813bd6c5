// Fitted parameters. An operation has one table of them: the rows here, which the model's own equations read,
// then its own. Stored calibrations name them, so a name lasts as long as the operation's version.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/model/lanes.hpp"

namespace rooftile {

// The scale on which a parameter is fitted. A `logit` one is stored as odds, so no factor takes it past 1.
enum class Transform : std::uint8_t { log, logit };

// What a parameter mostly depends on.
enum class Varies : std::uint8_t {
  hardware,
  software,
  both,
  library,  // One library's way of running one format on one architecture.
  launch,   // The GPU and its driver, whatever the kernel. A benchmark's harness adds to it.
  card,     // Only a user's calibration moves it.
};

struct ParameterSpec {
  std::string_view name;
  std::string_view unit;
  Transform transform;
  double prior;        // In `unit`. Fits start here, and are pulled back here.
  double prior_sigma;  // On the transformed scale.
  Varies varies;
};

using ParameterTable = std::span<const ParameterSpec>;

inline constexpr auto kSharedParameters = [] {
  using enum Transform;
  using enum Varies;
  return std::to_array<ParameterSpec>({
      // Throughput. The efficiencies are of a peak, with nothing else in the way.
      {"matrix_efficiency", "fraction", logit, 0.93, 0.7, both},
      {"legacy_efficiency", "fraction", logit, 0.6, 0.5, hardware},
      {"vector_efficiency", "fraction", logit, 0.85, 0.7, both},
      {"wide_instruction_cost", "ratio", log, 1, 0.1, hardware},
      {"l2_cost", "ratio", log, 0.8, 0.4, both},
      {"l2_contention", "ratio", log, 0.8, 0.8, hardware},
      {"load_issue_cycles", "cycles/instruction", log, 1.5, 0.8, both},
      {"producer_load_cost", "ratio", log, 3, 1, software},
      {"warp_step_cycles", "cycles/warp", log, 8, 0.8, both},
      {"pressure_cost", "ratio", log, 0.1, 1, software},
      {"spill_cost", "ratio", log, 10, 1, software},
      {"spill_saturation", "register limits", log, 4, 1, software},
      {"issue_exposure", "fraction", logit, 0.3, 1, both},
      {"shared_exposure_share", "fraction", logit, 0.1, 1, both},
      {"pipe_softness", "fraction", logit, 0.5, 1, both},
      {"load_softness", "fraction", logit, 0.5, 1, both},
      // Stalls
      {"barrier_cycles", "cycles", log, 50, 0.8, both},
      {"specialised_barrier_cycles", "cycles", log, 15, 0.8, software},
      {"read_stall_share", "fraction", logit, 0.4, 1, both},
      {"few_warps_share", "fraction", logit, 0.8, 1, software},
      {"stall_hiding", "ratio", log, 1, 0.6, both},
      // Pipelining
      {"l2_latency_cycles", "cycles", log, 450, 0.5, hardware},
      {"dram_latency_cycles", "cycles", log, 350, 0.6, hardware},
      {"stages_in_use", "fraction", logit, 0.5, 0.8, both},
      {"unpipelined_cost", "latencies/step", log, 1, 0.5, software},
      {"unpipelined_load_share", "fraction", logit, 0.2, 1, software},
      {"partial_pipeline_share", "fraction", logit, 0.5, 1, software},
      {"latency_softness", "fraction", logit, 0.4, 1, both},
      // Prologue and epilogue
      {"block_start_cycles", "cycles", log, 900, 0.7, both},
      {"block_issue_cycles", "cycles/warp", log, 30, 1, both},
      {"stage_fill_share", "fraction", logit, 0.3, 1, software},
      {"cluster_cycles", "cycles/block", log, 100, 1, hardware},
      {"staged_store_cost", "ratio", log, 2, 0.6, both},
      {"direct_store_cost", "ratio", log, 3, 0.6, both},
      {"store_stall_share", "fraction", logit, 0.5, 1, both},
      {"persistent_start_share", "fraction", logit, 0.5, 1, software},
      {"overlapped_end_share", "fraction", logit, 0.2, 1, software},
      // Waves
      {"stream_k_cycles", "cycles", log, 4000, 0.7, software},
      {"tail_discount", "fraction", logit, 0.3, 1, both},
      // DRAM
      {"dram_read_efficiency", "fraction", logit, 0.88, 0.5, hardware},
      {"dram_write_efficiency", "fraction", logit, 0.8, 0.6, hardware},
      {"cache_share", "fraction", logit, 0.6, 0.4, hardware},
      {"warm_share", "fraction", logit, 0.8, 1.5, hardware},
      {"warm_footprint", "caches", log, 0.9, 0.6, hardware},
      {"cycled_activation_share", "fraction", logit, 0.5, 1.5, library},
      {"dram_softness", "fraction", logit, 0.5, 1, both},
      // Power and launch
      {"throttled_mhz", "MHz", log, 1500, 0.3, hardware},
      {"traffic_energy", "ratio", log, 0.3, 0.8, hardware},
      {"wide_instruction_energy", "ratio", log, 1.25, 0.15, hardware},
      {"throttle_onset_cycles", "cycles", log, 50000, 1.2, hardware},
      {"cycle_cost", "ratio", log, 1, 0.5, card},
      {"launch_us", "µs", log, 1.5, 0.4, launch},
      {"kernel_start_us", "µs", log, 0.5, 1, library},
  });
}();

constexpr std::optional<std::size_t> find_parameter(ParameterTable table, std::string_view name) {
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table[row].name == name) return row;
  }
  return std::nullopt;
}

// A table with more rows. What reads the first table reads this one too.
template <std::size_t kFirst, std::size_t kMore>
consteval auto extended(const std::array<ParameterSpec, kFirst>& first,
                        const std::array<ParameterSpec, kMore>& more) {
  std::array<ParameterSpec, kFirst + kMore> table{};
  std::ranges::copy(more, std::ranges::copy(first, table.begin()).out);
  return table;
}

// An operation's whole table.
template <std::size_t kOwn>
consteval auto with_shared_parameters(const std::array<ParameterSpec, kOwn>& own) {
  return extended(kSharedParameters, own);
}

// A table's values, read as `p["launch_us"]`. The compiler finds the row, and refuses an unknown name.
template <const auto& kTable>
class Parameters {
 public:
  struct Name {
    // NOLINTNEXTLINE(google-explicit-constructor)
    consteval Name(const char* name) : row(find_parameter(kTable, name).value()) {}
    std::size_t row;
  };

  // A local copy cannot alias a loop's results, so what all batches share is computed once.
  explicit Parameters(std::span<const float> values) {
    std::copy_n(values.begin(), values_.size(), values_.begin());
  }

  ROOFTILE_INLINE float operator[](Name name) const { return values_[name.row]; }

 private:
  std::array<float, kTable.size()> values_;
};

using SharedParameters = Parameters<kSharedParameters>;

// A positive number for each row of a table. A parameter is the product of its factors at every level that
// applies, with the transform undone. An empty list is all ones.
using Factors = std::vector<double>;

Factors prior_factors(ParameterTable table);
void multiply(Factors& product, const Factors& factors);
std::vector<float> parameter_values(ParameterTable table, const Factors& product);

}  // namespace rooftile
