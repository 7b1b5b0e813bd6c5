// Telling a master_results.csv that was merged from a folder's results from one that was not.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "core/bridge/sweep_files.hpp"
#include "core/io/table.hpp"

namespace rooftile::bridge {
namespace {

// Places in a row of `master_csv`. The columns before the first of these name the shape.
constexpr std::size_t kFirstResult = 12;
constexpr std::size_t kKernelsOk = 13;
constexpr std::size_t kWorkingKernel = 16;
constexpr std::size_t kBestTflops = 18;
constexpr std::size_t kReason = 21;

Cells cells_of(std::string_view line) {
  Cells cells;
  split_record(line, ',', cells);
  return cells;
}

std::string joined(const Cells& cells, std::size_t from, std::size_t to) {
  return fmt::to_string(fmt::join(std::span(cells).subspan(from, to - from), "\n"));
}

// As if the driver had finished and every kernel had refused, which is how a shape stands until a results
// file that is being made by hand reaches it.
std::string master_of_refusals(const Sweep& sweep) {
  Sweep refused{.shapes = sweep.shapes};
  for (const auto& [group, problems] : problems_of(sweep.shapes)) {
    Run& run = refused.runs.emplace_back(
        Run{.group = group, .problems = std::vector<std::int64_t>(problems.size())});
    std::iota(run.problems.begin(), run.problems.end(), 0);
  }
  return master_csv(refused);
}

}  // namespace

bool is_earlier_master(std::string_view text, const Sweep& sweep) {
  const std::string present = master_csv(sweep);
  std::string_view rest = present;
  if (take_line(text) != take_line(rest)) return false;
  std::set<std::string_view> own_lines;
  std::map<std::string, std::int64_t> kernels_by_shape;
  while (!rest.empty()) {
    const Cells cells = cells_of(*own_lines.insert(take_line(rest)).first);
    std::int64_t& most = kernels_by_shape[joined(cells, 0, kFirstResult)];
    most = std::max(most, parse_integer(cells.at(kKernelsOk), "").value_or(0));
  }
  const std::string refusals = sweep.runs.empty() ? "" : master_of_refusals(sweep);
  for (rest = refusals; !rest.empty();) own_lines.insert(take_line(rest));
  std::set<std::pair<std::string, std::string>> rates;
  for (const Run& run : sweep.runs) {
    for (const Trial& trial : run.trials) rates.emplace(trial.kernel, fmt::to_string(trial.tflops));
  }

  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (own_lines.contains(line)) continue;
    const Cells cells = cells_of(line);
    if (cells.size() != kReason + 1) return false;
    const auto shape = kernels_by_shape.find(joined(cells, 0, kFirstResult));
    if (shape == kernels_by_shape.end()) return false;
    const bool was_waiting =
        joined(cells, kFirstResult, kReason).find_first_not_of('\n') == std::string::npos &&
        cells[kReason].starts_with(kNotAttempted);
    const bool was_partial = parse_integer(cells[kKernelsOk], "").value_or(shape->second) < shape->second &&
                             rates.contains({cells[kWorkingKernel], cells[kBestTflops]});
    if (!was_waiting && !was_partial) return false;
  }
  return true;
}

}  // namespace rooftile::bridge
