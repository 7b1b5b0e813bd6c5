// The report of `evaluate`, and what that of `calibrate` shares with it.
#pragma once

#include <string>

#include "core/calibrate/evaluate.hpp"
#include "core/commands/report_parts.hpp"
#include "core/importers/timings/timings.hpp"
#include "core/io/json_table.hpp"

namespace rooftile {

struct TimingsView {
  const Estimator& estimator;
  const TimingFile& file;
};

extern const json::Table<TimingsView> kAboutTimingsJson;
extern const json::Table<Accuracy> kAccuracyJson;

std::string evaluation_json(const Estimator& estimator, const TimingFile& file, const Evaluation& evaluation,
                            JsonLayout layout);

std::vector<CommandReport> evaluate_reports();

}  // namespace rooftile
