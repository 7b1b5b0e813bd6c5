// From files and options as typed to a diagnosis. The command line and JSON requests share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/diagnose/comparison.hpp"
#include "core/diagnose/kernel_reports.hpp"
#include "core/io/input_file.hpp"

namespace rooftile {

// A name is the JSON key; with hyphens, it is the option.
enum class DiagnoseSetting : std::uint8_t {
  // Figures of one kernel, typed in place of a file.
  compute_pct,
  memory_pct,
  dram_pct,
  l2_pct,
  matrix_pct,
  occupancy_pct,
  waves,
  duration_us,
  calls,
  // A GEMM's shape, where the file has none.
  shape,
  batch,
  dtype,
  kernel,
  // The flowchart's thresholds.
  high_pct,
  low_pct,
  margin_pct,
  near_roof_pct,
  short_us,
  many_launches,
  top,
};
constexpr auto enum_names(DiagnoseSetting /*tag*/) {
  return name_list("compute_pct", "memory_pct", "dram_pct", "l2_pct", "matrix_pct", "occupancy_pct", "waves",
                   "duration_us", "calls", "shape", "batch", "dtype", "kernel", "high_pct", "low_pct",
                   "margin_pct", "near_roof_pct", "short_us", "many_launches", "top");
}

// An empty one was not given.
using DiagnoseSettings = EnumArray<DiagnoseSetting, std::string>;

struct DiagnoseQuery {
  DiagnoseSettings settings;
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
  std::optional<Diagnosis> baseline;
  std::optional<RunComparison> comparison;
  std::size_t top = 0;
};

// The settings are checked before any file is read.
Result<DiagnosisReport> run_diagnosis(const DiagnoseQuery& query);

}  // namespace rooftile
