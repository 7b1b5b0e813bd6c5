// `rank`, `shortlist` and `why_not` of moe.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.hpp"
#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/pins.hpp"
#include "core/ops/gemm/triton_config.hpp"
#include "core/ops/moe/predict.hpp"
#include "core/search/explain.hpp"
#include "core/search/moe_score.hpp"
#include "core/search/ranking_steps.hpp"

namespace rooftile {
namespace {

Choice choose_for_layer(const Estimator& estimator, const MoeRequest& request,
                        std::span<const Timed> ordered) {
  return choose_kernels(
      estimator, [&](std::int64_t count) { return distinct_kernels(ordered, count); }, request.top,
      request.portfolio);
}

Padding padding_of(const ExpertLoad& load, std::int64_t block_m) {
  const double tiles = load.row_tiles(block_m);
  return {.block_m = block_m,
          .row_tiles = tiles,
          .useful_fraction = load.rows() / (tiles * static_cast<double>(block_m))};
}

MoeDetails details_of(const LoadedLayer& loaded, const Config& config) {
  return {
      .parts = predict(loaded.estimator, loaded.request, loaded.load, config),
      .padding = has_known_tile(loaded.request.family) ? padding_of(loaded.load, config.block_m) : Padding{}};
}

std::vector<TileHeight> tile_heights(const ExpertLoad& load, std::span<const Timed> ordered) {
  std::map<std::int64_t, Timed> fastest;
  for (const Timed& timed : ordered) fastest.try_emplace(timed.config.block_m, timed);
  std::vector<TileHeight> heights;
  heights.reserve(fastest.size());
  for (const auto& [block_m, timed] : fastest)
    heights.push_back({.padding = padding_of(load, block_m), .best = timed});
  return heights;
}

// An expected value, which is exact if it is whole.
std::string expected_text(double value) {
  constexpr double kRounding = 1e-6;
  const std::int64_t whole = std::llround(value);
  if (std::abs(value - static_cast<double>(whole)) < kRounding) return with_commas(whole);
  return "about " + (value < 10 ? fmt::format("{:.1f}", value) : with_commas(whole));
}

std::string load_sentence(const MoeLayer& layer, const ExpertLoad& load) {
  const std::string rows = expected_text(load.rows());
  return fmt::format("With {} routing, {} {} {} {} on {} of {}{}.", routing_text(layer.routing),
                     count_of(layer.tokens, "token"), layer.tokens == 1 ? "puts" : "put", rows,
                     rows == "1" ? "row" : "rows", expected_text(load.touched()),
                     layer.ep > 1 ? "the busiest GPU's " : "", count_of(layer.local_experts(), "expert"));
}

DefaultRule against_default(const LoadedLayer& loaded, const ScoredConfig& best) {
  DefaultRule rule{.scored = loaded.score(MoeKernel(loaded.estimator.gpu, loaded.request).complete({}))};
  const std::string subject = fmt::format("{}'s default rule runs {}", title_of(loaded.request.layer.engine),
                                          config_text(rule.scored.config));
  if (rule.scored.fit.verdict == Verdict::fails) {
    rule.text = fmt::format("{}, which cannot launch: {}.", subject, rule.scored.fit.reason);
    return rule;
  }
  const double speedup = rule.speedup.emplace(rule.scored.prediction.seconds / best.prediction.seconds);
  constexpr double kTie = 0.005;
  rule.text = std::abs(speedup - 1) < kTie
                  ? subject + ", which is as fast."
                  : fmt::format("{}, in about {}; this one is {:.2f} times as fast.", subject,
                                format_duration(rule.scored.prediction.seconds), speedup);
  return rule;
}

// Only the experts that get a row are read.
Roofline layer_roofline(const Gpu& gpu, const MoeLayer& layer, const ExpertLoad& load) {
  double operations = 0;
  double bytes = 0;
  for (const auto& [gemm, timed] :
       {std::pair(layer.up(), layer.times_up()), {layer.down(), layer.times_down()}}) {
    if (!timed) continue;
    const auto n = static_cast<double>(gemm.n);
    operations += 2 * load.rows() * n * static_cast<double>(gemm.k);
    bytes += (load.touched() * gemm.b().bytes(gemm.n, gemm.k)) + (load.rows() * n * bytes_of(gemm.out_dtype));
  }
  // A token's row of the input serves all its experts.
  const double tokens = std::min(static_cast<double>(layer.tokens), load.rows());
  if (layer.times_up()) bytes += tokens * layer.up().a().bytes(1, layer.hidden);
  if (layer.times_down()) bytes += load.rows() * layer.down().a().bytes(1, layer.local_intermediate());
  return roofline_of(gpu, layer.up(), operations, bytes);
}

std::vector<std::string> layer_warnings(const Estimator& estimator, const MoeRequest& request) {
  const MoeLayer& layer = request.layer;
  const Gpu& gpu = estimator.gpu;
  std::vector<std::string> warnings = estimator.warnings;
  if (layer.weight_bytes() > gpu.dram_bytes) {
    warnings.push_back(
        fmt::format("This layer's experts take {:.3g} GB, and the {} has {:.3g} GB. Raise tp or ep.",
                    layer.weight_bytes() / 1e9, gpu.name, gpu.dram_bytes / 1e9));
  }
  if (const auto depth = layer.scales.rescale_k(); depth && request.pins.values.block_k > *depth) {
    warnings.push_back(fmt::format("block_k is pinned to {}, but a step reads one scale, so it runs as {}.",
                                   request.pins.values.block_k, *depth));
  }
  if (request.family == Family::triton && layer.b_dtype == DType::int4 && gpu.arch.vendor == Vendor::nvidia) {
    warnings.emplace_back(
        "On NVIDIA the engines usually run 4-bit experts on Marlin, which takes no config. Its time is that "
        "of the library family.");
  }
  return warnings;
}

}  // namespace

Result<MoeRanking> rank(const Estimator& estimator, const MoeRequest& request) {
  const auto candidates = list_candidates(estimator.gpu, request);
  if (!candidates) return fail(candidates.error());
  MoeRanking ranking;
  ranking.load = expert_load(request.layer);
  const LoadedLayer loaded{.estimator = estimator, .request = request, .load = ranking.load};
  const std::vector<Timed> ordered = loaded.in_order(candidates->configs);
  const Choice choice = choose_for_layer(estimator, request, ordered);
  std::vector<ScoredConfig> scored;
  for (const Config& config : configs_to_explain(choice)) scored.push_back(loaded.score(config));
  ranking.configs = explain_choice(choice, request.family, std::move(scored));
  for (const RankedConfig& ranked : ranking.configs)
    ranking.details.push_back(details_of(loaded, ranked.config));
  ranking.answer = answer_sentence(request.family, ranking.configs.front());
  ranking.candidates_scored = std::ssize(ordered);
  ranking.candidates_dropped = candidates->dropped;
  ranking.roofline = layer_roofline(estimator.gpu, request.layer, ranking.load);
  ranking.warnings = layer_warnings(estimator, request);
  ranking.load_text = load_sentence(request.layer, ranking.load);
  if (!has_known_tile(request.family)) return ranking;
  ranking.heights = tile_heights(ranking.load, ordered);
  ranking.default_rule = against_default(loaded, ranking.configs.front());
  const MoeRequest library{.layer = request.layer, .family = Family::library};
  ranking.library_s = predict(estimator, library, ranking.load, {}).total.seconds;
  return ranking;
}

Result<std::vector<Timed>> shortlist(const Estimator& estimator, const MoeRequest& request) {
  return list_candidates(estimator.gpu, request).map([&](const MoeCandidates& candidates) {
    const ExpertLoad load = expert_load(request.layer);
    const LoadedLayer loaded{.estimator = estimator, .request = request, .load = load};
    if (request.top == 1) return std::vector{loaded.fastest(candidates.configs)};
    return choose_for_layer(estimator, request, loaded.in_order(candidates.configs)).chosen();
  });
}

Result<MoeWhyNot> why_not(const Estimator& estimator, const MoeRequest& request, const Pins& asked) {
  const auto candidates =
      check_asked(asked).and_then([&] { return list_candidates(estimator.gpu, request); });
  if (!candidates) return fail(candidates.error());

  MoeRequest question = request;
  question.pins = merge_pins(asked, request.pins);
  if (has_known_tile(request.family))
    question.pins = with_triton_defaults(question.pins, request.kernel.triton_release);
  auto matches =
      list_candidates(estimator.gpu, question).map([](const MoeCandidates& kept) { return kept.configs; });
  if (!matches) matches = list_pinned(estimator.gpu, question);
  if (!matches) return fail(matches.error().code, "config", matches.error().message);

  MoeWhyNot answer;
  answer.load = expert_load(request.layer);
  const LoadedLayer loaded{.estimator = estimator, .request = request, .load = answer.load};
  const Timed timed = loaded.fastest(*matches);
  answer.asked = {loaded.score(timed.config)};
  answer.offered = std::ranges::count(candidates->configs, timed.config) > 0;
  answer.details = details_of(loaded, timed.config);
  explain_place(answer.asked, timed,
                distinct_kernels(loaded.in_order(candidates->configs), std::ssize(candidates->configs)),
                [&](const Config& config) { return loaded.score(config); });
  return answer;
}

}  // namespace rooftile
