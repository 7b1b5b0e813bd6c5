// What joins the GPUs of a node. It belongs to the machine and not to the card, so no profile holds it:
// data/model/interconnects.json has the usual one for each card of the catalogue.
#pragma once

#include <cstdint>

#include "rooftile/device/gpu.hpp"

namespace rooftile {

enum class Topology : std::uint8_t {
  switched,  // Any GPU reaches any other at the full rate: NVLink with NVSwitch.
  mesh,      // A link to each other GPU of the node, so fewer GPUs have less: Infinity Fabric.
  pcie,
};
constexpr auto enum_names(Topology /*tag*/) { return name_list("switched", "mesh", "pcie"); }

struct Interconnect {
  Topology topology = Topology::pcie;
  double bytes_per_s = 31.5e9;  // That one GPU can send, over all its links.
  std::int64_t node_gpus = 8;
  bool known = false;
};

// PCIe 4.0 x16, and not `known`, for a card outside the catalogue.
Interconnect interconnect_of(const Gpu& gpu);

}  // namespace rooftile
