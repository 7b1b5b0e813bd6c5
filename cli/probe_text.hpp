// What `rooftile probe` shows to people, and its two lists as JSON.
#pragma once

#include <span>
#include <string>

#include "native-probe/probe.hpp"

namespace rooftile::cli {

struct AbsentBackend {
  BackendKind kind = BackendKind::cuda;
  std::string reason;
};

std::string targets_text(std::span<const probe::ProbeTarget> targets, std::span<const AbsentBackend> absent);
std::string targets_json(std::span<const probe::ProbeTarget> targets, std::span<const AbsentBackend> absent);

std::string plan_text(const probe::ProbePlan& plan);
std::string plan_json(const probe::ProbePlan& plan);

// Every result and failure, then the peaks against the datasheet, and last whether the card is normal.
std::string probe_report_text(const Profile& profile);

}  // namespace rooftile::cli
