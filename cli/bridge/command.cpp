// rooftile bridge export and report
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "cli/bridge/options.hpp"
#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/output_files.hpp"
#include "cli/text_table.hpp"
#include "core/base/escapes.hpp"
#include "core/commands/bridge/report.hpp"
#include "core/commands/bridge/request.hpp"
#include "host/files.hpp"
#include "host/ledger.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;
using namespace bridge;

constexpr Flag kDryRun{"--dry-run"};
constexpr std::size_t kShapesShown = 15;

std::string spaced(std::string_view name) {
  std::string words(name);
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string groups_text(const Report& report) {
  TextTable table;
  const auto add = [&](const std::string& name, const Tally& tally) {
    table.row().left("group", name).right("rows", tally.shapes);
    if (report.sweep.has_results()) {
      for (const Outcome outcome : all_of<Outcome>())
        table.right(spaced(name_of(outcome)), tally.outcomes[outcome]);
    } else {
      for (const auto acceptance : all_of<bridge::Acceptance>())
        table.right(spaced(name_of(acceptance)), tally.predicted[acceptance]);
    }
  };
  for (const auto& [group, tally] : report.groups) add(group.name(), tally);
  add("all", report.total);
  return table.text();
}

bool is_unrun(const Report& report) {
  return report.sweep.source == Source::folder && report.sweep.runs.empty();
}

std::string shapes_text(const Report& report) {
  std::string text;
  std::size_t count = 0;
  for (const Judgement& judgement : report.judgements) {
    // Before a run every shape has the same reason, and the table has said so.
    if (is_unrun(report) && judgement.outcome == Outcome::not_attempted) continue;
    if (!needs_attention(report, judgement) || ++count > kShapesShown) continue;
    const Shape& shape = report.sweep.shapes[judgement.shape];
    const bool predicted = !report.sweep.has_results() && shape.runnable();
    text += fmt::format("{}: {}{}\n  {}\n", escape_control_chars(shape.labels[Label::shape_name], true),
                        predicted ? fmt::format("{} of {} kernels", judgement.predicted.kernels, kKernels)
                                  : spaced(name_of(judgement.outcome)),
                        judgement.disagrees ? ", against the prediction" : "",
                        escape_control_chars(remark_of(report, judgement), true));
    const bool has_gap = predicted || (judgement.outcome == Outcome::never_ran && !judgement.disagrees);
    if (has_gap && !judgement.predicted.remedy.empty())
      text += fmt::format("  {}\n", judgement.predicted.remedy);
  }
  if (count > kShapesShown)
    text += fmt::format("And {} more.\n", with_commas(static_cast<std::int64_t>(count - kShapesShown)));
  return text;
}

void print_report(const Arguments& arguments, const Report& report, std::span<const SweepFile> files) {
  print_warnings(report.sweep.warnings);
  if (!arguments.json.empty()) {
    write_report_json(report, std::numeric_limits<std::size_t>::max(), files, false, JsonLayout::indented,
                      print);
    return;
  }
  const auto arch = report.sweep.known_arch();
  std::string text = arch ? fmt::format("{}: ", name_of(*arch)) : "";
  text += fmt::format("{}\n\n{}", report.answer, groups_text(report));
  if (const std::string shapes = shapes_text(report); !shapes.empty()) text += "\n" + shapes;
  if (!report.sweep.notes.empty()) text += "\n";
  for (const std::string& note : report.sweep.notes) text += note + "\n";
  print(text);
}

// Results name their shapes by index, so another sheet's would take them for its own.
Result<void> check_no_other_sweep(const fs::path& folder, std::span<const SweepFile> files) {
  std::error_code ignored;
  const auto is_results = [](const fs::directory_entry& entry) {
    return entry.path().filename().string().starts_with("results_");
  };
  if (std::ranges::none_of(fs::directory_iterator(folder, ignored), is_results)) return {};
  for (const SweepFile& file : files) {
    const bool defines = file.name == kIndexFile || file.name == kManifestFile;
    if (!defines || !fs::exists(folder / file.name) || file_holds(folder / file.name, file.text)) continue;
    return fail(ErrorCode::bad_input, "out",
                fmt::format("{} holds the results of another sheet or architecture. Give --out a new folder.",
                            folder.string()));
  }
  return {};
}

Result<void> write_export(const fs::path& folder, std::span<const SweepFile> files, bool force) {
  std::vector<FileChange> changes;
  // An earlier export may have had other groups, or another architecture's warp tiles.
  const auto remove_if_stale = [&](const std::string& name) {
    if (std::ranges::count(files, name, &SweepFile::name) == 0) changes.push_back({.path = folder / name});
  };
  for (const Type type : all_of<Type>()) {
    for (const Arch arch : all_of<Arch>()) remove_if_stale(config_file(arch, type));
    for (const Order order : all_of<Order>()) remove_if_stale(problems_file({.type = type, .order = order}));
  }
  for (const SweepFile& file : files) changes.push_back({.path = folder / file.name, .text = file.text});
  return check_no_other_sweep(folder, files).and_then([&] {
    return save_files(changes, {.force = force, .way_out = "Give --out another folder"});
  });
}

Result<void> export_sheet(const BridgeArgs& args, const Arguments& arguments) {
  const bool dry = !arguments[kDryRun].empty();
  if (arguments.output.empty() && !dry)
    return fail(ErrorCode::bad_input, "out", "Name the folder to write with --out, or give --dry-run.");
  const auto sheets = input_files(arguments.subjects);
  if (!sheets) return fail(sheets.error());
  if (sheets->size() != 1)
    return fail(ErrorCode::bad_input, "", "Give one run sheet or log of GEMMs, not a folder.");
  const auto report = query_sheet(sheets->front(), args).map(make_report);
  if (!report) return fail(report.error());
  const std::vector<SweepFile> files = export_files(report->sweep, !dry);
  if (!dry) {
    if (const auto written = write_export(arguments.output, files, is_forced(arguments)); !written)
      return written;
  }
  print_report(arguments, *report, files);
  const std::string count = count_of(std::ssize(files), "file");
  print_note(dry ? fmt::format("A dry run: none of the {} was written.", count)
                 : fmt::format("Wrote {}; predicted_coverage.csv has every shape. Next: rooftile bridge run "
                               "{} --ck-root DIR",
                               count, shell_path(arguments.output)));
  return {};
}

// A master_results.csv without its sweep's folder.
Result<void> report_master(const Arguments& arguments, const std::string& path) {
  return input_files({&path, 1})
      .and_then([](const std::vector<InputFile>& files) { return read_master(files.front()); })
      .map([&](Sweep sweep) { print_report(arguments, make_report(std::move(sweep)), {}); });
}

// Ours, and not the only copy of some result. A folder may have been copied without its ledger, or be from a
// release that kept none.
bool is_master_superseded(const fs::path& folder, const Ledger& ledger, const Report& report) {
  auto old = content_of(folder / kMasterFile);
  if (!old) return false;
  if (!ledger.exists()) return is_earlier_master(*old, report.sweep);
  if (!ledger.vouches_for(std::string(kMasterFile))) return false;
  const auto count_run = [](const auto& rows) {
    return std::ranges::count_if(rows, [](const auto& row) { return row.kernels_ran > 0; });
  };
  const auto earlier = read_master(memory_file("", *std::move(old)));
  return earlier && count_run(earlier->summaries) <= count_run(report.judgements);
}

Result<void> report_sweep(const Arguments& arguments) {
  const fs::path folder = arguments.subject();
  const fs::path master = folder / kMasterFile;
  if (std::error_code ignored;
      folder == "-" || (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored)))
    return report_master(arguments, folder);
  if (is_taken(master) && !is_taken(folder / kIndexFile)) return report_master(arguments, master);

  const auto report = load_sweep(folder).map(make_report);
  if (!report) return fail(report.error());
  const SweepFile file{.name = std::string(kMasterFile), .text = master_csv(report->sweep)};
  Ledger ledger(folder);
  const Consent consent = consent_if(is_master_superseded(folder, ledger, *report));
  ledger.record(file.name, file.text);
  const std::string ledger_text = ledger.text();
  const std::array changes{
      FileChange{.path = master,
                 .text = file.text,
                 .consent = consent,
                 .remark = "edited, or with results that this folder lacks"},
      FileChange{.path = ledger.path(), .text = ledger_text, .consent = ledger.consent()}};
  const SaveOptions options{.force = is_forced(arguments), .way_out = "Move it away"};
  if (auto allowed = check_overwrites(changes, options); !allowed) return allowed;
  // First, so that a folder which cannot be written still gives its report.
  print_report(arguments, *report, {&file, 1});
  if (auto saved = save_files(changes, {.force = options.force, .way_out = "Report on a copy of the folder"});
      !saved)
    return saved;
  print_note(fmt::format("Wrote {} in the sweep's folder.", kMasterFile));
  if (report->total.outcomes[Outcome::not_attempted] > 0) {
    print_note(fmt::format("For the shapes that are left, on the GPU: rooftile bridge run {} --ck-root DIR",
                           shell_path(arguments.subject())));
  }
  return {};
}

}  // namespace

Command bridge_command() {
  return {.name = "bridge",
          .summary = "Find which production shapes CK-Tile computes correctly",
          .examples = R"(  rooftile bridge export sheet.csv --out sweep
  rooftile bridge run sweep --ck-root ~/composable_kernel
  rooftile bridge report sweep)"};
}

Command bridge_export_command() {
  return {
      .name = "bridge export",
      .summary = "Write a sweep's files, and predict its coverage",
      .subject = {.name = "SHEET", .help = "A hipBLASLt run sheet, or any file that `workload` reads"},
      .groups = options_of<BridgeArgs>(
          {{.title = "Output",
            .options = {{&Arguments::output, "DIR", "The folder to write", "-o,--out"},
                        force_option("Replace and remove the files of another export, if it has no results"),
                        {kDryRun, "", "Predict, and write nothing"},
                        bridge_settings_option(),
                        json_option()}}}),
      .examples =
          "  rooftile bridge export sheet.csv --out sweep --arch gfx950\n  rooftile bridge export "
          "hipblaslt.log --dry-run",
      .run = [](const Arguments& typed) {
        return with_bridge_settings(typed).and_then(with_request<BridgeArgs, export_sheet>);
      }};
}

Command bridge_report_command() {
  return {.name = "bridge report",
          .summary = "Merge a sweep's results into master_results.csv",
          .subject = {.name = "DIR",
                      .help = "The sweep's folder; or a master_results.csv alone, to show its results"},
          .groups = {{.title = "Output",
                      .options = {force_option(
                                      "Replace a master_results.csv that was edited, or came from elsewhere"),
                                  json_option()}}},
          .examples = "  rooftile bridge report sweep --json\n  rooftile bridge report master_results.csv",
          .run = report_sweep};
}

}  // namespace rooftile::cli
