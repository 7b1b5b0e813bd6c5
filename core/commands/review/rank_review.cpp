// `review_gemm` and `review_layer` of review.hpp.
#include <fmt/format.h>

#include "core/base/escapes.hpp"
#include "core/base/lists.hpp"
#include "core/commands/rank/export.hpp"
#include "core/commands/rank/moe_run.hpp"
#include "core/commands/review/review.hpp"
#include "core/commands/shown_rows.hpp"
#include "core/search/explain.hpp"

namespace rooftile {
namespace {

// The page's Rank has each option under the request's own key.
template <class Args>
PageState rank_page_state(const Profile& profile, Args args) {
  PageState state{{"view", "rank"}};
  add_device(state, profile);
  for (const RequestField& field : fields_of(args).rows) {
    if (!field.stated_text().empty() && !is_among(field.name, name_list("device", "shape", "op", "target")))
      state[std::string(field.name)] = field.stated_text();
  }
  return state;
}

std::string review_heading(std::string_view subject, const Gpu& gpu) {
  return fmt::format("## {} on the {}\n\n", markdown_text(subject), markdown_text(gpu.name));
}

std::string ranking_markdown(const Ranking& ranking, Family family) {
  const RankedConfig& best = ranking.configs.front();
  ShownRows rows;
  for (const RankedConfig& ranked : ranking.configs) {
    const Prediction& prediction = ranked.prediction;
    const double slower = (prediction.seconds / best.prediction.seconds) - 1;
    rows.push_back({{"#", std::to_string(ranked.rank)},
                    words("config", shown_text(ranked.config, family)),
                    {"time", format_duration(prediction.seconds)},
                    {"80% range", duration_range(prediction.low_s, prediction.high_s)},
                    {"slower", &ranked == &best ? "" : fmt::format("{:.1f}%", 100 * slower)},
                    words("limiter", name_of(prediction.limiter)),
                    words("fit", has_known_tile(family) ? name_of(ranked.fit.verdict) : ""),
                    words("needs", ranked.needs)});
  }
  return markdown_paragraph(ranking.answer) + markdown_warnings(ranking.warnings) +
         markdown_table(without_empty_columns(rows)) + markdown_paragraph(best.why) +
         markdown_paragraph(heuristic_pick_text(ranking)) +
         markdown_paragraph(ranking.split_k_gain ? split_k_note(*ranking.split_k_gain) : "") +
         markdown_paragraph(best.prediction.basis.text());
}

std::string why_not_markdown(const WhyNot& answer) {
  return fmt::format("### Why not {}?\n\n{}", markdown_text(config_text(answer.asked.config)),
                     markdown_paragraph(answer.asked.why));
}

std::string cover_markdown(const Cover& cover, Family family) {
  ShownRows rows;
  rows.reserve(cover.configs.size());
  for (std::size_t i = 0; i < cover.configs.size(); ++i)
    rows.push_back(
        {words("config", shown_text(cover.configs[i], family)), words("serves", serves_text(cover, i))});
  return markdown_paragraph(cover_text(cover)) + markdown_table(rows);
}

std::string sweep_markdown(const MoeSweep& sweep, Family family) {
  ShownRows rows;
  rows.reserve(sweep.points.size());
  for (const MoeSweepPoint& point : sweep.points) {
    rows.push_back({{"tokens", with_commas(point.tokens)},
                    {"time", format_duration(point.best.seconds)},
                    words("best config", shown_text(point.best.config, family)),
                    {"default rule", point.default_s ? format_duration(*point.default_s) : ""}});
  }
  return markdown_table(without_empty_columns(rows));
}

Result<std::string> gemm_markdown(const Query& query) {
  const RankRequest& request = query.request;
  const auto ranking = rank(query.estimator, request);
  if (!ranking) return fail(ranking.error());
  const Problem& problem = request.problem;
  std::string text =
      review_heading(fmt::format("{} in {} by {}, {}", shape_text(problem), name_of(problem.dtype),
                                 name_of(problem.b_dtype), name_of(request.family)),
                     query.estimator.gpu) +
      ranking_markdown(*ranking, request.family);
  if (query.config) {
    return why_not(query.estimator, request, *query.config).map([&](const WhyNot& answer) {
      return text + why_not_markdown(answer);
    });
  }
  if (query.tokens.empty()) return text;
  return cover_query(query).map(
      [&](const Cover& cover) { return text + cover_markdown(cover, request.family); });
}

Result<std::string> layer_markdown(const MoeQuery& query) {
  const MoeRequest& request = query.request;
  const Estimator& estimator = query.common.estimator;
  if (!query.has_one_count && !query.common.config) {
    const std::string text = review_heading("MoE layer: " + experts_text(request.layer), estimator.gpu) +
                             markdown_warnings(estimator.warnings);
    if (asks_for_cover(query))
      return cover_query(query).map(
          [&](const Cover& cover) { return text + cover_markdown(cover, request.family); });
    return sweep_query(query).map(
        [&](const MoeSweep& sweep) { return text + sweep_markdown(sweep, request.family); });
  }
  const auto ranking = rank_query(query);
  if (!ranking) return fail(ranking.error());
  std::string text = review_heading("MoE layer: " + layer_text(request.layer), estimator.gpu) +
                     ranking_markdown(*ranking, request.family) + markdown_paragraph(ranking->load_text) +
                     markdown_paragraph(ranking->default_rule ? ranking->default_rule->text : "");
  if (!query.common.config) return text;
  return why_not_query(query).map([&](const MoeWhyNot& answer) { return text + why_not_markdown(answer); });
}

}  // namespace

Result<Review> review_gemm(const Profile& profile, const RankArgs& args, const LinkMaker& maker) {
  const auto query = read_query(profile, args);
  if (!query) return fail(query.error());
  return gemm_markdown(*query).map([&](const std::string& body) {
    PageState state = rank_page_state(profile, args);
    const Problem& problem = query->request.problem;
    for (const auto& [key, size] : {std::pair("m", problem.m), {"n", problem.n}, {"k", problem.k}})
      state[key] = std::to_string(size);
    return Review{body, query->command_line, page_link(state, maker.site, maker.deflate)};
  });
}

Result<Review> review_layer(const Profile& profile, const AnyRankArgs& args, const LinkMaker& maker) {
  // The page ranks one batch, and draws the others around it.
  constexpr std::string_view kUsualBatch = "32";
  const auto query = read_moe_query(profile, args);
  if (!query) return fail(query.error());
  return layer_markdown(*query).map([&](const std::string& body) {
    PageState state = rank_page_state(profile, args);
    state["op"] = name_of(Op::moe);
    state["moe_tokens"] = kUsualBatch;
    if (query->has_one_count) {
      state["moe_tokens"] = std::to_string(query->request.layer.tokens);
      state.erase("tokens");
    }
    return Review{body, query->common.command_line, page_link(state, maker.site, maker.deflate)};
  });
}

}  // namespace rooftile
