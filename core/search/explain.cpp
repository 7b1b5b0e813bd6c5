#include "core/search/explain.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/base/text.hpp"
#include "core/ops/gemm/families/deepgemm.hpp"

namespace rooftile {
namespace {

std::string_view limiter_phrase(const ScoredConfig& scored) {
  switch (scored.prediction.limiter) {
    case Limiter::matrix:
      return scored.fit.math_unit == MathUnit::vector ? "the vector units" : "the matrix units";
    case Limiter::shared_memory:
      return "shared memory";
    case Limiter::l2:
      return "L2";
    case Limiter::dram:
      return "DRAM";
    case Limiter::latency:
      return "latency";
    case Limiter::spills:
      return "register spills";
    case Limiter::waves:
      return "idle SMs";
    case Limiter::interconnect:
      return "the interconnect";
    case Limiter::launch:
      break;
  }
  return "launch overhead";
}

// Two times, with as many digits as it takes to tell them apart.
std::string against(double own_s, double other_s) {
  const std::string own = format_duration(own_s);
  const std::string other = format_duration(other_s);
  if (own != other) return concatenate({own, " against ", other});
  return fmt::format("{:.4g} µs against {:.4g} µs", own_s * 1e6, other_s * 1e6);
}

// Each continues "it ...".
struct CausePhrases {
  std::string_view better;
  std::string_view worse;
};

constexpr EnumArray<Cause, CausePhrases> kCausePhrases{{{
    {"needs less time to multiply", "needs more time to multiply"},
    {"moves less through shared memory", "moves more through shared memory"},
    {"loads less from L2", "loads more from L2"},
    {"needs less time on DRAM", "needs more time on DRAM"},
    {"waits less on loads and barriers", "waits more on loads and barriers"},
    {"spills fewer registers", "spills more registers"},
    {"overlaps its loads and arithmetic better", "overlaps its loads and arithmetic less well"},
    {"spends less on starting blocks and writing C", "spends more on starting blocks and writing C"},
    {"leaves SMs idle for less time", "leaves SMs idle for longer"},
    {"is favoured by the learned correction", "is less favoured by the learned correction"},
    {"is nearer to the kinds of config that were seen to be fast",
     "is of a kind that was never seen to be fast"},
}}};

// "it loads less from L2 (88 µs against 131 µs)"
std::string cause_text(Cause cause, const Gap& gap, const Prediction& own, const Prediction& rival) {
  std::string figures;
  if (cause == Cause::correction) {
    figures = fmt::format("{:+.1f}% against {:+.1f}%", 100 * gap.own_s / (own.seconds - gap.own_s),
                          100 * gap.rival_s / (rival.seconds - gap.rival_s));
  } else if (cause == Cause::untimed_penalty) {
    figures = fmt::format("a penalty of {:.0f}% against {:.0f}%", 100 * own.basis.untimed_penalty,
                          100 * rival.basis.untimed_penalty);
  } else if (cause == Cause::waves) {
    const auto share = [](const Prediction& p) {
      return 100 * p.breakdown.wave_loss_s / (p.seconds - p.breakdown.correction_s);
    };
    figures = fmt::format("{:.1f}% of its time against {:.1f}%, with {} on {} SMs", share(own), share(rival),
                          count_of(own.waves.blocks, "block"), own.waves.usable_sms);
  } else {
    figures = against(gap.own_s, gap.rival_s);
  }
  const CausePhrases& phrases = kCausePhrases[cause];
  return concatenate({"it ", gap.ratio < 1 ? phrases.better : phrases.worse, " (", figures, ")"});
}

std::string margin_text(double ratio) {
  if (ratio >= 2) return fixed_point(ratio, 1) + " times";
  return fixed_point(100 * (ratio - 1), ratio < 1.1 ? 1 : 0) + '%';
}

// What tells `other` from `own`: "the same tile with stages 4".
std::string contrast(const Config& own, const Config& other) {
  if (own.block_m != other.block_m || own.block_n != other.block_n || own.block_k != other.block_k)
    return tile_text(other);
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
  std::string subject = "A tuned library";
  if (const auto config = known_config(family, best.config)) {
    subject = fmt::format("{} at {}", tile_text(*config), count_of(config->stages, "stage"));
    if (config->split_k > 1) subject += fmt::format(", split-K {}", config->split_k);
  }
  return fmt::format("{}: about {}, limited by {}", subject, format_duration(best.prediction.seconds),
                     limiter_phrase(best));
}

std::string needs_of(Family family, const Problem& problem, const Config& config) {
  if (family == Family::deepgemm && problem.groups > 1 && config.block_m != deepgemm::kGroupRows) {
    return fmt::format("each expert's rows padded to {0}, with `set_mk_alignment_for_contiguous_layout({0})`",
                       config.block_m);
  }
  return family == Family::triton && config.split_k > 1 ? "a kernel that supports split-K" : "";
}

std::string heuristic_pick_text(const Ranking& ranking) {
  const std::optional<RankedConfig>& pick = ranking.heuristic_pick;
  if (!pick) return "";
  if (ranking.configs.front().is_heuristic_pick) return "DeepGEMM itself would launch this config.";
  return fmt::format("DeepGEMM itself would launch {}, which takes about {}.", config_text(pick->config),
                     format_duration(pick->prediction.seconds));
}

SplitKGain describe_split_k_gain(std::string_view subject, double plain_s, double split_s) {
  return {.speedup = plain_s / split_s,
          .text = fmt::format("With split-K, {} would take about {}: {:.2f} times as fast.", subject,
                              format_duration(split_s), plain_s / split_s)};
}

std::string split_k_note(const SplitKGain& gain) {
  return gain.text + " If your kernel can split K, add --split-k.";
}

std::string why_it_leads(const Gap& gap, const ScoredConfig& best, const ScoredConfig& runner_up) {
  const std::string other = contrast(best.config, runner_up.config);
  if (!gap.cause)
    return fmt::format("It ties with the runner-up, {}: the model sees under 0.1% between them.", other);
  return fmt::format("It beats the runner-up, {}, by {} because {}.", other, margin_text(1 / gap.ratio),
                     cause_text(*gap.cause, gap, best.prediction, runner_up.prediction));
}

std::string why_it_trails(const Gap& gap, const ScoredConfig& own, const ScoredConfig& best) {
  if (!gap.cause) return "It ties with the best: the model sees under 0.1% between them.";
  const std::string cause = cause_text(*gap.cause, gap, own.prediction, best.prediction);
  if (gap.ratio < 1)
    return fmt::format("It would beat the best candidate by {} because {}.", margin_text(1 / gap.ratio),
                       cause);
  const bool also_spills = gap.cause != Cause::spills && own.fit.spill_risk == SpillRisk::certain;
  return concatenate({"It is ", margin_text(gap.ratio), " slower than the best because ", cause,
                      also_spills ? ", and it spills registers." : "."});
}

}  // namespace rooftile
