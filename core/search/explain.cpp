#include "core/search/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace rooftile {
namespace {

// Gaps under this fraction of the time are not worth a cause.
constexpr double kTie = 0.001;

constexpr EnumArray<Limiter, std::string_view> kLimiterPhrases{{"the matrix units", "shared memory", "L2",
                                                                "DRAM", "latency", "register spills",
                                                                "idle SMs", "launch overhead"}};

// Two times, with as many digits as it takes to tell them apart.
std::string against(double own_s, double other_s) {
  const std::string own = format_duration(own_s);
  const std::string other = format_duration(other_s);
  if (own != other) return fmt::format("{} against {}", own, other);
  return fmt::format("{:.4g} µs against {:.4g} µs", own_s * 1e6, other_s * 1e6);
}

struct Cause {
  double Breakdown::* term;
  std::string_view better;  // Each continues "it ...".
  std::string_view worse;
};

constexpr Cause kWaves{&Breakdown::wave_loss_s, "leaves SMs idle for less time",
                       "leaves SMs idle for longer"};
constexpr Cause kMainLoop{&Breakdown::main_loop_s, "overlaps its loads and arithmetic better",
                          "overlaps its loads and arithmetic less well"};
constexpr Cause kCorrection{&Breakdown::correction_s, "is favoured by the learned correction",
                            "is less favoured by the learned correction"};
constexpr Cause kEpilogue{&Breakdown::epilogue_s, "spends less on starting blocks and writing C",
                          "spends more on starting blocks and writing C"};
constexpr Cause kLaunch{&Breakdown::launch_s, "needs no extra pass for split-K",
                        "needs an extra pass for split-K"};
constexpr Cause kSpills{&Breakdown::spills_s, "spills fewer registers", "spills more registers"};
constexpr std::array kResourceCauses{
    Cause{&Breakdown::matrix_s, "needs less time in the matrix units", "needs more time in the matrix units"},
    Cause{&Breakdown::shared_memory_s, "moves less through shared memory",
          "moves more through shared memory"},
    Cause{&Breakdown::l2_s, "loads less from L2", "loads more from L2"},
    Cause{&Breakdown::dram_s, "needs less time on DRAM", "needs more time on DRAM"},
    Cause{&Breakdown::latency_s, "waits less on loads and barriers", "waits more on loads and barriers"},
    kSpills};

// The resource that does most to lengthen the main loop, if one stands out.
Cause main_loop_cause(const Breakdown& fast, const Breakdown& slow) {
  const auto gap = [&](const Cause& cause) { return slow.*cause.term - fast.*cause.term; };
  // A resource matters as far as it comes near to binding. Waits and spills always add.
  const auto weight = [&](const Cause& resource) {
    const bool adds = resource.term == &Breakdown::latency_s || resource.term == &Breakdown::spills_s;
    return gap(resource) * (adds ? 1 : std::min(1.0, slow.*resource.term / slow.main_loop_s));
  };
  const Cause resource = *std::ranges::max_element(kResourceCauses, {}, weight);
  return weight(resource) > gap(kMainLoop) / 4 ? resource : kMainLoop;
}

// time = (work * idling + launch) * correction, where work is the main loop and the epilogue.
struct Factors {
  double idling;
  double physical_s;
  double correction;

  explicit Factors(const Breakdown& terms)
      : idling(1 + (terms.wave_loss_s / (terms.main_loop_s + terms.epilogue_s))),
        physical_s(terms.main_loop_s + terms.epilogue_s + terms.wave_loss_s + terms.launch_s),
        correction(1 + (terms.correction_s / physical_s)) {}
};

// The cause that does most to separate two configs. Idle SMs and the correction multiply the rest, so their
// own terms grow with any other cause; each is charged only for the change in its factor.
Cause main_cause(const ScoredConfig& faster, const ScoredConfig& slower) {
  const Breakdown& fast = faster.prediction.breakdown;
  const Breakdown& slow = slower.prediction.breakdown;
  const auto gap = [&](const Cause& cause) { return slow.*cause.term - fast.*cause.term; };
  const Factors from(fast);
  const Factors to(slow);
  const double idling = std::midpoint(from.idling, to.idling);
  const double work_s = std::midpoint(fast.main_loop_s + fast.epilogue_s, slow.main_loop_s + slow.epilogue_s);
  const std::array physical{
      std::pair(gap(kMainLoop) * idling, kMainLoop), std::pair(gap(kEpilogue) * idling, kEpilogue),
      std::pair((to.idling - from.idling) * work_s, kWaves), std::pair(gap(kLaunch), kLaunch)};
  const auto& [largest_s, largest] =
      *std::ranges::max_element(physical, {}, &std::pair<double, Cause>::first);
  const double correction_s = (to.correction - from.correction) *
                              std::midpoint(from.physical_s, to.physical_s) /
                              std::midpoint(from.correction, to.correction);

  // Spills lengthen both the main loop and the epilogue, and the correction has learned what more they cost.
  const bool only_slower_spills =
      slower.fit.spill_risk == SpillRisk::certain && faster.fit.spill_risk != SpillRisk::certain;
  const double spills_s = (gap(kSpills) * idling) + (only_slower_spills ? std::max(0.0, correction_s) : 0);
  if (only_slower_spills && gap(kSpills) > 0 && spills_s >= largest_s) return kSpills;
  if (correction_s > std::max(largest_s, to.physical_s - from.physical_s)) return kCorrection;
  return largest.term == kMainLoop.term ? main_loop_cause(fast, slow) : largest;
}

// "it loads less from L2 (88 µs against 131 µs)", from the side of `own`.
std::string give_cause(const ScoredConfig& subject, const ScoredConfig& rival, bool leads) {
  const Cause cause = leads ? main_cause(subject, rival) : main_cause(rival, subject);
  const Prediction& own = subject.prediction;
  const Prediction& other = rival.prediction;
  std::string figures = against(own.breakdown.*cause.term, other.breakdown.*cause.term);
  if (cause.term == kCorrection.term) {
    const auto percent = [](const Prediction& p) {
      return 100 * p.breakdown.correction_s / (p.seconds - p.breakdown.correction_s);
    };
    figures = fmt::format("{:+.1f}% against {:+.1f}%", percent(own), percent(other));
  } else if (cause.term == kWaves.term) {
    figures += fmt::format(", with {} on {} SMs", count_of(own.waves.blocks, "block"), own.waves.usable_sms);
  }
  return fmt::format("it {} ({})", leads ? cause.better : cause.worse, figures);
}

std::string margin_text(double ratio) {
  if (ratio >= 2) return fmt::format("{:.1f} times", ratio);
  return fmt::format("{:.{}f}%", 100 * (ratio - 1), ratio < 1.1 ? 1 : 0);
}

// What tells `other` from `own`: "the same tile with stages 4".
std::string contrast(const Config& own, const Config& other) {
  if (tile_text(own) != tile_text(other)) return tile_text(other);
  std::vector<std::string> differences;
  for (const Parameter parameter : all_of<Parameter>()) {
    const std::string value = parameter_text(other, parameter);
    if (value != parameter_text(own, parameter))
      differences.push_back(
          fmt::format("{} {}", name_of(parameter), value.empty() ? "left to its default" : value));
  }
  return "the same tile with " + join_choices(differences, "and");
}

}  // namespace

std::string answer_sentence(Family family, const ScoredConfig& best) {
  const std::string subject = family == Family::library ? "A tuned library"
                                                        : fmt::format("{} at {}", tile_text(best.config),
                                                                      count_of(best.config.stages, "stage"));
  const bool split = family != Family::library && best.config.split_k > 1;
  return fmt::format("{}{}: about {}, limited by {}", subject,
                     split ? fmt::format(", split-K {}", best.config.split_k) : "",
                     format_duration(best.prediction.seconds), kLimiterPhrases[best.prediction.limiter]);
}

std::string needs_of(Family family, const Config& config) {
  return family == Family::triton && config.split_k > 1 ? "a kernel that supports split-K" : "";
}

SplitKGain describe_split_k_gain(std::string_view subject, double plain_s, double split_s) {
  return {.speedup = plain_s / split_s,
          .text = fmt::format("With split-K, {} would take about {}: {:.2f} times as fast.", subject,
                              format_duration(split_s), plain_s / split_s)};
}

std::string split_k_note(const SplitKGain& gain) {
  return gain.text + " If your kernel can split K, add --split-k.";
}

std::string why_it_leads(const ScoredConfig& faster, const ScoredConfig& runner_up) {
  const double ratio = runner_up.prediction.seconds / faster.prediction.seconds;
  const std::string other = contrast(faster.config, runner_up.config);
  if (ratio < 1 + kTie)
    return fmt::format("It ties with the runner-up, {}: the model sees under 0.1% between them.", other);
  return fmt::format("It beats the runner-up, {}, by {} because {}.", other, margin_text(ratio),
                     give_cause(faster, runner_up, true));
}

std::string why_it_trails(const ScoredConfig& slower, const ScoredConfig& best) {
  const double ratio = slower.prediction.seconds / best.prediction.seconds;
  if (ratio < 1 / (1 + kTie)) {
    return fmt::format("It would beat the best candidate by {} because {}.", margin_text(1 / ratio),
                       give_cause(slower, best, true));
  }
  if (ratio < 1 + kTie) return "It ties with the best: the model sees under 0.1% between them.";
  return fmt::format("It is {} slower than the best because {}.", margin_text(ratio),
                     give_cause(slower, best, false));
}

}  // namespace rooftile
