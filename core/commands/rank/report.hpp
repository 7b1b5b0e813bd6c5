// Every report as JSON, for the command line and the page alike. docs/json.md lists the fields.
#pragma once

#include <span>
#include <string>

#include "core/calibrate/calibrate.hpp"
#include "core/commands/rank/request.hpp"
#include "core/commands/summaries.hpp"
#include "core/importers/timings/timings.hpp"
#include "core/io/json.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

std::string devices_json(std::span<const Gpu> gpus, JsonLayout layout);
std::string ranking_json(const Query& query, const Ranking& ranking, JsonLayout layout);
std::string why_not_json(const Query& query, const WhyNot& answer, std::span<const RankedConfig> listed,
                         JsonLayout layout);
std::string sweep_json(const Query& query, const Config& chosen, std::span<const SweepPoint> points,
                       JsonLayout layout);
std::string cover_json(const Query& query, const Cover& cover, JsonLayout layout);
std::string export_json(const Query& query, const Export& exported, JsonLayout layout);
std::string evaluation_json(const Estimator& estimator, const TimingFile& file, const Evaluation& evaluation,
                            JsonLayout layout);
std::string calibration_json(const Estimator& estimator, const TimingFile& file,
                             const CalibrationReport& report, JsonLayout layout);
std::string error_json(const Error& error);

}  // namespace rooftile
