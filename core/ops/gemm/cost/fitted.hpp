// The GEMM's fitted parameters on one GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/ops/gemm/family.hpp"
#include "core/ops/operation_fits.hpp"

namespace rooftile {

// The kinds of operands that take kernels of their own, and so rest on timings of their own.
enum class Format : std::uint8_t {
  wide,          // 16 bits or more.
  eight_bit,     // fp8 and int8, with scales in the epilogue or in the matrix instruction.
  block_scaled,  // The main loop rescales its accumulators.
  four_bit,
  weight_only,  // The main loop converts one operand to the other's type.
};
constexpr auto enum_names(Format /*tag*/) {
  return name_list("16-bit", "8-bit", "block-scaled", "4-bit", "weight-only");
}

inline Format format_of(const Problem& problem) {
  const int bits = bits_of(problem.math_dtype());
  if (bits_of(problem.dtype) != bits_of(problem.b_dtype) && bits >= 16) return Format::weight_only;
  if (bits >= 16) return Format::wide;
  if (problem.scales.rescale_k()) return Format::block_scaled;
  return bits == 8 ? Format::eight_bit : Format::four_bit;
}

// What the nearest timings lack of a problem's types, as static text. Empty if nothing.
inline std::string_view untimed_operands(const FittedParameters& fitted, const Problem& problem) {
  if (fitted.timed_gpu == nullptr) return "";
  constexpr EnumArray<Format, std::string_view> kOperands{
      {"16-bit operands", "8-bit operands without block scales", "block scales", "4-bit operands",
       "weight-only quantisation"}};
  if (!fitted.format_timed) return kOperands[format_of(problem)];
  const auto as_wide = [&](DType type) { return bits_of(type) == bits_of(problem.b_dtype); };
  if (std::ranges::none_of(fitted.timed_gpu->dtypes, as_wide)) return name_of(problem.b_dtype);
  if (bits_of(problem.dtype) != bits_of(problem.b_dtype) && !problem.is_weight_only())
    return "mixed operand types";
  return "";
}

inline const FittedParameters& fitted_for(const Estimator& estimator, Family family, const Problem& problem) {
  return estimator.gemm->parameters(family, name_of(format_of(problem)), name_of(Format::wide));
}

}  // namespace rooftile
