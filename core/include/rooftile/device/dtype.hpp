// Element types.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rooftile/base/names.hpp"
#include "rooftile/base/result.hpp"

namespace rooftile {

// int32 is for accumulators and outputs only.
enum class DType : std::uint8_t { fp64, fp32, tf32, bf16, fp16, fp8, int8, fp4, int4, int32 };
constexpr auto enum_names(DType /*tag*/) {
  return name_list("fp64", "fp32", "tf32", "bf16", "fp16", "fp8", "int8", "fp4", "int4", "int32");
}

// Bits an element takes in memory: tf32 is stored as fp32.
constexpr int bits_of(DType type) {
  constexpr EnumArray<DType, int> kBits{{64, 32, 32, 16, 16, 8, 8, 4, 4, 32}};
  return kBits[type];
}

constexpr double bytes_of(DType type) { return bits_of(type) / 8.0; }

constexpr bool is_integer(DType type) {
  return type == DType::int8 || type == DType::int4 || type == DType::int32;
}

// Takes the spellings of PyTorch, Triton, CUDA, CUTLASS and the BLAS libraries too.
Result<DType> parse_dtype(std::string_view text, const std::string& field = "dtype");

}  // namespace rooftile
