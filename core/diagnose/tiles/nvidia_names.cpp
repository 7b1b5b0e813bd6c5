// The kernel names of cuBLAS and CUTLASS.
#include "core/base/strings.hpp"
#include "core/diagnose/tiles/parsing.hpp"
#include "core/diagnose/tiles/readers.hpp"

namespace rooftile::tile_names {
namespace {

std::optional<int> number_after(std::string_view name, std::string_view marker) {
  const Numbers sides = sides_at(after(name, marker));
  return sides.empty() || sides[0] == 0 ? std::nullopt : std::optional(sides[0]);
}

std::optional<DType> type_named(std::string_view part) {
  // One letter is a type to BLAS, and anything at all in a kernel's name.
  const auto type = parse_dtype(part.size() > 1 ? part : "");
  return type ? std::optional(*type) : std::nullopt;
}

void set_cluster(NamedTile& tile, const Numbers& sides, std::size_t first = 0) {
  if (sides.size() < first + 2 || sides[first] == 0 || sides[first + 1] == 0)
    return;  // Zero: chosen at launch.
  tile.cluster_m = sides[first];
  tile.cluster_n = sides[first + 1];
}

void set_depth(NamedTile& tile, const Numbers& depth_and_stages) {
  if (depth_and_stages.size() != 2) return;
  tile.block_k = depth_and_stages[0];
  tile.stages = depth_and_stages[1];
}

}  // namespace

// sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64_warpgroupsize1x1x1_...
std::optional<NamedTile> read_xmma(std::string_view name) {
  auto tile = tile_of(TileLibrary::cublas, sides_at(after(name, "tilesize")));
  if (!tile) return tile;
  tile->stages = number_after(name, "_stage");
  tile->warps = product_of(sides_at(after(name, "warpsize")));
  set_cluster(*tile, sides_at(after(name, "cgasize")));
  return tile;
}

// nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT: the tile, its depth and stages, and the cluster.
std::optional<NamedTile> read_nvjet(std::string_view name) {
  const auto parts = sized_parts(after(name, "nvjet"));
  if (parts.size() < 2) return std::nullopt;
  auto tile = tile_of(TileLibrary::cublas, parts[0]);
  if (!tile) return tile;
  set_depth(*tile, parts[1]);
  if (parts.size() > 2) set_cluster(*tile, parts[2]);
  std::string_view types = after(name, "nvjet_");
  if (types.starts_with("sm")) types = after(types, "_");
  tile->dtype = first_type(types.substr(0, 1),
                           {{"t", DType::bf16}, {"h", DType::fp16}, {"q", DType::fp8}, {"o", DType::fp4}});
  types = types.substr(0, types.find('_'));
  if (types.size() >= 3) {
    tile->out_dtype = first_type(types.substr(types.size() - 1),
                                 {{"t", DType::bf16}, {"h", DType::fp16}, {"s", DType::fp32}});
  }
  return tile;
}

// ampere_bf16_s16816gemm_bf16_128x256_ldg8_f2f_stages_64x3_tn
std::optional<NamedTile> read_old_cublas(std::string_view name) {
  const auto parts = sized_parts(name);
  auto tile = parts.empty() ? std::nullopt : tile_of(TileLibrary::cublas, parts[0]);
  if (tile) set_depth(*tile, sides_at(after(name, "stages_")));
  return tile;
}

// cutlass3x_sm90_tensorop_gemm_f16_f16_f32_f16_f16_128x256x64_2x1x1_0_tnn_align8
std::optional<NamedTile> read_cutlass3_name(std::string_view name) {
  const auto parts = sized_parts(after(name, "cutlass3x"));
  auto tile = parts.empty() ? std::nullopt : tile_of(TileLibrary::cutlass3, parts[0]);
  if (!tile) return tile;
  if (parts.size() > 1) set_cluster(*tile, parts[1]);
  if (contains(name, "_2sm")) tile->block_m /= 2;  // The name gives the pair's tile.
  // The types are those of A, B, the sums, C and D.
  const std::string_view marker = contains(name, "gemm_block_scaled_") ? "gemm_block_scaled_" : "gemm_";
  if (const auto types = parts_of(after(name, marker)); types.size() > 4) {
    tile->half_accumulator = types[2] == "f16";
    tile->out_dtype = type_named(types[4]);
  }
  return tile;
}

// cutlass_80_tensorop_bf16_s16816gemm_bf16_256x128_64x3_tn_align8
std::optional<NamedTile> read_cutlass2_name(std::string_view name) {
  const auto parts = sized_parts(after(name, "gemm"));
  auto tile = parts.empty() ? std::nullopt : tile_of(TileLibrary::cutlass2, parts[0]);
  if (!tile) return tile;
  if (parts.size() > 1) set_depth(*tile, parts[1]);
  // The output's type comes before the instruction, unless it is that of the sums.
  const auto words = parts_of(after(name, "tensorop_"));
  if (words.size() > 2 && words[0].starts_with('s') && contains(words[0], "gemm"))
    tile->out_dtype = DType::fp32;
  if (words.size() > 2 && contains(words[1], "gemm")) tile->out_dtype = type_named(words[0]);
  return tile;
}

// CollectiveMma<MainloopSm90...<stages, tuple<cluster>, schedule>, tuple<tile>, ...>
std::optional<NamedTile> read_cutlass3_template(std::string_view name) {
  const Numbers numbers = arguments_of(after(name, "MainloopSm"));
  for (std::size_t i = 1; i + 2 < numbers.size(); ++i) {
    if (numbers[i] < 32 || numbers[i + 1] < 8 || numbers[i + 2] < 16) continue;
    auto tile = tile_of(TileLibrary::cutlass3, numbers, i);
    if (!tile) break;
    tile->stages = numbers[0];
    // A cluster that is chosen at launch is written as tuple<int, int, C<1>>.
    if (i >= 4 && !contains(after(name, "MainloopSm"), "int, int, ")) set_cluster(*tile, numbers, i - 3);
    if (contains(name, "2x1SM")) tile->block_m /= 2;
    return tile;
  }
  return std::nullopt;
}

std::optional<NamedTile> read_cutlass2_template(std::string_view name) {
  auto tile = tile_of(TileLibrary::cutlass2, arguments_of(after(name, "GemmShape")));
  if (tile && contains(name, "MmaPipelined")) tile->stages = 2;
  return tile;
}

}  // namespace rooftile::tile_names
