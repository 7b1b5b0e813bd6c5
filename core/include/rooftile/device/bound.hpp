// The time below which no kernel can do a piece of work, so that an autotuner may stop once it gets there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rooftile/device/profile.hpp"

namespace rooftile {

// Count too little rather than too much: that costs a full search, while too much accepts a mediocre kernel.
struct BoundRequest {
  DType dtype = DType::fp32;
  std::optional<DType> acc_dtype;  // The usual one if absent.
  double operations = 0;
  double bytes = 0;
  std::optional<double> footprint_bytes;  // `bytes` if absent.
  Access access = Access::read;
  CacheState cache = CacheState::cold;
  // The share of each peak that is good enough. Zero or a non-finite one leaves that resource out.
  double compute_threshold = 1;
  double memory_threshold = 1;
};

struct ResourceBound {
  double peak = 0;  // FLOP/s or bytes/s.
  Origin origin = Origin::datasheet;
  double seconds = 0;
};

struct Bound {
  std::optional<ResourceBound> compute;
  std::optional<ResourceBound> memory;
  std::optional<double> launch_s;
  std::optional<double> limit_s;  // The larger of the two bounds, plus the launch.
  std::string answer;
  std::vector<std::string> notes;  // What was left out, and why.

  [[nodiscard]] bool compute_binds() const {
    return compute && (!memory || compute->seconds >= memory->seconds);
  }
};

// Fails only on a negative or non-finite amount, or a negative threshold. A missing peak is no error.
Result<Bound> find_bound(const Profile& profile, const BoundRequest& request);

}  // namespace rooftile
