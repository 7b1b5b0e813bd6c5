#include "rooftile/search/rank.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/ops/gemm/candidates.hpp"
#include "core/ops/gemm/families/triton_kernel.hpp"
#include "core/ops/gemm/pins.hpp"
#include "core/ops/gemm/predict.hpp"
#include "core/ops/gemm/search.hpp"
#include "core/ops/gemm/triton_config.hpp"
#include "core/search/cautions.hpp"
#include "core/search/explain.hpp"
#include "core/search/ranking_steps.hpp"

namespace rooftile {
namespace {

// The configs are complete.
std::vector<ScoredConfig> score_each(const Estimator& estimator, const RankRequest& request,
                                     std::span<const Config> configs) {
  // The model's details of so many stay in the processor's cache.
  constexpr std::size_t kAtOnce = 64;
  const GemmDesc desc = desc_of(estimator, request);
  std::vector<ScoredConfig> scored;
  scored.reserve(configs.size());
  std::vector<Resources> resources;
  for (std::size_t first = 0; first < configs.size(); first += kAtOnce) {
    const auto some = configs.subspan(first, std::min(kAtOnce, configs.size() - first));
    resources.resize(some.size());
    std::ranges::transform(some, resources.begin(), [&](const Config& config) {
      return rules_of(request.family).resources(desc, config);
    });
    std::vector<Prediction> predictions = predict_each(estimator, request, some, resources);
    for (std::size_t i = 0; i < some.size(); ++i) {
      scored.push_back({.config = some[i],
                        .prediction = std::move(predictions[i]),
                        .fit = explain_launch(desc, request.family, some[i], resources[i])});
      if (scored.back().fit.verdict == Verdict::fails) mark_unlaunchable(scored.back());
    }
  }
  return scored;
}

ScoredConfig score_complete(const Estimator& estimator, const RankRequest& request, const Config& config) {
  return std::move(score_each(estimator, request, {&config, 1}).front());
}

// The request and the configs are valid.
Result<std::vector<ScoredConfig>> score_given(const Estimator& estimator, const RankRequest& plain,
                                              std::span<const Config> configs) {
  if (!has_known_tile(plain.family)) {
    return list_candidates(estimator, plain).map([&](const Candidates& chosen) {
      return std::vector(configs.size(), score_complete(estimator, plain, chosen.configs.front()));
    });
  }
  const GemmDesc desc = desc_of(estimator, plain);
  std::vector<Config> complete(configs.begin(), configs.end());
  for (Config& config : complete) config = rules_of(plain.family).complete(desc, config);
  std::vector<ScoredConfig> scored = score_each(estimator, plain, complete);
  // A kernel that the GPU or the family lacks cannot launch, but still gets a time.
  if (const auto support =
          check_types(desc.gpu, desc.problem).and_then([&] { return check_support(desc, plain.family); });
      !support) {
    for (ScoredConfig& one : scored) mark_unsupported(one, support.error());
  }
  return scored;
}

// A family's rules cover the kernels that it would build, and libraries have others.
void mark_as_run(ScoredConfig& scored, Family family) {
  if (scored.fit.verdict == Verdict::borderline) scored.fit.reason = "it ran";
  if (scored.fit.verdict == Verdict::fails) {
    scored.fit.reason =
        fmt::format("it ran, though it is not a kernel that the {} family builds", name_of(family));
    scored.prediction.basis.kind = Basis::Kind::outside_family;
  }
  scored.fit.verdict = Verdict::fits;
  scored.fit.obstacle = Obstacle::none;
  scored.fit.needed = scored.fit.available = 0;
}

Choice choose(const Estimator& estimator, const RankRequest& request, const CandidateSearch& search) {
  return choose_kernels(
      estimator, [&](std::int64_t count) { return search.fastest_kernels(count); }, request.top,
      request.is_portfolio());
}

std::optional<SplitKGain> split_k_gain(const CandidateSearch& search, double best_s) {
  const auto split_s = search.splitting_seconds(best_s / kLeastSplitKSpeedup);
  if (!split_s) return std::nullopt;
  return describe_split_k_gain("the best", best_s, *split_s);
}

std::optional<Config> heuristic_config(const Estimator& estimator, const RankRequest& request) {
  const auto pick = rules_of(request.family).heuristic_pick;
  return pick != nullptr ? pick(desc_of(estimator, request)) : std::nullopt;
}

// Marks the pick where it is listed. Otherwise it takes the place that it would have.
void add_heuristic_pick(const Estimator& estimator, const RankRequest& request, Ranking& ranking) {
  const auto pick = heuristic_config(estimator, request);
  if (!pick) return;
  const auto listed = std::ranges::find(ranking.configs, *pick, &RankedConfig::config);
  if (listed != ranking.configs.end()) {
    listed->is_heuristic_pick = true;
    ranking.heuristic_pick = *listed;
    return;
  }
  Pins asked{.values = *pick};
  for (const Parameter parameter : all_of<Parameter>()) asked.given[parameter] = true;
  if (const auto answer = why_not(estimator, request, asked); answer && answer->asked.rank > 0)
    ranking.heuristic_pick = answer->asked;
}

std::vector<std::string> warnings_for(const Estimator& estimator, const RankRequest& request) {
  const Problem& problem = request.problem;
  std::vector<std::string> warnings = estimator.warnings;
  add_cautions(warnings, estimator.gpu, request);
  if (problem.stored_bytes() > estimator.gpu.dram_bytes) {
    warnings.push_back(
        fmt::format("The operands take {:.3g} GB, and the {} has {:.3g} GB. Split the problem to run it.",
                    problem.stored_bytes() / 1e9, estimator.gpu.name, estimator.gpu.dram_bytes / 1e9));
  }
  if (request.family == Family::triton) {
    if (auto warning = triton::alignment_warning(desc_of(estimator, request)))
      warnings.push_back(*std::move(warning));
  }
  if (request.split_k && request.model == ModelKind::closed_form && !request.pins.given[Parameter::split_k])
    warnings.emplace_back(
        "The closed form has no term for split-K, so it offers none. Pin split_k to see one.");
  return warnings;
}

}  // namespace

Result<Ranking> rank(const Estimator& estimator, const RankRequest& request) {
  const auto search = CandidateSearch::start(estimator, request);
  if (!search) return fail(search.error());
  const Problem& problem = request.problem;
  const Choice choice = choose(estimator, request, *search);
  Ranking ranking{
      .candidates_scored = search->scored(),
      .candidates_dropped = search->dropped(),
      .configs =
          explain_choice(choice, request.family, score_each(estimator, request, configs_to_explain(choice))),
      .roofline = roofline_of(estimator.gpu, problem, problem.operations(), problem.compulsory_bytes()),
      .warnings = warnings_for(estimator, request)};
  const RankedConfig& best = ranking.configs.front();
  ranking.answer = answer_sentence(request.family, best);
  ranking.split_k_gain = split_k_gain(*search, best.prediction.seconds);
  for (RankedConfig& ranked : ranking.configs)
    ranked.needs = needs_of(request.family, request.problem, ranked.config);
  add_heuristic_pick(estimator, request, ranking);
  return ranking;
}

Result<std::vector<Timed>> shortlist(const Estimator& estimator, const RankRequest& request) {
  const auto search = CandidateSearch::start(estimator, request);
  if (!search) return fail(search.error());
  if (!request.is_portfolio() || request.top == 1) return search->fastest_kernels(request.top);
  return choose(estimator, request, *search).chosen();
}

Result<ScoredConfig> score(const Estimator& estimator, const RankRequest& request, const Config& config) {
  const RankRequest plain = without_search(request);
  return validate(plain)
      .and_then([&] { return validate(config); })
      .and_then([&] { return score_given(estimator, plain, {&config, 1}); })
      .map([](std::vector<ScoredConfig>&& scored) { return std::move(scored.front()); });
}

Result<std::vector<ScoredConfig>> score_configs(const Estimator& estimator, const RankRequest& request,
                                                std::span<const Config> configs) {
  const RankRequest plain = without_search(request);
  return validate(plain).and_then([&] { return check_ranges(configs); }).and_then([&] {
    return score_given(estimator, plain, configs);
  });
}

Result<WhyNot> why_not(const Estimator& estimator, const RankRequest& request, const Pins& asked) {
  const auto candidates = check_asked(asked).and_then([&] { return list_candidates(estimator, request); });
  if (!candidates) return fail(candidates.error());

  RankRequest question = request;
  question.pins = merge_pins(asked, request.pins);
  if (request.family == Family::triton)
    question.pins = with_triton_defaults(question.pins, request.kernel.triton_release);
  auto matches = list_candidates(estimator, question);
  if (!matches && asked.ran && matches.error().code == ErrorCode::no_candidate)
    matches = given_candidates(estimator, question, {&question.pins.values, 1});
  if (!matches) matches = list_pinned(estimator, question);
  if (!matches) return fail(matches.error().code, "config", matches.error().message);
  const Timed timed = fastest(estimator, question, *matches, 1).front();

  const auto all = fastest_kernels(estimator, request, *candidates, std::ssize(candidates->configs));
  WhyNot answer{.asked = {score_complete(estimator, request, timed.config)},
                .offered = std::ranges::count(candidates->configs, timed.config) > 0};
  RankedConfig& ranked = answer.asked;
  ranked.is_heuristic_pick = ranked.config == heuristic_config(estimator, request);
  if (asked.ran) mark_as_run(ranked, request.family);
  ranked.needs = needs_of(request.family, request.problem, ranked.config);
  explain_place(ranked, timed, all,
                [&](const Config& config) { return score_complete(estimator, request, config); });
  return answer;
}

}  // namespace rooftile
