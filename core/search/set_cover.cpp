#include "core/search/set_cover.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace rooftile {
namespace {

// The places of the sets that no other contains, largest first. Some smallest cover uses only these.
std::vector<std::size_t> maximal_sets(std::span<const ElementSet> sets) {
  std::vector<std::size_t> order(sets.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t set) { return sets[set].count(); });
  std::vector<std::size_t> maximal;
  for (const std::size_t set : order) {
    const auto contains_it = [&](std::size_t other) { return (sets[set] & ~sets[other]).none(); };
    if (std::ranges::none_of(maximal, contains_it)) maximal.push_back(set);
  }
  return maximal;
}

struct Element {
  std::size_t bit = 0;
  std::vector<std::size_t> holders;  // The sets that hold it.
  ElementSet companions;             // Their union.
};

// Those that fewest sets hold come first, which keeps the search narrow.
std::vector<Element> elements_of(std::span<const ElementSet> sets) {
  const std::vector<std::size_t> maximal = maximal_sets(sets);
  std::vector<Element> elements;
  for (std::size_t bit = 0; bit < kMaxSetElements; ++bit) {
    Element element{.bit = bit, .holders = {}, .companions = {}};
    for (const std::size_t set : maximal) {
      if (!sets[set][bit]) continue;
      element.holders.push_back(set);
      element.companions |= sets[set];
    }
    if (!element.holders.empty()) elements.push_back(std::move(element));
  }
  std::ranges::stable_sort(elements, {}, [](const Element& element) { return element.holders.size(); });
  return elements;
}

// Elements of which no two share a set need a set each.
std::size_t least_sets_for(ElementSet open, std::span<const Element> elements) {
  std::size_t count = 0;
  for (const Element& element : elements) {
    if (!open[element.bit]) continue;
    open &= ~element.companions;
    ++count;
  }
  return count;
}

// One level of the search: what is still open, and the sets left to try for one open element.
struct Branch {
  ElementSet open;
  std::vector<std::size_t> untried;  // The one that closes most comes last.
  std::size_t taken = 0;
};

Branch branch_on(const ElementSet& open, std::span<const ElementSet> sets,
                 std::span<const Element> elements) {
  const auto rarest =
      std::ranges::find_if(elements, [&](const Element& element) { return open[element.bit]; });
  Branch branch{.open = open, .untried = rarest->holders};
  std::ranges::stable_sort(branch.untried, {}, [&](std::size_t set) { return (sets[set] & open).count(); });
  return branch;
}

}  // namespace

// Branch and bound. The first descent is greedy, so there is a cover to return however few the steps.
SetCover smallest_cover(std::span<const ElementSet> sets, std::int64_t most_steps) {
  const std::vector<Element> elements = elements_of(sets);
  ElementSet all;
  for (const Element& element : elements) all.set(element.bit);
  SetCover best;
  if (all.none()) return best;

  std::vector<Branch> path{branch_on(all, sets, elements)};
  for (std::int64_t step = 0; !path.empty(); ++step) {
    const bool found = !best.chosen.empty();
    if (found && step >= most_steps) {
      best.proven_smallest = best.chosen.size() == least_sets_for(all, elements);
      break;
    }
    Branch& branch = path.back();
    if (branch.untried.empty()) {
      path.pop_back();
      continue;
    }
    branch.taken = branch.untried.back();
    branch.untried.pop_back();
    const ElementSet open = branch.open & ~sets[branch.taken];
    if (found && path.size() + least_sets_for(open, elements) >= best.chosen.size()) continue;
    if (open.any()) {
      path.push_back(branch_on(open, sets, elements));
    } else {
      best.chosen.resize(path.size());
      std::ranges::transform(path, best.chosen.begin(), &Branch::taken);
    }
  }
  return best;
}

}  // namespace rooftile
