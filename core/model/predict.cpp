#include "core/model/predict.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/scorer.hpp"

namespace rooftile {
namespace {

// Doublings outside the timed ranges. The first, summed over the features, allows for the gaps that any
// sample leaves at its edges. Past the second, in any one feature, the timings say little about a kernel.
constexpr double kEdgeDistance = 0.75;
constexpr double kFarDistance = 2.5;
constexpr double kNotablePenalty = 0.05;  // A smaller one is within any range.
constexpr double kLeastExtrapolationWeight = 0.25;

Breakdown break_down(const SharedParameters& p, const ModelInputs& inputs, const BatchDetails& details,
                     std::size_t lane) {
  const Work& work = details.work;
  const auto& [dram, alone, step, outside_loop, demand, physical] = details.analysis;
  const double cycle_s = cycle_seconds(p, inputs.speed, demand)[lane];
  const double even_blocks = work.grid.blocks[lane] / inputs.machine.sms;  // For an SM, if spread evenly.
  const double even_fraction = std::min(1.0, even_blocks / std::ceil(work.occupancy.blocks_per_sm[lane]));
  const double even_cycles = even_fraction * (demand.full_cycles[lane] + demand.tail_cycles[lane]);
  const double steps = work.grid.steps[lane];
  const double block_busy = (steps * step.busy[lane]) + outside_loop.steady.busy[lane];

  Demand even = demand;
  even.full_cycles = demand.full_cycles * static_cast<float>(even_fraction);
  even.tail_cycles = demand.tail_cycles * static_cast<float>(even_fraction);
  even.least_cycles = 0;
  const double physical_s = physical[lane];
  const double launch_s = launch_seconds(p);
  const double overhead_s = demand.overhead_s[lane];
  const double helper_s = helper_seconds(inputs.speed, demand)[lane];
  const double fixed_s = launch_s + overhead_s + helper_s;
  const double even_s = std::max(0.0, to_seconds(p, inputs.speed, even)[lane] - fixed_s);
  // A share of the SMs' time only: where DRAM binds, the prologue and epilogue hide behind it.
  const double outside_cycles = outside_loop.exposed.busy[lane] + outside_loop.exposed.idle[lane];
  const double outside_share =
      outside_cycles / (outside_cycles + (steps * (step.busy[lane] + step.idle[lane])));
  const double epilogue_s = outside_share * std::min(even_s, even_cycles * cycle_s);

  const auto seconds_of = [&](const Lanes& each_step, const Lanes& once = 0) {
    return even_blocks * ((steps * each_step[lane]) + once[lane]) * cycle_s;
  };
  return {.matrix_s = seconds_of(alone.math),
          .shared_memory_s = seconds_of(alone.shared),
          .l2_s = seconds_of(alone.l2, outside_loop.steady.busy),
          .dram_s = demand.dram_bytes[lane] * inputs.speed.seconds_per_dram_byte,
          .latency_s = std::max(0.0, even_cycles - (even_blocks * block_busy)) * cycle_s,
          .spills_s = seconds_of(alone.spills, work.outside_loop.spill_passes * alone.spill_pass),
          .main_loop_s = even_s - epilogue_s,
          .epilogue_s = epilogue_s + overhead_s + helper_s,
          .wave_loss_s = std::max(0.0, physical_s - fixed_s - even_s),
          .launch_s = launch_s,
          .correction_s = details.seconds[lane] - physical_s,
          .quantise_s = helper_s};
}

// How far a kernel is from each kind of timings.
struct Distances {
  bool untimed_variant = false;
  bool differs = false;     // In that way or a slighter one.
  double beyond_timed = 0;  // In doublings, summed over the features.
  double furthest = 0;      // In any one.
  double untimed_penalty = 0;
  double beyond_calibrated = 0;
};

// For each batch, how far each input of the correction lies outside its timed range. Empty without timings.
std::vector<std::vector<Lanes>> outside_timings(const FittedParameters& fitted, const Kernels& kernels) {
  if (fitted.correction == nullptr || fitted.timed_gpu == nullptr) return {};
  const Box& timed = fitted.timed_gpu->timed;
  auto batches = correction_inputs(fitted, kernels, fitted.correction->problem_inputs);
  for (std::vector<Lanes>& inputs : batches) {
    inputs.resize(timed.low.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = timed.outside(i, inputs[i]);
  }
  return batches;
}

Distances distances_of(const FittedParameters& fitted, std::span<const Lanes> outside_timed, std::size_t lane,
                       const TimingCoverage& coverage, double untimed_penalty) {
  const bool untimed_variant = !coverage.untimed_variant.empty();
  Distances distances{.untimed_variant = untimed_variant,
                      .differs = untimed_variant || coverage.differs_slightly,
                      .untimed_penalty = untimed_penalty,
                      .beyond_calibrated = fitted.calibrated_range.distance(coverage.position)};
  double sum = 0;
  for (const Lanes& outside : outside_timed) {
    sum += outside[lane];
    distances.furthest = std::max<double>(distances.furthest, outside[lane]);
  }
  distances.beyond_timed = std::max(0.0, sum - kEdgeDistance);
  return distances;
}

// The axis that adds most to the penalty.
std::string_view penalised_axis(const FittedParameters& fitted, const Kernels& kernels, std::size_t index) {
  const std::size_t lane = index % kLanes;
  std::array<Lanes, kMaxKindAxes> kind;
  kernels.kind(index / kLanes, kind);
  const Box& fast = fitted.fast_kinds[kernels.inputs().regime];
  std::size_t furthest = 0;
  for (std::size_t axis = 1; axis < fast.low.size(); ++axis) {
    if (fast.outside(axis, kind[axis])[lane] > fast.outside(furthest, kind[furthest])[lane]) furthest = axis;
  }
  return fitted.model->operation->kind_axes[furthest];
}

// Four times in five, measured / predicted lies between 1 / (1 + spread) and 1 + spread.
double spread_of(const FittedParameters& fitted, double relative_spread, const Distances& distances) {
  // How much of an untimed GPU's uncertainty an untimed kernel has.
  const double beyond = distances.beyond_timed;
  const double extrapolation_weight =
      beyond == 0 && !distances.differs
          ? 0
          : kLeastExtrapolationWeight +
                ((1 - kLeastExtrapolationWeight) * beyond / (beyond + kHalfStrengthDistance));
  const double own = fitted.timed_gpu != nullptr ? fitted.timed_gpu->spread * relative_spread : 0;
  const double transfer =
      std::max(fitted.transfer_spread, extrapolation_weight * fitted.model->spreads.foreign);
  const double shipped = std::sqrt((own * own) + (transfer * transfer));
  if (!fitted.calibrated_spread) return shipped;
  // Away from the user's timings, a refit is no surer than the shipped parameters were.
  const double calibrated = *fitted.calibrated_spread;
  return calibrated + (distances.beyond_calibrated * (std::max(shipped, 2 * calibrated) - calibrated));
}

Basis::Kind basis_kind(const FittedParameters& fitted, const Gpu& gpu, const Distances& distances) {
  using enum Basis::Kind;
  const TimedGpu* nearest = fitted.timed_gpu;
  if (fitted.calibration_timings > 0)
    return distances.beyond_calibrated > 0 ? outside_calibration : calibrated;
  if (nearest == nullptr) return untimed_family;
  if (nearest->family != fitted.family) return other_family;
  if (distances.untimed_penalty >= kNotablePenalty) return untimed_kind;
  if (fitted.similarity == GpuSimilarity::foreign) return other_gpu;
  if (distances.untimed_variant) return untimed_variant;
  if (!fitted.comparable) return nearest->device_id == gpu.id ? outside_timed_range : other_gpu;
  if (distances.furthest > kFarDistance) return outside_timed_range;
  if (fitted.similarity == GpuSimilarity::same) return timed;
  return nearest->device_id == gpu.id ? other_figures : sibling;
}

}  // namespace

Limiter find_limiter(const Breakdown& b) {
  const double working_s = b.main_loop_s + b.epilogue_s;
  if (b.launch_s > std::max(working_s, b.wave_loss_s)) return Limiter::launch;
  if (b.wave_loss_s > working_s) return Limiter::waves;
  using Time = std::pair<Limiter, double>;
  return std::ranges::max({Time(Limiter::matrix, b.matrix_s), Time(Limiter::shared_memory, b.shared_memory_s),
                           Time(Limiter::l2, b.l2_s), Time(Limiter::dram, b.dram_s),
                           Time(Limiter::latency, b.latency_s), Time(Limiter::spills, b.spills_s)},
                          {}, &Time::second)
      .first;
}

Waves count_waves(double tiles_m, double tiles_n, double blocks, int usable_sms, int resident_blocks) {
  const auto whole = [](double count) { return static_cast<std::int64_t>(std::min(count, 0x1p62)); };
  const auto counted = static_cast<double>(whole(blocks));
  const double slots = static_cast<double>(usable_sms) * resident_blocks;
  const double waves = std::ceil(counted / slots);
  return {.tiles_m = whole(tiles_m),
          .tiles_n = whole(tiles_n),
          .blocks = whole(blocks),
          .usable_sms = usable_sms,
          .blocks_per_sm = resident_blocks,
          .count = whole(waves),
          .filled_fraction = counted / (waves * slots),
          .useful_fraction = 1};
}

std::vector<Prediction> predict_each(const FittedParameters& fitted, const Gpu& gpu, const Kernels& kernels,
                                     std::span<const TimingCoverage> coverages) {
  const SharedParameters p(fitted.values);
  const std::vector<BatchDetails> batches = time_in_detail(fitted, kernels);
  const auto outside = outside_timings(fitted, kernels);
  std::vector<Prediction> predictions;
  predictions.reserve(coverages.size());
  for (std::size_t index = 0; index < coverages.size(); ++index) {
    const std::size_t lane = index % kLanes;
    const TimingCoverage& coverage = coverages[index];
    const BatchDetails& details = batches[index / kLanes];
    const auto outside_timed =
        outside.empty() ? std::span<const Lanes>() : std::span(outside[index / kLanes]);
    const Grid& grid = details.work.grid;
    const Occupancy& occupancy = details.work.occupancy;
    const TimedGpu* timed = fitted.timed_gpu;
    const Distances distances =
        distances_of(fitted, outside_timed, lane, coverage, details.untimed_penalty[lane]);
    const Basis::Kind kind = basis_kind(fitted, gpu, distances);
    const double seconds = details.seconds[lane];
    const double spread = spread_of(fitted, details.spread[lane], distances);
    const Breakdown breakdown = break_down(p, kernels.inputs(), details, lane);
    const double floor_s = floor_seconds(kernels.inputs().speed, details.analysis.demand)[lane];
    predictions.push_back(
        {.seconds = seconds,
         .cycles = seconds * gpu.clock_hz,
         .low_s = std::min(seconds, std::max(seconds / (1 + spread), floor_s)),
         .high_s = seconds * (1 + spread),
         .validated = kind == Basis::Kind::timed,
         .basis = {.kind = kind,
                   .family = fitted.family,
                   .gpu = gpu.name,
                   .timed_family = timed != nullptr ? timed->family : "",
                   .timed_gpu = timed != nullptr ? timed->device_name : "",
                   .untimed_variant = coverage.untimed_variant,
                   .untimed_kind =
                       distances.untimed_penalty > 0 ? penalised_axis(fitted, kernels, index) : "",
                   .untimed_penalty = distances.untimed_penalty,
                   .calibration_timings = fitted.calibration_timings},
         .limiter = find_limiter(breakdown),
         .breakdown = breakdown,
         .waves = count_waves(grid.tiles_m[lane], grid.tiles_n[lane], grid.blocks[lane],
                              static_cast<int>(occupancy.usable_sms[lane]),
                              static_cast<int>(occupancy.resident_blocks[lane])),
         .dram_bytes = details.analysis.dram.bytes[lane]});
  }
  return predictions;
}

Prediction predict(const FittedParameters& fitted, const Gpu& gpu, const Kernels& kernels,
                   const TimingCoverage& coverage) {
  return std::move(predict_each(fitted, gpu, kernels, {&coverage, 1}).front());
}

}  // namespace rooftile
