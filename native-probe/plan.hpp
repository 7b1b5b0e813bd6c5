// Which experiments a probe makes, in what order, and what they are called.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "native-probe/backend.hpp"

namespace rooftile::probe {

// It changes when results stop being comparable, and so empties the cache.
inline constexpr std::int64_t kProbeVersion = 1;

// What can be selected, and all the points of a curve share: "memory.copy.cold", "matrix.bf16", "launch".
std::string probe_name(const Measurement& subject);

// Tells one experiment from every other: "memory.copy.cold 8 KiB", "matrix.bf16 mma.m16n8k16 into fp32".
std::string experiment_name(const Measurement& subject);

// "8 KiB", "1 GiB"
std::string size_text(std::int64_t bytes);

bool is_on_curve(const Measurement& subject);

// "matrix,copy.cold" takes each probe whose name has "matrix", or has both "copy" and "cold".
class ProbeSelection {
 public:
  ProbeSelection() = default;  // Everything.
  static Result<ProbeSelection> parse(std::string_view text);

  [[nodiscard]] bool takes(const Measurement& subject) const;

 private:
  std::vector<std::vector<std::string>> terms_;
};

struct ProbePlan {
  std::int64_t pool_bytes = 0;
  std::vector<Measurement> subjects;  // Those that the device lacks are already `unsupported`.
};

// A cold curve needs at least this much: twice the largest cache.
std::int64_t least_cold_pool_bytes(const Device& device);

// The least risky come first. Each curve runs from its largest size down, so an interrupted one has its DRAM
// rate.
ProbePlan plan_probe(OpenDevice& opened, const Device& device, bool quick);

}  // namespace rooftile::probe
