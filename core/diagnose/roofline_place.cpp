#include "core/diagnose/roofline_place.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/device/usual.hpp"
#include "core/diagnose/kernel_kind.hpp"
#include "core/diagnose/predicted_times.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

// Boost clocks and caches let an honest figure pass its peak, but not by this much.
constexpr double kMostOfPeak = 1.25;

// Under this size a GEMM's tiles may be mostly padding, which keeps the matrix units busy to no purpose.
constexpr std::int64_t kUnpaddedSide = 256;

bool far_exceeds(double more, double less) { return more > 1.5 * less + 0.1; }

double peak_of(const Gpu& gpu, DType type) {
  return gpu.ops_per_cycle(type, DType::fp32) * gpu.sms * gpu.clock_hz;
}

double operations_of(const GemmCall& gemm) {
  return 2 * static_cast<double>(gemm.batch) * static_cast<double>(gemm.m) * static_cast<double>(gemm.n) *
         static_cast<double>(gemm.k);
}

double bytes_of(const GemmCall& gemm, DType type) {
  const auto m = static_cast<double>(gemm.m);
  const auto n = static_cast<double>(gemm.n);
  const double out = gemm.out_dtype ? bytes_of(*gemm.out_dtype) : std::max(2.0, bytes_of(type));
  const Scaling scales = gemm.scaling(type);
  const OperandFormat a{.dtype = type, .quantisation = scales.a};
  const OperandFormat b{.dtype = gemm.b_dtype.value_or(type), .quantisation = scales.b};
  return static_cast<double>(gemm.batch) * (a.bytes(gemm.m, gemm.k) + b.bytes(gemm.n, gemm.k) + m * n * out);
}

// One launch's FLOP and bytes.
std::pair<double, double> work_of(const RunKernel& kernel, DType type) {
  if (kernel.has_matched_work()) return {kernel.match->work->operations, kernel.match->work->bytes};
  if (kernel.gemm) return {operations_of(*kernel.gemm), bytes_of(*kernel.gemm, type)};
  const AttentionLayer layer = layer_of(*kernel.attention, type);
  return {layer.flops(), layer.bytes()};
}

// A framework calls a tensor fp32 even where the library multiplies it as tf32.
bool multiplies_as_tf32(const RunKernel& kernel, const Gpu& gpu, double ops_per_s) {
  return gpu.supports(DType::tf32) &&
         (is_tf32_kernel(kernel.name) || ops_per_s > kMostOfPeak * peak_of(gpu, DType::fp32));
}

// The rates that a benchmark printed, or that follow from its counts.
void take_rates(RooflinePlace& place, const RunKernel& kernel, double seconds) {
  const Metrics& metrics = kernel.counters.metrics;
  const auto rate = [&](Metric per_second, Metric count) {
    const auto& amount = metrics[count];
    return !metrics[per_second] && amount && seconds > 0 ? *amount / seconds : metrics[per_second];
  };
  place.bytes_per_s = rate(Metric::dram_bytes_per_s, Metric::bytes);
  // A profiler counts operations of all types together, so no one peak suits them.
  if (kernel.profiler != Profiler::metrics) return;
  place.ops_per_s = rate(Metric::ops_per_s, Metric::operations);
  if (const double intensity = metrics[Metric::intensity].value_or(0); intensity > 0) {
    if (place.ops_per_s && !place.bytes_per_s) place.bytes_per_s = *place.ops_per_s / intensity;
  }
}

std::string impossible_figure(const Signals& counted, const std::optional<RooflinePlace>& place,
                              const Hardware& hardware) {
  const double busiest = std::max(counted.compute.value_or(0), counted.memory.value_or(0));
  if (busiest > kMostOfPeak) {
    return fmt::format("A unit is reported at {} of its peak, so the peak or the counter is wrong.",
                       percent_of(busiest));
  }
  if (!place || (counted.compute && counted.memory && place->dtype_assumed)) return {};
  if (place->compute > kMostOfPeak) {
    return fmt::format(
        "The work and the time imply {} of the {}'s {} peak, so the device, the type or the "
        "shape is not the one that ran.",
        percent_of(place->compute.value_or(0)), hardware.label, name_of(place->dtype));
  }
  if (place->memory > kMostOfPeak && !place->fits_cache && !counted.memory) {
    return fmt::format(
        "The bytes and the time imply {} of the {}'s DRAM bandwidth, so the data stayed in "
        "cache, or the device or the size is not the one that ran.",
        percent_of(place->memory.value_or(0)), hardware.label);
  }
  return {};
}

// If the type is a guess, the kernel may have used one that is faster.
double least_compute(const RooflinePlace& place, const Gpu& gpu) {
  if (!place.dtype_assumed || !gpu.supports(DType::fp8)) return place.compute.value_or(0);
  return place.ops_per_s.value_or(0) / peak_of(gpu, DType::fp8);
}

}  // namespace

std::optional<RooflinePlace> place_on_roofline(const RunKernel& kernel, const KernelContext& context) {
  const Hardware& hardware = context.hardware;
  if (!hardware.gpu) return std::nullopt;
  const Gpu& gpu = *hardware.gpu;
  const auto type = kernel.dtype() ? kernel.dtype() : context.dtype;
  RooflinePlace place{.dtype = type.value_or(gpu.default_dtype()), .dtype_assumed = !type};

  const double seconds = mean_seconds(kernel).value_or(0);
  if ((kernel.has_shape() || kernel.has_matched_work()) && seconds > 0) {
    const auto [operations, bytes] = work_of(kernel, place.dtype);
    place.ops_per_s = operations / seconds;
    place.bytes_per_s = bytes / seconds;
    place.fits_cache = bytes <= gpu.l2_bytes + (gpu.llc ? gpu.llc->bytes : 0);
  } else {
    take_rates(place, kernel, seconds);
  }
  if (place.ops_per_s) {
    if (place.dtype == DType::fp32 && multiplies_as_tf32(kernel, gpu, *place.ops_per_s))
      place.dtype = DType::tf32;
    place.compute = *place.ops_per_s / peak_of(gpu, place.dtype);
    if (hardware.profile) place.attainable = attainable_share(hardware.profile->device, place.dtype);
  }
  if (place.bytes_per_s)
    place.memory = *place.bytes_per_s / hardware.dram_bytes_per_s.value_or(gpu.dram_bytes_per_s);
  if (!place.compute && !place.memory) return std::nullopt;
  return place;
}

std::string find_conflict(const RunKernel& kernel, const Signals& counted,
                          const std::optional<RooflinePlace>& place, const Hardware& hardware) {
  if (std::string sentence = impossible_figure(counted, place, hardware); !sentence.empty()) return sentence;
  // A profiler's own rates come from the same counters, and so check nothing.
  if (!place || !hardware.gpu || (!kernel.has_shape() && kernel.profiler != Profiler::metrics)) return {};

  const double implied = least_compute(*place, *hardware.gpu);
  if (counted.compute && far_exceeds(implied, *counted.compute)) {
    return fmt::format("The work and the time need at least {} of the compute peak, but the counters say {}.",
                       percent_of(implied), percent_of(*counted.compute));
  }
  if (counted.memory && !place->fits_cache && far_exceeds(place->memory.value_or(0), *counted.memory)) {
    return fmt::format("The bytes and the time need {} of DRAM's bandwidth, but the counters say {}.",
                       percent_of(place->memory.value_or(0)), percent_of(*counted.memory));
  }
  const double matrix = kernel.counters.metrics[Metric::matrix].value_or(0);
  const bool unpadded = kernel.gemm && std::min(kernel.gemm->m, kernel.gemm->n) >= kUnpaddedSide;
  if (unpadded && place->compute && far_exceeds(matrix / 2, *place->compute)) {
    return fmt::format("The matrix units are {} busy, but the shape and the time account for only {}.",
                       percent_of(matrix), percent_of(*place->compute));
  }
  return {};
}

}  // namespace rooftile
