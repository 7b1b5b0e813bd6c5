// Choosing configs that differ in what could go wrong, so that timing them finds the best.
#pragma once

#include <span>
#include <vector>

#include "core/ops/memos.hpp"

namespace rooftile {

// How many of the fastest a portfolio of `size` is chosen from.
std::int64_t portfolio_pool(std::int64_t size);

// Positions in `ranked`, which is in order; they come out in order too, and the first is always among them.
std::vector<std::size_t> choose_portfolio(std::span<const Timed> ranked, std::int64_t size,
                                          const ErrorSampleMemo& kept = {});

}  // namespace rooftile
