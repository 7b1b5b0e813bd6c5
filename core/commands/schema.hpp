// One JSON Schema of every request and report. The package's TypeScript types are generated from it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/json_table.hpp"

namespace rooftile {

struct CommandReport {
  std::string_view command;
  const json::AnyTable* table;
};

// Each is defined beside the tables that it lists.
std::vector<CommandReport> bands_reports();
std::vector<CommandReport> bound_reports();
std::vector<CommandReport> bridge_reports();
std::vector<CommandReport> calibrate_reports();
std::vector<CommandReport> devices_reports();
std::vector<CommandReport> diagnose_reports();
std::vector<CommandReport> evaluate_reports();
std::vector<CommandReport> profile_reports();
std::vector<CommandReport> rank_reports();
std::vector<CommandReport> recognise_reports();
std::vector<CommandReport> workload_reports();

std::string schema_json();

}  // namespace rooftile
