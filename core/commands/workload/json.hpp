// A workload's report as JSON. docs/json.md lists the fields.
#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "core/commands/report_parts.hpp"
#include "core/commands/workload/report.hpp"
#include "core/io/json.hpp"
#include "core/workload/selection.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

inline constexpr std::size_t kAllRows = std::numeric_limits<std::size_t>::max();

// With the first `limit` of the shapes, of the skipped records and of the worklist. Indented, each has a
// line.
void write_workload_json(const WorkloadReport& report, std::size_t limit, JsonLayout layout,
                         const ParallelFor& run, const TextSink& sink);

// Some of the rows of a selection.
std::string workload_rows_json(const WorkloadReport& report, const ShapeSelection& selection,
                               std::size_t offset, std::size_t limit);

// What a selection's pictures show: its costliest shapes, and all of them on a roofline.
std::string workload_chart_json(const WorkloadReport& report, const ShapeSelection& selection,
                                std::size_t step);

std::string workload_export_json(const WorkloadReport& report, const Export& exported,
                                 const std::string& command_line, JsonLayout layout);

// Of the text that `carry_workload` makes.
std::string workload_carried_json(const std::string& carried);

std::vector<CommandReport> workload_reports();

}  // namespace rooftile
