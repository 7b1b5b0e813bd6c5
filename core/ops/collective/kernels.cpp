#include "core/ops/collective/kernels.hpp"

#include <algorithm>

#include "core/model/occupancy.hpp"

namespace rooftile {
namespace {

constexpr auto kCollectiveParameters = [] {
  using enum Transform;
  using enum Varies;
  return with_shared_parameters(std::to_array<ParameterSpec>({
      // The engines' own kernels
      {"sync_us", "µs", log, 1.5, 1, both},
      {"peer_us", "µs/peer", log, 0.1, 1.5, software},
      {"direct_cost", "ratio", log, 1.45, 0.4, software},
      // The library's ring
      {"ring_us", "µs", log, 30, 1.5, software},
      {"hop_us", "µs/hop", log, 1.5, 1, software},
      {"ring_cost", "ratio", log, 1.45, 0.4, software},
      {"crowd_cost", "ratio", log, 1, 1, library},
  }));
}();

// Above this, the engines hand a tensor to the library.
constexpr double kMostDirectBytes = 16 << 20;
// A GPU's share of the network between nodes: one adapter of 400 Gbit/s, as in NVIDIA's DGX H100.
constexpr double kNetworkBytesPerS = 50e9;

const ThreadBlock& waiting_block() {
  static const ThreadBlock block{.cluster_size = 1,
                                 .stages = 1,
                                 .warps = 4,
                                 .math_warps = 4,
                                 .shared_bytes = 1,
                                 .tensor_memory_columns = 1,
                                 .registers = 32,
                                 .register_limit = 255};
  return block;
}

}  // namespace

const Operation& collective_operation() {
  static const Operation operation{
      .name = "all_reduce", .parameters = kCollectiveParameters, .axes = names_in(position_of(Collective{}))};
  return operation;
}

std::string_view format_of(const Interconnect& link) {
  return link.topology == Topology::pcie ? "pcie" : "links";
}

std::array<Named<double>, 2> position_of(const Collective& collective) {
  return {{{"gpus", static_cast<double>(collective.gpus)}, {"bytes", static_cast<double>(collective.bytes)}}};
}

CollectiveKernels::CollectiveKernels(const Gpu& gpu, const Collective& collective)
    : collective_(collective),
      link_(interconnect_of(gpu)),
      inputs_(model_inputs(gpu, {.compulsory_bytes = 1})) {}

double CollectiveKernels::wire_seconds() const {
  const auto gpus = static_cast<double>(collective_.gpus);
  const auto node_gpus = static_cast<double>(link_.node_gpus);
  const double used_share =
      link_.topology == Topology::mesh ? (std::min(gpus, node_gpus) - 1) / (node_gpus - 1) : 1;
  // Between nodes each GPU reduces or gathers only its node's share, but an all-to-all sends all that it has.
  const double remote_share = std::max(1 - (node_gpus / gpus), 0.0) /
                              (collective_.kind == CollectiveKind::all_to_all ? 1 : node_gpus);
  return collective_.sent_bytes() *
         std::max(1 / (used_share * link_.bytes_per_s), remote_share / kNetworkBytesPerS);
}

void CollectiveKernels::describe(std::span<const float> parameters, std::span<Work> work) const {
  const Parameters<kCollectiveParameters> p(parameters);
  const auto peers = static_cast<float>(collective_.gpus - 1);
  const auto wire_us = static_cast<float>(1e6 * wire_seconds());
  const float phases = collective_.kind == CollectiveKind::all_reduce ? 2 : 1;

  // Physics: GPUs that reach each other's memory read it directly. Each reads all of every peer's tensor
  // after one barrier, or its own share after each of two.
  const float barrier_us = p["sync_us"] + (p["peer_us"] * peers);
  const float two_shot_us = (phases * barrier_us) + (p["direct_cost"] * wire_us);
  const float one_shot_us = barrier_us + (p["direct_cost"] * wire_us * (peers + 1) / 2);
  const float direct_us = phases > 1 ? std::min(one_shot_us, two_shot_us) : two_shot_us;

  // Physics: a ring takes a hop for each peer in each phase, and a long message first fills its pipeline.
  // More than two GPUs may share a root complex, or reduce inside the switch.
  const float crowding = 1 + ((p["crowd_cost"] - 1) * (1 - (1 / std::min(peers, 7.0F))));
  const float filling =
      std::min(static_cast<float>(static_cast<double>(collective_.bytes) / kMostDirectBytes), 1.0F);
  const float ring_us = p["sync_us"] + (p["hop_us"] * phases * peers) + (p["ring_us"] * filling) +
                        (p["ring_cost"] * crowding * wire_us);

  const bool reaches_peers = collective_.gpus <= (link_.topology == Topology::pcie ? 2 : link_.node_gpus);
  const bool direct = reaches_peers && static_cast<double>(collective_.bytes) < kMostDirectBytes;
  const Grid grid{.tiles_m = 1, .tiles_n = 1, .blocks = 1, .steps = 1};
  work[0] = {.block = &waiting_block(),
             .grid = grid,
             .occupancy = occupancy_of(inputs_.machine, waiting_block(), grid),
             .dram = {.requested_bytes = 1},
             .overhead_us = direct ? direct_us : ring_us};
}

}  // namespace rooftile
