// The commands that carry a report's findings on to the next answer.
#pragma once

#include <string>

#include "core/commands/settings.hpp"
#include "core/commands/workload/report.hpp"
#include "rooftile/ops/gemm/problem.hpp"

namespace rooftile::cli {

// The `rooftile rank` command for a problem that another command found. Of `settings`, it keeps what
// describes the device and the kernel.
std::string rank_command(const Problem& problem, const Settings& settings);

// The same for a kernel that ran, whose family and config replace what `settings` says of the kernel.
std::string why_not_command(const Problem& problem, Family family, const std::string& config,
                            const Settings& settings);

// How to get configs to paste, the first shape's ranking and the place of the kernel that ran it.
std::string workload_next_steps(const WorkloadReport& report, const Settings& settings);

}  // namespace rooftile::cli
