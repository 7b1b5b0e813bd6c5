// The names that people give to a product's types: an element type such as fp8, or a quantisation scheme such
// as awq or nvfp4. Every command, table and model config reads them here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/io/field_table.hpp"
#include "rooftile/ops/scales.hpp"

namespace rooftile {

enum class Scheme : std::uint8_t {
  w4a16,
  awq,
  w8a16,
  fp8_w8a16,
  mxfp4_w4a16,
  nvfp4_w4a16,
  w8a8,
  fp8_w8a8,
  fp8_block,
  mxfp8,
  mxfp4,
  nvfp4,
  fp8_w4a8,
  int8_w4a8,
  mxfp4_w4a8,
  nvfp4_w4a8,
};
constexpr auto enum_names(Scheme /*tag*/) {
  return name_list("w4a16", "awq", "w8a16", "fp8_w8a16", "mxfp4_w4a16", "nvfp4_w4a16", "w8a8", "fp8_w8a8",
                   "fp8_block", "mxfp8", "mxfp4", "nvfp4", "fp8_w4a8", "int8_w4a8", "mxfp4_w4a8",
                   "nvfp4_w4a8");
}

// What one name says.
struct TypeName {
  std::optional<DType> a;  // Absent for weight-only schemes, which take either 16-bit float.
  DType b = DType::bf16;
  StatedScales scales;
  std::optional<Scheme> scheme;  // Absent for an element type.

  bool operator==(const TypeName&) const = default;
};

TypeName type_name(DType type);
TypeName type_name(Scheme scheme);
std::string_view name_of(const TypeName& name);

// Takes the spellings of vLLM, SGLang, compressed-tensors and ModelOpt, and all that `parse_dtype` takes.
Result<TypeName> parse_type_name(std::string_view text, const std::string& field = "dtype");

// Whether `parse_type_name` refuses it for having several meanings, as w4a8 has.
bool is_ambiguous_type(std::string_view text);

FieldValue type_name_value(Arg<TypeName>& arg);
Arg<TypeName> type_arg(DType type);

// What a request, or a row of a table, says of its operands.
struct StatedTypes {
  std::optional<TypeName> dtype;
  std::optional<TypeName> b_dtype;
  std::optional<Scales> scales;
  std::optional<std::int64_t> group_size;
  std::optional<bool> zero_points;
};

struct OperandTypes {
  DType a = DType::bf16;
  DType b = DType::bf16;
  Scaling scales;

  auto operator<=>(const OperandTypes&) const = default;
};

// `usual` is A's type where nothing names it. Fails, naming both, if two statements disagree.
Result<OperandTypes> resolve_types(const StatedTypes& stated, DType usual);

// What a quantised layer writes: the model's 16-bit float, even from integers. `usual` is the GPU's.
constexpr DType layer_out_dtype(const OperandTypes& types, DType usual) {
  if (bits_of(types.a) == 16) return types.a;
  return bits_of(usual) == 16 ? usual : DType::bf16;
}

// Such a product is no whole number, so its output is a layer's and not int32.
inline bool rescales_integers(const OperandTypes& types) {
  return is_integer(types.a) && is_integer(types.b) && types.scales.any();
}

// The scheme that gives these types, at any group size.
std::optional<Scheme> scheme_of(const OperandTypes& types);

// "block scales", "scales and zero points for groups of 64 weights". Empty if there are none.
std::string scales_text(const Scaling& scales);

}  // namespace rooftile
