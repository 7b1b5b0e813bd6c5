#include "core/diagnose/findings.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "core/diagnose/roofline_place.hpp"

namespace rooftile {
namespace {

// A unit accounts for C or M if it is within this much of it.
constexpr double kUnitTolerance = 0.15;
// Nsight Compute prints hundredths of a percent, and M is exactly that of the unit that sets it.
constexpr double kSameFigure = 0.0002;
constexpr double kNotableStall = 0.25;
// A collective that takes longer than this multiple of its predicted time is probably waiting for a GPU.
constexpr double kSlowestCollective = 3;

using enum Metric;

// The first of equals.
std::optional<Metric> largest(const Metrics& metrics, std::initializer_list<Metric> among) {
  std::optional<Metric> best;
  for (const Metric metric : among) {
    if (metrics[metric] && (!best || metrics[metric] > metrics[*best])) best = metric;
  }
  return best;
}

std::optional<double> most(const Metrics& metrics, std::initializer_list<Metric> among) {
  const auto best = largest(metrics, among);
  return best ? metrics[*best] : std::nullopt;
}

// The SM's overall figure can miss a saturated pipe: asynchronous matrix instructions take few issue slots.
// With a small grid, though, a pipe's figure may cover only the SMs that had work.
std::optional<double> counted_compute(const Counters& counters) {
  const Metrics& metrics = counters.metrics;
  if (!metrics[compute]) return most(metrics, {matrix, fp32, fp64, fp16, integer, special, scalar, issue});
  if (counters.printed == PrintedVerdict::small_grid) return metrics[compute];
  return most(metrics, {compute, matrix, fp32, fp64, fp16, integer, special});
}

// The tools rate L1 and shared memory in ways that do not compare, so those count only when they are
// saturated.
std::optional<double> counted_memory(const RunKernel& kernel, const FlowchartThresholds& thresholds) {
  const Metrics& metrics = kernel.counters.metrics;
  if (metrics[memory]) return metrics[memory];
  const auto far = most(metrics, {dram, l2});
  const auto near = std::max(metrics[l1], useful_shared(metrics));
  return near && reaches(*near, thresholds.high) ? std::max(far, near) : far;
}

// The file's own limits, or else those that follow from the kernel's resources.
EnumArray<OccupancyCap, std::optional<double>> block_limits(const RunKernel& kernel,
                                                            const Hardware& hardware) {
  auto limits = kernel.counters.block_limits;
  const double threads = kernel.geometry.threads();
  const KernelResources& uses = kernel.resources;
  if (limits != decltype(limits){} || !hardware.gpu || threads <= 0 || !uses.registers) return limits;
  const Gpu& gpu = *hardware.gpu;
  const auto fitting = [](double room, double need) {
    return need > 0 ? std::optional(std::max(1.0, std::floor(room / need))) : std::nullopt;
  };
  limits[OccupancyCap::registers] =
      fitting(gpu.register_bytes_per_sm, 4 * threads * static_cast<double>(*uses.registers));
  limits[OccupancyCap::shared_memory] =
      fitting(gpu.shared_bytes_per_sm, static_cast<double>(uses.shared_bytes.value_or(0)));
  limits[OccupancyCap::warps] = fitting(gpu.threads_per_sm, threads);
  limits[OccupancyCap::blocks] = gpu.blocks_per_sm;
  return limits;
}

void find_occupancy(Findings& findings, const RunKernel& kernel, const Hardware& hardware) {
  const auto limits = block_limits(kernel, hardware);
  std::optional<double> resident;
  // `warps` comes first, because a resource that only ties with it costs no occupancy.
  for (const OccupancyCap cap :
       {OccupancyCap::warps, OccupancyCap::registers, OccupancyCap::shared_memory, OccupancyCap::blocks}) {
    if (limits[cap] > 0 && (!resident || limits[cap] < resident)) {
      resident = limits[cap];
      findings.occupancy_cap = cap;
    }
  }
  if (findings.occupancy_cap == OccupancyCap::warps) findings.occupancy_cap.reset();

  findings.waves = kernel.counters.metrics[waves];
  const double blocks = kernel.geometry.blocks();
  if (!findings.waves && resident && hardware.sms > 0 && blocks > 0) {
    findings.waves = blocks / (*resident * static_cast<double>(hardware.sms.value_or(1)));
  }
}

bool has_conflicts(const Metrics& metrics) { return metrics[bank_conflicts] > kManyBankConflicts; }

KernelLimiter memory_limiter(const RunKernel& kernel, const Findings& findings) {
  const Metrics& metrics = kernel.counters.metrics;
  if (findings.decision.settled_by == Question::model && kernel.predicted->limiter == Limiter::l2)
    return KernelLimiter::l2;
  const double whole = findings.signals.memory.value_or(0);
  auto unit = largest(metrics, {dram, l2, shared, l1});
  if (!unit && !metrics[memory]) {
    const bool cached = findings.roofline && findings.roofline->fits_cache && whole > 1;
    return cached ? KernelLimiter::l2 : KernelLimiter::dram;
  }
  for (const Metric exact : {l2, dram}) {
    if (metrics[exact] && std::abs(metrics[exact].value_or(0) - whole) <= kSameFigure) unit = exact;
  }
  if (!unit || metrics[*unit] < whole - kUnitTolerance) {
    if (!metrics[dram] || !metrics[l2]) return KernelLimiter::memory_system;
    unit = l1;
  }
  if (unit == dram) return KernelLimiter::dram;
  if (unit == l2) return KernelLimiter::l2;
  if (has_conflicts(metrics)) return KernelLimiter::bank_conflicts;
  return metrics[shared] >= whole - kUnitTolerance ? KernelLimiter::shared_memory : KernelLimiter::l1;
}

std::optional<Metric> find_pipe(const Metrics& metrics, const Findings& findings, const Hardware& hardware) {
  auto pipe = largest(metrics, {matrix, fp32, fp64, fp16, integer, special, load_store, scalar});
  const double least = findings.signals.compute.value_or(0) - kUnitTolerance;
  if (!pipe || metrics[*pipe] < least) pipe = issue;
  if (metrics[*pipe] >= least) return pipe;
  if (metrics[compute] || !findings.roofline || !findings.roofline->compute || !hardware.gpu)
    return std::nullopt;
  const DType type = findings.roofline->dtype;
  if (hardware.gpu->matrix_ops_per_cycle[type]) return matrix;
  return type == DType::fp64 ? fp64 : fp32;
}

KernelLimiter latency_limiter(const RunKernel& kernel, const Findings& findings, const Hardware& hardware) {
  const Metrics& metrics = kernel.counters.metrics;
  const Signals& signals = findings.signals;
  const bool counted = !signals.from_roofline && signals.compute;
  // Only a trace shows launch overhead. A kernel's own time does not include it.
  const KernelLimiter brief = findings.is_starved ? KernelLimiter::launch : KernelLimiter::short_kernel;
  if (!counted && (findings.is_starved || !signals.compute)) return brief;

  // Without the profiler's own count of waves, a grid is small only if it leaves SMs empty: one block on each
  // is how persistent kernels run.
  const double blocks = kernel.geometry.blocks();
  const bool leaves_sms = blocks > 0 && blocks < static_cast<double>(hardware.sms.value_or(0));
  const auto printed = kernel.counters.printed;
  const bool under_a_wave = metrics[waves] && metrics[waves] < 1 && printed != PrintedVerdict::latency;
  if (printed == PrintedVerdict::small_grid || under_a_wave || leaves_sms) return KernelLimiter::small_grid;

  if (has_conflicts(metrics) && metrics[shared] >= kBusyWithConflicts) return KernelLimiter::bank_conflicts;
  if (findings.is_short) return brief;
  if (findings.waves > 1 && filled_fraction(findings.waves.value_or(1)) < kLeastFilledWaves) {
    return KernelLimiter::tail_wave;
  }
  // Conflicts in a shared memory that stands mostly idle explain little.
  const bool shared_is_idle = metrics[shared] && metrics[shared] < signals.memory.value_or(0) / 2;
  if (has_conflicts(metrics) && !shared_is_idle && findings.main_stall != stall_memory) {
    return KernelLimiter::bank_conflicts;
  }
  const auto reached = metrics[occupancy] ? metrics[occupancy] : metrics[theoretical_occupancy];
  return reached && reached < kLowOccupancy ? KernelLimiter::occupancy : KernelLimiter::stalls;
}

KernelLimiter name_limiter(const RunKernel& kernel, const Findings& findings, const Hardware& hardware) {
  switch (findings.decision.verdict) {
    case Bottleneck::memory:
      return memory_limiter(kernel, findings);
    case Bottleneck::compute:
      return findings.busiest_pipe == matrix ? KernelLimiter::matrix : KernelLimiter::pipe;
    case Bottleneck::latency:
      return latency_limiter(kernel, findings, hardware);
    default:
      return findings.decision.settled_by == Question::balanced ? KernelLimiter::balanced
                                                                : KernelLimiter::unknown;
  }
}

void find_launches(Findings& findings, const RunKernel& kernel, const KernelContext& context) {
  const FlowchartThresholds& thresholds = context.thresholds;
  const auto mean_s = mean_seconds(kernel);
  findings.is_short = mean_s > 0 && mean_s < thresholds.short_kernel_s;
  const bool among_many = findings.is_short && context.short_calls >= thresholds.many_launches;
  findings.is_starved =
      (among_many || kernel.calls >= thresholds.many_launches) && kernel.gaps_s > kernel.total_s;
  findings.from_graph = context.replays_graphs || 2 * kernel.graph_calls > kernel.calls;
  // In a few microseconds a product may stream megabytes of weights, and be at its roof.
  findings.signals.launch_bound = findings.is_starved || (among_many && !kernel.type.multiplies());
}

// Few shapes can reach a roof, so a kernel that is far from both need not be waiting.
std::optional<Bottleneck> modelled_verdict(const RunKernel& kernel, const Findings& findings,
                                           const FlowchartThresholds& thresholds) {
  const Signals& signals = findings.signals;
  if (!kernel.predicted || !signals.from_roofline || !signals.memory) return std::nullopt;
  // At half of `near_roof` a kernel is working, whatever it waits for between launches. Under a quarter it is
  // not.
  const double busiest = std::max(*signals.compute, *signals.memory);
  const bool works_hard = busiest >= thresholds.near_roof / 2;
  if (!works_hard && (findings.is_starved || busiest < thresholds.near_roof / 4)) return std::nullopt;
  const Limiter limiter = kernel.predicted->limiter;
  if (limiter == Limiter::matrix) return Bottleneck::compute;
  if (limiter == Limiter::dram) return Bottleneck::memory;
  if (!works_hard && limiter != Limiter::l2 && limiter != Limiter::shared_memory) return std::nullopt;
  return signals.compute >= signals.memory ? Bottleneck::compute : Bottleneck::memory;
}

// Its roof is the interconnect's, which only the model knows.
void judge_collective(Findings& findings, const RunKernel& kernel) {
  if (!kernel.is_predicted_collective() || findings.decision.settled_by != Question::missing ||
      mean_seconds(kernel) > kSlowestCollective * kernel.predicted->seconds)
    return;
  const bool is_large = kernel.predicted->limiter == Limiter::interconnect;
  findings.decision = {Question::model, is_large ? Bottleneck::memory : Bottleneck::latency};
  findings.limiter = is_large ? KernelLimiter::interconnect : KernelLimiter::short_kernel;
}

}  // namespace

std::optional<double> useful_shared(const Metrics& metrics) {
  if (!metrics[shared]) return std::nullopt;
  return metrics[shared].value_or(0) / (1 + metrics[bank_conflicts].value_or(0));
}

double filled_fraction(double waves) { return waves > 0 ? waves / std::ceil(waves) : 0; }

Findings examine(const RunKernel& kernel, const KernelContext& context) {
  const Hardware& hardware = context.hardware;
  const Metrics& metrics = kernel.counters.metrics;
  Findings findings{.signals = {.compute = counted_compute(kernel.counters),
                                .memory = counted_memory(kernel, context.thresholds),
                                .failed = kernel.counters.failed},
                    .roofline = place_on_roofline(kernel, context)};
  Signals& signals = findings.signals;
  findings.conflict = find_conflict(kernel, signals, findings.roofline, hardware);
  signals.in_conflict = !findings.conflict.empty();
  if (const auto& place = findings.roofline) {
    signals.from_roofline = !signals.compute && place->compute;
    if (!signals.compute) signals.compute = place->compute;
    if (!signals.memory) signals.memory = place->memory;
  }
  find_launches(findings, kernel, context);
  signals.modelled = modelled_verdict(kernel, findings, context.thresholds);
  findings.decision = classify(signals, context.thresholds);

  find_occupancy(findings, kernel, hardware);
  findings.busiest_pipe = find_pipe(metrics, findings, hardware);
  const auto stall =
      largest(metrics, {stall_memory, stall_shared, stall_barrier, stall_pipe, stall_operands});
  if (stall && metrics[*stall] >= kNotableStall) findings.main_stall = stall;
  findings.limiter = name_limiter(kernel, findings, hardware);
  judge_collective(findings, kernel);
  return findings;
}

}  // namespace rooftile
