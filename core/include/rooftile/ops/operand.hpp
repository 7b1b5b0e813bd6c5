// An operand's element type and quantisation, for any operation.
#pragma once

#include <cstdint>

#include "rooftile/device/dtype.hpp"

namespace rooftile {

// e4m3 is NVFP4's scale, and e8m0, a power of two, that of the MX formats.
enum class ScaleType : std::uint8_t { fp32, fp16, bf16, e4m3, e8m0 };

constexpr int bits_of(ScaleType type) {
  if (type == ScaleType::fp32) return 32;
  return type == ScaleType::fp16 || type == ScaleType::bf16 ? 16 : 8;
}

// The scales that a kernel's main loop applies to an operand of `rows` by k elements, where k is the
// dimension that is summed over. The default is none. A per-tensor or per-row scale belongs to the epilogue,
// and is none too.
struct Quantisation {
  ScaleType scale_type = ScaleType::fp32;
  std::uint8_t zero_point_bits = 0;  // Beside each scale; 0 if the quantisation is symmetric.
  // The elements that share a scale.
  std::int16_t group_rows = 1;
  std::int16_t group_k = 0;

  auto operator<=>(const Quantisation&) const = default;

  [[nodiscard]] constexpr bool is_scaled() const { return group_k > 0; }

  // Of scales and zero points. A partial group has a whole scale.
  [[nodiscard]] constexpr std::int64_t bytes(std::int64_t rows, std::int64_t k) const {
    if (!is_scaled()) return 0;
    const std::int64_t groups = ((rows + group_rows - 1) / group_rows) * ((k + group_k - 1) / group_k);
    return ((groups * (bits_of(scale_type) + zero_point_bits)) + 7) / 8;
  }
};

struct OperandFormat {
  DType dtype = DType::bf16;
  Quantisation quantisation;

  [[nodiscard]] constexpr double element_bytes(std::int64_t rows, std::int64_t k) const {
    return static_cast<double>(rows) * static_cast<double>(k) * bytes_of(dtype);
  }

  // With its scales and zero points.
  [[nodiscard]] constexpr double bytes(std::int64_t rows, std::int64_t k) const {
    return element_bytes(rows, k) + static_cast<double>(quantisation.bytes(rows, k));
  }
};

}  // namespace rooftile
