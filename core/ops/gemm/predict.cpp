#include "core/ops/gemm/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/scorer.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/closed_form.hpp"

namespace rooftile {
namespace {

// A config counts as inside the measured range up to this distance (see Corrected), which allows for the gaps
// that any sample leaves at its edges.
constexpr double kValidatedDistance = 0.75;
constexpr double kLeastStrangeness = 0.25;

std::int64_t whole(double count) { return static_cast<std::int64_t>(std::min(count, 0x1p62)); }

Limiter find_limiter(const Breakdown& b) {
  const double working_s = b.main_loop_s + b.epilogue_s;
  if (b.launch_s > std::max(working_s, b.wave_loss_s)) return Limiter::launch;
  if (b.wave_loss_s > working_s) return Limiter::waves;
  const std::array times{b.matrix_s, b.shared_memory_s, b.l2_s, b.dram_s, b.latency_s, b.spills_s};
  return static_cast<Limiter>(std::ranges::max_element(times) - times.begin());
}

Waves count_waves(const Problem& problem, const Config& config, Waves waves, double steps) {
  const auto blocks = static_cast<double>(waves.blocks);
  const double slots = static_cast<double>(waves.usable_sms) * waves.blocks_per_sm;
  waves.count = whole(std::ceil(blocks / slots));
  waves.filled_fraction = blocks / (static_cast<double>(waves.count) * slots);
  waves.useful_fraction =
      std::min(1.0, problem.operations() / (2 * blocks * config.block_m * config.block_n * steps));
  return waves;
}

Breakdown break_down(const Tuning& tuning, const Situation& situation, const Workings& workings) {
  const auto& [grid, traffic, step, ends, demand] = workings.analysis;
  const double cycle_s = cycle_seconds(tuning.constants, situation, demand)[0];
  const double share = grid.blocks[0] / situation.sms;  // Blocks an SM, if they could be spread evenly.
  const double steps = grid.steps[0];
  const double busy = (steps * step.busy[0]) + ends.later_busy[0];
  const double even_fraction = std::min(1.0, share / std::ceil(grid.blocks_per_sm[0]));
  const double even_cycles = even_fraction * (demand.full_cycles[0] + demand.tail_cycles[0]);

  Demand even = demand;
  even.full_cycles = demand.full_cycles * static_cast<float>(even_fraction);
  even.tail_cycles = demand.tail_cycles * static_cast<float>(even_fraction);
  const double physical_s = workings.physical_s[0];
  const double launch_s = demand.launch_s[0];
  const double even_s = std::max(0.0, to_seconds(tuning.constants, situation, even)[0] - launch_s);
  // Of the SMs' time, that is; where DRAM binds, the ends hide behind it.
  const double end_cycles = ends.busy[0] + ends.idle[0];
  const double ends_fraction = end_cycles / (end_cycles + (steps * (step.busy[0] + step.idle[0])));
  const double epilogue_s = ends_fraction * std::min(even_s, even_cycles * cycle_s);

  const double per_step_s = share * steps * cycle_s;
  return {.matrix_s = per_step_s * step.matrix[0],
          .shared_memory_s = per_step_s * step.shared[0],
          .l2_s = (per_step_s * step.l2[0]) + (share * ends.later_busy[0] * cycle_s),
          .dram_s = demand.dram_bytes[0] * situation.seconds_per_dram_byte,
          .latency_s = std::max(0.0, even_cycles - (share * busy)) * cycle_s,
          .spills_s = (per_step_s * step.spills[0]) + (share * tuning.constants[Constant::spill_end_depth] *
                                                       step.overflow_per_k[0] * cycle_s),
          .main_loop_s = even_s - epilogue_s,
          .epilogue_s = epilogue_s,
          .wave_loss_s = std::max(0.0, physical_s - launch_s - even_s),
          .launch_s = launch_s,
          .correction_s = workings.seconds[0] - physical_s};
}

// What the timings behind the model do not cover, as a phrase; empty if they cover the request.
std::string unmeasured_part(const RankRequest& request, const Anchor& anchor, const Config& config) {
  const Problem& problem = request.problem;
  if (problem.dtype != problem.b_dtype) return "mixed operand types";
  const auto is_half = [](DType type) { return type == DType::fp16 || type == DType::bf16; };
  const auto alike = [&](DType timed) {
    return timed == problem.dtype || (is_half(timed) && is_half(problem.dtype));
  };
  if (std::ranges::none_of(anchor.dtypes, alike)) return std::string(name_of(problem.dtype));
  if (problem.matrices() > 1) return "batched or grouped problems";
  if (problem.scales != Scales::none) return "block scales";
  if (request.kernel.reserved_shared_bytes > 0) return "an epilogue of your own";
  if (problem.accumulate) return "accumulating into C";
  if (problem.acc_dtype == DType::fp16) return "fp16 accumulators";
  if (request.family == Family::triton && request.kernel.form != KernelForm::plain)
    return "this form of kernel";
  return config.group_m == kDefaultGroupM ? "" : "other tile orders";
}

// The range is measured / predicted from 1 / (1 + spread) to 1 + spread.
void set_range(Prediction& prediction, double spread, double floor_s) {
  prediction.low_s = std::min(prediction.seconds, std::max(prediction.seconds / (1 + spread), floor_s));
  prediction.high_s = prediction.seconds * (1 + spread);
}

void judge_trust(const Estimator& estimator, const RankRequest& request, const Config& config,
                 const Tuning& tuning, const Workings& workings, double floor_s, Prediction& prediction) {
  const std::string_view family = name_of(request.family);
  const Anchor* anchor = tuning.anchor;
  const std::string unmeasured = anchor != nullptr ? unmeasured_part(request, *anchor, config) : "";
  const double beyond = std::max(0.0, workings.distance[0] - kValidatedDistance);
  // How much of an unmeasured GPU's uncertainty an unmeasured config has.
  const double strangeness =
      beyond == 0 && unmeasured.empty()
          ? 0
          : kLeastStrangeness + ((1 - kLeastStrangeness) * beyond / (beyond + kHalfStrengthDistance));
  const double own = anchor != nullptr ? anchor->spread * workings.spread[0] : 0;
  const double transfer = std::max(tuning.transfer_spread, strangeness * tuning.foreign_spread);
  double spread = std::sqrt((own * own) + (transfer * transfer));
  const double remoteness = tuning.calibrated_reach.remoteness(request.problem, config);
  if (const auto calibrated = tuning.calibrated_spread) {
    // Away from the user's timings, a refit is no surer than the shipped constants were.
    spread = *calibrated + (remoteness * (std::max(spread, 2 * *calibrated) - *calibrated));
  }
  set_range(prediction, spread, floor_s);

  const std::string& gpu = estimator.gpu.name;
  if (tuning.calibration_timings > 0) {
    prediction.basis = fmt::format(
        fmt::runtime(remoteness > 0 ? "Extrapolating: this lies outside the {} that you calibrated on."
                                    : "Calibrated on {} of your own, which surround this one."),
        count_of(tuning.calibration_timings, "timing"));
  } else if (anchor == nullptr) {
    prediction.basis = fmt::format("Extrapolating: no {} kernel was timed on any GPU.", family);
  } else if (anchor->family != request.family) {
    prediction.basis =
        fmt::format("Extrapolating: no {} kernel was timed, so this borrows from {} on the {}.", family,
                    name_of(anchor->family), anchor->device_name);
  } else if (tuning.kinship != Kinship::same && anchor->device_id == estimator.gpu.id) {
    prediction.basis =
        fmt::format("Extrapolating: the {} was timed with other SMs, clock or bandwidth than these.", gpu);
  } else if (tuning.kinship != Kinship::same) {
    prediction.basis = fmt::format("Extrapolating: these {} kernels were timed on the {}, not the {}.",
                                   family, anchor->device_name, gpu);
  } else if (!unmeasured.empty()) {
    prediction.basis =
        fmt::format("Extrapolating: the {} timings on the {} do not cover {}.", family, gpu, unmeasured);
  } else if (beyond > 0) {
    prediction.basis = fmt::format(
        "Extrapolating: this config or shape is outside the range timed for {} on the {}.", family, gpu);
  } else {
    prediction.validated = true;
    prediction.basis = fmt::format("Validated: {} kernels like this were timed on the {}.", family, gpu);
  }
}

Prediction predict_physical(const Estimator& estimator, const RankRequest& request, const Config& config) {
  const Tuning& tuning = tuning_for(estimator, request.family, request.problem);
  const Situation situation = make_situation(desc_of(estimator, request));
  const Workings workings =
      work_out(tuning, situation, given_candidates(estimator, request, {&config, 1}).kernels.batches.front());
  const Grid& grid = workings.analysis.grid;

  Prediction prediction;
  prediction.seconds = workings.seconds[0];
  prediction.cycles = prediction.seconds * estimator.gpu.clock_hz;
  prediction.breakdown = break_down(tuning, situation, workings);
  prediction.dram_bytes = workings.analysis.traffic.bytes[0];
  const Waves counted{.tiles_m = whole(grid.tiles_m[0]),
                      .tiles_n = whole(grid.tiles_n[0]),
                      .blocks = whole(grid.blocks[0]),
                      .usable_sms = static_cast<int>(grid.usable_sms[0]),
                      .blocks_per_sm = static_cast<int>(grid.resident[0])};
  prediction.waves =
      count_waves(request.problem, config, counted, static_cast<double>(grid.steps[0]) * config.block_k);
  judge_trust(estimator, request, config, tuning, workings, situation.floor_s, prediction);
  return prediction;
}

Prediction predict_closed_form(const Estimator& estimator, const RankRequest& request, const Config& config) {
  const Gpu& gpu = estimator.gpu;
  const ClosedForm::Cost cost = ClosedForm(desc_of(estimator, request)).cost(config);
  const double even_s = cost.blocks / gpu.sms / gpu.clock_hz;

  Prediction prediction;
  prediction.cycles = cost.cycles;
  prediction.seconds = cost.cycles / gpu.clock_hz;
  prediction.block_cycles = cost.block;
  Breakdown& breakdown = prediction.breakdown;
  breakdown = {.matrix_s = cost.block.compute * even_s,
               .shared_memory_s = cost.block.l1 * even_s,
               .l2_s = cost.block.l2 * even_s};
  breakdown.main_loop_s = std::max({breakdown.matrix_s, breakdown.shared_memory_s, breakdown.l2_s});
  breakdown.wave_loss_s = std::max(0.0, prediction.seconds - breakdown.main_loop_s);
  const Waves counted{.tiles_m = whole(cost.tiles_m),
                      .tiles_n = whole(cost.tiles_n),
                      .blocks = whole(cost.blocks),
                      .usable_sms = gpu.sms,
                      .blocks_per_sm = 1};
  prediction.waves = count_waves(request.problem, config, counted, static_cast<double>(request.problem.k));

  // The closed form has no fitted error of its own. Its range takes in the physical model's.
  const Prediction physical = predict_physical(estimator, request, config);
  prediction.low_s = std::min(prediction.seconds, physical.low_s);
  prediction.high_s = std::max(prediction.seconds, physical.high_s);
  prediction.basis =
      "Extrapolating: the closed form is not fitted to timings, and leaves out DRAM, latency and the launch.";
  return prediction;
}

}  // namespace

Prediction predict(const Estimator& estimator, const RankRequest& request, const Config& config) {
  Prediction prediction = request.model == ModelKind::physical
                              ? predict_physical(estimator, request, config)
                              : predict_closed_form(estimator, request, config);
  prediction.limiter = find_limiter(prediction.breakdown);
  return prediction;
}

}  // namespace rooftile
