// The report of `bound`.
#pragma once

#include <string>

#include "core/commands/bound/request.hpp"
#include "core/commands/report_parts.hpp"
#include "core/io/json.hpp"

namespace rooftile {

std::string bound_json(const BoundReport& report, JsonLayout layout);

std::vector<CommandReport> bound_reports();

}  // namespace rooftile
