#include "rooftile/device/dtype.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>

namespace rooftile {
namespace {

TEST_CASE("each type answers to its name and to other tools' spellings") {
  constexpr EnumArray<DType, const char*> kSpellings{{
      "double torch.float64 f64_r CUDA_R_64F",
      "float torch.float32 tl.float32 f32_r HIP_R_32F",
      "TF32 xf32 xf32_r cutlass::tfloat32_t",
      "BF16 torch.bfloat16 bf16_r __nv_bfloat16 CUDA_R_16BF cutlass::bfloat16_t",
      "half __half torch.float16 f16_r CUDA_R_16F cutlass::half_t",
      "bf8 e4m3 f8_r f8_fnuz_r torch.float8_e4m3fn torch.float8_e5m2fnuz tl.float8e4nv cutlass::float_e4m3_t",
      "s8 i8_r int8_t torch.int8 CUDA_R_8I",
      "e2m1 nvfp4 mxfp4 torch.float4_e2m1fn_x2 cutlass::float_e2m1_t",
      "s4 uint4 cutlass::int4b_t",
      "s32 i32_r int32_t torch.int32",
  }};
  for (const DType type : all_of<DType>()) {
    CHECK(parse_dtype(name_of(type)) == type);
    std::istringstream spellings(kSpellings[type]);
    for (std::string spelling; spellings >> spelling;) {
      CAPTURE(spelling);
      CHECK(parse_dtype(spelling) == type);
    }
  }
}

TEST_CASE("an unknown type is an error that lists the known ones") {
  for (const auto* text : {"", "torch.", "fp6", "int16", "int64", "complex64", "float128"}) {
    CAPTURE(text);
    const Error error = parse_dtype(text, "b_dtype").error();
    CHECK(error.field == "b_dtype");
    CHECK_THAT(error.message, Catch::Matchers::ContainsSubstring("bf16, fp16, fp8"));
  }
}

TEST_CASE("a type's size is what it takes in memory") {
  CHECK(bytes_of(DType::tf32) == 4);
  CHECK(bytes_of(DType::bf16) == 2);
  CHECK(bytes_of(DType::fp4) == 0.5);
}

}  // namespace
}  // namespace rooftile
