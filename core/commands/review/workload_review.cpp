#include "core/commands/review/workload_review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/escapes.hpp"
#include "core/base/lists.hpp"
#include "core/commands/workload/carried.hpp"
#include "core/commands/workload/step_tables.hpp"
#include "core/commands/workload/step_text.hpp"

namespace rooftile {
namespace {

std::string markdown_list(std::span<const std::string> items) {
  std::string text;
  for (const std::string& item : items) text += fmt::format("- {}\n", markdown_text(item));
  return items.empty() ? "" : text + "\n";
}

std::string steps_markdown(const WorkloadReport& report, std::size_t rows) {
  std::string text = markdown_table(step_rows(report, rows)) + markdown_table(split_rows(report, rows));
  for (const std::size_t place : detailed_steps(report)) {
    text += markdown_paragraph(step_answer(report, place)) + markdown_list(step_advice(report, place)) +
            markdown_table(op_rows(report, place, rows));
  }
  return text;
}

// The worklist's order if the files have times, and otherwise the plan's.
std::string shapes_markdown(const WorkloadReport& report, std::size_t rows) {
  const bool is_measured = report.tuning.basis != WorklistBasis::predicted && !report.tuning.order.empty();
  const std::vector<std::size_t>& order = is_measured ? report.tuning.order : report.plan.order;
  ShownRows shown;
  for (const std::size_t place : std::span(order).first(std::min(rows, order.size()))) {
    const WorkloadRow row = report.row(report.positions[place]);
    const ShapePlan& plan = row.plan;
    const auto if_timed = [&](std::string_view text) { return std::string(plan.refusal ? "" : text); };
    const auto saving = saving_seconds(row.shape, plan);
    shown.push_back(
        {words("shape", work_text(row.shape)),
         words("type", operand_types_text(row.shape.problem)),
         words("name", row.shape.label),
         words("step", report.input.step_names[row.shape.step]),
         {"calls", with_commas(row.shape.calls)},
         {"each", plan.refusal ? "no time" : format_duration(plan.seconds)},
         {"second GPU", row.other && !row.other->refusal ? format_duration(row.other->seconds) : ""},
         {"measured", row.shape.measured ? format_duration(row.shape.measured->seconds) : ""},
         {"could save", saving ? format_duration(*saving) : ""},
         {"share", if_timed(fmt::format("{:.1f}%", 100 * row.share))},
         words("limiter", if_timed(name_of(plan.limiter))),
         words("best config", if_timed(has_known_tile(plan.family) ? config_text(plan.config) : ""))});
  }
  const std::int64_t rest = std::ssize(order) - std::ssize(shown);
  return markdown_paragraph(is_measured ? tuning_answer(report) : "") +
         markdown_table(without_empty_columns(std::move(shown))) +
         markdown_paragraph(rest > 0 ? fmt::format("And {} more.", with_commas(rest)) : "");
}

std::string covering_markdown(const WorkloadReport& report) {
  std::vector<std::string> configs;
  configs.reserve(report.cover->members.size());
  for (const CoverMember& member : report.cover->members) configs.push_back(config_text(member.config));
  return markdown_paragraph(cover_answer(report)) + markdown_list(configs);
}

}  // namespace

std::string workload_markdown(const WorkloadReport& report, std::size_t rows) {
  std::string text =
      fmt::format("## Workload on the {}\n\n", markdown_text(report.query.common.estimator.gpu.name)) +
      markdown_paragraph(workload_answer(report)) +
      markdown_paragraph(report.other ? comparison_answer(report) : "") +
      markdown_warnings(workload_warnings(report));
  if (!report.steps.empty()) text += steps_markdown(report, rows);
  if (report.lists_shapes()) text += shapes_markdown(report, rows);
  if (report.lists_cover()) text += covering_markdown(report);
  return text + markdown_list(report.input.notes);
}

Result<std::string> workload_link(const WorkloadReport& report, std::span<const InputFile> files,
                                  const WorkloadDevices& devices, const LinkMaker& maker) {
  KernelArgs kernel;
  const FieldTable kernel_fields = fields_of(kernel);
  PageState state{{"view", "workload"}};
  add_device(state, devices.profile);
  if (devices.other) add_device(state, *devices.other, "workload_compare", "workload_compare_profile");
  WorkloadArgs args = report.args;
  for (const RequestField& field : fields_of(args).rows) {
    if (field.stated_text().empty() || is_among(field.name, name_list("device", "compare", "target")))
      continue;
    if (field.name != "family" && kernel_fields.find(field.name) != nullptr) {
      return fail(
          ErrorCode::bad_input, std::string(field.name),
          fmt::format("The page's Workload view has no {}, so a link would ask another question. Leave "
                      "it out.",
                      field.option()));
    }
    const bool is_override = is_among(field.name, name_list("sms", "clock_mhz", "dram_gbps"));
    state[fmt::format("{}{}", is_override ? "" : "workload_", field.name)] = field.stated_text();
  }
  return carry_workload(files, report.query, report.input).and_then([&](const std::string& carried) {
    state["workload_carried"] = carried;
    return page_link(state, maker.site, maker.deflate);
  });
}

}  // namespace rooftile
