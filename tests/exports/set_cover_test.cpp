#include "core/search/set_cover.hpp"

#include <algorithm>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <random>

namespace rooftile {
namespace {

ElementSet union_of(std::span<const ElementSet> sets, const std::vector<std::size_t>& chosen) {
  ElementSet all;
  for (const std::size_t place : chosen) all |= sets[place];
  return all;
}

ElementSet union_of(std::span<const ElementSet> sets) {
  ElementSet all;
  for (const ElementSet& set : sets) all |= set;
  return all;
}

std::vector<ElementSet> random_sets(std::mt19937& random, std::size_t count, std::size_t elements,
                                    unsigned one_in) {
  std::vector<ElementSet> sets(count);
  for (ElementSet& set : sets) {
    for (std::size_t bit = 0; bit < elements; ++bit) set[bit] = random() % one_in == 0;
  }
  return sets;
}

int fewest_by_trying_all(std::span<const ElementSet> sets) {
  const ElementSet all = union_of(sets);
  auto fewest = static_cast<int>(sets.size());
  for (unsigned choice = 0; choice < 1U << sets.size(); ++choice) {
    ElementSet covered;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if ((choice >> i & 1U) != 0) covered |= sets[i];
    }
    if (covered == all) fewest = std::min(fewest, std::popcount(choice));
  }
  return fewest;
}

TEST_CASE("the cover is smaller than the greedy one where that is not the smallest") {
  // Greed takes the first set, and then needs both of the others.
  const std::vector<ElementSet> sets{0b011'110, 0b111'000, 0b000'111};
  std::vector<std::size_t> chosen = smallest_cover(sets).chosen;
  std::ranges::sort(chosen);
  CHECK(chosen == std::vector<std::size_t>{1, 2});
}

TEST_CASE("the cover is as small as exhaustive search finds") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    CAPTURE(trial);
    const auto sets = random_sets(random, 10, 4 + (random() % 20), 2 + (random() % 4));
    const SetCover cover = smallest_cover(sets);
    CHECK(cover.proven_smallest);
    CHECK(union_of(sets, cover.chosen) == union_of(sets));
    CHECK(std::ssize(cover.chosen) == fewest_by_trying_all(sets));
  }
}

TEST_CASE("a search that is cut short still covers, and says so") {
  std::mt19937 random(5);
  const auto sets = random_sets(random, 200, kMaxSetElements, 16);
  const SetCover cover = smallest_cover(sets, 100);
  CHECK_FALSE(cover.proven_smallest);
  CHECK(union_of(sets, cover.chosen) == union_of(sets));
}

TEST_CASE("nothing needs no sets") {
  CHECK(smallest_cover({}).chosen.empty());
  CHECK(smallest_cover(std::vector<ElementSet>(3)).chosen.empty());
}

}  // namespace
}  // namespace rooftile
