// PyTorch's table of key averages as a capture: its kernels, without the operators and ranges that repeat
// their time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/diagnose/kernel_kind.hpp"
#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/key_averages.hpp"
#include "core/importers/profilers/rows.hpp"
#include "core/importers/profilers/torch_gemms.hpp"

namespace rooftile {
namespace {

using AveragesRows = std::vector<const AveragesRow*>;

// Each time has four digits or more, so sums of them agree well within this.
constexpr double kAveragesRounding = 0.005;
constexpr double kLeastUnlistedShare = 0.02;

double self_gpu_sum(const AveragesRows& rows) {
  double seconds = 0;
  for (const AveragesRow* row : rows) seconds += row->self_gpu_s;
  return seconds;
}

bool nearly_equal(double one, double other) {
  return std::abs(one - other) <= kAveragesRounding * std::max(one, other);
}

// Copies, fills and waits, as the CUDA and ROCm back ends name them.
bool is_transfer_name(std::string_view name) {
  return std::ranges::any_of(
      name_list("Memcpy ", "Memset ", "CopyHostTo", "CopyDeviceTo", "FillBuffer", "Context Sync",
                "Stream Sync", "Event Sync", "Stream Wait Event"),
      [&](std::string_view start) { return name.starts_with(start) || name == trim(start); });
}

// Calls of the runtime, and the profiler's own overheads. Any GPU time that they show repeats an operator's.
bool is_runtime_name(std::string_view name) {
  const auto is_call_of = [&](std::string_view api) {
    return name.starts_with(api) && name.size() > api.size() &&
           ascii_lower(name[api.size()]) != name[api.size()];
  };
  return std::ranges::any_of(name_list("cuda", "cu", "hip"), is_call_of) ||
         is_among(name, name_list("Command Buffer Full", "Activity Buffer Request", "Lazy Function Loading",
                                  "Runtime Triggered Module Loading", "Unrecognized"));
}

bool is_surely_kernel(std::string_view name) {
  const KernelClass kind = classify_kernel(name);
  return name.starts_with("void ") || name.starts_with("triton_") || contains(name, "<") ||
         has_folded(name, "kernel") || (!kind.is_editable() && kind.job != KernelJob::communication) ||
         (name.ends_with(')') && !contains(name, " ("));
}

// No function has such a name: "ProfilerStep*", "Optimizer.step#Adam.step", "nccl:all_reduce".
bool is_range_name(std::string_view name) {
  if (name.starts_with("ProfilerStep") || name.starts_with("FSDP::") || name.starts_with("nccl:"))
    return true;
  if (is_surely_kernel(name)) return false;
  if (name.ends_with("...")) name.remove_suffix(3);
  name = name.substr(0, std::min({name.find('('), name.find(".kd"), name.find(" [clone")}));
  return name.find_first_of(" .#/-") != std::string_view::npos ||
         (contains(name, ":") && !contains(name, "::"));
}

struct SortedRows {
  AveragesRows operators;  // Those that launched something.
  AveragesRows kernels;
  AveragesRows transfers;
  AveragesRows ranges;
};

// A range of `record_function` has a row for the host and one for the GPU, which spans its kernels and looks
// like one. A compiled kernel has two rows as well, but they hold the same time.
SortedRows sort_rows(const AveragesTable& table) {
  std::map<std::string_view, double> on_host;
  std::map<std::string_view, double> on_gpu;
  for (const AveragesRow& row : table.rows) (row.ran_on_host ? on_host : on_gpu)[row.name] += row.self_gpu_s;
  SortedRows sorted;
  for (const AveragesRow& row : table.rows) {
    if (row.self_gpu_s <= 0) continue;
    const auto twin = on_host.find(row.name);
    const bool spans_others = twin != on_host.end() && !row.name.starts_with("triton_") &&
                              !nearly_equal(twin->second, on_gpu[row.name]);
    if (row.ran_on_host) {
      if (!is_runtime_name(row.name)) sorted.operators.push_back(&row);
    } else if (is_transfer_name(row.name)) {
      sorted.transfers.push_back(&row);
    } else {
      (spans_others || is_range_name(row.name) ? sorted.ranges : sorted.kernels).push_back(&row);
    }
  }
  return sorted;
}

// The host's row of a range may be beyond `row_limit`. The range then shows only in that the kernels take
// more than the whole. It is the row that makes up the excess, or else the longest with no kernel's name.
void drop_hidden_ranges(AveragesRows& kernels, double whole_s, Warnings& warnings) {
  const double slack_s = kAveragesRounding * whole_s;
  double excess_s = self_gpu_sum(kernels) - whole_s;
  if (excess_s <= slack_s) return;
  AveragesRows suspects = kernels;
  std::erase_if(suspects, [](const AveragesRow* row) { return is_surely_kernel(row->name); });
  std::ranges::stable_sort(suspects, std::greater{}, [&](const AveragesRow* row) {
    return std::pair(std::abs(row->self_gpu_s - excess_s) <= slack_s, row->self_gpu_s);
  });
  std::size_t count = 0;
  for (; count < suspects.size() && excess_s > slack_s; ++count) excess_s -= suspects[count]->self_gpu_s;
  if (excess_s > slack_s) {
    warnings.push_back(fmt::format(
        "Its kernels add up to {}, which is more than its total of {}. Some may be ranges that hold others.",
        format_duration(self_gpu_sum(kernels)), format_duration(whole_s)));
    return;
  }
  suspects.resize(count);
  warnings.push_back(fmt::format(
      "{} taken for {} of record_function and left out, since the kernels would take more than the table's "
      "total. The first is {}, on line {}.",
      count == 1 ? "1 row is" : count_of(std::ssize(suspects), "row") + " are",
      count == 1 ? "a range" : "ranges", quote(suspects.front()->name), suspects.front()->line));
  std::ranges::sort(suspects);
  std::erase_if(kernels, [&](const AveragesRow* row) { return std::ranges::binary_search(suspects, row); });
}

// A row with a plain name that no operator launched is a kernel called from Python, or a range.
void warn_of_possible_range(const AveragesTable& table, const SortedRows& sorted, Warnings& warnings) {
  if (sorted.operators.empty() || !table.may_lack_host_rows()) return;
  const double launched_s = (1 + kAveragesRounding) * self_gpu_sum(sorted.operators);
  const auto row = std::ranges::find_if(sorted.kernels, [&](const AveragesRow* kernel) {
    return kernel->self_gpu_s > launched_s && !is_surely_kernel(kernel->name);
  });
  if (row == sorted.kernels.end()) return;
  warnings.push_back(
      fmt::format("{}, on line {}, is taken for a kernel, but may be a range of record_function. A table "
                  "with `row_limit=-1` would tell.",
                  quote((*row)->name), (*row)->line));
}

// Some releases count ranges in the footer, and nothing says which. So they are taken off it, unless that
// leaves less than the rows show to have run.
bool may_count_ranges(const AveragesTable& table, const SortedRows& sorted) {
  if (!table.all_gpu_s || sorted.ranges.empty()) return false;
  const double rest_s = *table.all_gpu_s - self_gpu_sum(sorted.ranges);
  const double listed_s = self_gpu_sum(sorted.kernels) + self_gpu_sum(sorted.transfers);
  const double rounding_s = 1e-3 * *table.all_gpu_s;
  return rest_s > 0 && rest_s + rounding_s >= std::max(listed_s, self_gpu_sum(sorted.operators));
}

std::optional<GemmCall> call_of_row(const AveragesRow& row) {
  if (!is_gemm_operator(row.name)) return std::nullopt;
  const auto problem = row.problem();
  if (!problem || problem->groups > 1) return std::nullopt;
  return GemmCall{.m = problem->m,
                  .n = problem->n,
                  .k = problem->k,
                  .batch = problem->batch,
                  .a_k_major = problem->a_is_k_major(),
                  .b_k_major = problem->b_is_k_major()};
}

// The table does not say which operator launched a kernel, but only one can have its very time and calls.
class LauncherIndex {
 public:
  explicit LauncherIndex(const AveragesRows& operators) {
    for (const AveragesRow* row : operators) {
      const auto [entry, is_new] = by_figures_.try_emplace({row->calls, row->self_gpu_s}, row);
      if (!is_new) entry->second = nullptr;
    }
  }

  [[nodiscard]] std::optional<GemmCall> call_of(const AveragesRow& kernel) const {
    const auto found = by_figures_.find({kernel.calls, kernel.self_gpu_s});
    if (found == by_figures_.end() || found->second == nullptr) return std::nullopt;
    return classify_kernel(kernel.name).job == KernelJob::gemm ? call_of_row(*found->second) : std::nullopt;
  }

 private:
  std::map<std::pair<std::int64_t, double>, const AveragesRow*> by_figures_;
};

// A table of kernels is worth more than any of operators.
double worth_to_diagnose(const AveragesTable& table) {
  const SortedRows sorted = sort_rows(table);
  constexpr double kOperatorWeight = 1e-9;
  return self_gpu_sum(sorted.kernels) + kOperatorWeight * self_gpu_sum(sorted.operators);
}

Error no_gpu_times(const AveragesTable& table, const Warnings& warnings) {
  const std::string_view shapes = table.has_shapes ? " `rooftile workload` reads its shapes." : "";
  if (!table.has_gpu_times) {
    return {.code = ErrorCode::unknown_format,
            .message = fmt::format(
                "This table of PyTorch's key_averages() has CPU times only. Run the model on the GPU, and "
                "profile it with `activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]`.{}",
                shapes)};
  }
  if (!table.has_self_gpu_times) {
    return {
        .code = ErrorCode::unknown_format,
        .message = fmt::format(
            "This table of PyTorch's key_averages() has no column Self CUDA, so nested operators repeat one "
            "another's time. Print it with all its columns, from `torch.profiler.profile`.{}",
            shapes)};
  }
  return {.message =
              fmt::format("No row of this table of PyTorch's key_averages() has a kernel's time. Print it "
                          "with `table(sort_by=\"self_device_time_total\", row_limit=-1)`.{}{}",
                          warnings.empty() ? "" : " ", fmt::join(warnings, " "))};
}

Result<Capture> capture_of_averages(AveragesFile file) {
  const AveragesTable& table = choose_table(file, worth_to_diagnose);
  Warnings& warnings = file.warnings;
  SortedRows sorted = sort_rows(table);
  const bool less_ranges = may_count_ranges(table, sorted);
  std::optional<double> whole_s = table.all_gpu_s;
  if (less_ranges) *whole_s -= self_gpu_sum(sorted.ranges);
  const double transfers_s = self_gpu_sum(sorted.transfers);
  if (whole_s) drop_hidden_ranges(sorted.kernels, *whole_s - transfers_s, warnings);
  warn_of_possible_range(table, sorted, warnings);
  const bool of_operators = sorted.kernels.empty();
  if (whole_s && !of_operators) *whole_s -= transfers_s;
  const AveragesRows& rows = of_operators ? sorted.operators : sorted.kernels;
  if (rows.empty()) return fail(no_gpu_times(table, warnings));
  if (of_operators) {
    warnings.emplace_back(
        "The table lists operators and no kernels, so each operator stands for the kernels that it "
        "launched.");
  }
  const double listed_s = self_gpu_sum(rows);
  const bool is_partial = whole_s && *whole_s - listed_s > kLeastUnlistedShare * *whole_s;
  if (is_partial) {
    warnings.push_back(
        fmt::format("Its rows hold {} of the {} that the GPU ran. The rest counts in the total, and is not "
                    "diagnosed. To list it, print `table(sort_by=\"self_device_time_total\", row_limit=-1)`.",
                    format_duration(listed_s), format_duration(*whole_s)));
  }

  CaptureBuilder builder(Profiler::pytorch, CaptureKind::statistics, "PyTorch key averages");
  const LauncherIndex launchers(sorted.operators);
  std::map<std::string_view, int> repeats;
  bool shortened_alike = false;
  for (const AveragesRow* row : rows) {
    shortened_alike = shortened_alike || (row->name.ends_with("...") && ++repeats[row->name] > 1);
    builder.add({.name = row->name,
                 .gemm = of_operators ? call_of_row(*row) : launchers.call_of(*row),
                 .calls = row->calls,
                 .total_s = row->self_gpu_s,
                 .printed_share = is_partial ? std::optional(row->self_gpu_s / *whole_s) : std::nullopt});
  }
  if (is_partial && less_ranges) {
    warnings.push_back(
        fmt::format("Some releases count ranges of record_function in the table's footer, so their {} is "
                    "taken off it. The total may be that much more.",
                    format_duration(self_gpu_sum(sorted.ranges))));
  }
  if (shortened_alike) {
    warnings.emplace_back(
        "Kernels whose shortened names are alike count as one. To tell them apart, give table() "
        "`max_name_column_width=None`.");
  }
  return finish_capture(builder, warnings);
}

Result<Imported> read_pytorch_table_file(const ImportInput& input) {
  return read_key_averages(input.source).and_then(capture_of_averages);
}

}  // namespace

const ProfilerFormat kPytorchTableFormat{.recognises = is_key_averages, .read = read_pytorch_table_file};

}  // namespace rooftile
