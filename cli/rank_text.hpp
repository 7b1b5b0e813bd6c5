// The answers of `rank` for people: the sentence first, then the table, then the reasons.
#pragma once

#include <string>

#include "core/commands/rank/request.hpp"
#include "rooftile/search/cover.hpp"
#include "rooftile/search/rank.hpp"

namespace rooftile::cli {

// The reasons are given for the first config, or with `explain_all` for each.
std::string ranking_text(const Query& query, const Ranking& ranking, bool explain_all);
std::string why_not_text(const Query& query, const WhyNot& answer, std::vector<RankedConfig> listed);
std::string cover_table_text(const Query& query, const Cover& cover);

}  // namespace rooftile::cli
