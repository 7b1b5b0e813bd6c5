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
  const std::string_view format = format_of(interconnect_of(estimator.gpu));
  return estimator.collective->parameters(Family::library, format, format);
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
  if (!link.known && fitted.calibration_timings == 0) prediction.basis.kind = Basis::Kind::unknown_interconnect;
  // What a collective of one byte takes is latency, and the rest is the interconnect's.
  const double latency_s = seconds_of({.kind = collective.kind, .gpus = collective.gpus, .bytes = 1});
  if (depends_on_slots(collective, link) && fitted.calibration_timings == 0) {
    // Cards under one PCIe switch each send as fast as a pair does, whatever the timed machine did.
    const double pair_s = seconds_of({.gpus = 2, .bytes = static_cast<std::int64_t>(collective.sent_bytes()) + 1});
    prediction.low_s = std::min(prediction.low_s, latency_s + pair_s);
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
