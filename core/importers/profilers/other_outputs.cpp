// Profilers' outputs that are easily brought by mistake.
#include <algorithm>
#include <array>

#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

struct OtherOutput {
  std::array<std::string_view, 2> marks;  // In lower case.
  std::string_view advice;
};

constexpr std::array kOtherOutputs{
    OtherOutput{
        {"domain", "start_timestamp"},
        "This looks like a rocprofv3 trace of API calls, and not of kernels. Give the kernel_trace.csv "
        "that `rocprofv3 --kernel-trace --output-format csv -- PROGRAM` writes."},
    OtherOutput{
        {"direction", "start_timestamp"},
        "This looks like a rocprofv3 trace of memory copies, and not of kernels. Give the kernel_trace.csv "
        "that `rocprofv3 --kernel-trace --output-format csv -- PROGRAM` writes."},
    OtherOutput{{"hsa system attributes", "agent"},
                "This looks like rocminfo's description of the machine. Give the results.csv that `rocprof "
                "--stats PROGRAM` writes."},
    OtherOutput{{"self cpu", "cpu total"},
                "This looks like the table of PyTorch's key_averages(), but its header is wrapped or lacks "
                "the column Name or # of Calls. Write it to a file, and give that: "
                "`print(prof.key_averages().table(), "
                "file=FILE)`."},
    OtherOutput{{"nvprof", "profiling"},
                "This looks like nvprof's output. Run `ncu --csv --log-file report.csv PROGRAM`, and give "
                "that file."},
    OtherOutput{{"grdx", "corrid"},
                "This looks like an Nsight Systems GPU trace, but its header is wrapped, in HTML or without "
                "a column. Export it with `nsys stats --report "
                "cuda_gpu_trace --format csv REPORT.nsys-rep > trace.csv`, and give that file."},
    OtherOutput{
        {"corrid", "start"},
        "This looks like an Nsight Systems trace of API calls, and not of kernels. Export those with `nsys "
        "stats --report cuda_gpu_kern_sum --format csv REPORT.nsys-rep > kernels.csv`."},
    OtherOutput{{"# samples", "source"},
                "This looks like Nsight Compute's source page. Export the details with `ncu --import "
                "REPORT.ncu-rep --csv > report.csv`, and give that file."},
    OtherOutput{{"totaldurationns", "average"},
                "This looks like rocprof's statistics, without the column Name or Calls. Give the file as it "
                "was written."},
    OtherOutput{{"dispatch_id", "queue_id"},
                "This looks like rocprof's dispatches, without the column Kernel_Name. Give the file as it "
                "was written."},
    OtherOutput{{"time (%)", "stddev"},
                "This looks like an Nsight Systems summary, without the column Name, Instances or Total "
                "Time. Give the file as it was written."},
    OtherOutput{{"metric name", "metric unit"},
                "This looks like Nsight Compute's details, without kernel names or values. Give the file as "
                "it was written."},
};

}  // namespace

std::optional<std::string_view> advice_on_other_output(std::string_view opening) {
  for (const OtherOutput& other : kOtherOutputs) {
    if (std::ranges::all_of(other.marks, [&](std::string_view mark) { return has_folded(opening, mark); }))
      return other.advice;
  }
  return std::nullopt;
}

}  // namespace rooftile
