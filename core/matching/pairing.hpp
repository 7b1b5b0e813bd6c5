// Pairs the launches between two layers' attention with the slots between them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/matching/slots.hpp"

namespace rooftile {

struct Pairing {
  std::optional<std::size_t> slot;  // Its place among the distinct ones.
  double part = 1;                  // The share of the slot's work that this launch does.
  bool helps = false;               // It does none of that work, but serves the kernel that does.
  MatchDoubt doubt = MatchDoubt::none;
};

// Engines pad a layer's sizes a little.
bool has_sizes_of(const GemmCall& recorded, const Problem& problem);

// One for each launch.
std::vector<Pairing> pair_launches(std::span<const TracedLaunch> launches, std::span<const RunKernel> kernels,
                                   const PassSlots& slots, std::span<const std::size_t> segment);

}  // namespace rooftile
