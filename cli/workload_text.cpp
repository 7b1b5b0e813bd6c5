#include "cli/workload_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "cli/output.hpp"
#include "cli/text_table.hpp"
#include "core/base/escapes.hpp"
#include "core/base/strings.hpp"
#include "core/commands/report_parts.hpp"
#include "core/commands/workload/step_tables.hpp"
#include "core/commands/workload/step_text.hpp"
#include "core/diagnose/kernel_config.hpp"
#include "core/search/explain.hpp"

namespace rooftile::cli {
namespace {

std::string one_line(std::string_view text) { return escape_control_chars(text, true) + "\n"; }

std::string cut_short(const std::string& text) {
  constexpr std::size_t kLongest = 32;
  std::size_t end = kLongest;
  while (end < text.size() && is_continuation_byte(text[end])) ++end;
  return text.size() > end + 3 ? text.substr(0, end) + "..." : text;
}

std::string whole_percent(double fraction) {
  return fraction < 0.005 ? "-" : fmt::format("{:.0f}%", fraction * 100);
}

void add_shape(TextTable& table, const WorkloadReport& report, const WorkloadRow& row) {
  const Problem& problem = row.shape.problem;
  table.row()
      .right("#", static_cast<std::int64_t>(row.position) + 1)
      .left("shape", work_text(row.shape))
      .left("type", fmt::format("{} {}{}", operand_types_text(problem), name_of(problem.layout),
                                problem.accumulate ? " +C" : ""))
      .left("name", cut_short(row.shape.label))
      .left("step", report.input.step_names.size() > 2 || report.plan.totals.step == 0
                        ? cut_short(report.input.step_names[row.shape.step])
                        : "")
      .right("calls", with_commas(row.shape.calls));
}

std::string more_text(std::size_t shown, std::size_t count) {
  if (shown >= count) return "";
  return fmt::format("And {} more: see --rows, --json or --export csv.\n",
                     with_commas(static_cast<std::int64_t>(count - shown)));
}

std::string shapes_table(const WorkloadReport& report, std::size_t rows) {
  TextTable table;
  for (std::size_t position = 0; position < std::min(rows, report.plan.order.size()); ++position) {
    const WorkloadRow row = report.row(position);
    const ShapePlan& plan = row.plan;
    add_shape(table, report, row);
    table.right("each", plan.refusal ? "no time" : format_duration(plan.seconds));
    if (row.other != nullptr)
      table.right("on " + report.query.other->estimator.gpu.id,
                  row.other->refusal ? "no time" : format_duration(row.other->seconds));
    if (plan.refusal) continue;
    table.left("range", duration_range(plan.low_s, plan.high_s))
        .right("share", percent_text(row.share))
        .left("limiter", name_of(plan.limiter))
        .right("waves", whole_percent(plan.wave_loss_s / plan.seconds))
        .right("padding", whole_percent(plan.padding_loss_s / plan.seconds))
        .left("best config", has_known_tile(plan.family) ? config_text(plan.config) : "");
  }
  return table.text() + more_text(rows, report.plan.order.size());
}

std::string totals_text(const PlanTotals& totals) {
  if (totals.shapes == 0) return "";
  std::vector<std::string> shares;
  for (const Evidence evidence : all_of<Evidence>()) {
    if (totals.resting_s[evidence] > 0)
      shares.push_back(fmt::format("{} {}", percent_text(totals.resting_s[evidence] / totals.seconds),
                                   evidence_text(evidence)));
  }
  return fmt::format("Range {} to {}: {}. Idle SMs cost {}, and padding {}.\n", format_duration(totals.low_s),
                     format_duration(totals.high_s), fmt::join(shares, ", "),
                     percent_text(totals.wave_loss_s / totals.seconds),
                     percent_text(totals.padding_loss_s / totals.seconds));
}

std::string cliffs_text(const WorkloadReport& report, std::size_t rows) {
  TextTable table;
  std::size_t count = 0;
  for (std::size_t position = 0; position < report.plan.order.size(); ++position) {
    const WorkloadRow row = report.row(position);
    const auto& nearby = row.plan.nearby;
    if (!nearby || count++ >= rows) continue;
    add_shape(table, report, row);
    table.left("cliff", name_of(nearby->cliff))
        .left("nearby size", change_text(row.shape.problem, *nearby))
        .right("now", format_duration(row.plan.seconds))
        .right("then", format_duration(nearby->seconds));
  }
  if (count == 0) return "";
  return fmt::format("\nA nearby size would avoid a cliff for {}.\n{}{}",
                     count_of(static_cast<std::int64_t>(count), "shape"), table.text(),
                     more_text(rows, count));
}

std::string worklist_text(const WorkloadReport& report, std::size_t rows) {
  if (report.tuning.basis == WorklistBasis::predicted) return "";
  const std::span order(report.tuning.order);
  TextTable table;
  for (const std::size_t place : order.first(std::min(rows, order.size()))) {
    const WorkloadRow row = report.row(report.positions[place]);
    const MeasuredTime& measured = *row.shape.measured;
    add_shape(table, report, row);
    table.right("measured", format_duration(measured.seconds));
    if (const auto saving = saving_seconds(row.shape, row.plan)) {
      table.right("predicted", format_duration(row.plan.seconds))
          .right("could save", format_duration(*saving))
          .left("confidence", measured.seconds > row.plan.high_s ? "beyond the range" : "within the range");
    } else {
      table.right("all calls", format_duration(measured.seconds * static_cast<double>(row.shape.calls)));
    }
    table.left("tile now", measured_tile(measured).value_or("")).left("kernel", cut_short(measured.kernel));
  }
  return "\n" + one_line(tuning_answer(report)) + (order.empty() ? "" : table.text()) +
         more_text(rows, order.size());
}

std::string cover_section(const WorkloadReport& report) {
  const WorkloadCover& cover = *report.cover;
  TextTable table;
  for (const CoverMember& member : cover.members) {
    table.row()
        .left("config", config_text(member.config))
        .right("shapes", with_commas(member.shapes))
        .right("share", percent_text(member.seconds / cover.seconds))
        .left("costliest", work_text(report.input.shapes[member.costliest].problem))
        .left("needs",
              needs_of(report.cover_family(), report.input.shapes[member.costliest].problem, member.config));
  }
  return fmt::format("\n{}\n{}", cover_answer(report), cover.members.empty() ? "" : table.text());
}

std::string steps_text(const WorkloadReport& report, std::size_t rows) {
  std::string text = "\n" + table_text(step_rows(report, rows)) + more_text(rows, report.steps.size()) +
                     "\n" + table_text(split_rows(report, rows));
  for (const std::size_t place : detailed_steps(report)) {
    text += "\n" + one_line(step_answer(report, place));
    for (const std::string& advice : step_advice(report, place)) text += "- " + one_line(advice);
    text += table_text(op_rows(report, place, rows));
  }
  return text;
}

}  // namespace

std::string workload_input_text(const WorkloadInput& input, std::size_t rows) {
  std::string text;
  for (const WorkloadFile& file : input.files) {
    text += one_line(
        fmt::format("Read {} from {} ({}){}.", count_of(file.rows_read, "record"), file.name, file.format,
                    file.rows_skipped > 0 ? ", and skipped " + with_commas(file.rows_skipped) : ""));
  }
  for (const std::string& note : input.notes) text += "- " + one_line(note);
  for (const SkippedRecord& record : std::span(input.skipped).first(std::min(rows, input.skipped.size())))
    text += one_line(fmt::format("Skipped {}line {}: {}",
                                 input.files.size() > 1 ? input.files[record.file].name + ", " : "",
                                 record.line, record.reason));
  if (input.skipped.size() > rows) text += "--rows or --json lists the other skipped records.\n";
  return text;
}

std::string workload_text(const WorkloadReport& report, std::size_t rows) {
  const bool has_steps = !report.steps.empty();
  std::string text = one_line(workload_answer(report)) + (has_steps ? "" : totals_text(report.plan.totals));
  if (const auto gain = split_k_gain(report.plan.totals)) text += one_line(split_k_note(*gain));
  if (report.other) text += one_line(comparison_answer(report));
  if (has_steps) text += steps_text(report, rows);
  if (report.lists_shapes())
    text += "\n" + shapes_table(report, rows) + worklist_text(report, rows) + cliffs_text(report, rows);
  if (report.lists_cover()) text += cover_section(report);
  return text + "\n" + workload_input_text(report.input, rows);
}

}  // namespace rooftile::cli
