// rooftile evaluate
#include <fmt/format.h>

#include "cli/accuracy_text.hpp"
#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "core/commands/evaluate/report.hpp"

namespace rooftile::cli {
namespace {

std::string evaluation_text(const Gpu& gpu, const Evaluation& evaluation) {
  const Accuracy& physical = evaluation.physical;
  const std::string picks = physical.selection
                                ? fmt::format("picks configs that reach {} of the best one's speed, and ",
                                              percent_text(physical.selection->top1))
                                : "";
  std::string text =
      fmt::format("The model {}errs on times by {} at the median.\n\n{} of {} on the {}.{}\n\n", picks,
                  percent_text(physical.time_error.median), count_of(evaluation.timings, "timing"),
                  count_of(evaluation.problems, "problem"), gpu.name,
                  physical.selection ? "" : " No problem has two configs, so there are no picks to judge.");
  TextTable table;
  add_accuracy(table.row().left("chooser", "physical model"), physical);
  if (evaluation.closed_form)
    add_accuracy(table.row().left("chooser", "closed form"), *evaluation.closed_form);
  const auto& fixed = evaluation.best_fixed;
  if (fixed)
    table.row().left("chooser", "best fixed config").right("top-1", fmt::format("{:.3f}", fixed->top1));
  text += table.text() + "\n";
  if (fixed) text += fmt::format("The best fixed config, in hindsight, is {}.\n", config_text(fixed->config));
  return text += kAccuracyLegend;
}

Result<void> run_evaluate(const TableArgs& args, const Arguments& arguments) {
  auto input = open_table(arguments.subject(), args);
  if (!input) return fail(input.error());
  auto file = load_timings(*input, args.rows);
  if (!file) return fail(file.error());
  return evaluate(input->estimator, file->timings).map([&](const Evaluation& evaluation) {
    print(arguments.json.empty()
              ? evaluation_text(input->estimator.gpu, evaluation)
              : evaluation_json(input->estimator, *file, evaluation, JsonLayout::indented));
  });
}

}  // namespace

Command evaluate_command() {
  return {
      .name = "evaluate",
      .summary = "Judge the models against your own timings",
      .subject = kTableSubject,
      .groups = options_of<TableArgs>({{.title = "Output", .options = {json_option()}}}),
      .examples =
          R"(  rooftile rank 512x4096x4096 --device h100-sxm --export triton-bench -o bench.py    # run this on the GPU
  rooftile evaluate timings.csv --device h100-sxm
  rooftile evaluate profile.gemm.csv --device h100-sxm --json)",
      .run = with_request<TableArgs, run_evaluate>};
}

}  // namespace rooftile::cli
