// rooftile fit
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <filesystem>

#include "cli/accuracy_text.hpp"
#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "cli/study_json.hpp"
#include "cli/threads.hpp"
#include "core/model/model_json.hpp"
#include "core/ops/gemm/cost/kernels.hpp"
#include "host/files.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxListBytes = 1 << 20;

Result<std::vector<SetEntry>> load_set_list(const fs::path& path) {
  const Error too_long{.code = ErrorCode::limit_exceeded,
                       .message = "It is over 1 MiB, so it is not a list of sets."};
  return parse_small_file(path, kMaxListBytes, too_long, read_set_list);
}

Result<TimingSet> load_set(const fs::path& folder, const SetEntry& entry) {
  auto input = open_table(folder / entry.path, entry.args);
  if (!input) return fail(input.error());
  return load_timings(*input, entry.args.rows).and_then([&](const TimingFile& file) {
    return make_timing_set(entry.name, entry.credit, input->profile, file.timings);
  });
}

void run_on_all_cores(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> done = 0;
  on_threads(usable_cores())(count, [&](std::size_t index) {
    task(index);
    print_note(fmt::format("{} of {} done", ++done, count));
  });
}

std::string study_text(std::span<const TimingSet> sets, const Study& study) {
  std::string text;
  for (const bool sweeps : {true, false}) {
    TextTable table;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (study.sets[i].cross_validated.selection.has_value() != sweeps) continue;
      add_accuracy(table.row().left("set", sets[i].name).left("held out", "problems"),
                   study.sets[i].cross_validated);
      add_accuracy(table.row().left("set", "").left("held out", "the GPU"), study.sets[i].gpu_left_out);
    }
    text += table.text() + "\n";
  }
  return text + std::string(kAccuracyLegend);
}

Result<void> run_fit(const Arguments& arguments) {
  if (arguments.output.empty())
    return fail(ErrorCode::bad_input, "output", "Name the folder to write, as in -o data/model/gemm.");
  const fs::path folder = arguments.subject();
  const fs::path output = arguments.output;
  const auto entries =
      check_output_folder(output).and_then([&] { return load_set_list(folder / "sets.json"); });
  if (!entries) return fail(entries.error());
  std::vector<TimingSet> sets;
  for (const SetEntry& entry : *entries) {
    auto set = load_set(folder, entry);
    if (!set) return fail(set.error());
    sets.push_back(std::move(*set));
  }

  const fs::path constants_file = output / "constants.json";
  const fs::path accuracy_file = output / "accuracy.json";
  if (!is_forced(arguments) && (is_taken(constants_file) || is_taken(accuracy_file)))
    print_note(
        "warning: The folder holds a model. Without --force, a fit that differs from it is not saved.");
  print_note(
      "Fitting once on everything, once for each fold and once without each GPU; then setting the ranges, "
      "and judging each set.");
  const Study study = run_study(sets, run_on_all_cores);
  const std::string constants = write_model(study.model);
  const std::string accuracy =
      write_study(*entries, sets, study, read_model(gemm_operation(), constants).value().version);
  const std::array changes{FileChange{.path = constants_file, .text = constants},
                           FileChange{.path = accuracy_file, .text = accuracy}};
  return save_files(changes, {.force = is_forced(arguments)}).map([&] { print(study_text(sets, study)); });
}

}  // namespace

Command fit_command() {
  return {
      .name = "fit",
      .summary = "Make the shipped constants from sets of timings (for maintainers)",
      .subject = {.name = "FOLDER", .help = "Holds sets.json, and the CSV files that it names"},
      .groups = {{.title = "Options",
                  .options = {{&Arguments::output, "FOLDER",
                               "Where to write constants.json and accuracy.json", "-o,--output"},
                              force_option()}}},
      .examples =
          "  rooftile fit timings -o data/model/gemm --force\n\nFor your own card, use `rooftile calibrate` "
          "instead.",
      .run = run_fit,
      .hidden = true};
}

}  // namespace rooftile::cli
