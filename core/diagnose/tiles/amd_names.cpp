// The kernel names of Tensile and CK.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "core/base/strings.hpp"
#include "core/diagnose/tiles/parsing.hpp"
#include "core/diagnose/tiles/readers.hpp"

namespace rooftile::tile_names {
namespace {

Instruction instruction_with(int m, int n, int k) {
  if (std::max({m, n, k}) > std::numeric_limits<std::uint8_t>::max() || m == 0 || n == 0) return {};
  return {.m = static_cast<std::uint8_t>(m),
          .n = static_cast<std::uint8_t>(n),
          .k = static_cast<std::uint8_t>(k)};
}

// "BBS" and "F8HS" end with the output's type and that of the sums.
std::optional<DType> tensile_output(std::string_view types) {
  if (types.size() < 3 || !types.ends_with('S')) return std::nullopt;
  return first_type(types.substr(types.size() - 2, 1),
                    {{"B", DType::bf16}, {"H", DType::fp16}, {"S", DType::fp32}});
}

void read_tensile_settings(std::string_view name, NamedTile& tile) {
  const auto positive = [&](std::string_view key) {
    const auto value = setting_of(name, key);
    return value > 0 ? value : std::nullopt;
  };
  tile.split_k = positive("_GSU");
  if (const auto order = positive("_WGM"); order <= kLongestSide) tile.group_m = order;
  tile.schedule.stream_k = positive("_SK").has_value();
  // 1LDSBuffer, in either spelling. Without it there are two, if the next tiles are fetched ahead.
  if (const auto single = setting_of(name, "LDSB"))
    tile.stages = single == 1 || setting_of(name, "_PGR") == 0 ? 1 : 2;
  // MI16x16x1 gives m, n and a count of blocks; MI32x32x2x1 has k too.
  if (const Numbers sides = sides_at(after(name, "_MI")); sides.size() >= 3 && sides.back() == 1)
    tile.instruction = instruction_with(sides[0], sides[1], sides.size() > 3 ? sides[2] : 0);
  // WG64_4_1 gives the threads.
  const auto parts = parts_of(after(name, "_WG"));
  Numbers threads;
  for (std::string_view part : std::span(parts).first(std::min<std::size_t>(parts.size(), 3)))
    threads.push_back(take_number(part));
  constexpr int kUsualWaveSize = 64;
  const int waves = product_of(threads).value_or(0) / positive("_WS").value_or(kUsualWaveSize);
  if (threads.size() == 3 && waves > 0) tile.warps = waves;
}

}  // namespace

// Cijk_Alik_Bljk_BBS_BH_MT256x224x64_MI16x16x1_..._GSU2_...
std::optional<NamedTile> read_tensile(std::string_view name) {
  auto tile = tile_of(TileLibrary::tensile, sides_at(after(name, "_MT")));
  if (!tile) return tile;
  using enum DType;
  const std::string_view types = after(after(after(name, "Cijk_"), "_"), "_");
  tile->dtype = first_type(types.substr(0, 2), {{"F8", fp8},
                                                {"B8", fp8},
                                                {"F4", fp4},
                                                {"I8", int8},
                                                {"B", bf16},
                                                {"H", fp16},
                                                {"S", fp32},
                                                {"D", fp64}});
  tile->out_dtype = tensile_output(types.substr(0, types.find('_')));
  // l is the index that is summed, and the first is the contiguous one.
  tile->order = {.a_k_major = contains(name, "_Alik"), .b_k_major = contains(name, "_Bljk")};
  read_tensile_settings(name, *tile);
  return tile;
}

std::optional<NamedTile> read_ck_tile_template(std::string_view name) {
  return tile_of(TileLibrary::ck, arguments_of(after(name, "TileGemmShape")));
}

std::optional<NamedTile> read_ck_description(std::string_view name) {
  return tile_of(TileLibrary::ck, sides_at(after(name, "BlkTile: ")));
}

// GridwiseGemm_xdl_cshuffle_v3<types..., threads, m, n, k, ...>. With block scales, their three sides come
// between the threads and the tile.
std::optional<NamedTile> read_ck_template(std::string_view name) {
  const Numbers numbers = arguments_of(after(name, "Gemm"));
  const auto threads =
      std::ranges::find_if(numbers, [](int number) { return number >= 64 && number % 64 == 0; });
  if (threads == numbers.end()) return std::nullopt;
  const bool scaled = contains(name, "ab_scale") || contains(name, "blockscale") || contains(name, "ABScale");
  auto tile = tile_of(TileLibrary::ck, numbers,
                      static_cast<std::size_t>(threads - numbers.begin()) + (scaled ? 4 : 1));
  constexpr int kWaveSize = 64;
  if (tile && contains(name, "xdl")) tile->warps = *threads / kWaveSize;
  if (tile && tile->block_k < 16) tile->block_k.reset();  // Older kernels give k in groups.
  return tile;
}

// gemm_fp16_rcr_compv3_cshuffle_intrawave_256x128x32_2x2x1_32x32x16; with four sides, the threads come first.
std::optional<NamedTile> read_ck_instance(std::string_view name) {
  const auto parts = sized_parts(name);
  const auto sides =
      std::ranges::find_if(parts, [](const Numbers& part) { return part.size() >= 3 && part[0] >= 16; });
  if (sides == parts.end()) return std::nullopt;
  auto tile = tile_of(TileLibrary::ck, *sides, sides->size() - 3);
  if (tile && sides->size() == 3 && parts.end() - sides > 2 && sides[2].size() == 3) {
    tile->warps = product_of(sides[1]);
    tile->instruction = instruction_with(sides[2][0], sides[2][1], sides[2][2]);
  }
  return tile;
}

}  // namespace rooftile::tile_names
