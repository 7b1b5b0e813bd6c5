#include "core/commands/workload/json.hpp"

#include <algorithm>
#include <set>

#include "core/commands/report_parts.hpp"
#include "core/commands/workload/chart.hpp"
#include "core/commands/workload/shape_json.hpp"
#include "core/commands/workload/step_json.hpp"

namespace rooftile {
namespace {

ReportOpening workload_opening(const WorkloadReport& report) {
  return {report.query.common.estimator, workload_warnings(report)};
}

constexpr json::Table<WorkloadFile> kWorkloadFileJson{
    "",
    {{"name", [](auto& file) { return file.name; }},
     {"format", [](auto& file) { return file.format; }},
     {"rows_read", [](auto& file) { return file.rows_read; }},
     {"rows_skipped", [](auto& file) { return file.rows_skipped; }},
     {"rows_column_major", [](auto& file) { return file.rows_swapped; }}}};

constexpr json::Table<Share<Limiter>> kLimiterShareJson{
    "", {{"limiter", [](auto& part) { return part.key; }}, {"share", [](auto& part) { return part.share; }}}};

struct TotalsView : PlanTotals {
  const WorkloadInput& input;

  [[nodiscard]] double per_second(double amount) const { return shapes > 0 ? amount / seconds : 0; }
  [[nodiscard]] std::optional<double> time_us(double time_s) const {
    return json::null_unless(shapes > 0, us(time_s));
  }

  [[nodiscard]] std::vector<DType> dtypes() const {
    std::set<DType> types;
    for (const WorkShape& shape : input.shapes) types.insert({shape.problem.dtype, shape.problem.b_dtype});
    return {types.begin(), types.end()};
  }
};

constexpr json::Table<TotalsView> kWorkloadTotalsJson{
    "WorkloadTotals",
    {{"shapes", [](auto& totals) { return totals.input.shapes.size(); }},
     {"shapes_timed", [](auto& totals) { return totals.shapes; }},
     {"calls", [](auto& totals) { return totals.input.calls; }},
     {"rows_skipped", [](auto& totals) { return totals.input.skipped.size(); }},
     {"step", [](auto& totals) { return step_name(totals.input, totals.step); }},
     {"predicted_us", [](auto& totals) { return totals.time_us(totals.seconds); }},
     {"low_us", [](auto& totals) { return totals.time_us(totals.low_s); }},
     {"high_us", [](auto& totals) { return totals.time_us(totals.high_s); }},
     {"validated_share",
      [](auto& totals) { return totals.per_second(totals.resting_s[Evidence::this_gpu]); }},
     {"rests_on", [](auto& totals) { return shares_of(totals.resting_s, totals.seconds); },
      kEvidenceShareJson},
     {"wave_loss", [](auto& totals) { return totals.per_second(totals.wave_loss_s); }},
     {"padding_loss", [](auto& totals) { return totals.per_second(totals.padding_loss_s); }},
     {"ops_per_s", [](auto& totals) { return totals.per_second(totals.operations); }},
     {"limiters", [](auto& totals) { return shares_of(totals.limited_s, totals.seconds); },
      kLimiterShareJson},
     {"dtypes", [](auto& totals) { return totals.dtypes(); }}}};

constexpr json::Table<WorkloadReport> kTuningOrderJson{
    "",
    {{"answer", [](auto& report) { return tuning_answer(report); }},
     {"basis", [](auto& report) { return report.tuning.basis; }},
     {"measured_us",
      [](auto& report) {
        return json::null_unless(report.tuning.basis != WorklistBasis::predicted,
                                 us(report.tuning.measured_s));
      }},
     {"saving_us", [](auto& report) {
        return json::null_unless(report.tuning.basis == WorklistBasis::saving, us(report.tuning.saving_s));
      }}}};

struct CoverMemberView : CoverMember {
  const WorkloadReport& report;
};

constexpr json::Table<CoverMemberView> kCoverMemberJson{
    "",
    {{json::kInline, [](auto& member) { return member.config; }, kConfigJson},
     {"shapes", [](auto& member) { return member.shapes; }},
     {"share", [](auto& member) { return member.seconds / member.report.cover->seconds; }},
     {"costliest",
      [](auto& member) { return work_text(member.report.input.shapes[member.costliest].problem); }}}};

auto cover_member_views(const WorkloadReport& report) {
  return json::List{report.cover->members.size(),
                    [&](std::size_t i) { return CoverMemberView{report.cover->members[i], report}; }};
}

constexpr json::Table<WorkloadReport> kWorkloadCoverJson{
    "WorkloadCover",
    {{"answer", [](auto& report) { return cover_answer(report); }},
     {"loss", [](auto& report) { return report.cover->loss(); }},
     {"predicted_us", [](auto& report) { return us(report.cover->totals_step_s); }},
     {"shapes_unserved", [](auto& report) { return report.cover->unserved; }},
     {"configs", [](auto& report) { return cover_member_views(report); }, kCoverMemberJson}}};

constexpr json::Table<WorkloadReport> kDeviceComparisonJson{
    "DeviceComparison",
    {{"answer", [](auto& report) { return comparison_answer(report); }},
     {"device", [](auto& report) -> auto& { return report.query.other->estimator.gpu; }, kGpuJson},
     {"family", [](auto& report) { return report.query.other->family; }},
     {"shapes", [](auto& report) { return report.comparison.shapes; }},
     {"shapes_faster", [](auto& report) { return report.comparison.faster_on_other; }},
     {"predicted_us", [](auto& report) { return us(report.comparison.seconds); }},
     {"other_us", [](auto& report) { return us(report.comparison.other_s); }},
     {"speedup", [](auto& report) {
        return json::null_unless(report.comparison.shapes > 0,
                                 report.comparison.seconds / report.comparison.other_s);
      }}}};

constexpr json::Table<WorkloadReport> kWorkloadSummaryJson{
    "",
    {{json::kInline, [](auto& report) { return workload_opening(report); }, kOpeningJson},
     {"family", [](auto& report) { return report.family(); }},
     {"command", [](auto& report) { return report.command_line; }},
     {"answer", [](auto& report) { return workload_answer(report); }},
     {"split_k_gain", [](auto& report) { return split_k_gain(report.plan.totals); }, kSplitKGainJson},
     {"notes", [](auto& report) { return report.input.notes; }},
     {"files", [](auto& report) -> auto& { return report.input.files; }, kWorkloadFileJson},
     {"rows_read", [](auto& report) { return report.input.rows_read; }},
     {"candidates_scored", [](auto& report) { return report.plan.totals.candidates; }},
     {"totals", [](auto& report) { return TotalsView{report.plan.totals, report.input}; },
      kWorkloadTotalsJson},
     {"steps", [](auto& report) { return step_views(report); }, kStepJson},
     {"tuning", kTuningOrderJson},
     {"cover", [](auto& report) { return report.cover ? &report : nullptr; }, kWorkloadCoverJson},
     {"comparison", [](auto& report) { return report.other ? &report : nullptr; }, kDeviceComparisonJson}}};

struct SkippedView {
  const SkippedRecord& record;
  const WorkloadInput& input;
};

constexpr json::Table<SkippedView> kSkippedRecordJson{
    "",
    {{"file", [](auto& skipped) { return skipped.input.files[skipped.record.file].name; }},
     {"line", [](auto& skipped) { return skipped.record.line; }},
     {"reason", [](auto& skipped) { return skipped.record.reason; }}}};

struct WorkloadView {
  const WorkloadReport& report;
  std::size_t limit;
  const ParallelFor& run;

  [[nodiscard]] auto first_of(std::size_t count, auto item) const {
    return json::Lines{std::min(count, limit), run, item};
  }

  [[nodiscard]] auto skipped() const {
    return first_of(report.input.skipped.size(),
                    [this](std::size_t i) { return SkippedView{report.input.skipped[i], report.input}; });
  }

  // Without measured times, the worklist would only repeat the shapes.
  [[nodiscard]] auto worklist() const {
    return first_of(
        report.tuning.basis == WorklistBasis::predicted ? 0 : report.tuning.order.size(),
        [this](std::size_t i) { return view_shape(report, report.positions[report.tuning.order[i]]); });
  }

  [[nodiscard]] auto shapes() const {
    return first_of(report.plan.order.size(), [this](std::size_t i) { return view_shape(report, i); });
  }
};

constexpr json::Table<WorkloadView> kWorkloadReportJson{
    "WorkloadReport",
    {{json::kInline, [](auto& view) -> auto& { return view.report; }, kWorkloadSummaryJson},
     {"rows_skipped", [](auto& view) { return view.skipped(); }, kSkippedRecordJson},
     {"worklist", [](auto& view) { return view.worklist(); }, kWorkloadTaskJson},
     {"shapes", [](auto& view) { return view.shapes(); }, kPlannedShapeJson}}};

struct RowsView {
  const WorkloadReport& report;
  const ShapeSelection& selection;
  std::size_t offset;
  std::size_t limit;

  [[nodiscard]] auto shapes() const {
    const std::size_t rest = selection.positions.size() - std::min(offset, selection.positions.size());
    return json::List{std::min(limit, rest),
                      [this](std::size_t i) { return view_shape(report, selection.positions[offset + i]); }};
  }
};

constexpr json::Table<RowsView> kWorkloadRowsJson{
    "WorkloadRows",
    {{json::kInline, kVersionsJson},
     {"count", [](auto& view) { return view.selection.positions.size(); }},
     {"share", [](auto& view) { return view.selection.share; }},
     {"offset", [](auto& view) { return view.offset; }},
     {"shapes", [](auto& view) { return view.shapes(); }, kPlannedShapeJson}}};

struct WorkloadExportView {
  const WorkloadReport& report;
  const Export& exported;
  const std::string& command_line;
};

constexpr json::Table<WorkloadExportView> kWorkloadExportJson{
    "WorkloadExport",
    {{json::kInline, [](auto& view) { return workload_opening(view.report); }, kOpeningJson},
     {"command", [](auto& view) { return view.command_line; }},
     {"files", [](auto& view) -> auto& { return view.exported.files; }, kExportFileJson},
     {"notes", [](auto& view) { return view.exported.notes; }},
     {json::kInline, [](auto& view) -> auto& { return view.exported; }, kEngineFilesJson}}};

constexpr json::Table<std::string> kWorkloadCarriedJson{
    "WorkloadCarried", {{json::kInline, kVersionsJson}, {"carried", [](auto& text) { return text; }}}};

}  // namespace

void write_workload_json(const WorkloadReport& report, std::size_t limit, JsonLayout layout,
                         const ParallelFor& run, const TextSink& sink) {
  kWorkloadReportJson.stream({report, limit, run}, layout, sink);
}

std::string workload_rows_json(const WorkloadReport& report, const ShapeSelection& selection,
                               std::size_t offset, std::size_t limit) {
  return kWorkloadRowsJson.text({report, selection, offset, limit}, JsonLayout::compact);
}

std::string workload_chart_json(const WorkloadReport& report, const ShapeSelection& selection,
                                std::size_t step) {
  return kWorkloadChartJson.text(chart_workload(report, selection, step), JsonLayout::compact);
}

std::string workload_export_json(const WorkloadReport& report, const Export& exported,
                                 const std::string& command_line, JsonLayout layout) {
  return kWorkloadExportJson.text({report, exported, command_line}, layout);
}

std::string workload_carried_json(const std::string& carried) {
  return kWorkloadCarriedJson.text(carried, JsonLayout::compact);
}

std::vector<CommandReport> workload_reports() {
  return {{"workload", &kWorkloadReportJson},
          {"workload_rows", &kWorkloadRowsJson},
          {"workload_chart", &kWorkloadChartJson},
          {"workload_carried", &kWorkloadCarriedJson},
          {"workload_export", &kWorkloadExportJson}};
}

}  // namespace rooftile
