// The reports about one GEMM, for the command line and the page alike. docs/json.md explains the fields.
#pragma once

#include <span>
#include <string>

#include "core/commands/rank/request.hpp"
#include "core/commands/report_parts.hpp"
#include "core/io/json.hpp"
#include "rooftile/search/export.hpp"

namespace rooftile {

std::string ranking_json(const Query& query, const Ranking& ranking, JsonLayout layout);
std::string why_not_json(const Query& query, const WhyNot& answer, std::span<const RankedConfig> listed,
                         JsonLayout layout);
std::string sweep_json(const Query& query, const Config& chosen, std::span<const SweepPoint> points,
                       JsonLayout layout);
std::string cover_json(const Query& query, const Cover& cover, JsonLayout layout);
std::string export_json(const Query& query, const Export& exported, JsonLayout layout);

std::vector<CommandReport> rank_reports();

}  // namespace rooftile
