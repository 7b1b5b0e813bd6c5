// What is assumed in running a model, as sentences.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/commands/workload/request.hpp"

namespace rooftile {

std::vector<std::string> model_notes(const ServedModel& served, std::span<const Step> steps,
                                     const WorkloadQuery& query);

// Options that change nothing for this model, and batches that it cannot take.
std::vector<std::string> model_warnings(const ServedModel& served, std::span<const Step> steps,
                                        const WorkloadQuery& query);

}  // namespace rooftile
