// What asks `rank` about one of a workload's GEMMs or MoE layers.
#pragma once

#include <map>
#include <string>

#include "core/commands/workload/report.hpp"

namespace rooftile {

struct RankQuestion {
  std::map<std::string, std::string> request;  // A JSON request. It lacks `device` if that is a profile.
  std::string command_line;
};

// The kernel's options and the pins go along if `family` is the workload's.
RankQuestion rank_question(const WorkloadReport& report, const Problem& problem, Family family);
RankQuestion rank_question(const WorkloadReport& report, const ExpertGemm& experts, Family family);

}  // namespace rooftile
