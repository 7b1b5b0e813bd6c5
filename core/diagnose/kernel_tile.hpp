// What a GEMM library spells out in a kernel's name: the tile, and more of its config and its types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rooftile/ops/gemm/config.hpp"
#include "rooftile/ops/scales.hpp"

namespace rooftile {

enum class TileLibrary : std::uint8_t { cutlass2, cutlass3, cublas, tensile, ck };
constexpr auto enum_names(TileLibrary /*tag*/) {
  return name_list("cutlass2", "cutlass3", "cublas", "tensile", "ck");
}

// Whether k is the contiguous dimension of each operand.
struct OperandOrder {
  bool a_k_major = true;
  bool b_k_major = true;

  bool operator==(const OperandOrder&) const = default;
};

// As the name has it. What the name leaves out is absent.
struct NamedTile {
  TileLibrary library = TileLibrary::cublas;
  // The kernel computes the transposed product, as BLAS does: its block_m runs along a row-major n.
  bool column_major = false;
  int block_m = 0;
  int block_n = 0;
  std::optional<int> block_k;
  std::optional<int> stages;
  std::optional<int> warps;
  std::optional<int> cluster_m;
  std::optional<int> cluster_n;
  std::optional<int> split_k;
  std::optional<int> group_m;
  std::optional<int> alignment;  // Of the operands, in elements.
  Schedule schedule;             // With a plain main loop if the name gives none.
  bool names_epilogue = false;
  Instruction instruction;  // Its k is zero if the name gives only m and n.
  std::optional<DType> dtype;
  std::optional<DType> out_dtype;
  bool half_accumulator = false;
  std::optional<Scales> scales;
  std::optional<OperandOrder> order;

  bool operator==(const NamedTile&) const = default;
};

// mx or nvfp4, if a CUTLASS or cuBLAS name has the type of its operands' scales.
std::optional<Scales> scales_in_name(std::string_view kernel_name);

std::optional<NamedTile> read_tile(std::string_view kernel_name);

}  // namespace rooftile
