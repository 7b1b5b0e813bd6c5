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

constexpr std::size_t kUsualRows = 10;

Result<std::optional<Profile>> read_device(const Settings& settings) {
  if (!settings[Setting::device].empty()) return load_overridden(settings[Setting::device], settings);
  for (const Setting setting : kOverrideSettings) {
    if (settings[setting].empty()) continue;
    return fail(ErrorCode::bad_input, "device",
                option_of(setting) + " changes a device. Name one with --device.");
  }
  return std::nullopt;
}

Result<DiagnoseQuery> read_arguments(const Arguments& arguments) {
  const std::string baseline = arguments[kBaseline];
  if (!arguments.json.empty() && !arguments[kMarkdown].empty()) {
    return fail(ErrorCode::bad_input, "markdown", "Give --json or --markdown, not both.");
  }
  if (baseline == "-" && std::ranges::count(arguments.subjects, "-") > 0) {
    return fail(ErrorCode::bad_input, "baseline",
                "Standard input can hold only one of the two runs. Name a file for the other.");
  }
  auto device = read_device(arguments.settings);
  if (!device) return fail(device.error());
  auto files = input_files(arguments.subjects);
  if (!files) return fail(files.error());
  auto baseline_files = input_files({&baseline, baseline.empty() ? 0U : 1U});
  if (!baseline_files) return fail(baseline_files.error());

  DiagnoseQuery query{.settings = arguments.all<DiagnoseSetting>(),
                      .device = *std::move(device),
                      .files = *std::move(files),
                      .baseline_files = *std::move(baseline_files)};
  if (arguments.json.empty()) query.default_top = kUsualRows;
  return query;
}

Result<void> run(const Arguments& arguments) {
  return read_arguments(arguments).and_then(run_diagnosis).map([&](const DiagnosisReport& report) {
    print_warnings(report.diagnosis.warnings);
    const std::size_t detailed =
        arguments[flag_of(DiagnoseSetting::top)].empty() ? kUsualSections : report.top;
    if (!arguments.json.empty()) {
      write_diagnosis_json(report, JsonLayout::indented, SharingParts::without, print);
    } else if (!arguments[kMarkdown].empty()) {
      print(diagnosis_markdown(report, detailed));
    } else {
      print(diagnosis_text(report, detailed, arguments.settings));
    }
  });
}

std::vector<OptionGroup> option_groups() {
  using enum DiagnoseSetting;
  OptionGroup device = device_options();
  device.options.front().help =
      "An id from `rooftile devices`, or a profile (default: the GPU that the file names)";
  return {
      std::move(device),
      {.title = "Report",
       .options = {{kBaseline, "FILE", "An earlier run's file or folder, to compare kernel by kernel"},
                   {flag_of(top), "N",
                    "Show this many kernels in full (default: 10 listed and 3 in full; all in JSON)"},
                   {kMarkdown, "", "Print Markdown"},
                   json_option()}},
      {.title = "A GEMM's shape, where the file has none",
       .options = {{flag_of(shape), "MxNxK", "Row-major: C[m,n] = A[m,k] B[k,n]"},
                   {flag_of(batch), "N", "Independent problems in one launch"},
                   {flag_of(dtype), "TYPE", "Type of A and B (default: from the kernel's name, or bf16)"},
                   {flag_of(kernel), "TEXT",
                    "Part of the name of the kernel that has it (default: the longest GEMM)"}}},
      {.title = "One kernel's figures, in place of a file",
       .options = {{flag_of(compute_pct), "PERCENT", "Compute throughput, of peak"},
                   {flag_of(memory_pct), "PERCENT", "Throughput of the whole memory system"},
                   {flag_of(dram_pct), "PERCENT", "DRAM throughput"},
                   {flag_of(l2_pct), "PERCENT", "L2 throughput"},
                   {flag_of(matrix_pct), "PERCENT", "How busy the matrix units are"},
                   {flag_of(occupancy_pct), "PERCENT", "Achieved occupancy"},
                   {flag_of(waves), "N", "The grid, in waves"},
                   {flag_of(duration_us), "US", "The time of one launch"},
                   {flag_of(calls), "N", "How many launches"}}},
      {.title = "Thresholds",
       .options = {{flag_of(high_pct), "PERCENT", "A unit this busy binds (default 80)"},
                   {flag_of(low_pct), "PERCENT",
                    "With both sides under this, the verdict is latency (default 60)"},
                   {flag_of(margin_pct), "POINTS", "Otherwise one side must lead by this much (default 10)"},
                   {flag_of(near_roof_pct), "PERCENT",
                    "Stands for --low-pct with a shape and no counters (default 40)"},
                   {flag_of(short_us), "US", "A launch under this is short (default 10)"},
                   {flag_of(many_launches), "N", "This many short launches are many (default 10)"}}},
  };
}

}  // namespace

Command diagnose_command() {
  return {
      .name = "diagnose",
      .summary = "Find which kernel to work on, what limits it, and what to try first",
      .subject = {.name = "FILE",
                  .help = "The files or folders of one run, from Nsight Compute, Nsight Systems, rocprof, "
                          "rocprof-compute or PyTorch; - reads standard input",
                  .required = false,
                  .many = true},
      .groups = option_groups(),
      .examples = R"(  ncu --set full ./app | rooftile diagnose -
  rooftile diagnose trace.json.gz --baseline last-week.json.gz
  rooftile diagnose workloads/gemm/MI300X --shape 4096x4096x4096
  rooftile diagnose --compute-pct 12 --dram-pct 10 --l2-pct 94)",
      .run = run};
}

}  // namespace rooftile::cli
