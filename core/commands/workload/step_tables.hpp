// The tables of a workload's steps, for the terminal and for Markdown. Each has up to `rows` rows.
#pragma once

#include <cstddef>
#include <vector>

#include "core/commands/shown_rows.hpp"
#include "core/commands/workload/report.hpp"

namespace rooftile {

// Each step's time, throughput and memory.
ShownRows step_rows(const WorkloadReport& report, std::size_t rows);

// Each step's share of every kind of work.
ShownRows split_rows(const WorkloadReport& report, std::size_t rows);

// The operations that take at least a hundredth of one step, the costliest first, and those without a time.
ShownRows op_rows(const WorkloadReport& report, std::size_t place, std::size_t rows);

// The steps that get a table of operations: all of a few, or else the first and the last.
std::vector<std::size_t> detailed_steps(const WorkloadReport& report);

}  // namespace rooftile
