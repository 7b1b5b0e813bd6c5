#include "core/commands/diagnose/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/commands/settings.hpp"
#include "core/device/catalogue.hpp"
#include "core/diagnose/capture_builder.hpp"
#include "core/importers/profilers/import.hpp"
#include "core/ops/estimator.hpp"

namespace rooftile {
namespace {

using Key = DiagnoseSetting;

constexpr double kMostTyped = 1e12;

// Keeps the first fault, as SettingsReader does.
class TypedValues {
 public:
  explicit TypedValues(const DiagnoseSettings& settings) : settings_(settings) {}

  [[nodiscard]] std::string_view text(Key key) const { return trim(settings_[key]); }

  std::optional<double> number(Key key, double most = kMostTyped) {
    std::string_view typed = text(key);
    if (typed.empty()) return std::nullopt;
    if (name_of(key).ends_with("_pct") && typed.ends_with('%')) typed.remove_suffix(1);
    const auto value = keep(key, parse_real(typed, name_of(key)));
    if (!value || (*value >= 0 && *value <= most)) return value;
    complain(key, fmt::format("{} is {}. Give a number from 0 to {}.", name_of(key), quote(text(key)),
                              with_commas(std::llround(most))));
    return std::nullopt;
  }

  std::optional<double> fraction(Key key) {
    const auto percent = number(key, 100);
    return percent ? std::optional(*percent / 100) : std::nullopt;
  }

  std::optional<std::int64_t> count(Key key, std::string_view typed) {
    if (typed.empty()) return std::nullopt;
    const auto value = keep(key, parse_integer(typed, name_of(key)));
    if (!value || (*value >= 1 && *value <= kMaxDimension)) return value;
    complain(key, fmt::format("{} has {}. Give a whole number from 1 to {}.", name_of(key), quote(typed),
                              with_commas(kMaxDimension)));
    return std::nullopt;
  }
  std::optional<std::int64_t> count(Key key) { return count(key, text(key)); }

  template <class T>
  std::optional<T> keep(Key key, const Result<T>& result) {
    if (result) return *result;
    complain(key, result.error().message);
    return std::nullopt;
  }

  void complain(Key key, std::string message) {
    if (!fault_) fault_ = Error{.field = std::string(name_of(key)), .message = std::move(message)};
  }
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  const DiagnoseSettings& settings_;
  std::optional<Error> fault_;
};

FlowchartThresholds read_thresholds(TypedValues& typed) {
  FlowchartThresholds thresholds;
  thresholds.high = typed.fraction(Key::high_pct).value_or(thresholds.high);
  thresholds.low = typed.fraction(Key::low_pct).value_or(std::min(thresholds.low, thresholds.high));
  thresholds.margin = typed.fraction(Key::margin_pct).value_or(thresholds.margin);
  thresholds.near_roof = typed.fraction(Key::near_roof_pct).value_or(thresholds.near_roof);
  if (const auto short_us = typed.number(Key::short_us)) thresholds.short_kernel_s = *short_us / 1e6;
  thresholds.many_launches = typed.count(Key::many_launches).value_or(thresholds.many_launches);
  if (thresholds.low > thresholds.high) {
    typed.complain(Key::low_pct,
                   fmt::format("low_pct is {:g}, over high_pct at {:g}. Lower the one or raise the other.",
                               100 * thresholds.low, 100 * thresholds.high));
  }
  return thresholds;
}

DiagnoseOptions read_options(TypedValues& typed) {
  DiagnoseOptions options{.thresholds = read_thresholds(typed),
                          .catalogue = builtin_catalogue(),
                          .gemm_kernel = std::string(typed.text(Key::kernel))};
  if (!typed.text(Key::dtype).empty())
    options.dtype = typed.keep(Key::dtype, parse_dtype(typed.text(Key::dtype)));
  if (typed.text(Key::shape).empty()) {
    for (const Key key : {Key::batch, Key::kernel}) {
      if (!typed.text(key).empty())
        typed.complain(key, fmt::format("{} goes with a GEMM's shape. Give that too.", name_of(key)));
    }
    return options;
  }
  Settings sizes;
  if (const auto read = set_shape(sizes, typed.text(Key::shape)); !read)
    typed.complain(Key::shape, read.error().message);
  const auto size = [&](Setting side) { return typed.count(Key::shape, trim(sizes[side])).value_or(1); };
  options.gemm = GemmCall{.m = size(Setting::m),
                          .n = size(Setting::n),
                          .k = size(Setting::k),
                          .batch = typed.count(Key::batch).value_or(1),
                          .dtype = options.dtype};
  return options;
}

std::optional<Capture> read_typed_figures(TypedValues& typed) {
  Counters counters;
  Metrics& metrics = counters.metrics;
  metrics[Metric::compute] = typed.fraction(Key::compute_pct);
  metrics[Metric::memory] = typed.fraction(Key::memory_pct);
  metrics[Metric::dram] = typed.fraction(Key::dram_pct);
  metrics[Metric::l2] = typed.fraction(Key::l2_pct);
  metrics[Metric::matrix] = typed.fraction(Key::matrix_pct);
  metrics[Metric::occupancy] = typed.fraction(Key::occupancy_pct);
  metrics[Metric::waves] = typed.number(Key::waves);
  const auto duration_us = typed.number(Key::duration_us);
  const auto calls = typed.count(Key::calls);
  if (metrics.empty() && !duration_us && !calls) return std::nullopt;

  SeenLaunch launch{.counters = &counters, .calls = calls.value_or(1)};
  if (duration_us) launch.total_s = *duration_us / 1e6 * static_cast<double>(launch.calls);
  CaptureBuilder builder(Profiler::metrics, CaptureKind::statistics, "typed figures");
  builder.add(launch);
  return std::move(builder).finish();
}

Result<ProfiledRun> read_run(const std::vector<InputFile>& files, const Profile* device, const char* field) {
  auto captures = import_captures(files, device);
  if (captures) return merge_captures(*std::move(captures));
  return fail(captures.error().code, field, captures.error().message);
}

Result<ProfiledRun> main_run(const DiagnoseQuery& query, std::optional<Capture> figures,
                             const Profile* device) {
  const bool has_files = query.run || !query.files.empty();
  if (figures && has_files) {
    return fail(ErrorCode::bad_input, "files",
                "Typed figures stand in place of a file. Give one or the other.");
  }
  if (figures) return merge_captures({*std::move(figures)});
  if (query.run) return *query.run;
  if (has_files) return read_run(query.files, device, "files");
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
  if (!gemm.dtype) gemm.dtype = named->dtype;
  if (gemm.dtype == named->dtype) gemm.out_dtype = named->out_dtype;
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

Result<DiagnosisReport> run_diagnosis(const DiagnoseQuery& query) {
  TypedValues typed(query.settings);
  DiagnoseOptions options = read_options(typed);
  options.device = query.device ? &*query.device : nullptr;
  std::optional<Capture> figures = read_typed_figures(typed);
  const auto top = typed.count(Key::top);
  if (const auto& fault = typed.fault()) return fail(*fault);

  auto diagnosis = diagnose_run(main_run(query, std::move(figures), options.device), options);
  if (!diagnosis) return fail(diagnosis.error());
  DiagnosisReport report{.diagnosis = *std::move(diagnosis),
                         .top = top ? static_cast<std::size_t>(*top) : query.default_top};
  report.kernels = report_kernels(report.diagnosis, builtin_model(), report.top);
  if (!query.baseline_run && query.baseline_files.empty()) return report;

  auto baseline = diagnose_run(
      query.baseline_run ? *query.baseline_run : read_run(query.baseline_files, options.device, "baseline"),
      options);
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
