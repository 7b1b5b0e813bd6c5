#include "core/commands/rank/export.hpp"

#include "core/commands/rank/report.hpp"
#include "core/commands/rank/table_export.hpp"
#include "core/search/explain.hpp"

namespace rooftile {
namespace {

constexpr auto kLeadingColumns = name_list("family", "dtype", "out_dtype", "layout", "batch", "m", "n", "k");

void add_gemm_row(CsvExport& csv, const RankRequest& request, const ScoredConfig& scored) {
  GemmArgs args{.problem = problem_args(request.problem),
                .kernel = kernel_args(request.family, request.kernel)};
  args.problem.out_dtype = make_arg(request.problem.out_dtype);
  csv.add(fields_of(args), kLeadingColumns, scored);
}

ExportFile gemm_file(const Query& query, std::string text) {
  return table_file(query, shape_text(query.request.problem), std::move(text));
}

Result<Export> export_ranking(const Query& query) {
  const auto ranking = rank(query.estimator, query.request);
  if (!ranking) return fail(ranking.error());
  Export exported{.notes = ranking->warnings};
  if (ranking->split_k_gain) exported.notes.push_back(split_k_note(*ranking->split_k_gain));
  CsvExport csv(query);
  for (const RankedConfig& ranked : ranking->configs) {
    exported.configs.push_back(ranked.config);
    add_gemm_row(csv, query.request, ranked);
  }
  const bool as_json = query.table_format == TableFormat::json;
  exported.files = {
      gemm_file(query, as_json ? ranking_json(query, *ranking, JsonLayout::indented) : csv.text())};
  return exported;
}

Result<Export> export_cover(const Query& query) {
  const auto cover = cover_query(query);
  if (!cover) return fail(cover.error());
  CsvExport csv(query);
  RankRequest request = query.request;
  for (const CoverPoint& point : cover->points) {
    request.problem.m = point.tokens;
    const auto scored = score(query.estimator, request, cover->configs[point.config]);
    if (!scored) return fail(scored.error());
    add_gemm_row(csv, request, *scored);
  }
  const bool as_json = query.table_format == TableFormat::json;
  std::vector<std::string> notes = query.estimator.warnings;
  notes.push_back(cover_text(*cover));
  if (cover->split_k_gain) notes.push_back(split_k_note(*cover->split_k_gain));
  return Export{
      .files = {gemm_file(query, as_json ? cover_json(query, *cover, JsonLayout::indented) : csv.text())},
      .notes = notes,
      .configs = cover->configs,
      .cover = *cover};
}

}  // namespace

std::vector<RankedConfig> listed_beside(const Query& query) {
  if (!query.given_top) return {};
  return rank(query.estimator, query.request).value_or(Ranking{}).configs;
}

Result<Cover> cover_query(const Query& query) {
  return cover_tokens(query.estimator, query.request, query.tokens,
                      query.max_loss.value_or(usual_loss(query.given_top)), query.given_top);
}

Result<ExportOptions> export_options(const Query& query) {
  if (!query.target)
    return fail(ErrorCode::bad_input, "target", "Name the export's target, such as triton or csv.");
  return ExportOptions{.target = *query.target,
                       .names = query.names,
                       .tokens = query.tokens,
                       .loss = query.max_loss,
                       .several_files = query.several_files,
                       .most_configs = query.given_top};
}

Result<Export> export_query(const Query& query) {
  if (query.table_format) return query.tokens.empty() ? export_ranking(query) : export_cover(query);
  return export_options(query).and_then(
      [&](const ExportOptions& options) { return export_configs(query.estimator, query.request, options); });
}

std::string_view folder_option(const Export& exported) {
  return exported.files.size() > 1 || !exported.variable.empty() ? " -o configs/" : "";
}

}  // namespace rooftile
