// The tables that `rocprof-compute analyze` prints, as they are printed. Omniperf is its earlier name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnose/amd_peaks.hpp"
#include "core/io/text_source.hpp"

namespace rooftile {

struct ListedKernel {
  std::string name;
  std::int64_t calls = 1;
  std::optional<double> total_s;
  std::optional<double> share;
  bool is_selected = false;  // The metrics are this kernel's alone.
};

struct PrintedMetric {
  double value = kNotKnown;
  double peak = kNotKnown;
};

struct ComputeReport {
  std::vector<ListedKernel> kernels;
  AmdSystem system;
  // By section and `column_key`: "2:valuflops".
  std::map<std::string, PrintedMetric, std::less<>> metrics;
  std::vector<std::string> warnings;
};

bool is_compute_report(std::string_view opening);

// Of two runs side by side, it reads the first.
Result<ComputeReport> read_compute_report(TextSource& source);

}  // namespace rooftile
