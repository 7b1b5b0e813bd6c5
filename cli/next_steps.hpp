// The commands that carry a report's findings on to the next answer.
#pragma once

#include <string>

#include "core/commands/workload/report.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile::cli {

// The `rooftile rank` command that gives the place of a kernel that ran.
std::string why_not_command(const Problem& problem, Family family, const std::string& config,
                            const DeviceArgs& device);

// How to get configs to paste, the first shape's ranking and the place of the kernel that ran it.
std::string workload_next_steps(const WorkloadReport& report);

}  // namespace rooftile::cli
