// Invented networks and prices, the same on every run.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/bands/plan.hpp"
#include "tests/support/dice.hpp"

namespace rooftile::test {

struct NetworkBounds {
  std::int64_t layers = 1;
  std::int64_t workers = 1;
  std::int64_t batch = 1;
  std::int64_t size = 1;
  std::int64_t channels = 1;
};

// With even kernels, strides above the kernel, padding beyond it, and inputs that are already split.
inline bands::Network random_network(Dice& dice, const NetworkBounds& most) {
  bands::Network network{.workers = dice.between(1, most.workers),
                         .batch = dice.between(1, most.batch),
                         .channels = dice.between(1, most.channels),
                         .height = dice.between(1, most.size),
                         .width = dice.between(1, most.size)};
  if (dice.between(0, 1) == 1) network.previous_depth = dice.between(0, 5);
  std::int64_t size = std::min(network.height, network.width);
  for (std::int64_t left = dice.between(1, most.layers); left > 0; --left) {
    const std::int64_t padding = dice.between(0, 3) / 2 == 0 ? dice.between(0, 1) : dice.between(0, 3);
    network.layers.push_back({.out_channels = dice.between(1, most.channels),
                              .kernel = dice.between(1, std::min<std::int64_t>(5, size + (2 * padding))),
                              .stride = std::max<std::int64_t>(1, dice.between(-1, 3)),
                              .padding = padding,
                              .activation_ops = std::max<std::int64_t>(0, dice.between(-4, 2))});
    const bands::Layer& layer = network.layers.back();
    size = ((size + (2 * padding) - layer.kernel) / layer.stride) + 1;
  }
  return network;
}

// Each from a thousandth of its default to a few times it, so that small layers too are worth splitting.
inline bands::Prices random_prices(Dice& dice) {
  bands::Prices prices = bands::kDefaultPrices;
  for (double& price : prices.slots) price *= static_cast<double>(dice.up_to_power(1, 12)) / 1000;
  const double patience = 1 / static_cast<double>(dice.up_to_power(1, 12));
  prices[bands::Price::wake_ns] *= patience;
  prices[bands::Price::grain_ns] *= patience;
  return prices;
}

inline bands::Job random_job(std::uint64_t seed, const NetworkBounds& most) {
  Dice dice(seed);
  const bands::Network network = random_network(dice, most);
  return make_job(network, random_prices(dice)).value();
}

}  // namespace rooftile::test
