// Which devices `rooftile probe` means.
#pragma once

#include <string>
#include <vector>

#include "cli/probe_text.hpp"

namespace rooftile::cli {

struct Survey {
  std::vector<probe::ProbeTarget> targets;
  std::vector<AbsentBackend> absent;
};

// The devices of the named back end, whose absence is an error. With no name, those of all, GPUs first.
Result<Survey> survey_devices(const std::string& backend, const probe::ProbeOptions& options);

// `wanted` is "all", or numbers of the first back end's devices: "0,2". Empty takes the first device.
Result<std::vector<probe::ProbeTarget>> choose_targets(const Survey& survey, const std::string& wanted);

}  // namespace rooftile::cli
