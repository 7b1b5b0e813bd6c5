// A workload's report, for people.
#pragma once

#include <cstddef>
#include <string>

#include "core/commands/workload/report.hpp"

namespace rooftile::cli {

// Each table has up to `rows` rows.
std::string workload_text(const WorkloadReport& report, std::size_t rows);

// What was read, assumed and skipped.
std::string workload_input_text(const WorkloadInput& input, std::size_t rows);

}  // namespace rooftile::cli
