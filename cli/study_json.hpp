// The list of timing sets that a fit reads, and data/model/gemm/accuracy.json, which it writes.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/calibrate/fitter/study.hpp"
#include "core/commands/table_args.hpp"

namespace rooftile {

struct SetEntry {
  std::string name;
  std::string path;    // From the folder of sets.json.
  std::string credit;  // From data/model/credits.json.
  TableArgs args;      // The device and its overrides.
  std::map<std::string, double> targets;
};

// {"sweeps": {NAME: {"device": "b200 --clock-mhz 1300", TARGET: NUMBER, ...}, ...}, "times": likewise}
Result<std::vector<SetEntry>> read_set_list(std::string_view text);

// `entries`, `sets` and the study's sets are in the same order.
std::string write_study(std::span<const SetEntry> entries, std::span<const TimingSet> sets,
                        const Study& study, std::string_view model_version);

}  // namespace rooftile
