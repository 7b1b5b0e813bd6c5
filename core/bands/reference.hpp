// The reference planner: Stelliferous's, which halves each image and decides one layer at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "core/bands/reference_cost.hpp"

namespace rooftile::bands {

struct Decision {
  struct Option {
    Tree tree;
    bool parallel = false;
    bool allowed = true;
    bool dense = false;  // The baseline of an unsplit input.
    Cost cost;
  };
  std::vector<Option> options;  // In the order in which they were weighed.
  std::size_t chosen = 0;

  [[nodiscard]] const Option& choice() const { return options[chosen]; }
};

// For each layer: `select` if its input is unsplit, and otherwise `replan`. `select` weighs the dense
// baseline against each parallel depth whose work reaches the grain. `replan` weighs the previous layout,
// which costs no copy, against each depth; either is parallel if its work reaches the grain and waking pays.
std::vector<Decision> decide_reference(const Job& job);

// With the reference's own costs.
Plan reference_plan(const Job& job, const std::vector<Decision>& decisions);

// One for each option.
std::vector<Rival> reference_rivals(const Shape& shape, const Decision& decision);

Timeline reference_timeline(const Job& job, std::size_t layer, const Decision& decision);

}  // namespace rooftile::bands
