// rooftile diagnose
#include <algorithm>
#include <utility>

#include "cli/diagnose_text.hpp"
#include "cli/input.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "core/commands/diagnose/markdown.hpp"
#include "core/commands/diagnose/report.hpp"

namespace rooftile::cli {
namespace {

constexpr Flag kBaseline{"--baseline"};
constexpr Flag kMarkdown{"--markdown"};

constexpr std::size_t kUsualKernelRows = 10;

Result<std::optional<Profile>> read_device(DeviceArgs device) {
  if (device.source) return load_overridden(device);
  for (const RequestField& field : fields_of(device).rows) {
    if (field.stated_text().empty()) continue;
    return fail(ErrorCode::bad_input, "device",
                field.option() + " changes a device. Name one with --device.");
  }
  return std::nullopt;
}

Result<DiagnoseQuery> read_arguments(const DiagnoseArgs& args, const Arguments& arguments) {
  const std::string baseline = arguments[kBaseline];
  if (!arguments.json.empty() && !arguments[kMarkdown].empty()) {
    return fail(ErrorCode::bad_input, "markdown", "Give --json or --markdown, not both.");
  }
  if (baseline == "-" && std::ranges::count(arguments.subjects, "-") > 0) {
    return fail(ErrorCode::bad_input, "baseline",
                "Standard input can hold only one of the two runs. Name a file for the other.");
  }
  auto device = read_device(args.device);
  if (!device) return fail(device.error());
  auto files = input_files(arguments.subjects);
  if (!files) return fail(files.error());
  auto baseline_files = input_files({&baseline, baseline.empty() ? 0U : 1U});
  if (!baseline_files) return fail(baseline_files.error());

  DiagnoseQuery query{.args = args,
                      .device = *std::move(device),
                      .files = *std::move(files),
                      .baseline_files = *std::move(baseline_files)};
  if (arguments.json.empty()) query.default_top = kUsualKernelRows;
  return query;
}

Result<void> run_diagnose(const DiagnoseArgs& args, const Arguments& arguments) {
  return read_arguments(args, arguments).and_then(run_diagnosis).map([&](const DiagnosisReport& report) {
    print_warnings(report.diagnosis.warnings);
    const std::size_t detailed = args.top ? report.top : kUsualSections;
    if (!arguments.json.empty()) {
      write_diagnosis_json(report, JsonLayout::indented, SharingParts::without, print);
    } else if (!arguments[kMarkdown].empty()) {
      print(diagnosis_markdown(report, detailed));
    } else {
      print(diagnosis_text(report, detailed, args.device));
    }
  });
}

OptionGroup report_options() {
  return {.title = "Report",
          .options = {{kBaseline, "FILE", "An earlier run's file or folder, to compare kernel by kernel"},
                      {kMarkdown, "", "Print Markdown"},
                      json_option()}};
}

}  // namespace

Command diagnose_command() {
  return {
      .name = "diagnose",
      .summary = "Find which kernel to work on, what limits it, and what to try first",
      .subject =
          {.name = "FILE",
           .help =
               "The files or folders of one run, from Nsight Compute, Nsight Systems, rocprof, "
               "rocprof-compute or PyTorch, and with a trace its model's config.json; - reads standard input",
           .required = false,
           .many = true},
      .groups = options_of<DiagnoseArgs>({report_options()}),
      .examples = R"(  ncu --set full ./app | rooftile diagnose -
  rooftile diagnose trace.json.gz --baseline last-week.json.gz
  rooftile diagnose trace.json.gz config.json --tp 2
  rooftile diagnose workloads/gemm/MI300X --shape 4096x4096x4096
  rooftile diagnose --compute-pct 12 --dram-pct 10 --l2-pct 94)",
      .run = with_request<DiagnoseArgs, run_diagnose>};
}

}  // namespace rooftile::cli
