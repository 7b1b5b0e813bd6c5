#include "core/commands/bridge/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/escapes.hpp"
#include "core/commands/report_parts.hpp"

namespace rooftile::bridge {
namespace {

std::string share_text(std::int64_t part, std::int64_t whole, std::string_view noun) {
  // Rounded down, so that 100% means all.
  const std::int64_t tenths = 1000 * part / whole;
  return fmt::format("{} of {} ({}.{}%)", with_commas(part), count_of(whole, noun), tenths / 10, tenths % 10);
}

std::string answer_of(const Report& report) {
  const Tally& total = report.total;
  const std::int64_t runnable = total.shapes - total.outcomes[Outcome::unsupported];
  if (runnable == 0) return fmt::format("No row is in the sweep's scope, of {}.", with_commas(total.shapes));
  if (!report.sweep.has_results()) {
    return fmt::format("Some kernel should accept {}.",
                       share_text(runnable - total.predicted[Reach::no_kernel], runnable, "runnable shape"));
  }
  const std::int64_t attempted = runnable - total.outcomes[Outcome::not_attempted];
  if (attempted == 0)
    return fmt::format("None of the {} has been attempted.", count_of(runnable, "runnable shape"));
  const std::int64_t wrong = total.outcomes[Outcome::wrong];
  return fmt::format(
      "{}{} verified{}.", wrong > 0 ? fmt::format("Wrong results on {}. ", count_of(wrong, "shape")) : "",
      share_text(total.outcomes[Outcome::verified], attempted, "attempted shape"),
      attempted < runnable ? fmt::format("; {} not attempted", with_commas(runnable - attempted)) : "");
}

void add_tally(Json& json, const Tally& tally) {
  json["rows"] = tally.shapes;
  for (const Outcome outcome : all_of<Outcome>())
    json["outcomes"][name_of(outcome)] = tally.outcomes[outcome];
  for (const Reach reach : all_of<Reach>()) json["predicted"][name_of(reach)] = tally.predicted[reach];
  json["disagreements"] = tally.disagreements;
  json["partly_wrong"] = tally.partly_wrong;
  json["oversize"] = tally.oversize;
}

Json judgement_json(const Report& report, const Judgement& judgement) {
  const Shape& shape = report.sweep.shapes[judgement.shape];
  Json json{{"row", judgement.shape + 1}};
  for (const Label label : {Label::shape_name, Label::id_csv_entry, Label::dtype, Label::layout})
    json[name_of(label)] = shape.labels[label];
  json["m"] = shape.sizes.m;
  json["n"] = shape.sizes.n;
  json["k"] = shape.sizes.k;
  json["status"] = name_of(shape.status);
  json["problem_idx"] = shape.problem_idx;
  json["predicted"] = name_of(reach_of(judgement));
  json["predicted_kernels"] = judgement.predicted.kernels;
  json["why_not"] = judgement.predicted.why_not;
  json["remedy"] = judgement.predicted.remedy;
  json["caution"] = judgement.predicted.oversize;
  json["outcome"] = name_of(judgement.outcome);
  json["reason"] = remark_of(report, judgement);
  json["disagrees"] = judgement.disagrees;
  json["needs_attention"] = needs_attention(report, judgement);
  json["kernels_ok"] = judgement.kernels_ran;
  json["verified_count"] = judgement.kernels_verified;
  json["working_kernel"] = judgement.trials.empty() ? Json() : Json(judgement.trials.front().kernel);
  json["best_tflops"] = judgement.trials.empty() ? Json() : Json(judgement.trials.front().tflops);
  return json;
}

// After what `judge` puts first: gaps, then what may yet be one, then the rest.
int place_of(const Report& report, const Judgement& judgement) {
  if (judgement.outcome == Outcome::unsupported) return 3;
  if (report.sweep.has_results()) {
    if (judgement.disagrees || judgement.kernels_verified < judgement.kernels_ran) return 0;
    if (judgement.outcome == Outcome::never_ran) return 1;
    return judgement.outcome == Outcome::not_attempted ? 2 : 4;
  }
  if (judgement.predicted.kernels == 0) return 0;
  if (!judgement.predicted.oversize.empty()) return 1;
  return judgement.predicted.kernels < kKernels ? 2 : 4;
}

}  // namespace

Report make_report(Sweep sweep) {
  Report report{.sweep = std::move(sweep)};
  report.judgements = report.sweep.source == Source::master
                          ? judge_summaries(report.sweep.shapes, report.sweep.summaries)
                          : judge(report.sweep.shapes, report.sweep.runs);
  std::ranges::stable_sort(report.judgements, {},
                           [&](const Judgement& judgement) { return place_of(report, judgement); });
  for (const Judgement& judgement : report.judgements) {
    report.total.add(judgement);
    if (const Shape& shape = report.sweep.shapes[judgement.shape]; shape.runnable())
      report.groups[shape.group].add(judgement);
  }
  report.answer = answer_of(report);
  return report;
}

bool needs_attention(const Report& report, const Judgement& judgement) {
  return place_of(report, judgement) < 4;
}

std::string remark_of(const Report& report, const Judgement& judgement) {
  if (report.sweep.has_results() || judgement.outcome == Outcome::unsupported) return judgement.reason;
  const Coverage& predicted = judgement.predicted;
  return std::string(trim(predicted.why_not + " " + predicted.oversize));
}

void write_report_json(const Report& report, std::size_t most_shapes, std::span<const SweepFile> files,
                       bool with_text, JsonLayout layout, const TextSink& sink) {
  const Sweep& sweep = report.sweep;
  Json json = opening();
  json["stage"] = sweep.has_results() ? "report" : "export";
  json["arch"] = name_of(sweep.arch);
  json["answer"] = report.answer;
  if (!report.command_line.empty()) json["command"] = report.command_line;
  if (!report.folder.empty()) {
    json["folder"] = report.folder;
    json["run_command"] =
        fmt::format("rooftile bridge run {} --ck-root ~/composable_kernel", shell_path(report.folder));
  }
  add_tally(json, report.total);
  json["notes"] = sweep.notes;
  json["warnings"] = sweep.warnings;
  for (const char* list : {"groups", "files", "shapes"}) json[list] = Json::array();
  for (const auto& [group, tally] : report.groups) {
    Json entry{{"dtype", name_of(group.type)}, {"layout", name_of(group.order)}};
    add_tally(entry, tally);
    entry["kernels"] = kernel_names(sweep.arch, group);
    json["groups"].push_back(std::move(entry));
  }
  for (const SweepFile& file : files) {
    Json entry{{"name", file.name}};
    if (with_text) entry["text"] = file.text;
    json["files"].push_back(std::move(entry));
  }
  const auto shape = [&](std::size_t i) { return judgement_json(report, report.judgements[i]); };
  write_json(json, {.key = "shapes", .count = std::min(most_shapes, report.judgements.size()), .item = shape},
             layout, sink);
}

}  // namespace rooftile::bridge
