// rooftile workload
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "cli/export_place.hpp"
#include "cli/input.hpp"
#include "cli/next_steps.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/review.hpp"
#include "cli/threads.hpp"
#include "cli/workload_text.hpp"
#include "core/commands/review/workload_review.hpp"
#include "core/commands/workload/json.hpp"
#include "core/importers/shapes/traced_gpu.hpp"
#include "core/ops/engines.hpp"

namespace rooftile::cli {
namespace {

constexpr Flag kRows{"--rows"};
constexpr Flag kThreads{"--threads"};

constexpr std::int64_t kUsualRows = 20;
constexpr std::int64_t kMaxThreads = 1024;

struct Run {
  WorkloadDevices devices;
  WorkloadQuery query;
  std::optional<LinkMaker> review;
  std::vector<InputFile> files;
  ParallelFor threads;
  std::size_t rows = 0;
  ExportPlace output;
  bool json = false;
};

// An option that would do nothing is an error, or the user would believe that it did something.
Result<void> check_workload_options(const WorkloadArgs& args, const Arguments& arguments,
                                    const Query& query) {
  const auto refuse = [](const char* message) { return fail(ErrorCode::bad_input, "", message); };
  if (!query.target && !query.table_format && !arguments.output.empty())
    return refuse("--output is for an export. Add one, such as --export csv.");
  if (is_forced(arguments) && arguments.output.empty())
    return refuse("--force is for an export's files. Name their folder with --output.");
  if (!args.compare && args.compare_family)
    return refuse("--compare-family is for a second GPU. Name it with --compare.");
  if (args.compare && query.target)
    return refuse("Configs are exported for one GPU at a time. Leave --compare out.");
  if (query.table_format == TableFormat::csv && !arguments.json.empty() && arguments.output.empty())
    return refuse("--json and --export csv would share standard output. Give the CSV a file with --output.");
  return {};
}

Result<WorkloadDevices> load_devices(const WorkloadArgs& args, const Arguments& arguments) {
  const std::string& device = args.device.source.text;
  const std::string& compare = args.compare.text;
  if (std::ranges::count(arguments.subjects, "-") + (device == "-" ? 1 : 0) + (compare == "-" ? 1 : 0) > 1)
    return fail(ErrorCode::bad_input, "", "Only one input can be standard input. Put the others in files.");
  const auto profile = load_profile(device);
  if (!profile) return fail(profile.error());
  if (compare.empty()) return WorkloadDevices{*profile};
  return load_profile(compare).map([&](const Profile& other) { return WorkloadDevices{*profile, other}; });
}

std::string planning_text(std::size_t done, std::size_t count) {
  return fmt::format("Planning: {} of {} shapes", fmt::group_digits(done), fmt::group_digits(count));
}

// Checks all that it can before the work, so that a slip costs no wait.
Result<Run> prepare(WorkloadArgs& args, const Arguments& arguments) {
  const auto review = read_review_options(arguments, args.exporting.target.value.has_value());
  if (!review) return fail(review.error());
  auto files = input_files(arguments.subjects);
  if (!files) return fail(files.error());
  const auto gpu_note = take_traced_gpu(args.device, *files);
  if (!gpu_note) return fail(gpu_note.error());
  if (!gpu_note->empty()) print_note(*gpu_note);
  const auto devices = load_devices(args, arguments);
  if (!devices) return fail(devices.error());
  Run run{.devices = *devices, .review = *review, .json = !arguments.json.empty()};
  auto query = read_workload_query(devices->profile, devices->other, args);
  if (!query) return fail(query.error());
  if (const auto valid = check_workload_options(args, arguments, query->common); !valid)
    return fail(valid.error());
  const auto rows = read_count(arguments, kRows, {.usual = kUsualRows, .least = 1, .most = kMaxDimension});
  const auto threads = read_count(
      arguments, kThreads,
      {.usual = std::min<std::int64_t>(usable_cores(), kMaxThreads), .least = 1, .most = kMaxThreads});
  if (!rows || !threads) return fail((rows ? threads : rows).error());
  run.rows = static_cast<std::size_t>(*rows);
  run.threads = on_threads(static_cast<unsigned>(*threads), planning_text);
  run.query = *std::move(query);
  run.files = *std::move(files);
  // A link reads a model's config again.
  if (const auto kept = run.review ? keep_pipes(run.files) : Result<void>(); !kept) return fail(kept.error());
  const std::optional<ExportTarget> target = run.query.common.target;
  // An engine finds its files by name, so they always take their own.
  return read_export_place(arguments, engine_of(target) && !is_tuner(target)).map([&](ExportPlace place) {
    run.query.common.several_files = place.is_folder;
    run.output = std::move(place);
    return run;
  });
}

void print_input_notes(const Run& run, const WorkloadReport& report) {
  std::string text = workload_input_text(report.input, run.rows);
  text.pop_back();
  print_note(text);
}

Result<void> export_configs(const Run& run, const WorkloadReport& report) {
  const auto exported = export_report(report, report.query, run.threads);
  if (!exported) return fail(exported.error());
  if (exported->files.size() > 1 && !run.output.is_folder && (!run.json || !run.output.is_printed())) {
    return fail(ErrorCode::bad_input, "output",
                fmt::format("This export has {} files. Give them a folder, as in --output configs/.",
                            exported->files.size()));
  }
  if (auto saved = run.output.save(exported->files); !saved) return saved;
  if (run.json) {
    print(workload_export_json(report, *exported, report.command_line, JsonLayout::indented));
  } else if (run.output.is_printed()) {
    for (const ExportFile& file : exported->files) print(file.text);
  }
  print_input_notes(run, report);
  print_export_notes(*exported, run.output, run.json);
  return {};
}

Result<void> export_table(const Run& run, const WorkloadReport& report, TableFormat format) {
  ExportFile file{.name = fmt::format("rooftile-workload.{}", name_of(format))};
  const TextSink sink =
      run.output.is_printed() ? TextSink(print) : [&](std::string_view text) { file.text += text; };
  if (format == TableFormat::json) {
    write_workload_json(report, kAllRows, JsonLayout::indented, run.threads, sink);
  } else {
    std::vector<std::size_t> positions(report.plan.order.size());
    std::iota(positions.begin(), positions.end(), std::size_t{0});
    write_workload_csv(report, positions, run.threads, sink);
    print_input_notes(run, report);
  }
  return run.output.save({&file, 1});
}

Result<void> plan(const WorkloadArgs& given, const Arguments& arguments) {
  WorkloadArgs args = given;
  const auto run = prepare(args, arguments);
  if (!run) return fail(run.error());
  auto report = report_workload(run->files, run->query, run->threads);
  if (!report) return fail(report.error());
  report->args = args;
  report->command_line = workload_command_line(run->files, args);

  if (run->review) {
    return print_review(arguments,
                        {.body = workload_markdown(*report, run->rows),
                         .command_line = report->command_line,
                         .link = workload_link(*report, run->files, run->devices, *run->review)},
                        "the models' configs or the shapes with their names and times");
  }
  const Query& common = run->query.common;
  if (common.target) {
    if (auto exported = export_configs(*run, *report); !exported) return exported;
  } else if (common.table_format) {
    if (auto exported = export_table(*run, *report, *common.table_format); !exported) return exported;
  } else if (!run->json) {
    print(workload_text(*report, run->rows));
    if (const std::string next = workload_next_steps(*report); !next.empty())
      print_note("\n" + next.substr(0, next.size() - 1));
  }
  if (run->json && !common.target && (!common.table_format || !run->output.is_printed()))
    write_workload_json(*report, kAllRows, JsonLayout::indented, run->threads, print);
  print_warnings(workload_warnings(*report));
  return {};
}

OptionGroup workload_output_options() {
  return {.title = "Output",
          .options = {
              json_option(),
              {kRows, "N", "Rows of each table to print (default 20)"},
              {&Arguments::output, "PATH", "The export's file, or a folder/ for its files", "-o,--output"},
              force_option(),
              {kThreads, "N", "Threads to plan with (default: all cores)"}}};
}

}  // namespace

Command workload_command() {
  return {.name = "workload",
          .summary = "Time a model's prefill and decode, or a log's GEMMs, and say what to tune first",
          .subject = {.name = "FILE",
                      .help = "A table or list of shapes, a BLAS, TunableOp or Inductor log, a PyTorch "
                              "trace, or a config.json; - reads standard input",
                      .many = true},
          .groups = options_of<WorkloadArgs>({workload_output_options(), review_options()}),
          .examples = R"(  rooftile workload config.json --device h100-sxm --tp 8
  rooftile workload config.json --device h200 --prompts 32x2048 --output-tokens 512 --compare b200
  rooftile workload config.json --device h100-sxm --batch 64 --context 8192 --kv-dtype fp8
  rooftile workload tunableop_results0.csv --device mi300x --same-device
  rooftile workload hipblaslt.log --device mi300x --compare mi355x
  rooftile workload shapes.csv --device l40s --top 4 --export triton
  rooftile workload config.json --device h200 --tp 8 --export vllm -o configs/
  rooftile workload config.json --device h200 --tp 8 --ep 8 --export sglang-tuner -o moe_tuner.py)",
          .run = with_request<WorkloadArgs, plan>};
}

}  // namespace rooftile::cli
