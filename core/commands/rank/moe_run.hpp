// What a query about an MoE layer asks for, beyond its ranking.
#pragma once

#include "core/commands/rank/moe_report.hpp"

namespace rooftile {

Result<MoeRanking> rank_query(const MoeQuery& query);
Result<MoeWhyNot> why_not_query(const MoeQuery& query);

// The ranking that a why-not stands beside: empty unless the user gave a number of configs.
MoeRanking listed_beside(const MoeQuery& query);

// Over the query's list of tokens, or else the engines' batch sizes. With one token count, it runs on past
// that count, and follows the config that is best there.
Result<MoeSweep> sweep_query(const MoeQuery& query);

// A query without one count asks for a cover if it lists counts, or limits the loss or the configs.
bool asks_for_cover(const MoeQuery& query);

// Of the query's tokens, or else the engines' batch sizes.
Result<Cover> cover_query(const MoeQuery& query);

// To any target. An engine's file has its own batch sizes, and the query's.
Result<Export> export_query(const MoeQuery& query);

}  // namespace rooftile
