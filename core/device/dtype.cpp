#include "rooftile/device/dtype.hpp"
#include "core/base/names.hpp"
#include "core/base/text.hpp"

namespace rooftile {
namespace {

// Folded spellings, with a space on both sides of each.
constexpr EnumArray<DType, std::string_view> kSpellings{{
    " f64 float64 double 64f d ",
    " f32 float32 float single 32f s ",
    " xf32 tfloat32 tensorfloat32 ",
    " bfloat16 bfloat b16 16bf nvbfloat16 ",
    " f16 float16 half 16f h ",
    " f8 bf8 float8 bfloat8 e4m3 e5m2 fp8e4m3 fp8e5m2 f8e4m3 f8e5m2 float8e4m3 float8e5m2 floate4m3 floate5m2"
    " fp8e4nv fp8e5 fp8e4b8 fp8e4b15 fp8e5b16 float8e4nv float8e5 float8e4b8 float8e5b16 8fe4m3 8fe5m2"
    " nvfp8e4m3 nvfp8e5m2 mxfp8 ",
    " i8 s8 u8 uint8 char 8i 8u ",
    " f4 float4 e2m1 fp4e2m1 f4e2m1 float4e2m1 float4e2m1fnx2 floate2m1 4fe2m1 mxfp4 nvfp4 ",
    " i4 s4 u4 uint4 int4b uint4b 4i ",
    " i32 s32 int 32i ",
}};
constexpr auto kPrefixes = name_list("", "torch", "tl", "np", "jnp", "cudar", "hipr", "cutlass");
constexpr auto kSuffixes = name_list("", "r", "t", "fn", "fnuz", "fnuzr");

std::optional<DType> find_spelling(std::string_view folded) {
  const std::string padded = " " + std::string(folded) + " ";
  for (const DType type : all_of<DType>()) {
    if (folded == name_of(type) || kSpellings[type].find(padded) != std::string_view::npos) return type;
  }
  return std::nullopt;
}

}  // namespace

Result<DType> parse_dtype(std::string_view text, const std::string& field) {
  const std::string folded = fold_name(text);
  for (const std::string_view prefix : kPrefixes) {
    if (!folded.starts_with(prefix)) continue;
    const std::string_view rest = std::string_view(folded).substr(prefix.size());
    for (const std::string_view suffix : kSuffixes) {
      if (!rest.ends_with(suffix)) continue;
      if (const auto type = find_spelling(rest.substr(0, rest.size() - suffix.size()))) return *type;
    }
  }
  return parse_name<DType>(text, field);
}

}  // namespace rooftile
