// The report of `recognise`.
#pragma once

#include <string>
#include <vector>

#include "core/commands/report_parts.hpp"
#include "core/importers/recognise.hpp"

namespace rooftile {

// `kinds` is not empty.
std::string recognition_json(const std::vector<FileKind>& kinds);

std::vector<CommandReport> recognise_reports();

}  // namespace rooftile
