#include "core/model/predict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/ops/collective/kernels.hpp"
#include "core/ops/operation_fits.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kMostCollectiveGpus = 65'536;
constexpr std::int64_t kMostCollectiveBytes = std::int64_t{1} << 50;

bool depends_on_slots(const Collective& collective, const Interconnect& link) {
  return link.topology == Topology::pcie && collective.gpus > 2;
}

bool is_timed_card(const FittedParameters& fitted, const Gpu& gpu) {
  return fitted.own_timings() != nullptr && fitted.own_timings()->device_id == gpu.id;
}

std::size_t crowd_cost_row() {
  return find_parameter(collective_operation().parameters, "crowd_cost").value();
}

// What the machine that held a timed card adds to `crowd_cost`. The fit stores it with that card's kernels.
double machine_crowding(const Model& model, const TimedGpu& timed) {
  const auto level = model.levels.find(level_keys(timed.family, timed.format, timed.arch)[Tier::kernels]);
  return level != model.levels.end() ? level->second[crowd_cost_row()] : 1;
}

double worst_machine_crowding(const Model& model, std::string_view format) {
  double worst = 1;
  for (const TimedGpu& timed : model.timed_gpus) {
    if (timed.format == format) worst = std::max(worst, machine_crowding(model, timed));
  }
  return worst;
}

FittedParameters with_crowding(FittedParameters fitted, double factor) {
  Factors level(fitted.factors.size(), 1);
  level[crowd_cost_row()] = factor;
  fitted.scale(level);
  return fitted;
}

// What the nearest timings lack, as static text.
std::string_view untimed_collective(const FittedParameters& fitted, const Collective& collective,
                                    const Interconnect& link) {
  if (collective.gpus > link.node_gpus) return "a network between nodes";
  if (collective.kind != CollectiveKind::all_reduce) return name_of(collective.kind);
  if (!fitted.format_timed) return "its interconnect";
  return depends_on_slots(collective, link) ? "how your machine's PCIe slots are joined" : "";
}

}  // namespace

double Collective::sent_bytes() const {
  const double phases = kind == CollectiveKind::all_reduce ? 2 : 1;
  return phases * static_cast<double>(bytes) * static_cast<double>(gpus - 1) / static_cast<double>(gpus);
}

Result<void> validate(const Collective& collective) {
  if (collective.gpus < 2 || collective.gpus > kMostCollectiveGpus) {
    return fail(ErrorCode::bad_input, "gpus",
                fmt::format("gpus is {}. It must be from 2 to {}.", collective.gpus,
                            with_commas(kMostCollectiveGpus)));
  }
  if (collective.bytes >= 1 && collective.bytes <= kMostCollectiveBytes) return {};
  return fail(ErrorCode::bad_input, "bytes",
              fmt::format("bytes is {}. It must be from 1 to 2^50.", collective.bytes));
}

std::string collective_text(const Collective& collective) {
  return fmt::format("{} of {} on {} GPUs", name_of(collective.kind), count_of(collective.bytes, "byte"),
                     collective.gpus);
}

FittedParameters fitted_for(const Estimator& estimator, const Collective& /*collective*/) {
  const Interconnect link = interconnect_of(estimator.gpu);
  const FittedParameters& fitted =
      estimator.collective->parameters(Family::library, format_of(link), format_of(link));
  const TimedGpu* timed = fitted.own_timings();
  if (link.topology != Topology::pcie || timed == nullptr || is_timed_card(fitted, estimator.gpu))
    return fitted;
  // How one machine's slots are joined says nothing of other cards of that architecture.
  return with_crowding(fitted, 1 / machine_crowding(*fitted.model, *timed));
}

Result<Prediction> predict(const Estimator& estimator, const Collective& collective) {
  if (const auto valid = validate(collective); !valid) return fail(valid.error());
  const Gpu& gpu = estimator.gpu;
  const FittedParameters fitted = fitted_for(estimator, collective);
  const auto seconds_of = [&](const Collective& other) {
    return predict(fitted, gpu, CollectiveKernels(gpu, other), {}).seconds;
  };
  const Interconnect link = interconnect_of(gpu);
  const auto position = position_of(collective);
  Prediction prediction =
      predict(fitted, gpu, CollectiveKernels(gpu, collective),
              {.untimed_variant = untimed_collective(fitted, collective, link), .position = position});
  prediction.basis.family = prediction.basis.timed_family = "all-reduce";
  if (!link.known && fitted.calibration_timings == 0)
    prediction.basis.kind = Basis::Kind::unknown_interconnect;
  // What a collective of one byte takes is latency, and the rest is the interconnect's.
  const double latency_s = seconds_of({.kind = collective.kind, .gpus = collective.gpus, .bytes = 1});
  if (depends_on_slots(collective, link) && fitted.calibration_timings == 0) {
    // Cards under one PCIe switch each send as fast as a pair does, whatever the timed machine did.
    const double pair_s =
        seconds_of({.gpus = 2, .bytes = static_cast<std::int64_t>(collective.sent_bytes()) + 1});
    prediction.low_s = std::min(prediction.low_s, latency_s + pair_s);
    if (!is_timed_card(fitted, gpu)) {
      // Or they are joined as badly as in the worst timed machine.
      const FittedParameters crowded =
          with_crowding(fitted, worst_machine_crowding(*fitted.model, format_of(link)));
      prediction.high_s =
          std::max(prediction.high_s, predict(crowded, gpu, CollectiveKernels(gpu, collective), {}).seconds);
    }
  }
  prediction.limiter = prediction.seconds > 2 * latency_s ? Limiter::interconnect : Limiter::latency;
  prediction.breakdown = {.latency_s = latency_s,
                          .main_loop_s = prediction.seconds - prediction.breakdown.launch_s,
                          .launch_s = prediction.breakdown.launch_s};
  prediction.waves = {};
  prediction.dram_bytes.reset();
  return prediction;
}

}  // namespace rooftile
