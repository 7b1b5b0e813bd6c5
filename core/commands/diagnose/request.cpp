#include "core/commands/diagnose/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/commands/diagnose/model.hpp"
#include "core/commands/workload/request.hpp"
#include "core/device/catalogue.hpp"
#include "core/diagnose/capture_builder.hpp"
#include "core/diagnose/overview.hpp"
#include "core/importers/profilers/import.hpp"
#include "core/ops/gemm/args.hpp"
#include "rooftile/ops/estimator.hpp"

namespace rooftile {
namespace {

constexpr double kMostTyped = 1e12;

Result<double> parse_up_to(const FieldText& typed, std::string_view digits, double most) {
  auto value = parse_real(digits, typed.name);
  if (!value || (*value >= 0 && *value <= most)) return value;
  return fail(ErrorCode::bad_input, typed.name,
              fmt::format("{} is {}. Give a number from 0 to {}.", typed.name, quote(typed.text),
                          with_commas(std::llround(most))));
}

FieldValue amount_value(Arg<double>& arg) {
  return parsed_value(
      arg, [](const FieldText& typed) { return parse_up_to(typed, typed.text, kMostTyped); }, "number");
}

FieldValue percent_value(Arg<double>& arg) {
  const auto parse = [](const FieldText& typed) {
    const std::string_view digits =
        typed.text.substr(0, typed.text.size() - (typed.text.ends_with('%') ? 1 : 0));
    return parse_up_to(typed, digits, 100).map([](double percent) { return percent / 100; });
  };
  return parsed_value(arg, parse, "number");
}

FieldValue count_value(Arg<std::int64_t>& arg) { return integer_value(arg, 1, kMaxDimension); }

Result<std::array<std::int64_t, 3>> parse_shape(const FieldText& typed) {
  const auto texts = split_shape(typed.text);
  if (!texts) return fail(texts.error());
  std::array<std::int64_t, 3> sizes{};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto size = parse_integer(trim((*texts)[i]), typed.name);
    if (!size) return fail(size.error());
    if (*size < 1 || *size > kMaxDimension) {
      return fail(ErrorCode::bad_input, typed.name,
                  fmt::format("shape has {}. Give a whole number from 1 to {}.", quote((*texts)[i]),
                              with_commas(kMaxDimension)));
    }
    sizes[i] = *size;
  }
  return sizes;
}

Result<DiagnoseOptions> read_options(const DiagnoseArgs& args) {
  DiagnoseOptions options{
      .catalogue = builtin_catalogue(), .model = &builtin_model(), .gemm_kernel = args.kernel.text};
  if (args.dtype) options.dtype = args.dtype->a;
  FlowchartThresholds& thresholds = options.thresholds;
  thresholds.high = args.high.value_or(thresholds.high);
  thresholds.low = args.low.value_or(std::min(thresholds.low, thresholds.high));
  thresholds.margin = args.margin.value_or(thresholds.margin);
  thresholds.near_roof = args.near_roof.value_or(thresholds.near_roof);
  if (args.short_us) thresholds.short_kernel_s = *args.short_us / 1e6;
  thresholds.many_launches = args.many_launches.value_or(thresholds.many_launches);
  if (thresholds.low > thresholds.high) {
    return fail(ErrorCode::bad_input, "low_pct",
                fmt::format("low_pct is {:g}, over high_pct at {:g}. Lower the one or raise the other.",
                            100 * thresholds.low, 100 * thresholds.high));
  }
  if (args.shape) {
    const auto [m, n, k] = *args.shape;
    options.gemm = GemmCall{.m = m, .n = n, .k = k, .batch = args.batch.value_or(1)};
    if (args.dtype) options.gemm->take_types(*args.dtype);
  } else if (args.kernel) {
    return fail(ErrorCode::bad_input, "kernel", "kernel goes with a GEMM's shape. Give that too.");
  }
  return options;
}

// A summary has what its options settled already.
Result<void> check_model_options(const DiagnoseQuery& query, bool has_model) {
  const DiagnoseArgs& args = query.args;
  if (has_model && args.shape)
    return fail(ErrorCode::bad_input, "shape",
                "A model's config gives the shapes. Leave the one or the other out.");
  if (has_model && args.batch.value_or(1) > kMaxSequences) {
    return fail(ErrorCode::limit_exceeded, "batch",
                fmt::format("batch is over the limit of {} sequences.", with_commas(kMaxSequences)));
  }
  if (has_model || query.run) return {};
  if (args.batch && !args.shape)
    return fail(ErrorCode::bad_input, "batch",
                "batch goes with a GEMM's shape, or with a model's config. Give that too.");
  for (const auto& [name, text] : {std::pair("context", &args.context.text),
                                   {"prompts", &args.prompts.text},
                                   {"tp", &args.tp.text},
                                   {"ep", &args.ep.text},
                                   {"kv_dtype", &args.kv_dtype.text}}) {
    if (!text->empty())
      return fail(ErrorCode::bad_input, name,
                  fmt::format("{} goes with a model's config. Give its config.json too.", name));
  }
  return {};
}

std::optional<Capture> read_typed_figures(const DiagnoseArgs& args) {
  Counters counters;
  for (const Metric metric : all_of<Metric>()) counters.metrics[metric] = args.metrics[metric].value;
  if (counters.metrics.empty() && !args.duration_us && !args.calls) return std::nullopt;

  SeenLaunch launch{.counters = &counters, .calls = args.calls.value_or(1)};
  if (args.duration_us) launch.total_s = *args.duration_us / 1e6 * static_cast<double>(launch.calls);
  CaptureBuilder builder(Profiler::metrics, CaptureKind::statistics, "typed figures");
  builder.add(launch);
  return std::move(builder).finish();
}

Result<ProfiledRun> read_run(const std::vector<InputFile>& files, const Profile* device, const char* field) {
  auto captures = import_captures(files, device);
  if (captures) return merge_captures(*std::move(captures));
  return fail(captures.error().code, field, captures.error().message);
}

// A config that merely lies in a folder is passed over if it does not fit.
Result<ProfiledRun> read_matched_run(const RunFiles& files, const DiagnoseOptions& options,
                                     const char* field) {
  auto run = read_run(files.profiled, options.device, field);
  if (!run || !files.model) return run;
  auto matched = match_to_model(*run, *files.model, options);
  if (matched)
    matched->warnings.insert(matched->warnings.end(), files.warnings.begin(), files.warnings.end());
  if (matched || files.model_is_named) return matched;
  if (!run->sequences.empty()) run->warnings.push_back(matched.error().message);
  return run;
}

Result<ProfiledRun> main_run(const DiagnoseQuery& query, const RunFiles& files,
                             const DiagnoseOptions& options) {
  std::optional<Capture> figures = read_typed_figures(query.args);
  const bool has_files = query.run || !query.files.empty();
  if (figures && has_files) {
    return fail(ErrorCode::bad_input, "files",
                "Typed figures stand in place of a file. Give one or the other.");
  }
  if (figures) return merge_captures({*std::move(figures)});
  if (query.run) return *query.run;
  if (has_files) return read_matched_run(files, options, "files");
  return fail(
      ErrorCode::bad_input, "files",
      "Give a profiler's file, or type a kernel's figures, such as --compute-pct 35 --memory-pct 85.");
}

// A shape that the user gave has the types and the layout that the kernel's name spells.
void infer_types(DiagnoseOptions& options, const ProfiledRun& run) {
  if (!options.gemm) return;
  const RunKernel* longest = nullptr;
  std::optional<NamedTile> named;
  for (const RunKernel& kernel : run.kernels) {
    const auto tile = read_tile(kernel.name);
    if (!tile || kernel.name.find(options.gemm_kernel) == std::string::npos) continue;
    if (longest != nullptr && kernel.total_s <= longest->total_s) continue;
    longest = &kernel;
    named = tile;
  }
  if (!named) return;
  GemmCall& gemm = *options.gemm;
  // Under narrow weights, only a 16-bit type in the name can be A's.
  if (!gemm.dtype && (!gemm.b_dtype || (named->dtype && bits_of(*named->dtype) == 16)))
    gemm.dtype = named->dtype;
  if (gemm.dtype == named->dtype) {
    gemm.out_dtype = named->out_dtype;
    if (gemm.scales.name == Scales::none) gemm.scales.name = named->scales.value_or(Scales::none);
  }
  if (const auto& order = named->order) {
    gemm.a_k_major = named->column_major ? order->b_k_major : order->a_k_major;
    gemm.b_k_major = named->column_major ? order->a_k_major : order->b_k_major;
  }
}

Result<Diagnosis> diagnose_run(Result<ProfiledRun> run, DiagnoseOptions options) {
  if (!run) return fail(run.error());
  infer_types(options, *run);
  return diagnose(*std::move(run), options);
}

}  // namespace

void DiagnoseArgs::add_fields(FieldTable& table) {
  device.add_fields(table);
  table["device"].help = "An id from `rooftile devices`, or a profile (default: the GPU that the file names)";
  table.group = "Report";
  table.add("top", count_value(top), "N",
            "Show this many kernels in full (default: 10 listed and 3 in full; all in JSON)");

  table.group = "A GEMM's shape, where the file has none";
  table.add("shape", parsed_value(shape, parse_shape), "MxNxK", "Row-major: C[m,n] = A[m,k] B[k,n]");
  table.add("batch", count_value(batch), "N",
            "Independent problems in one launch; with a config, the sequences that decode together");
  table.add("dtype", type_name_value(dtype), "TYPE",
            "Type of A and B, or a quantisation such as w4a16 (default: from the kernel's name, or bf16)");
  table.add("kernel", text_value(kernel), "TEXT",
            "Part of the name of the kernel that has it (default: the longest GEMM)");

  table.group = "With a model's config.json (default: as the trace shows)";
  table.add("context", integer_value(context, 1, kMaxContext), "N",
            "Tokens that each sequence holds in decode, on average");
  table.add("prompts", prompts_value(prompts), "LIST",
            "The lengths of a prefill's prompts, as in 2048,512 or 8x1024");
  table.add("tp", gpus_value(tp), "N", "GPUs that share each layer");
  table.add("ep", gpus_value(ep), "N",
            "GPUs that share out the experts (default 1: each has a slice of all)");
  table.add("kv_dtype", cache_type_value(kv_dtype), "TYPE",
            "Type of the KV cache: bf16, fp16 or fp8 (default: the checkpoint's)");

  table.group = "One kernel's figures, in place of a file";
  table.add("compute_pct", percent_value(metrics[Metric::compute]), "PERCENT", "Compute throughput, of peak");
  table.add("memory_pct", percent_value(metrics[Metric::memory]), "PERCENT",
            "Throughput of the whole memory system");
  table.add("dram_pct", percent_value(metrics[Metric::dram]), "PERCENT", "DRAM throughput");
  table.add("l2_pct", percent_value(metrics[Metric::l2]), "PERCENT", "L2 throughput");
  table.add("matrix_pct", percent_value(metrics[Metric::matrix]), "PERCENT", "How busy the matrix units are");
  table.add("occupancy_pct", percent_value(metrics[Metric::occupancy]), "PERCENT", "Achieved occupancy");
  table.add("waves", amount_value(metrics[Metric::waves]), "N", "The grid, in waves");
  table.add("duration_us", amount_value(duration_us), "US", "The time of one launch");
  table.add("calls", count_value(calls), "N", "How many launches");

  table.group = "Thresholds";
  table.add("high_pct", percent_value(high), "PERCENT", "A unit this busy binds (default 80)");
  table.add("low_pct", percent_value(low), "PERCENT",
            "With both sides under this, the verdict is latency (default 60)");
  table.add("margin_pct", percent_value(margin), "POINTS",
            "Otherwise one side must lead by this much (default 10)");
  table.add("near_roof_pct", percent_value(near_roof), "PERCENT",
            "Stands for --low-pct with a shape and no counters (default 40)");
  table.add("short_us", amount_value(short_us), "US", "A launch under this is short (default 10)");
  table.add("many_launches", count_value(many_launches), "N",
            "This many short launches are many (default 10)");
}

DeviceArgs device_args_of(const Hardware& hardware, const DeviceArgs& given) {
  return hardware.is_users_device ? given : DeviceArgs{.source = device_arg(hardware.gpu->id)};
}

Result<DiagnosisReport> run_diagnosis(const DiagnoseQuery& query) {
  auto read = read_options(query.args);
  if (!read) return fail(read.error());
  DiagnoseOptions& options = *read;
  options.device = query.device ? &*query.device : nullptr;
  const Arg<std::int64_t>& top = query.args.top;

  auto files = take_out_model(query.files, query.args);
  if (!files) return fail(files.error());
  if (const auto sound = check_model_options(query, files->model.has_value()); !sound)
    return fail(sound.error());

  auto diagnosis = diagnose_run(main_run(query, *files, options), options);
  if (!diagnosis) return fail(diagnosis.error());
  DiagnosisReport report{.diagnosis = *std::move(diagnosis),
                         .top = top ? static_cast<std::size_t>(*top) : query.default_top};
  report.kernels = report_kernels(report.diagnosis, builtin_model(), report.top);
  if (!report.kernels.empty())
    report.first_step = write_first_step(report.diagnosis, report.kernels.front().advice);
  if (!query.baseline_run && query.baseline_files.empty()) return report;

  // The baseline may well be of another model.
  const RunFiles earlier{.profiled = query.baseline_files, .model = files->model};
  auto baseline = diagnose_run(
      query.baseline_run ? *query.baseline_run : read_matched_run(earlier, options, "baseline"), options);
  if (!baseline) return fail(baseline.error());
  for (const std::string& warning : baseline->warnings) {
    auto& warnings = report.diagnosis.warnings;
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back("In the baseline: " + warning);
  }
  report.comparison = compare_runs(*baseline, report.diagnosis);
  report.baseline = *std::move(baseline);
  return report;
}

}  // namespace rooftile
