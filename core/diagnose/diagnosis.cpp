#include "core/diagnose/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/base/strings.hpp"
#include "core/diagnose/capture_builder.hpp"
#include "core/diagnose/impossible_figures.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/overview.hpp"
#include "core/diagnose/predicted_times.hpp"

namespace rooftile {
namespace {

// No kernel is much shorter than this, however little it does.
constexpr double kShortestKernelS = 1.5e-6;
// Keeps Amdahl's law finite for a kernel whose counters are all zero.
constexpr double kMostHeadroom = 0.99;

double sum_of(const EnumArray<Bottleneck, double>& amounts) {
  return std::accumulate(amounts.slots.begin(), amounts.slots.end(), 0.0);
}

// Without times, launches are all there is to weigh by.
auto weight_of(const KernelRecord& record) {
  return std::tuple(record.total_s.value_or(0), record.printed_share.value_or(0), record.calls);
}

std::int64_t short_calls_of(const KernelRecord& record, const FlowchartThresholds& thresholds) {
  const auto mean_s = mean_seconds(record);
  return mean_s > 0 && mean_s < thresholds.short_kernel_s ? record.calls : 0;
}

Result<void> apply_shape(ProfiledRun& run, const DiagnoseOptions& options) {
  if (!options.gemm || run.kernels.empty()) return {};
  const auto likelihood = [](const RunKernel& kernel) {
    return std::tuple(classify_kernel(kernel.name).job == KernelJob::gemm, weight_of(kernel));
  };
  const RunKernel likeliest = *std::ranges::max_element(run.kernels, {}, likelihood);
  bool found = false;
  for (RunKernel& kernel : run.kernels) {
    const bool meant = options.gemm_kernel.empty()
                           ? kernel.name == likeliest.name && kernel.geometry == likeliest.geometry
                           : kernel.name.find(options.gemm_kernel) != std::string::npos;
    if (meant) std::tie(kernel.gemm, kernel.attention) = KernelShape(options.gemm, std::nullopt);
    found = found || meant;
  }
  if (!found) {
    return fail(ErrorCode::bad_input, "kernel",
                fmt::format("No kernel's name holds \"{}\". Give part of a name, such as {}.",
                            options.gemm_kernel, kernel_filter(likeliest.name)));
  }
  const auto is_another = [&](const RunKernel& kernel) { return kernel.name != likeliest.name; };
  if (options.gemm_kernel.empty() && std::ranges::any_of(run.kernels, is_another)) {
    run.warnings.push_back(
        fmt::format("The shape is taken to be that of {}. Name the kernel if it is another's.",
                    short_kernel_name(likeliest.name)));
  }
  return {};
}

std::optional<double> headroom_of(const RunKernel& kernel, const Findings& findings) {
  const Signals& signals = findings.signals;
  // With one side missing, the other may be at its roof, unless this one is.
  const bool is_known = (signals.compute && signals.memory) || findings.decision.settled_by == Question::high;
  const bool is_modelled = findings.decision.settled_by == Question::model;
  if (signals.failed || signals.in_conflict || !(is_known || is_modelled)) return std::nullopt;
  const double mean_s = mean_seconds(kernel).value_or(0);
  if (kernel.predicted && (signals.from_roofline || is_modelled) && mean_s > 0)
    return std::max(0.0, 1 - kernel.predicted->seconds / mean_s);
  const double busiest = std::max(findings.attained_compute().value_or(0), signals.memory.value_or(0));
  const double to_the_roof = std::clamp(1 - busiest, 0.0, kMostHeadroom);
  return mean_s > 0 ? std::clamp(1 - kShortestKernelS / mean_s, 0.0, to_the_roof) : to_the_roof;
}

// `members` have one name, geometry and verdict.
KernelDiagnosis diagnose_group(const std::vector<const RunKernel*>& members, Bottleneck verdict,
                               const KernelContext& context) {
  std::map<std::pair<KernelShape, std::optional<LayerMatch>>, RunKernel> by_shape;
  for (const RunKernel* member : members) {
    const auto [entry, is_new] = by_shape.try_emplace({member->shape(), member->match}, *member);
    if (!is_new) absorb(entry->second, *member);
  }
  KernelDiagnosis kernel;
  for (auto& [shape, part] : by_shape) kernel.parts.push_back(std::move(part));
  std::ranges::stable_sort(kernel.parts, std::greater{}, weight_of);

  double saving_s = 0;
  for (RunKernel& part : kernel.parts) {
    Findings findings = examine(part, context);
    // The mean of launches that reached one verdict by different paths can miss it; the longest then speaks.
    if (findings.decision.verdict != verdict) {
      const RunKernel& longest = **std::ranges::max_element(members, {}, [&](const RunKernel* member) {
        return std::tuple(member->shape() == part.shape(), weight_of(*member));
      });
      part.counters = longest.counters;
      findings = examine(longest, context);
    }
    const auto headroom = headroom_of(part, findings);
    saving_s += headroom.value_or(0) * part.total_s.value_or(0);
    if (&part != kernel.parts.data()) {
      absorb(kernel.all, part);
      continue;
    }
    kernel.all = part;
    kernel.findings = std::move(findings);
    kernel.headroom = headroom;
  }
  if (kernel.headroom && kernel.parts.size() > 1 && kernel.all.total_s > 0)
    kernel.headroom = saving_s / kernel.all.total_s.value_or(1);
  return kernel;
}

std::vector<KernelDiagnosis> diagnose_kernels(ProfiledRun& run, const std::vector<GpuDiagnosis>& gpus,
                                              const DiagnoseOptions& options) {
  std::vector<KernelContext> context;
  context.reserve(gpus.size());
  for (const GpuDiagnosis& gpu : gpus) {
    context.push_back({gpu.hardware, options.thresholds, gpu.run.omitted.short_calls, options.dtype});
  }
  KernelClassifier classifier;
  std::vector<std::int64_t> calls(gpus.size());
  for (RunKernel& kernel : run.kernels) {
    if (kernel.type.job == KernelJob::other) kernel.type = classifier(kernel);
    context[kernel.gpu].short_calls += short_calls_of(kernel, options.thresholds);
    calls[kernel.gpu] += kernel.calls;
  }
  for (std::size_t i = 0; i < gpus.size(); ++i)
    context[i].replays_graphs = 2 * gpus[i].run.graph_calls > calls[i] + gpus[i].run.omitted.calls;
  if (options.model != nullptr) predict_times(run.kernels, context, *options.model);
  std::map<std::tuple<std::size_t, std::string_view, Geometry, Bottleneck, std::optional<LayerMatch>>,
           std::vector<const RunKernel*>>
      groups;
  for (const RunKernel& kernel : run.kernels) {
    const Bottleneck verdict = examine(kernel, context[kernel.gpu]).decision.verdict;
    const auto& match = kernel.match;
    const auto operation = match ? std::optional<LayerMatch>({.operation = match->operation,
                                                              .helps = match->helps,
                                                              .doubt = match->doubt,
                                                              .in_prefill = match->in_prefill})
                                 : std::nullopt;
    groups[{kernel.gpu, kernel.name, kernel.geometry, verdict, operation}].push_back(&kernel);
  }
  std::vector<KernelDiagnosis> kernels;
  kernels.reserve(groups.size());
  for (const auto& [key, members] : groups) {
    kernels.push_back(diagnose_group(members, std::get<Bottleneck>(key), context[members[0]->gpu]));
  }
  return kernels;
}

// The verdict of most of the diagnosed time, if most of the time is diagnosed. Waiting for launches is
// latency.
Bottleneck overall_verdict(std::span<const GpuDiagnosis> gpus, const FlowchartThresholds& thresholds) {
  EnumArray<Bottleneck, double> seconds;
  EnumArray<Bottleneck, double> launches;
  for (const GpuDiagnosis& gpu : gpus) {
    for (const Bottleneck verdict : all_of<Bottleneck>()) {
      seconds[verdict] += gpu.tally.seconds[verdict];
      launches[verdict] += gpu.tally.launches[verdict];
    }
    seconds[Bottleneck::unknown] += gpu.run.unlisted_s;
    if (gpu.tally.calls >= thresholds.many_launches) seconds[Bottleneck::latency] += gpu.run.waiting_s();
  }
  const auto& weights = sum_of(seconds) > 0 ? seconds : launches;
  const double diagnosed = sum_of(weights) - weights[Bottleneck::unknown];
  if (diagnosed <= weights[Bottleneck::unknown]) return Bottleneck::unknown;
  for (const Bottleneck verdict : {Bottleneck::memory, Bottleneck::compute, Bottleneck::latency}) {
    if (weights[verdict] > diagnosed / 2) return verdict;
  }
  return Bottleneck::mixed;
}

double amdahl(double saved_s, double run_s) { return 1 / (1 - std::min(saved_s / run_s, kMostHeadroom)); }

void add_up(Diagnosis& diagnosis) {
  for (const KernelDiagnosis& kernel : diagnosis.kernels) {
    add_to_tally(diagnosis.gpus[kernel.all.gpu].tally, kernel, diagnosis.thresholds);
  }
  KernelTally& all = diagnosis.tally;
  double kernel_s = 0;
  for (GpuDiagnosis& gpu : diagnosis.gpus) {
    gpu.kernel_s = sum_of(gpu.tally.seconds) + gpu.run.unlisted_s;
    gpu.run_s = std::max(gpu.kernel_s, gpu.run.span_s - gpu.run.set_apart_s());
    gpu.verdict = overall_verdict({&gpu, 1}, diagnosis.thresholds);
    kernel_s += gpu.kernel_s;
    all.kernels += gpu.tally.kernels;
    all.calls += gpu.tally.calls;
    all.short_calls += gpu.tally.short_calls;
    for (const Bottleneck verdict : all_of<Bottleneck>()) {
      all.seconds[verdict] += gpu.tally.seconds[verdict];
      all.launches[verdict] += gpu.tally.launches[verdict];
    }
    for (const KernelKind kind : all_of<KernelKind>()) {
      all.kind_seconds[kind] += gpu.tally.kind_seconds[kind];
      all.kind_launches[kind] += gpu.tally.kind_launches[kind];
    }
    all.unfused_s += gpu.tally.unfused_s;
  }
  if (kernel_s > 0) diagnosis.kernel_s = kernel_s;
  diagnosis.verdict = overall_verdict(diagnosis.gpus, diagnosis.thresholds);
}

void prioritise(Diagnosis& diagnosis) {
  for (KernelDiagnosis& kernel : diagnosis.kernels) {
    const RunKernel& all = kernel.all;
    kernel.share = all.printed_share;
    if (!all.total_s || !diagnosis.kernel_s) continue;
    if (!kernel.share) kernel.share = *all.total_s / *diagnosis.kernel_s;
    if (const double run_s = diagnosis.gpus[all.gpu].run_s; run_s > 0 && kernel.headroom)
      kernel.speedup = amdahl(*kernel.saving_s(), run_s);
  }
  std::ranges::stable_sort(diagnosis.kernels, std::greater{}, [](const KernelDiagnosis& kernel) {
    const double weight =
        kernel.all.total_s ? 0 : kernel.share.value_or(static_cast<double>(kernel.all.calls));
    // A kernel of unknown headroom could save at most its own time.
    const double most = kernel.headroom.value_or(1);
    return std::tuple(kernel.all.total_s.value_or(0) * most, kernel.all.total_s,
                      kernel.verdict() != Bottleneck::unknown, weight * most);
  });
}

std::vector<PlanStep> plan_of(const Diagnosis& diagnosis) {
  std::vector<PlanStep> plan;
  if (diagnosis.kernels.empty() || !diagnosis.kernels[0].all.total_s) return plan;
  const std::size_t index = diagnosis.kernels[0].all.gpu;
  const GpuDiagnosis& gpu = diagnosis.gpus[index];
  if (gpu.run_s <= 0) return plan;
  constexpr std::int64_t kMostSteps = 10;
  std::int64_t count = 0;
  double total_s = 0;
  double saved_s = 0;
  bool is_known = true;
  for (const KernelDiagnosis& kernel : diagnosis.kernels) {
    if (kernel.all.gpu != index) continue;
    total_s += kernel.all.total_s.value_or(0);
    saved_s += kernel.saving_s().value_or(0);
    is_known = is_known && kernel.headroom;
    ++count;
    if (count == 1 || count == 3 || count == 5 || count == std::min(kMostSteps, gpu.tally.kernels)) {
      plan.push_back({.kernels = count,
                      .share = total_s / gpu.run_s,
                      .speedup = is_known ? std::optional(amdahl(saved_s, gpu.run_s)) : std::nullopt,
                      .speedup_if_doubled = amdahl(total_s / 2, gpu.run_s)});
    }
    if (count == kMostSteps) break;
  }
  return plan;
}

}  // namespace

void add_to_tally(KernelTally& tally, const KernelDiagnosis& kernel, const FlowchartThresholds& thresholds) {
  ++tally.kernels;
  tally.calls += kernel.all.calls;
  for (const RunKernel& part : kernel.parts) tally.short_calls += short_calls_of(part, thresholds);
  tally.seconds[kernel.verdict()] += kernel.all.total_s.value_or(0);
  tally.launches[kernel.verdict()] += static_cast<double>(kernel.all.calls);
  tally.kind_seconds[kernel.all.kind()] += kernel.all.total_s.value_or(0);
  tally.kind_launches[kernel.all.kind()] += static_cast<double>(kernel.all.calls);
  tally.unfused_s += kernel.all.unfused_s;
}

std::vector<KindShare> kind_shares(const Diagnosis& diagnosis) {
  const KernelTally& tally = diagnosis.tally;
  std::vector<KindShare> shares;
  for (const KernelKind kind : all_of<KernelKind>()) {
    if (tally.kind_launches[kind] <= 0) continue;
    KindShare& share = shares.emplace_back(
        KindShare{.kind = kind, .calls = std::llround(std::min(tally.kind_launches[kind], 0x1p62))});
    if (!diagnosis.kernel_s) continue;
    share.seconds = tally.kind_seconds[kind];
    share.share = tally.kind_seconds[kind] / *diagnosis.kernel_s;
  }
  std::ranges::stable_sort(shares, std::greater{},
                           [](const KindShare& share) { return std::pair(share.seconds, share.calls); });
  return shares;
}

std::string gpu_label(const Diagnosis& diagnosis, std::size_t gpu) {
  const GpuDiagnosis& one = diagnosis.gpus[gpu];
  const std::string& key = one.run.captured.key;
  if (diagnosis.gpus.size() == 1 || key.empty()) return one.hardware.label;
  return fmt::format("{}{} ({})", is_digit(key[0]) ? "GPU " : "", key, one.hardware.label);
}

Result<Diagnosis> diagnose(ProfiledRun run, const DiagnoseOptions& options) {
  drop_impossible_figures(run);
  if (const auto applied = apply_shape(run, options); !applied) return fail(applied.error());
  Diagnosis diagnosis{.formats = run.formats,
                      .thresholds = options.thresholds,
                      .warnings = run.warnings,
                      .match_notes = run.match_notes,
                      .config = run.config};
  const bool from_profiler = std::ranges::any_of(
      run.kernels, [](const RunKernel& kernel) { return kernel.profiler != Profiler::metrics; });
  for (const RunGpu& gpu : run.gpus) {
    auto hardware =
        identify_hardware(gpu.captured, from_profiler, options.catalogue, options.device, diagnosis.warnings);
    if (!hardware) return fail(hardware.error());
    diagnosis.gpus.push_back({.run = gpu, .hardware = *std::move(hardware), .tally = gpu.omitted});
  }
  diagnosis.warnings.erase(std::ranges::unique(diagnosis.warnings).begin(), diagnosis.warnings.end());
  diagnosis.kernels = diagnose_kernels(run, diagnosis.gpus, options);
  add_up(diagnosis);
  prioritise(diagnosis);
  diagnosis.plan = plan_of(diagnosis);
  diagnosis.answer = write_answer(diagnosis);
  diagnosis.summary = write_summary(diagnosis);
  return diagnosis;
}

}  // namespace rooftile
