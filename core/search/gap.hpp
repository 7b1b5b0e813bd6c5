// What separates two configs' times, from their breakdowns.
#pragma once

#include "rooftile/search/rank.hpp"

namespace rooftile {

Gap find_gap(const ScoredConfig& own, const ScoredConfig& rival);

}  // namespace rooftile
