// The tile that a GEMM library spells out in a kernel's name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/device/dtype.hpp"

namespace rooftile {

enum class TileLibrary : std::uint8_t { cutlass2, cutlass3, cublas, tensile, ck };
constexpr auto enum_names(TileLibrary /*tag*/) {
  return name_list("cutlass2", "cutlass3", "cublas", "tensile", "ck");
}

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
  std::optional<DType> dtype;

  bool operator==(const NamedTile&) const = default;
};

std::optional<NamedTile> read_tile(std::string_view kernel_name);

// That tile as "128x256x64", with m and n as a row-major problem has them.
std::optional<std::string> row_major_tile(std::string_view kernel_name);

}  // namespace rooftile
