#include "cli/rank_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "cli/text_table.hpp"
#include "core/commands/report_parts.hpp"
#include "core/search/explain.hpp"

namespace rooftile::cli {
namespace {

std::string limiter_text(const ScoredConfig& scored) {
  const Limiter limiter = scored.prediction.limiter;
  if (limiter == Limiter::matrix && scored.fit.math_unit == MathUnit::vector) return "vector";
  if (limiter == Limiter::l2) return "L2";
  if (limiter == Limiter::dram) return "DRAM";
  return limiter == Limiter::shared_memory ? "shared memory" : std::string(name_of(limiter));
}

// "190-230 µs"
std::string range_text(const Prediction& prediction) {
  const std::string low = format_duration(prediction.low_s);
  const std::string high = format_duration(prediction.high_s);
  const std::size_t space = low.find(' ');
  return fmt::format("{}-{}", high.ends_with(low.substr(space)) ? low.substr(0, space) : low, high);
}

// Everything that was assumed, so that a default never passes unseen.
std::string setting_text(const Query& query, std::string shape) {
  const RankRequest& request = query.request;
  const Problem& problem = request.problem;
  std::vector<std::string> parts{std::move(shape)};
  if (problem.batch > 1) parts.push_back(fmt::format("batch {}", problem.batch));
  if (problem.groups > 1) parts.push_back(count_of(problem.groups, "group"));
  parts.push_back(fmt::format("{} x {} -> {}", name_of(problem.dtype), name_of(problem.b_dtype),
                              name_of(problem.out_dtype)));
  if (problem.scales.any()) parts.push_back(scales_text(problem.scales));
  if (problem.quantises_a) parts.emplace_back("quantising A");
  if (problem.copies > 0) parts.push_back(copies_text(problem.copies));
  if (problem.accumulate) parts.emplace_back("accumulating");
  parts.push_back(fmt::format("layout {}", name_of(problem.layout)));
  const std::string release =
      request.family == Family::triton
          ? fmt::format(" {} ({} kernel)", release_text(request.kernel.triton_release),
                        name_of(request.kernel.form))
          : "";
  return fmt::format("{}; {}{} on the {}{}.\n", fmt::join(parts, ", "), name_of(request.family), release,
                     query.estimator.gpu.name,
                     request.model == ModelKind::closed_form ? ", by the closed form" : "");
}

std::string notes_text(const RankedConfig& ranked) {
  std::vector<std::string> notes;
  if (ranked.is_heuristic_pick) notes.emplace_back("DeepGEMM's pick");
  if (ranked.fit.spill_risk != SpillRisk::low)
    notes.emplace_back(ranked.fit.spill_risk == SpillRisk::certain ? "spills" : "may spill");
  if (const Evidence evidence = ranked.prediction.basis.evidence(); evidence != Evidence::this_gpu)
    notes.emplace_back(evidence_text(evidence));
  if (!ranked.needs.empty())
    notes.emplace_back(ranked.config.split_k > 1 ? "needs kernel support" : "needs a setting");
  return fmt::to_string(fmt::join(notes, ", "));
}

std::string configs_table(std::span<const RankedConfig> configs) {
  const auto any = [&](auto holds) { return std::ranges::any_of(configs, holds, &RankedConfig::config); };
  const bool clusters = any([](const Config& config) { return config.cluster_m * config.cluster_n > 1; });
  const bool splits = any([](const Config& config) { return config.split_k > 1; });
  TextTable table;
  for (const RankedConfig& ranked : configs) {
    const Config& config = ranked.config;
    const Prediction& prediction = ranked.prediction;
    table.row()
        .right("#", ranked.rank > 0 ? std::to_string(ranked.rank) : "-")
        .left("tile", tile_text(config))
        .right("stages", config.stages)
        .right("warps", config.warps);
    if (clusters) table.left("cluster", fmt::format("{}x{}", config.cluster_m, config.cluster_n));
    if (splits) table.right("split_k", config.split_k);
    table.right("group_m", config.group_m)
        .left("schedule", parameter_text(config, Parameter::schedule))
        .left("instruction", parameter_text(config, Parameter::instruction))
        .right("time", format_duration(prediction.seconds))
        .right("80% range", range_text(prediction))
        .right("slower", &ranked == configs.data()
                             ? ""
                             : percent_text((prediction.seconds / configs[0].prediction.seconds) - 1))
        .left("limiter", limiter_text(ranked))
        .right("shared", with_commas(ranked.fit.shared_bytes))
        .left("fit", name_of(ranked.fit.verdict))
        .left("notes", notes_text(ranked));
  }
  return table.text();
}

std::string waves_text(const Waves& waves) {
  return fmt::format("{} in {} of {} ({} on each of {}), {:.0f}% full", count_of(waves.blocks, "block"),
                     count_of(waves.count, "wave"),
                     with_commas(std::int64_t{waves.usable_sms} * waves.blocks_per_sm), waves.blocks_per_sm,
                     count_of(waves.usable_sms, "SM"), 100 * waves.filled_fraction);
}

std::string reasons_text(const RankedConfig& ranked, bool tile_known, bool with_why) {
  const Prediction& prediction = ranked.prediction;
  const Breakdown& terms = prediction.breakdown;
  std::string text;
  const auto line = [&](std::string_view label, std::string_view value) {
    text += reason_line(label, value);
  };
  if (with_why) line("Why", ranked.why);
  line("Needs", ranked.needs);
  line("Time", terms_text({{"main loop", terms.main_loop_s},
                           {"epilogue", terms.epilogue_s - terms.quantise_s},
                           {"quantising A", terms.quantise_s},
                           {"wave loss", terms.wave_loss_s},
                           {"launch", terms.launch_s},
                           {"learned correction", terms.correction_s}}));
  line("Each alone",
       terms_text({{ranked.fit.math_unit == MathUnit::vector ? "vector" : "matrix", terms.matrix_s},
                   {"shared memory", terms.shared_memory_s},
                   {"L2", terms.l2_s},
                   {"DRAM", terms.dram_s},
                   {"latency", terms.latency_s},
                   {"spills", terms.spills_s}}));
  if (const auto& block = prediction.block_cycles) {
    line("Cycles", fmt::format("{:.0f}; for one block, compute {:.0f}, L1 {:.0f}, L2 {:.0f}",
                               prediction.cycles, block->compute, block->l1, block->l2));
  }
  if (tile_known) {
    line("Waves", waves_text(prediction.waves));
    line("Fit", ranked.fit.reason);
  }
  line("80% range", fmt::format("{}. {}", range_text(prediction), prediction.basis.text()));
  return text;
}

std::string gain_line(const std::optional<SplitKGain>& gain) {
  return gain ? split_k_note(*gain) + "\n" : "";
}

// Serving engines run weight-only layers on kernels of their own, which is what a new one has to beat.
std::string library_line(const Query& query) {
  const Problem& problem = query.request.problem;
  if (!problem.is_weight_only() || !has_known_tile(query.request.family)) return "";
  const auto library =
      rank(query.estimator,
           {.problem = problem, .family = Family::library, .model = query.request.model, .top = 1});
  if (!library) return "";
  return fmt::format("A serving engine's own weight-only kernel (--family library) takes about {}.\n",
                     format_duration(library->configs.front().prediction.seconds));
}

}  // namespace

std::string terms_text(std::initializer_list<Term> terms) {
  constexpr double kSmallestS = 0.05e-6;
  std::vector<std::string> parts;
  for (const auto& [name, seconds] : terms) {
    if (std::abs(seconds) < kSmallestS) continue;
    parts.push_back(fmt::format("{} {}{}", name, seconds < 0 ? "-" : "", format_duration(std::abs(seconds))));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string reason_line(std::string_view label, std::string_view value) {
  return value.empty() ? "" : fmt::format("  {:<12}{}\n", label, value);
}

std::string copies_text(int copies) {
  return fmt::format("cycling through {} {}", copies, copies == 1 ? "copy" : "copies");
}

std::string ranking_text(const Query& query, const Ranking& ranking, bool explain_all) {
  const std::string pick_line = ranking.heuristic_pick ? heuristic_pick_text(ranking) + "\n" : "";
  std::string text = fmt::format("{}\n{}{}{}\n{}", ranking.answer, pick_line, gain_line(ranking.split_k_gain),
                                 library_line(query), setting_text(query, shape_text(query.request.problem)));
  return text + ranked_configs_text(ranking, query.request.family, explain_all,
                                    [](std::size_t /*place*/) { return ""; });
}

std::string ranked_configs_text(const Ranking& ranking, Family family, bool explain_all,
                                const std::function<std::string(std::size_t place)>& more_reasons) {
  if (!has_known_tile(family))
    return "\n" + reasons_text(ranking.configs.front(), false, false) + more_reasons(0);
  std::string text = count_of(ranking.candidates_scored, "config") + " scored";
  if (ranking.candidates_dropped > 0)
    text += fmt::format("; {} more would not launch", with_commas(ranking.candidates_dropped));
  text += ".\n";
  if (ranking.configs.back().rank > std::ssize(ranking.configs))
    text +=
        "The list skips similar configs, which share the model's errors. --no-portfolio lists the fastest.\n";
  std::vector<RankedConfig> rows = ranking.configs;
  if (ranking.heuristic_pick && std::ranges::none_of(rows, &RankedConfig::is_heuristic_pick))
    rows.push_back(*ranking.heuristic_pick);
  text += "\n" + configs_table(rows);
  for (std::size_t place = 0; place < (explain_all ? ranking.configs.size() : 1); ++place) {
    const RankedConfig& ranked = ranking.configs[place];
    text += fmt::format("\n#{} {}\n{}{}", ranked.rank, config_text(ranked.config),
                        reasons_text(ranked, true, true), more_reasons(place));
  }
  return text;
}

std::string why_not_text(const Query& query, const WhyNot& answer, std::vector<RankedConfig> listed) {
  return asked_config_text(setting_text(query, shape_text(query.request.problem)), answer, std::move(listed));
}

std::string asked_config_text(std::string_view setting, const WhyNot& answer,
                              std::vector<RankedConfig> listed) {
  const auto is_asked = [&](const RankedConfig& ranked) { return ranked.config == answer.asked.config; };
  const bool is_alone = listed.empty();
  if (std::ranges::none_of(listed, is_asked)) listed.push_back(answer.asked);
  return fmt::format(
      "{}\n\n{}\n{}\n{}", answer.asked.why, setting, configs_table(listed),
      (is_alone ? "" : config_text(answer.asked.config) + "\n") + reasons_text(answer.asked, true, false));
}

std::string cover_table_text(const Query& query, const Cover& cover) {
  const Problem& problem = query.request.problem;
  return cover_tables_text(setting_text(query, fmt::format("n = {}, k = {}", problem.n, problem.k)),
                           query.request.family, cover);
}

std::string cover_tables_text(std::string_view setting, Family family, const Cover& cover) {
  TextTable configs;
  for (std::size_t i = 0; i < cover.configs.size(); ++i) {
    configs.row()
        .right("#", std::to_string(i + 1))
        .left("config", shown_text(cover.configs[i], family))
        .left("serves", serves_text(cover, i));
  }
  TextTable points;
  for (const CoverPoint& point : cover.points) {
    points.row()
        .right("m", point.tokens)
        .right("#", std::to_string(point.config + 1))
        .right("time", format_duration(point.seconds))
        .right("best", format_duration(point.best_s))
        .right("loss", percent_text(point.loss()));
  }
  return fmt::format("{}\n{}\n{}\n{}\n{}", cover_text(cover), gain_line(cover.split_k_gain), setting,
                     configs.text(), points.text());
}

}  // namespace rooftile::cli
