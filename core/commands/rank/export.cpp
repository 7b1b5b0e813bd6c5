#include "core/commands/rank/export.hpp"

#include <fmt/format.h>

#include "core/base/lists.hpp"
#include "core/commands/rank/report.hpp"
#include "core/commands/report_parts.hpp"
#include "core/commands/score/prediction_cells.hpp"
#include "core/search/explain.hpp"
#include "rooftile/base/version.hpp"

namespace rooftile {
namespace {

constexpr auto kLeadingColumns = name_list("family", "dtype", "out_dtype", "layout", "batch", "m", "n", "k");

// The columns are those that `score` and `evaluate` read, so the table can come back with times added.
class CsvExport {
 public:
  explicit CsvExport(const Query& query) : query_(&query) {}

  void add(const Problem& problem, const ScoredConfig& scored) {
    const RankRequest& request = query_->request;
    GemmArgs args{.problem = problem_args(problem), .kernel = kernel_args(request.family, request.kernel)};
    args.problem.out_dtype = make_arg(problem.out_dtype);
    FieldTable fields = fields_of(args);
    Cells header;
    Cells row;
    const auto cell = [&](std::string_view column, const auto& value) {
      header.emplace_back(column);
      row.push_back(fmt::to_string(value));
    };
    for (const std::string_view name : kLeadingColumns) cell(name, *fields[name].value.text);
    for (const Parameter parameter : all_of<Parameter>()) {
      cell(name_of(parameter),
           has_known_tile(request.family) ? parameter_text(scored.config, parameter) : "");
    }
    // The others appear only where they differ from what a reader would assume.
    for (const RequestField& field : fields.rows) {
      if (!field.stated_text().empty() && !is_among(field.name, kLeadingColumns))
        cell(field.name, field.stated_text());
    }
    header.insert(header.end(), kPredictionColumns.begin(), kPredictionColumns.end());
    append_prediction(row, scored, request.family);
    cell("device", query_->estimator.gpu.id);
    cell("rooftile_version", kVersion);

    if (text_.empty()) append_csv_row(text_, header);
    append_csv_row(text_, row);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  const Query* query_;
  std::string text_;
};

ExportFile table_file(const Query& query, std::string text) {
  return {
      .name = fmt::format("rooftile-{}.{}", shape_text(query.request.problem), name_of(*query.table_format)),
      .text = std::move(text)};
}

Result<Export> export_ranking(const Query& query) {
  const auto ranking = rank(query.estimator, query.request);
  if (!ranking) return fail(ranking.error());
  Export exported{.notes = ranking->warnings};
  if (ranking->split_k_gain) exported.notes.push_back(split_k_note(*ranking->split_k_gain));
  CsvExport csv(query);
  for (const RankedConfig& ranked : ranking->configs) {
    exported.configs.push_back(ranked.config);
    csv.add(query.request.problem, ranked);
  }
  const bool as_json = query.table_format == TableFormat::json;
  exported.files = {
      table_file(query, as_json ? ranking_json(query, *ranking, JsonLayout::indented) : csv.text())};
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
    csv.add(request.problem, *scored);
  }
  const bool as_json = query.table_format == TableFormat::json;
  std::vector<std::string> notes = query.estimator.warnings;
  notes.push_back(cover_text(*cover));
  if (cover->split_k_gain) notes.push_back(split_k_note(*cover->split_k_gain));
  return Export{
      .files = {table_file(query, as_json ? cover_json(query, *cover, JsonLayout::indented) : csv.text())},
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

Result<Export> export_query(const Query& query) {
  if (query.table_format) return query.tokens.empty() ? export_ranking(query) : export_cover(query);
  if (!query.target)
    return fail(ErrorCode::bad_input, "target", "Name the export's target, such as triton or csv.");
  return export_configs(query.estimator, query.request,
                        {.target = *query.target,
                         .names = query.names,
                         .tokens = query.tokens,
                         .loss = query.max_loss,
                         .several_files = query.several_files,
                         .most_configs = query.given_top});
}

}  // namespace rooftile
