// The GEMM operators in PyTorch's table of key averages, where it is grouped by input shape.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/text.hpp"
#include "core/importers/profilers/key_averages.hpp"
#include "core/importers/profilers/torch_gemms.hpp"
#include "core/importers/shapes/formats.hpp"
#include "core/importers/shapes/words.hpp"

namespace rooftile::shapes {
namespace {

// aten::linear calls aten::matmul or aten::addmm, and aten::matmul calls aten::mm or aten::bmm.
int nesting_of(std::string_view name) {
  if (name == "aten::linear") return 2;
  return name == "aten::matmul" ? 1 : 0;
}

// What an operator shares with the one inside it, which may see a batch as rows, or the product transposed.
std::pair<std::int64_t, double> work_of(const Problem& problem) { return {problem.k, problem.operations()}; }

double gemm_rows_in(const AveragesTable& table) {
  const auto is_gemm = [](const AveragesRow& row) { return is_gemm_operator(row.name); };
  return table.has_shapes ? static_cast<double>(std::ranges::count_if(table.rows, is_gemm)) : 0;
}

GemmRecord record_of_row(const AveragesRow& row, const Problem& problem) {
  GemmRecord record{.m = problem.m,
                    .n = problem.n,
                    .k = problem.k,
                    .batch = problem.batch,
                    .groups = problem.groups,
                    .calls = row.calls,
                    .label = row.name};
  if (contains(row.name, "_scaled_")) record.a_type = "fp8";
  if (row.name == "aten::_int_mm") record.a_type = "int8";
  // The total of an innermost operator may repeat its kernels' time under the runtime's own rows.
  const double all_s = nesting_of(row.name) == 0 && row.self_gpu_s > 0 ? row.self_gpu_s : row.gpu_s;
  if (all_s > 0) record.seconds = all_s / static_cast<double>(row.calls);
  return record;
}

// Whether `row_limit` has kept back operators that matter.
std::optional<std::string> unlisted_operators(const AveragesTable& table) {
  constexpr double kNearlyAll = 0.98;
  const bool by_gpu = table.has_self_gpu_times && table.all_gpu_s > 0;
  const double whole_s = (by_gpu ? table.all_gpu_s : table.all_cpu_s).value_or(0);
  double listed_s = 0;
  for (const AveragesRow& row : table.rows) {
    if (row.ran_on_host) listed_s += by_gpu ? row.self_gpu_s : row.self_cpu_s;
  }
  if (listed_s >= kNearlyAll * whole_s || !table.may_lack_host_rows()) return std::nullopt;
  return fmt::format(
      "Its operators hold {} of the {} that the {} ran, so GEMMs may be missing. Print the table with "
      "`row_limit=-1`.",
      format_duration(listed_s), format_duration(whole_s), by_gpu ? "GPU" : "CPU");
}

Error no_operator_shapes(const AveragesTable& table, std::span<const std::string> warnings) {
  return {.code = ErrorCode::unknown_format,
          .field = "files",
          .message = fmt::format(
              "This table of PyTorch's key_averages() has no {}. Profile with record_shapes=True, and print "
              "`key_averages(group_by_input_shape=True).table(row_limit=-1)`. For its kernels, give it to "
              "`rooftile diagnose`.{}{}",
              table.has_shapes ? "GEMM operator, such as aten::mm" : "column Input Shapes",
              warnings.empty() ? "" : " ", fmt::join(warnings, " "))};
}

}  // namespace

Result<ShapeFile> read_averages(TextSource& source, const ShapeOptions& /*options*/, const RecordSink& sink) {
  auto averages = read_key_averages(source);
  if (!averages) return fail(averages.error());
  const AveragesTable& table = choose_table(*averages, gemm_rows_in);
  if (gemm_rows_in(table) == 0) return fail(no_operator_shapes(table, averages->warnings));

  std::vector<std::pair<const AveragesRow*, Result<Problem>>> operators;
  std::array<std::set<std::pair<std::int64_t, double>>, 3> work_by_nesting;
  for (const AveragesRow& row : table.rows) {
    if (!is_gemm_operator(row.name)) continue;
    const Result<Problem>& problem = operators.emplace_back(&row, row.problem()).second;
    // Each level knows the work of those inside it.
    for (int outer = nesting_of(row.name) + 1; problem && outer < std::ssize(work_by_nesting); ++outer)
      work_by_nesting[static_cast<std::size_t>(outer)].insert(work_of(*problem));
  }

  ShapeFile file{.format = "torch_table", .warnings = std::move(averages->warnings)};
  std::int64_t outer_rows = 0;
  for (const auto& [row, problem] : operators) {
    const int nesting = nesting_of(row->name);
    if (problem && work_by_nesting[static_cast<std::size_t>(nesting)].contains(work_of(*problem))) continue;
    outer_rows += problem && nesting > 0 ? 1 : 0;
    const auto record = problem.map([&](const Problem& sized) { return record_of_row(*row, sized); });
    if (const auto taken = sink(row->line, record); !taken) return fail(taken.error());
  }
  if (outer_rows > 0) {
    file.notes.push_back(
        fmt::format("For {}, the table lacks the operator that multiplies, so aten::linear or aten::matmul "
                    "stands in. Under autocast these call themselves, which doubles their calls.",
                    count_of(outer_rows, "shape")));
  }
  if (auto warning = unlisted_operators(table)) file.warnings.push_back(*std::move(warning));
  return file;
}

}  // namespace rooftile::shapes
