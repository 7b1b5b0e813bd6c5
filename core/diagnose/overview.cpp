#include "core/diagnose/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/diagnose/features.hpp"
#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/unfused_attention.hpp"
#include "core/diagnose/wording.hpp"

namespace rooftile {
namespace {

// Idle time under this share of a run is not worth a sentence.
constexpr double kNotableIdle = 0.1;

// Unfused attention that takes this share of the kernel time comes before any one kernel.
constexpr double kLeadingUnfused = 0.25;

// A kernel with this share of the time is worth knowing the shape of.
constexpr double kNotableShapeless = 0.02;

constexpr std::string_view kConfigOffer =
    "If this is a language model, give its config.json with the trace: each kernel then gets its shape, its "
    "verdict and its predicted time.";

bool waits_for_launches(const GpuDiagnosis& gpu, const Diagnosis& diagnosis) {
  return gpu.tally.calls >= diagnosis.thresholds.many_launches && gpu.run.waiting_s() > gpu.kernel_s;
}

// A graph would not help it: it has one, or it waits between its steps and not between its launches.
bool waits_for_host(const GpuDiagnosis& gpu) {
  return 2 * gpu.run.graph_calls > gpu.tally.calls || gpu.run.host_s() > gpu.run.gaps_s;
}

double unfused_share(const Diagnosis& diagnosis) {
  return diagnosis.kernel_s ? diagnosis.tally.unfused_s / *diagnosis.kernel_s : 0;
}

bool fusing_comes_first(const Diagnosis& diagnosis) {
  const KernelDiagnosis& kernel = diagnosis.kernels.front();
  return !waits_for_launches(diagnosis.gpus[kernel.all.gpu], diagnosis) &&
         (unfused_share(diagnosis) >= kLeadingUnfused || is_unfused_attention(kernel.all));
}

std::string how_to_cut_waiting(const GpuDiagnosis& gpu) {
  if (!waits_for_host(gpu)) return how_to_replay_launches(gpu.hardware);
  return "Have the host prepare each step while the GPU runs the one before, and give each step more work.";
}

std::string split_by_verdict(const Diagnosis& diagnosis) {
  const KernelTally& tally = diagnosis.tally;
  const auto& weights = diagnosis.kernel_s ? tally.seconds : tally.launches;
  const double whole = diagnosis.kernel_s.value_or(static_cast<double>(tally.calls));
  auto verdicts = all_of<Bottleneck>();
  std::ranges::stable_sort(verdicts, std::greater{}, [&](Bottleneck verdict) { return weights[verdict]; });
  std::vector<std::string> parts;
  for (const Bottleneck verdict : verdicts) {
    if (weights[verdict] <= 0) continue;
    parts.push_back(fmt::format("{} is {}", percent_of(weights[verdict] / whole), verdict_text(verdict)));
  }
  double unlisted_s = 0;
  for (const GpuDiagnosis& gpu : diagnosis.gpus) unlisted_s += gpu.run.unlisted_s;
  if (unlisted_s > 0) {
    parts.push_back(
        fmt::format("{} is in kernels that the summary does not list", percent_of(unlisted_s / whole)));
  } else if (parts.size() < 2) {
    return {};
  }
  return fmt::format(" By {}, {}.", diagnosis.kernel_s ? "time" : "count", join_choices(parts, "and"));
}

std::string unfused_text(const Diagnosis& diagnosis) {
  if (unfused_share(diagnosis) <= 0) return {};
  const bool is_traced =
      std::ranges::any_of(diagnosis.gpus, [](const auto& gpu) { return gpu.run.span_s > 0; });
  return fmt::format(
      " A batched product, a softmax and a batched product take {} of kernel time, and {} unfused "
      "attention.{}",
      percent_of(unfused_share(diagnosis)), is_traced ? "are" : "by their counts of calls look like",
      fusing_comes_first(diagnosis) ? "" : fmt::format(" {}", kHowToFuseAttention));
}

// `subject` is "the GPU", or which one.
std::string steps_text(const StepSummary& steps, std::string_view subject) {
  std::string found =
      fmt::format("Its launches repeat {} times, and the median round takes", with_commas(steps.count));
  if (steps.source != StepSource::period) {
    found = fmt::format("Its {} mark {}, {} takes",
                        steps.source == StepSource::graphs ? "graph launches" : "annotations",
                        count_of(steps.count, "step"), steps.count == 1 ? "which" : "and the median one");
  }
  return fmt::format(" {} {}; {} is idle for {} of that{}.", found, format_duration(steps.seconds()), subject,
                     percent_of(steps.seconds() > 0 ? steps.idle_s() / steps.seconds() : 0),
                     steps.host_s > 0 ? fmt::format(", with {} in waits of over a millisecond",
                                                    format_duration(steps.host_s))
                                      : "");
}

std::string pauses_text(const RunGpu& run) {
  if (run.set_apart_s() <= kPauseS) return {};
  const bool is_one = run.pauses == 1;
  return fmt::format(" {} set apart. Start-up, compiling, loading data and the profiler cause such pauses.",
                     is_one ? fmt::format("One pause of {} is", format_duration(run.set_apart_s()))
                            : fmt::format("Pauses of over a millisecond, {} in all, are",
                                          format_duration(run.set_apart_s())));
}

// Of the GPU that waits most.
std::string timeline_text(const Diagnosis& diagnosis) {
  const auto idle_share = [](const GpuDiagnosis& gpu) {
    return gpu.run_s > 0 ? gpu.run.waiting_s() / gpu.run_s : 0;
  };
  const auto idlest = std::ranges::max_element(diagnosis.gpus, {}, idle_share);
  if (idlest == diagnosis.gpus.end()) return {};
  const RunGpu& run = idlest->run;
  const auto index = static_cast<std::size_t>(idlest - diagnosis.gpus.begin());
  const std::string subject = diagnosis.gpus.size() > 1 ? gpu_label(diagnosis, index) : "the GPU";
  std::string text;
  if (run.steps) {
    text = steps_text(*run.steps, subject);
  } else if (idle_share(*idlest) >= kNotableIdle) {
    text = fmt::format(" Between launches, {} stood idle for {} of {}.", subject,
                       percent_of(idle_share(*idlest)), format_duration(idlest->run_s));
  }
  text += pauses_text(run);
  if (run.graph_calls > 0) {
    text += fmt::format(" A graph replayed {} of {}{}.", with_commas(run.graph_calls),
                        launches_text(idlest->tally.calls), diagnosis.gpus.size() > 1 ? " there" : "");
  }
  if (idle_share(*idlest) >= kNotableIdle && run.waiting_s() < idlest->run_s) {
    text += fmt::format(
        " Without the gaps between launches, which profiling itself widens, the run would be up "
        "to {} as fast.",
        times_text(1 / (1 - idle_share(*idlest))));
  }
  // For the first kernel's GPU, that is the report's first step.
  const bool needs_advice =
      waits_for_launches(*idlest, diagnosis) && index != diagnosis.kernels.front().all.gpu;
  return needs_advice ? text + " " + how_to_cut_waiting(*idlest) : text;
}

// A trace with attention, whose products have no shapes.
bool wants_config(const Diagnosis& diagnosis) {
  const auto is_matched = [](const KernelDiagnosis& kernel) { return kernel.all.match.has_value(); };
  const auto lacks_shape = [&](const KernelDiagnosis& kernel) {
    return diagnosis.gpus[kernel.all.gpu].run.span_s > 0 && kernel.all.type.multiplies() &&
           !kernel.all.has_shape() && kernel.verdict() == Bottleneck::unknown &&
           kernel.share >= kNotableShapeless;
  };
  return !diagnosis.config.is_given && diagnosis.tally.kind_launches[KernelKind::attention] >= 2 &&
         std::ranges::none_of(diagnosis.kernels, is_matched) &&
         std::ranges::any_of(diagnosis.kernels, lacks_shape);
}

}  // namespace

std::string write_verdict(const KernelDiagnosis& kernel, const Hardware& hardware) {
  const Findings& findings = kernel.findings;
  if (findings.signals.failed) return "unknown, because the profiling run failed";
  if (findings.limiter == KernelLimiter::unknown) {
    return fmt::format("{}, with {}", name_of(kernel.verdict()), limiter_text(findings, hardware));
  }
  if (findings.limiter == KernelLimiter::short_kernel && findings.decision.settled_by == Question::launches)
    return "probably latency-bound, going by its short time alone";
  return fmt::format("{}, limited by {}", verdict_text(kernel.verdict()), limiter_text(findings, hardware));
}

std::string write_answer(const Diagnosis& diagnosis) {
  if (diagnosis.kernels.empty()) return "No kernel was measured, so there is no diagnosis";
  const KernelDiagnosis& kernel = diagnosis.kernels.front();
  const GpuDiagnosis& gpu = diagnosis.gpus[kernel.all.gpu];
  if (waits_for_launches(gpu, diagnosis)) {
    return fmt::format("Cut {} first: the GPU waits {} between launches, and works for {}",
                       waits_for_host(gpu) ? "the host's time" : "launch overhead",
                       format_duration(gpu.run.waiting_s()), format_duration(gpu.kernel_s));
  }
  if (fusing_comes_first(diagnosis)) {
    return fmt::format(
        "Fuse the attention first ({} of kernel time): it runs as two batched products and a softmax, and "
        "not as SDPA or FlashAttention",
        percent_of(unfused_share(diagnosis)));
  }
  const std::string name = kernel_title(kernel.all);
  const std::string verdict = write_verdict(kernel, gpu.hardware);
  if (diagnosis.tally.kernels == 1 && gpu.run.unlisted_s == 0) {
    const bool unknown = kernel.verdict() == Bottleneck::unknown;
    return fmt::format("{}{} is {}", unknown ? "The bottleneck of " : "",
                       is_unnamed(kernel.all.name) && !unknown ? capitalised(name) : name, verdict);
  }
  const std::string share =
      kernel.share ? fmt::format(" ({} of kernel time)", percent_of(*kernel.share)) : "";
  if (kernel.findings.limiter == KernelLimiter::unknown) {
    return fmt::format("Profile {} first{}: its bottleneck is {}", name, share, verdict);
  }
  if (kernel.all.match && kernel.all.predicted && kernel.parts.size() == 1 && kernel.headroom > 0) {
    return fmt::format("Work on {} first{}: {} takes {} against a predicted {}, and is {}",
                       kernel.all.match->operation, share, short_kernel_name(kernel.all.name),
                       format_duration(mean_seconds(kernel.all).value_or(0)),
                       format_duration(kernel.all.predicted->seconds), verdict);
  }
  const bool is_guess = kernel.findings.limiter == KernelLimiter::short_kernel && !kernel.headroom;
  return fmt::format("{} {} first{}: it is {}", is_guess ? "Look at" : "Work on", name, share, verdict);
}

std::string write_first_step(const Diagnosis& diagnosis, const Advice& advice) {
  const GpuDiagnosis& gpu = diagnosis.gpus[diagnosis.kernels.front().all.gpu];
  if (waits_for_launches(gpu, diagnosis))
    return how_to_cut_waiting(gpu) + (wants_config(diagnosis) ? fmt::format(" {}", kConfigOffer) : "");
  if (fusing_comes_first(diagnosis)) return std::string(kHowToFuseAttention);
  if (wants_config(diagnosis)) return std::string(kConfigOffer);
  if (!advice.prefer_first.empty()) return advice.prefer_first.front();
  return advice.consider.empty() ? "" : advice.consider.front();
}

std::string write_kinds(const Diagnosis& diagnosis) {
  if (!diagnosis.kernel_s || diagnosis.tally.kernels < 2) return {};
  std::vector<std::string> parts;
  double unlisted = 1;
  for (const KindShare& kind : kind_shares(diagnosis)) {
    parts.push_back(fmt::format("{} {}", percent_of(*kind.share), name_of(kind.kind)));
    unlisted -= *kind.share;
  }
  constexpr double kLeastShown = 0.001;
  if (unlisted >= kLeastShown) parts.push_back(percent_of(unlisted) + " not listed");
  return fmt::format("Kernel time by kind: {}.", join_choices(parts, "and"));
}

std::string write_summary(const Diagnosis& diagnosis) {
  if (diagnosis.kernels.empty())
    return "The file holds no launches. Check that the profiled program ran a kernel.";
  const KernelTally& tally = diagnosis.tally;
  const std::string where = diagnosis.gpus.size() == 1 ? diagnosis.gpus[0].hardware.label
                                                       : count_of(std::ssize(diagnosis.gpus), "GPU");
  const std::string verdict = diagnosis.verdict == Bottleneck::unknown
                                  ? "The run's bottleneck is unknown"
                                  : fmt::format("The run is {}", verdict_text(diagnosis.verdict));
  return fmt::format("{}: {} of {} on {}{}, {}.{}{}{}", verdict, launches_text(tally.calls),
                     count_of(tally.kernels, "kernel"), diagnosis.gpus.size() == 1 ? "one " : "", where,
                     diagnosis.kernel_s ? "with " + format_duration(*diagnosis.kernel_s) + " of kernel time"
                                        : "without times",
                     split_by_verdict(diagnosis), timeline_text(diagnosis), unfused_text(diagnosis));
}

std::string write_gain(const KernelDiagnosis& kernel) {
  if (!kernel.speedup) return {};
  const bool is_predicted =
      (kernel.all.predicted && kernel.findings.signals.from_roofline) || kernel.all.is_predicted_collective();
  if (is_predicted && kernel.headroom <= 0) return "It already runs as fast as is predicted.";
  return fmt::format("{} it would save {}, and the run would be {} as fast.",
                     is_predicted ? "At the predicted time" : "At its roof, the most to hope for,",
                     format_duration(*kernel.saving_s()), times_text(*kernel.speedup));
}

}  // namespace rooftile
