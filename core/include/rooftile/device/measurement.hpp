// One experiment of a probe. A measurement that was not made is a state with a reason, never zero.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rooftile/base/names.hpp"
#include "rooftile/device/dtype.hpp"

namespace rooftile {

enum class MeasurementKind : std::uint8_t { memory, compute, matrix, launch };
constexpr auto enum_names(MeasurementKind /*tag*/) {
  return name_list("memory", "compute", "matrix", "launch");
}

enum class MeasurementStatus : std::uint8_t { ok, unsupported, no_timing, allocation, launch, implausible };
constexpr auto enum_names(MeasurementStatus /*tag*/) {
  return name_list("ok", "unsupported", "no_timing", "allocation", "launch", "implausible");
}

enum class Access : std::uint8_t { read, write, copy };
constexpr auto enum_names(Access /*tag*/) { return name_list("read", "write", "copy"); }

enum class CacheState : std::uint8_t { hot, cold };
constexpr auto enum_names(CacheState /*tag*/) { return name_list("hot", "cold"); }

// `shared` is a GPU's shared memory or LDS. It is always hot, and is no part of a curve.
enum class MemorySpace : std::uint8_t { global, shared };
constexpr auto enum_names(MemorySpace /*tag*/) { return name_list("global", "shared"); }

// A copy's working set and rate count both directions.
struct MemoryPattern {
  Access access = Access::read;
  CacheState cache = CacheState::cold;
  std::int64_t working_set_bytes = 0;
  MemorySpace space = MemorySpace::global;
  bool operator==(const MemoryPattern&) const = default;
};

// The value is the best of the samples.
struct SampleSummary {
  std::int64_t count = 0;
  double relative_spread = 0;  // How far the median sample's time lies above the best, as a fraction of it.
  bool operator==(const SampleSummary&) const = default;
};

struct Measurement {
  MeasurementKind kind = MeasurementKind::memory;
  MeasurementStatus status = MeasurementStatus::ok;
  // Bytes/s, FLOP/s or seconds, by kind. Present if `ok`; `implausible` may keep its own.
  std::optional<double> value;
  std::string reason;                   // Why the status is not `ok`.
  std::optional<MemoryPattern> memory;  // For `memory`, and only then.
  std::optional<DType> dtype;           // What `compute` or `matrix` multiplied.
  std::optional<DType> acc_dtype;       // What `matrix` accumulated in.
  std::string instruction;              // "wgmma.m64n256k16"; for `compute`, the best width and operand type.
  std::string launch_shape;             // The fastest of those tried: "528 blocks of 256", "4 workers".
  std::optional<SampleSummary> samples;
  bool lower_bound = false;  // The device may have faster instructions than the probe has kernels for.
  bool operator==(const Measurement&) const = default;
};

}  // namespace rooftile
