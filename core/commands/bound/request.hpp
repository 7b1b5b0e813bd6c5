// The question and the report of `bound`, for the command line and the page alike.
#pragma once

#include <cstdint>
#include <string>

#include "core/commands/settings.hpp"
#include "rooftile/device/bound.hpp"

namespace rooftile {

// A name is the JSON key; with hyphens, it is the option.
enum class BoundKey : std::uint8_t {
  dtype,
  acc_dtype,
  flops,
  bytes,
  footprint,
  access,
  cache,
  compute_threshold,
  memory_threshold
};
constexpr auto enum_names(BoundKey /*tag*/) {
  return name_list("dtype", "acc_dtype", "flops", "bytes", "footprint", "access", "cache",
                   "compute_threshold", "memory_threshold");
}

// As typed. An empty one was not given.
using BoundSettings = EnumArray<BoundKey, std::string>;

struct BoundReport {
  Device device;
  BoundRequest request;
  Bound bound;
  std::string command_line;
};

// `device` holds the device's name and overrides, which are applied to `profile`.
Result<BoundReport> query_bound(const Profile& profile, const Settings& device,
                                const BoundSettings& settings);

}  // namespace rooftile
