// Nsight Compute's names and units, old and new, as the fields that we keep.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/diagnose/metrics.hpp"

namespace rooftile {

// What is kept besides the metrics themselves.
enum class NsightFact : std::uint8_t {
  duration,
  active_time,
  elapsed_cycles,
  active_cycles,
  dram_bytes,
  dram_read_bytes,
  dram_write_bytes,
  dram_read_rate,
  dram_write_rate,
  blocks,
  threads,
  registers,
  static_shared,
  dynamic_shared,
  limit_registers,  // These four are in the order of OccupancyCap.
  limit_shared_memory,
  limit_warps,
  limit_blocks,
  conflicts,
  shared_wavefronts,
  warp_cycles,  // For each instruction, as are the stalls after it.
  long_scoreboard,
  lg_throttle,
  short_scoreboard,
  mio_throttle,
  barrier,
  math_pipe_throttle,
  wait,
  sms,
  device_bytes,
  cc_major,
  cc_minor,
};
inline constexpr std::size_t kNsightFacts = static_cast<std::size_t>(NsightFact::cc_minor) + 1;

struct NsightField {
  enum class Kind : std::uint8_t {
    metric,
    metric_while_active,  // Of the cycles in which an SM had work, and not of the kernel's time.
    fact,
    stall_share,  // A stall's fact, given as a fraction of the warp's cycles.
  };
  Kind kind = Kind::metric;
  Metric metric = Metric::compute;
  NsightFact fact = NsightFact::duration;
  double scale = 1;  // To fractions, seconds and bytes.
};

// By a section's label ("SOL DRAM") or a metric's own name. The unit may stand in brackets after the name.
std::optional<NsightField> find_nsight_field(std::string_view name, std::string_view unit);

}  // namespace rooftile
