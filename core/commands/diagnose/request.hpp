// From files and options to a diagnosis. The command line and JSON requests share it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/device/device_args.hpp"
#include "core/diagnose/comparison.hpp"
#include "core/diagnose/kernel_reports.hpp"
#include "core/io/input_file.hpp"

namespace rooftile {

// Percentages are kept as fractions.
struct DiagnoseArgs {
  DeviceArgs device;
  Arg<std::int64_t> top;
  // A GEMM's shape, where the file has none.
  Arg<std::array<std::int64_t, 3>> shape;
  Arg<std::int64_t> batch;
  Arg<TypeName> dtype;
  Arg<std::string> kernel;
  // How a model ran, whose config comes with a trace. `batch` and `dtype` serve it too.
  Arg<std::int64_t> context;
  Arg<std::vector<std::int64_t>> prompts;
  Arg<std::int64_t> tp;
  Arg<std::int64_t> ep;
  Arg<DType> kv_dtype;
  // Figures of one kernel, typed in place of a file.
  EnumArray<Metric, Arg<double>> metrics;
  Arg<double> duration_us;
  Arg<std::int64_t> calls;
  // The flowchart's thresholds.
  Arg<double> high;
  Arg<double> low;
  Arg<double> margin;
  Arg<double> near_roof;
  Arg<double> short_us;
  Arg<std::int64_t> many_launches;

  void add_fields(FieldTable& table);
};

struct DiagnoseQuery {
  DiagnoseArgs args;
  std::optional<Profile> device;
  std::vector<InputFile> files;
  std::vector<InputFile> baseline_files;
  // From a shared summary, in place of the files.
  std::optional<ProfiledRun> run;
  std::optional<ProfiledRun> baseline_run;
  std::size_t default_top = SIZE_MAX;
};

struct DiagnosisReport {
  Diagnosis diagnosis;
  std::vector<KernelReport> kernels;  // For the first `top` of the diagnosis's.
  std::string first_step;  // What to do about its answer. A command stands between backticks. May be empty.
  std::optional<Diagnosis> baseline;
  std::optional<RunComparison> comparison;
  std::size_t top = 0;
};

// How a printed command names the GPU of a diagnosis, whose peaks are known: as the user did, or by its id.
DeviceArgs device_args_of(const Hardware& hardware, const DeviceArgs& given);

// The arguments are checked before any file is read.
Result<DiagnosisReport> run_diagnosis(const DiagnoseQuery& query);

}  // namespace rooftile
