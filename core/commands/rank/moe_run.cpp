#include "core/commands/rank/moe_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/commands/rank/export.hpp"
#include "core/commands/rank/table_export.hpp"
#include "core/ops/engines.hpp"
#include "core/search/moe_export.hpp"

namespace rooftile {
namespace {

constexpr auto kLayerColumns = name_list("op", "family", "dtype", "tokens", "hidden", "intermediate",
                                         "experts", "top_k", "tp", "ep", "routing", "part", "engine");

struct LayerRowArgs {
  Arg<Op> op = make_arg(Op::moe);
  GemmArgs gemm;
  MoeArgs layer;

  void add_fields(FieldTable& table) {
    table.add_key("op", enum_value(op), "");
    gemm.add_fields(table);
    layer.add_fields(table);
  }
};

void add_layer_row(CsvExport& csv, const MoeRequest& request, const ScoredConfig& scored) {
  LayerRowArgs args{
      .gemm = {.problem = type_args(request.layer), .kernel = kernel_args(request.family, request.kernel)},
      .layer = moe_args(request.layer)};
  args.layer.tp = make_arg(request.layer.tp);  // A row has the layer's own.
  args.layer.engine = make_arg(request.layer.engine);
  csv.add(fields_of(args), kLayerColumns, scored);
}

ExportFile layer_file(const MoeQuery& query, std::string text) {
  const MoeLayer& layer = query.request.layer;
  return table_file(
      query.common,
      fmt::format("moe-{}x{}x{}{}", layer.local_experts(), layer.hidden, layer.local_intermediate(),
                  query.has_one_count ? fmt::format("-at-{}", layer.tokens) : ""),
      std::move(text));
}

bool wants_json(const MoeQuery& query) { return query.common.table_format == TableFormat::json; }

Result<Export> export_layer_ranking(const MoeQuery& query) {
  return rank_query(query).map([&](const MoeRanking& ranking) {
    Export exported{.notes = ranking.warnings};
    CsvExport csv(query.common);
    for (const RankedConfig& ranked : ranking.configs) {
      exported.configs.push_back(ranked.config);
      add_layer_row(csv, query.request, ranked);
    }
    exported.files = {layer_file(
        query, wants_json(query) ? ranking_json(query, ranking, JsonLayout::indented) : csv.text())};
    return exported;
  });
}

// A row for each token count, with the config that serves it.
Result<std::string> tokens_csv(const MoeQuery& query, std::span<const TokenEntry> entries) {
  CsvExport csv(query.common);
  MoeRequest request = query.request;
  for (const auto& [tokens, config] : entries) {
    request.layer.tokens = tokens;
    const auto scored = score(query.common.estimator, request, config);
    if (!scored) return fail(scored.error());
    add_layer_row(csv, request, *scored);
  }
  return csv.text();
}

Result<Export> export_layer_cover(const MoeQuery& query) {
  const auto cover = cover_query(query);
  if (!cover) return fail(cover.error());
  std::vector<TokenEntry> entries;
  for (const CoverPoint& point : cover->points)
    entries.push_back({.tokens = point.tokens, .config = cover->configs[point.config]});
  const auto text =
      wants_json(query) ? cover_json(query, *cover, JsonLayout::indented) : tokens_csv(query, entries);
  if (!text) return fail(text.error());
  std::vector<std::string> notes = query.common.estimator.warnings;
  notes.push_back(cover_text(*cover));
  return Export{
      .files = {layer_file(query, *text)}, .notes = notes, .configs = cover->configs, .cover = *cover};
}

Result<Export> export_layer_sweep(const MoeQuery& query) {
  const auto sweep = sweep_query(query);
  if (!sweep) return fail(sweep.error());
  Export exported{.notes = query.common.estimator.warnings};
  std::vector<TokenEntry> entries;
  for (const MoeSweepPoint& point : sweep->points) {
    entries.push_back({.tokens = point.tokens, .config = point.best.config});
    exported.configs.push_back(point.best.config);
  }
  const auto text =
      wants_json(query) ? sweep_json(query, *sweep, JsonLayout::indented) : tokens_csv(query, entries);
  if (!text) return fail(text.error());
  exported.files = {layer_file(query, *text)};
  return exported;
}

Tokens listed_or_usual(const MoeQuery& query) {
  return query.common.tokens.empty() ? engine_token_counts() : query.common.tokens;
}

// The engines' batch sizes, and doublings beyond them.
Tokens sweep_counts(const MoeQuery& query) {
  const MoeLayer& layer = query.request.layer;
  Tokens counts = listed_or_usual(query);
  if (!query.common.tokens.empty()) return counts;
  const std::int64_t last = std::min(query.common.max_m.value_or(std::max(counts.back(), 2 * layer.tokens)),
                                     kMaxDimension / layer.top_k);
  while (counts.back() < last) counts.push_back(2 * counts.back());
  counts.insert(counts.end(), {layer.tokens, last});
  std::erase_if(counts, [&](std::int64_t count) { return count > last; });
  return counts;
}

}  // namespace

Result<MoeRanking> rank_query(const MoeQuery& query) {
  return check_one_count(query).and_then([&] { return rank(query.common.estimator, query.request); });
}

Result<MoeWhyNot> why_not_query(const MoeQuery& query) {
  return check_one_count(query).and_then(
      [&] { return why_not(query.common.estimator, query.request, query.common.config.value_or(Pins{})); });
}

MoeRanking listed_beside(const MoeQuery& query) {
  return query.common.given_top ? rank_query(query).value_or(MoeRanking{}) : MoeRanking{};
}

Result<MoeSweep> sweep_query(const MoeQuery& query) {
  const Estimator& estimator = query.common.estimator;
  MoeSweep sweep;
  if (query.common.config) {
    const auto scored = score(estimator, query.request, query.common.config->values);
    if (!scored) return fail(scored.error());
    sweep.chosen = scored->config;
  } else if (query.has_one_count) {
    const auto best = shortlist(estimator, query.request);
    if (!best) return fail(best.error());
    sweep.chosen = best->front().config;
  }
  auto points = sweep_tokens(estimator, query.request, sweep_counts(query), sweep.chosen);
  if (!points) return fail(points.error());
  sweep.points = *std::move(points);
  return sweep;
}

bool asks_for_cover(const MoeQuery& query) {
  return !query.common.tokens.empty() || query.common.max_loss || query.common.given_top;
}

Result<Cover> cover_query(const MoeQuery& query) {
  const Query& common = query.common;
  return cover_tokens(common.estimator, query.request,
                      query.has_one_count ? Tokens{query.request.layer.tokens} : listed_or_usual(query),
                      common.max_loss.value_or(usual_loss(common.given_top)), common.given_top);
}

Result<Export> export_query(const MoeQuery& query) {
  const Query& common = query.common;
  if (common.table_format) {
    if (query.has_one_count) return export_layer_ranking(query);
    return asks_for_cover(query) ? export_layer_cover(query) : export_layer_sweep(query);
  }
  auto options = export_options(common);
  if (!options) return fail(options.error());
  if (engine_of(options->target)) {
    if (query.has_one_count) options->tokens = {query.request.layer.tokens};
    return export_moe(common.estimator, query.request, *options, query.checkpoint);
  }
  if (!query.has_one_count) options->tokens = listed_or_usual(query);
  return export_configs(common.estimator, query.request, *options);
}

}  // namespace rooftile
