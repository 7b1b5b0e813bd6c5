#include "core/commands/workload/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/commands/workload/step_text.hpp"
#include "core/ops/gemm/exports/export.hpp"
#include "core/ops/gemm/family.hpp"
#include "core/search/cautions.hpp"
#include "core/workload/workload_export.hpp"

namespace rooftile {
namespace {

std::string named_text(const WorkShape& shape) {
  return shape.label.empty() ? work_text(shape) : fmt::format("{} ({})", work_text(shape), shape.label);
}

// Of the shapes that the totals are of.
std::string shapes_answer(const WorkloadReport& report, std::string_view opening) {
  constexpr double kMostOfTheTime = 0.8;
  const PlanTotals& totals = report.plan.totals;
  std::optional<WorkloadRow> first;
  std::int64_t count = 0;
  std::int64_t few = 0;  // That hold most of the time.
  double share = 0;
  for (std::size_t position = 0; position < static_cast<std::size_t>(totals.shapes); ++position) {
    const WorkloadRow row = report.row(position);
    if (row.shape.step != totals.step) continue;
    if (count++ == 0) first.emplace(row);
    few += share < kMostOfTheTime ? 1 : 0;
    share += row.share;
  }
  std::string text = fmt::format("{}{} {} about {} on the {}.", opening, count_of(count, "shape"),
                                 count == 1 ? "takes" : "take", format_duration(totals.seconds),
                                 report.query.common.estimator.gpu.name);
  if (count == 1) return text;
  text += first->share < 0.01
              ? " None holds 1% of that"
              : fmt::format(" {} holds {:.0f}% of that", named_text(first->shape), first->share * 100);
  return text + (few > 1 && few < count ? fmt::format(", and the top {} hold 80%.", with_commas(few)) : ".");
}

// A table names steps, but holds only their GEMMs.
std::string listed_steps_answer(const WorkloadReport& report) {
  constexpr std::size_t kListed = 4;
  const WorkloadInput& input = report.input;
  std::vector<std::string> parts;
  for (std::size_t step = 1; step < report.plan.steps_s.size(); ++step) {
    if (report.plan.steps_s[step] > 0 &&
        !std::ranges::binary_search(input.steps, step, {}, &InputStep::number))
      parts.push_back(
          fmt::format("{} in the {}", format_duration(report.plan.steps_s[step]), input.step_names[step]));
  }
  if (parts.empty()) return "";
  if (const std::size_t count = parts.size(); count > kListed) {
    parts.resize(kListed - 1);
    parts.push_back(fmt::format("so on for {} more steps", count - parts.size()));
  }
  return fmt::format("On the {}, the GEMMs alone take about {}.", report.query.common.estimator.gpu.name,
                     join_choices(parts, "and"));
}

std::string shapes_comparison(const WorkloadReport& report) {
  const DeviceComparison& comparison = report.comparison;
  const std::string& own = report.query.common.estimator.gpu.name;
  const std::string& other = report.query.other->estimator.gpu.name;
  if (comparison.shapes == 0)
    return fmt::format("No shape has a time on both the {} and the {}.", own, other);
  const std::string& step = report.input.step_names[report.plan.totals.step];
  std::string text =
      fmt::format("{} {} takes about {} against the {}'s {}: {}. It is the faster on {} of {}.",
                  !step.empty() ? fmt::format("For the GEMMs of the {}, the", step)
                                : (report.steps.empty() ? "The" : "For the other files, the"),
                  other, format_duration(comparison.other_s), own, format_duration(comparison.seconds),
                  speedup_text(comparison.seconds, comparison.other_s),
                  with_commas(comparison.faster_on_other), count_of(comparison.shapes, "shape"));
  if (comparison.left_out > 0)
    text += fmt::format(" Left out: {} that one of them cannot run.", count_of(comparison.left_out, "shape"));
  return text;
}

// A serving engine runs these layers on kernels of its own, which Triton's times say little about.
const Problem* first_served_layer(const WorkloadInput& input) {
  const bool has_model = std::ranges::any_of(input.files, &WorkloadFile::is_model);
  const auto served = std::ranges::find_if(input.shapes, [&](const WorkShape& shape) {
    const Problem& problem = shape.problem;
    return problem.scales.is_nvfp4() || (has_model && problem.is_weight_only() && !problem.scales.is_mx());
  });
  return served == input.shapes.end() ? nullptr : &served->problem;
}

void choose_family(WorkloadQuery& query, WorkloadInput& input) {
  const Family family = workload_family(query, input);
  query.common.request.family = family;
  query.experts = workload_experts(query, input);
  if (query.other && query.other->follows_first) {
    query.other->family = family;
    query.other->experts = query.experts;
  }
  if (!input.steps.empty()) {
    // What a kernel's names imply holds only for the cover.
    query.common.request.pins = {};
    query.common.request.split_k = false;
    input.notes.emplace_back(
        "Each layer is priced as the engines run it by default, so the family is library. For another's "
        "times and configs, name it with --family.");
    return;
  }
  if (const Problem* served = first_served_layer(input); served != nullptr && !query.asks_for_cover) {
    input.notes.push_back(
        fmt::format("Serving engines have their own kernels for {} layers, so the family is library. For "
                    "configs, name another with --family.",
                    served->is_weight_only() ? "weight-only" : "NVFP4"));
  }
}

void note_library_experts(const RankRequest& request, WorkloadInput& input) {
  const auto is_library = [&](const WorkShape& shape) {
    return shape.experts && moe_request_for(request, shape.experts->layer).family != request.family;
  };
  if (std::ranges::none_of(input.shapes, is_library)) return;
  input.notes.push_back(
      fmt::format("The experts' times are a library's, such as FlashInfer, Marlin or aiter, since {}.",
                  request.family == Family::triton ? "the engines' Triton kernel does not take their types"
                                                   : "only triton and library have a fused MoE kernel"));
}

// What would mislead in a comparison belongs in its own sentence, on whichever side it lies.
std::vector<std::string> comparison_cautions(const WorkloadReport& report) {
  const Gpu& other = report.query.other->estimator.gpu;
  RankRequest request = other_request(report.query);
  // The workload has many types, and the request's stands for them only on the first GPU.
  request.problem = make_problem(1, 1, 1, other.default_dtype());
  std::vector<std::string> cautions =
      cautions_of(report.query.common.estimator.gpu, report.query.common.request);
  add_cautions(cautions, other, request);
  return cautions;
}

Result<void> plan_other(WorkloadReport& report, const ParallelFor& run) {
  const WorkloadInput& input = report.input;
  std::vector<WorkShape> retyped;
  if (!input.on_other_gpu.empty()) retyped = input.shapes;
  for (const auto& [place, layer] : input.on_other_gpu) {
    retyped[place].problem = layer.problem;
    if (layer.experts) retyped[place].experts = std::make_shared<const ExpertGemm>(*layer.experts);
  }
  auto other = plan_workload(report.query.other->estimator, other_request(report.query),
                             retyped.empty() ? input.shapes : retyped, PlanDepth::times, run,
                             report.query.other->experts);
  if (!other)
    return fail(other.error().code, "compare_family",
                other.error().message + " --compare-family sets the second GPU's.");
  report.comparison = compare_plans(report.input.shapes, report.plan, *other);
  report.other = *std::move(other);
  return {};
}

// Of a model that is priced on the library: what an export would hold.
std::optional<WorkloadCover> triton_cover(const WorkloadReport& report, std::span<const std::size_t> timed,
                                          const ParallelFor& run) {
  const Query& common = report.query.common;
  const std::vector<WorkShape>& shapes = report.input.shapes;
  RankRequest plain = common.request;
  plain.family = Family::triton;
  const auto request = for_kernel(plain, common.names);
  if (!request) return std::nullopt;
  const auto plan = plan_workload(common.estimator, *request, shapes, PlanDepth::times, run);
  if (!plan) return std::nullopt;
  const auto is_refused = [&](std::size_t place) {
    return shapes[place].experts == nullptr && plan->shapes[place].refusal != nullptr;
  };
  std::vector<std::size_t> runnable(timed.begin(), timed.end());
  const auto refused = static_cast<std::int64_t>(std::erase_if(runnable, is_refused));
  if (refused > 0 && !report.query.asks_for_cover) return std::nullopt;
  WorkloadCover cover =
      cover_workload(common.estimator, *request, shapes, *plan, runnable, report.query.goal, run);
  // The report has a choice for each of its positions.
  const std::vector<CoverChoice> chosen = std::exchange(cover.choices, {});
  auto next = chosen.begin();
  for (const std::size_t place : timed) cover.choices.push_back(is_refused(place) ? CoverChoice{} : *next++);
  cover.unserved += refused;
  return cover;
}

}  // namespace

WorkloadRow WorkloadReport::row(std::size_t position) const {
  const std::size_t place = plan.order[position];
  const bool is_served = cover && position < cover->choices.size() && cover->choices[position].member >= 0;
  return {.position = position,
          .shape = input.shapes[place],
          .plan = plan.shapes[place],
          .other = other ? &other->shapes[place] : nullptr,
          .cover = is_served ? &cover->choices[position] : nullptr,
          .share = plan.shapes[place].refusal
                       ? 0
                       : weighted_seconds(input.shapes[place], plan.shapes[place]) / plan.totals.seconds};
}

Family workload_family(const WorkloadQuery& query, const WorkloadInput& input) {
  if (!query.leaves_family_open) return query.common.request.family;
  if (!input.steps.empty()) return Family::library;
  if (query.asks_for_cover) return query.common.request.family;
  return first_served_layer(input) != nullptr ? Family::library : Family::triton;
}

ExpertKernel workload_experts(const WorkloadQuery& query, const WorkloadInput& input) {
  return query.leaves_family_open && !input.steps.empty() ? ExpertKernel::engine_default
                                                          : ExpertKernel::tuned;
}

Result<WorkloadReport> report_workload(std::span<const InputFile> files, WorkloadQuery query,
                                       const ParallelFor& run) {
  auto input = read_workload(files, query);
  if (!input) return fail(input.error());
  if (query.leaves_family_open) choose_family(query, *input);
  note_library_experts(query.common.request, *input);
  auto plan = plan_workload(query.common.estimator, query.common.request, input->shapes,
                            PlanDepth::nearby_sizes, run, query.experts);
  if (!plan) return fail(plan.error());
  WorkloadReport report{.query = std::move(query), .input = *std::move(input), .plan = *std::move(plan)};
  report.positions.resize(report.plan.order.size());
  for (std::size_t position = 0; position < report.positions.size(); ++position)
    report.positions[report.plan.order[position]] = position;
  report.tuning = order_tuning(report.input.shapes, report.plan);
  if (report.query.other) {
    if (const auto planned = plan_other(report, run); !planned) return fail(planned.error());
  }
  if (report.query.common.target) return report;
  auto steps = report_steps(report.input, report.query, run);
  if (!steps) return fail(steps.error());
  report.steps = *std::move(steps);
  choose_cover(report, run);
  return report;
}

void choose_cover(WorkloadReport& report, const ParallelFor& run) {
  const auto timed = std::span(report.plan.order).first(static_cast<std::size_t>(report.plan.totals.shapes));
  const WorkloadQuery& query = report.query;
  report.cover.reset();
  if (timed.empty()) return;
  if (has_known_tile(report.family())) {
    report.cover = cover_workload(query.common.estimator, query.common.request, report.input.shapes,
                                  report.plan, timed, query.goal, run);
  } else if (query.experts == ExpertKernel::engine_default &&
             (query.asks_for_cover || first_served_layer(report.input) == nullptr)) {
    report.cover = triton_cover(report, timed, run);
  }
}

Result<Export> export_report(const WorkloadReport& report, const WorkloadQuery& query,
                             const ParallelFor& run) {
  const Query& common = query.common;
  const ExportOptions options{.target = *common.target,
                              .names = common.names,
                              .tokens = common.tokens,
                              .loss = common.max_loss,
                              .several_files = common.several_files,
                              .most_configs = common.given_top};
  return export_workload(common.estimator, common.request, report.input.shapes, report.plan, options,
                         query.goal, run);
}

std::string operand_types_text(const Problem& problem) {
  // The two formats of fp4 differ only in their scales.
  const auto format = scheme_of({.a = problem.b_dtype, .b = problem.b_dtype, .scales = problem.scales});
  const std::string_view b =
      format && problem.scales.is_microscaled() ? name_of(*format) : name_of(problem.b_dtype);
  return problem.dtype == problem.b_dtype ? std::string(b)
                                          : fmt::format("{} by {}", name_of(problem.dtype), b);
}

std::string work_text(const Problem& problem) {
  return fmt::format("{}{}{}", problem.batch > 1 ? fmt::format("{} of ", problem.batch) : "",
                     shape_text(problem),
                     problem.groups > 1 ? fmt::format(" in {} groups", problem.groups) : "");
}

std::string work_text(const WorkShape& shape) {
  return shape.experts ? expert_text(*shape.experts, shape.problem) : work_text(shape.problem);
}

std::string workload_answer(const WorkloadReport& report) {
  if (report.plan.totals.shapes == 0) return "No shape has a time. " + report.row(0).plan.refusal->message;
  std::string steps = join_sentences({steps_answer(report), listed_steps_answer(report)});
  if (report.plan.totals.step > 0) return steps;
  return join_sentences({steps, shapes_answer(report, steps.empty() ? "" : "Apart from those, ")});
}

std::string cover_answer(const WorkloadReport& report) {
  return (has_known_tile(report.family()) ? "" : "For a Triton kernel of your own: ") +
         cover_text(*report.cover);
}

std::string tuning_answer(const WorkloadReport& report) {
  const TuningOrder& tuning = report.tuning;
  if (tuning.basis == WorklistBasis::predicted && !report.steps.empty())
    return "With no measured times, tune in order of each shape's share of its step.";
  if (tuning.basis == WorklistBasis::predicted)
    return "With no measured times, tune in order of predicted time.";
  if (tuning.basis == WorklistBasis::measured)
    return fmt::format(
        "The measured times add up to {}. They are not compared with predictions, so tune in order of "
        "measured time.",
        format_duration(tuning.measured_s));
  if (tuning.order.empty())
    return fmt::format("Every measured shape already runs as fast as the {} prediction.",
                       name_of(report.family()));
  return fmt::format("At the predicted times, about {} of the measured {} could be saved. Start with {}.",
                     format_duration(tuning.saving_s), format_duration(tuning.measured_s),
                     named_text(report.input.shapes[tuning.order.front()]));
}

std::string comparison_answer(const WorkloadReport& report) {
  const bool has_others = report.steps.empty() || report.plan.totals.step == 0;
  std::string text = join_sentences({steps_comparison(report), has_others ? shapes_comparison(report) : ""});
  for (const std::string& caution : comparison_cautions(report)) text += " " + caution;
  return text;
}

std::vector<std::string> workload_warnings(const WorkloadReport& report) {
  std::vector<std::string> warnings = report.query.common.estimator.warnings;
  if (report.query.other)
    std::ranges::copy(report.query.other->estimator.warnings, std::back_inserter(warnings));
  // A comparison's sentence has the cautions, and a table has no such sentence.
  if (!report.other) {
    add_cautions(warnings, report.query.common.estimator.gpu, report.query.common.request);
  } else if (report.query.common.table_format) {
    std::ranges::move(comparison_cautions(report), std::back_inserter(warnings));
  }
  std::ranges::copy(report.input.warnings, std::back_inserter(warnings));
  const std::int64_t timed = report.plan.totals.shapes;
  if (const std::int64_t rest = std::ssize(report.input.shapes) - timed; rest > 0 && timed > 0) {
    const WorkloadRow first = report.row(static_cast<std::size_t>(timed));
    warnings.push_back(fmt::format("{} leaves out {} with no time, such as {}. {}",
                                   report.steps.empty() ? "The total" : "The list of GEMMs",
                                   count_of(rest, "shape"), work_text(first.shape),
                                   first.plan.refusal->message));
  }
  return warnings;
}

}  // namespace rooftile
