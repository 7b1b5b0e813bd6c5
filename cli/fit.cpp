// rooftile fit
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <map>

#include "cli/accuracy_text.hpp"
#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "cli/study_json.hpp"
#include "cli/threads.hpp"
#include "core/model/model_json.hpp"
#include "host/files.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxListBytes = 1 << 20;

constexpr Flag kSets{"--sets"};

// Those of `list`; or if it is empty, of sets.json, and of quantised.json if there is one.
Result<std::vector<SetEntry>> load_set_lists(const fs::path& folder, const fs::path& list) {
  const Error too_long{.code = ErrorCode::limit_exceeded,
                       .message = "It is over 1 MiB, so it is not a list of sets."};
  const auto load = [&](const fs::path& file) {
    return parse_small_file(file, kMaxListBytes, too_long, read_set_list);
  };
  if (!list.empty()) return load(list);
  auto entries = load(folder / "sets.json");
  if (!entries || !is_taken(folder / "quantised.json")) return entries;
  return load(folder / "quantised.json").map([&](const std::vector<SetEntry>& more) {
    entries->insert(entries->end(), more.begin(), more.end());
    return *entries;
  });
}

// By the id in the column `device`, or else the entry's. Of near-best rows, it leaves out those of a rule of
// thumb.
Result<std::map<std::string, std::vector<Timing>>> read_winners(TextSource& source, const SetEntry& entry) {
  const auto table = recognise_cases(source.opening());
  if (!table) return fail(table.error());
  const bool timed = entry.kind == SetKind::near_best;
  const char* name = timed ? "config" : "device";
  const auto column = table->header.find(name);
  if (!column)
    return fail(ErrorCode::bad_input, name, fmt::format("This table needs a column named {}.", name));
  std::map<std::string, std::vector<Timing>> winners;
  RowNotes notes;
  const auto keep = [&](Cells& row, const Result<TableCase>& read, std::int64_t /*line*/) {
    return read.map([&](const TableCase& one) {
      if (timed && row[*column] != "near-best") return;
      winners[timed ? entry.args.device.source.text : row[*column]].push_back(stated_timing(one));
    });
  };
  return visit_cases(source, *table, {}, {}, notes, keep).map([&] { return winners; });
}

// Near-best rows do not give their copies, but beat DRAM wherever one copy of the weights fits in the cache.
std::vector<Timing> fastest_of_each(std::span<const Timing> timings) {
  std::vector<Timing> fastest;
  for (const auto& group : group_by_problem(timings)) {
    Timing& timing = fastest.emplace_back(*group.front());
    (timing.layer ? timing.layer->copies : timing.problem.copies) = 1;
  }
  return fastest;
}

// It needs no built-in model, which may be of an older form than this program's.
Result<void> load_sets(const fs::path& folder, const SetEntry& entry, std::vector<TimingSet>& sets) {
  const auto add = [&](std::vector<TimingSet> parts) { std::ranges::move(parts, std::back_inserter(sets)); };
  const auto source_on = [&](const Profile& profile) {
    return TimingSet{
        .name = entry.name, .credit = entry.credit, .profile = profile, .has_harness = entry.has_harness()};
  };
  auto text = open_text(folder / entry.path);
  if (!text) return fail(text.error());
  if (!entry.has_winners()) {
    const auto profile = load_overridden(entry.args.device);
    if (!profile) return fail(profile.error());
    return describe_gpu(profile->device)
        .and_then([&](const Gpu& gpu) { return import_timings(*text, entry.args.rows, gpu); })
        .and_then([&](const TimingFile& file) {
          print_warnings(file.warnings);
          return make_timing_sets(source_on(*profile), file.timings);
        })
        .map(add);
  }
  const auto winners = read_winners(*text, entry);
  if (!winners) return fail(winners.error());
  for (const auto& [device, chosen] : *winners) {
    const auto profile = load_profile(device);
    if (!profile) return fail(profile.error());
    auto added = make_winner_sets(source_on(*profile), chosen).map(add);
    if (added && entry.kind == SetKind::near_best)
      added = make_timing_sets(source_on(*profile), fastest_of_each(chosen)).map(add);
    if (!added) return added;
  }
  return {};
}

void run_on_all_cores(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> done = 0;
  on_threads(usable_cores())(count, [&](std::size_t index) {
    task(index);
    print_note(fmt::format("{} of {} done", ++done, count));
  });
}

std::string study_text(const Study& study) {
  std::string text;
  for (const bool sweeps : {true, false}) {
    TextTable table;
    for (const auto& [name, set] : study.sets) {
      if (set.cross_validated.selection.has_value() != sweeps) continue;
      add_accuracy(table.row().left("set", name).left("held out", "problems"), set.cross_validated);
      add_accuracy(table.row().left("set", "").left("held out", "the GPU"), set.gpu_left_out);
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
      check_output_folder(output).and_then([&] { return load_set_lists(folder, arguments[kSets]); });
  if (!entries) return fail(entries.error());
  std::vector<TimingSet> sets;
  for (const SetEntry& entry : *entries) {
    if (auto loaded = load_sets(folder, entry, sets); !loaded)
      return fail(in_file(folder / entry.path, loaded.error()));
  }

  const auto operation_of = [](const TimingSet& set) { return &set.cases.front().problem->operation(); };
  if (std::ranges::count(sets, operation_of(sets.front()), operation_of) != std::ssize(sets))
    return fail(ErrorCode::bad_input, "sets",
                "The sets are of several operations. Fit each from a list of its own.");

  const fs::path constants_file = output / "constants.json";
  const fs::path accuracy_file = output / "accuracy.json";
  if (!is_forced(arguments) && (is_taken(constants_file) || is_taken(accuracy_file)))
    print_note(
        "warning: The folder holds a model. Without --force, a fit that differs from it is not saved.");
  print_note(
      "Fitting once on everything, once for each fold and once without each architecture; then setting the "
      "ranges, "
      "and judging each set.");
  const Study study = run_study(sets, run_on_all_cores);
  const std::string constants = write_model(study.model);
  const std::string accuracy =
      write_study(*entries, sets, study, read_model(*study.model.operation, constants).value().version);
  const std::array changes{FileChange{.path = constants_file, .text = constants},
                           FileChange{.path = accuracy_file, .text = accuracy}};
  return save_files(changes, {.force = is_forced(arguments)}).map([&] { print(study_text(study)); });
}

}  // namespace

Command fit_command() {
  return {
      .name = "fit",
      .summary = "Make the shipped constants from sets of timings (for maintainers)",
      .subject = {.name = "FOLDER",
                  .help = "Holds sets.json, perhaps quantised.json, and the CSV files that they name"},
      .groups = {{.title = "Options",
                  .options = {{&Arguments::output, "FOLDER",
                               "Where to write constants.json and accuracy.json", "-o,--output"},
                              {kSets, "FILE",
                               "Another list of sets, all of one operation. Its fit starts from the built-in "
                               "GEMM's parameters"},
                              force_option()}}},
      .examples =
          "  rooftile fit timings -o data/model/gemm --force\n\nFor your own card, use `rooftile calibrate` "
          "instead.",
      .run = run_fit,
      .hidden = true};
}

}  // namespace rooftile::cli
