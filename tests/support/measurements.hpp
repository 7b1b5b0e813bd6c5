// Invented measurements.
#pragma once

#include <cstdint>

#include "rooftile/device/measurement.hpp"

namespace rooftile::test {

inline Measurement memory_point(Access access, CacheState cache, std::int64_t bytes, double bytes_per_s) {
  return {.kind = MeasurementKind::memory,
          .value = bytes_per_s,
          .memory = MemoryPattern{.access = access, .cache = cache, .working_set_bytes = bytes}};
}

inline Measurement arithmetic(MeasurementKind kind, DType type, double ops_per_s) {
  return {.kind = kind, .value = ops_per_s, .dtype = type};
}

}  // namespace rooftile::test
