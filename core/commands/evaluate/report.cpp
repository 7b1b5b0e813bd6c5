#include "core/commands/evaluate/report.hpp"

#include "core/commands/report_parts.hpp"

namespace rooftile {
namespace {

std::optional<double> of_selection(const Accuracy& accuracy, double Selection::* figure) {
  return accuracy.selection ? std::optional(*accuracy.selection.*figure) : std::nullopt;
}

auto density_cells(const Density& density) {
  return json::List{density.cells.size(), [&](std::size_t i) {
                      const Density::Cell& cell = density.cells[i];
                      return std::array<std::int64_t, 3>{cell.measured_bin, cell.predicted_bin, cell.count};
                    }};
}

constexpr json::Table<Density> kDensityJson{
    "Density",
    {{"bins_per_decade", [](auto&) { return Density::kBinsPerDecade; }},
     {"cells", [](auto& density) { return density_cells(density); }}}};

struct EvaluationView : TimingsView {
  const Evaluation& evaluation;

  [[nodiscard]] ShownConfig best_fixed() const {
    return {evaluation.best_fixed->config, file.timings.front().family};
  }
};

constexpr json::Table<EvaluationView> kBestFixedJson{
    "",
    {{"config", [](auto& view) { return view.best_fixed(); }, kShownConfigJson},
     {"top1", [](auto& view) { return view.evaluation.best_fixed->top1; }}}};

constexpr json::Table<EvaluationView> kEvaluationReportJson{
    "EvaluationReport",
    {{json::kInline, kAboutTimingsJson},
     {"problems", [](auto& view) { return view.evaluation.problems; }},
     {"physical", [](auto& view) { return view.evaluation.physical; }, kAccuracyJson},
     {"closed_form", [](auto& view) { return view.evaluation.closed_form; }, kAccuracyJson},
     {"density", [](auto& view) -> auto& { return view.evaluation.density; }, kDensityJson},
     {"best_fixed", [](auto& view) { return view.evaluation.best_fixed ? &view : nullptr; },
      kBestFixedJson}}};

}  // namespace

constexpr json::Table<TimingsView> kAboutTimingsJson{
    "AboutTimings",
    {{json::kInline, [](auto& view) { return ReportOpening{view.estimator, view.file.warnings}; },
      kOpeningJson},
     {"format", [](auto& view) { return view.file.format; }},
     {"timings", [](auto& view) { return view.file.timings.size(); }},
     {"rows_skipped", [](auto& view) { return view.file.rows_skipped; }}}};

constexpr json::Table<Accuracy> kAccuracyJson{
    "Accuracy",
    {{"top1", [](auto& accuracy) { return of_selection(accuracy, &Selection::top1); }},
     {"top5", [](auto& accuracy) { return of_selection(accuracy, &Selection::top5); }},
     {"worst", [](auto& accuracy) { return of_selection(accuracy, &Selection::worst); }},
     {"portfolio5", [](auto& accuracy) { return of_selection(accuracy, &Selection::portfolio5); }},
     {"median_error", [](auto& accuracy) { return accuracy.time_error.median; }},
     {"p90_error", [](auto& accuracy) { return accuracy.time_error.p90; }},
     {"in_range_fraction", [](auto& accuracy) { return accuracy.time_error.in_range_fraction; }}}};

std::string evaluation_json(const Estimator& estimator, const TimingFile& file, const Evaluation& evaluation,
                            JsonLayout layout) {
  return kEvaluationReportJson.text({{estimator, file}, evaluation}, layout);
}

std::vector<CommandReport> evaluate_reports() { return {{"evaluate", &kEvaluationReportJson}}; }

}  // namespace rooftile
