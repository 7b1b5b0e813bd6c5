#include "core/diagnose/kernel_tile.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/strings.hpp"

namespace rooftile {
namespace {

using Numbers = std::vector<int>;

constexpr int kLongestSide = 2048;
constexpr std::size_t kMostArguments = 24;

// What follows the first `marker`; empty if there is none.
std::string_view after(std::string_view name, std::string_view marker) {
  const std::size_t at = name.find(marker);
  return at == std::string_view::npos ? std::string_view{} : name.substr(at + marker.size());
}

// Takes the digits that open `text`. Zero if they overflow.
int take_number(std::string_view& text) {
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  int value = 0;
  const std::string digits(text.substr(0, length));
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  text.remove_prefix(length);
  return value;
}

// The "128x256x64" that opens `text`.
Numbers sides_at(std::string_view text) {
  Numbers sides;
  while (!text.empty() && is_digit(text[0])) {
    sides.push_back(take_number(text));
    if (!text.starts_with('x')) break;
    text.remove_prefix(1);
  }
  return sides;
}

// Each part between underscores that is nothing but such sides.
std::vector<Numbers> sized_parts(std::string_view name) {
  std::vector<Numbers> parts;
  while (!(name = after(name, "_")).empty()) {
    const std::string_view part = name.substr(0, name.find_first_of("_>(<, "));
    const Numbers sides = sides_at(part);
    if (sides.size() > 1 && part.find_first_not_of("0123456789x") == std::string_view::npos)
      parts.push_back(sides);
  }
  return parts;
}

// The first numbers among a template's arguments, demangled ("(int)128") or not ("Li128E").
Numbers arguments_of(std::string_view text) {
  Numbers numbers;
  for (std::size_t i = 1; i < text.size() && numbers.size() < kMostArguments; ++i) {
    const bool opens = contains("<, )", text.substr(i - 1, 1)) || (i > 1 && text.substr(i - 2, 2) == "Li");
    if (!opens || !is_digit(text[i])) continue;
    std::string_view rest = text.substr(i);
    numbers.push_back(take_number(rest));
  }
  return numbers;
}

std::optional<int> number_after(std::string_view name, std::string_view marker) {
  const Numbers sides = sides_at(after(name, marker));
  return sides.empty() || sides[0] == 0 ? std::nullopt : std::optional(sides[0]);
}

// The 2 of "_GSU2", which "_GSUAMB" may come before.
std::optional<int> setting_of(std::string_view name, std::string_view key) {
  while (!(name = after(name, key)).empty()) {
    if (is_digit(name[0])) return take_number(name);
  }
  return std::nullopt;
}

std::optional<int> product_of(const Numbers& sides) {
  int product = 1;
  for (const int side : sides)
    product = std::min(product * std::min(side, kLongestSide + 1), kLongestSide + 1);
  return sides.empty() || product == 0 || product > kLongestSide ? std::nullopt : std::optional(product);
}

Instruction instruction_with(int m, int n, int k) {
  if (std::max({m, n, k}) > std::numeric_limits<std::uint8_t>::max() || m == 0 || n == 0) return {};
  return {.m = static_cast<std::uint8_t>(m),
          .n = static_cast<std::uint8_t>(n),
          .k = static_cast<std::uint8_t>(k)};
}

// The words between underscores, up to where a template's or a function's brackets take over.
std::vector<std::string_view> parts_of(std::string_view name) {
  return words_of(name.substr(0, name.find_first_of("<>(:., ")), "_");
}

// BLAS's "tn", or "tnn" with the output's order. Empty if the name has none.
std::string transposes_in(std::string_view name) {
  for (const std::string_view part : parts_of(name)) {
    const std::string letters = ascii_lower(part);
    if ((letters.size() == 2 || letters.size() == 3) && letters.find_first_not_of("nt") == std::string::npos)
      return letters;
  }
  return {};
}

std::optional<DType> type_named(std::string_view part) {
  // One letter is a type to BLAS, and anything at all in a kernel's name.
  const auto type = parse_dtype(part.size() > 1 ? part : "");
  return type ? std::optional(*type) : std::nullopt;
}

// CUTLASS's and CK's words for a schedule, in generated names and in templates.
void read_schedule(std::string_view name, NamedTile& tile) {
  constexpr std::array<std::pair<std::string_view, Mainloop>, 13> kMainloops{{
      {"_2sm", Mainloop::two_sm},
      {"2x1sm", Mainloop::two_sm},
      {"_2cta", Mainloop::two_sm},
      {"_1sm", Mainloop::one_sm},
      {"pingpong", Mainloop::pingpong},
      {"cooperative", Mainloop::cooperative},
      {"_coop", Mainloop::cooperative},
      {"warpgroupsize2x1", Mainloop::cooperative},
      {"warpgroupsize1x2", Mainloop::cooperative},
      {"_warpspecialized", Mainloop::warpspecialized},
      {"compv3", Mainloop::compv3},
      {"compv4", Mainloop::compv4},
      {"_mem_", Mainloop::mem},
  }};
  const std::string lower = ascii_lower(name);
  const auto has = [&](std::string_view word) { return contains(lower, word); };
  const auto* named = std::ranges::find_if(kMainloops, has, &std::pair<std::string_view, Mainloop>::first);
  tile.schedule = {.mainloop = named == kMainloops.end() ? Mainloop::plain : named->second,
                   .staged_epilogue = has("_epi_tma") || has("cshuffle"),
                   .cp_async = has("_cpasync"),
                   .stream_k = has("_stream_k") || has("streamk"),
                   .interwave = has("interwave")};
  tile.names_epilogue = tile.schedule.staged_epilogue || has("_epi_nosmem") || has("_default_");
}

// The type whose spelling comes first in the name.
std::optional<DType> first_type(std::string_view name,
                                std::initializer_list<std::pair<std::string_view, DType>> spellings) {
  const auto* first =
      std::ranges::min_element(spellings, {}, [&](const auto& entry) { return name.find(entry.first); });
  return contains(name, first->first) ? std::optional(first->second) : std::nullopt;
}

std::optional<DType> spelt_type(std::string_view name) {
  using enum DType;
  if (contains(name, "tf32") || contains(name, "tfloat32")) return tf32;
  const auto type = first_type(
      name, {{"bf16", bf16},     {"bfloat16", bf16}, {"bhalf", bf16},   {"f16", fp16},    {"fp16", fp16},
             {"_Float16", fp16}, {"half", fp16},     {"_hgemm", fp16},  {"_h884", fp16},  {"_h1688", fp16},
             {"_h16816", fp16},  {"e4m3", fp8},      {"e5m2", fp8},     {"_f8", fp8},     {"fp8", fp8},
             {"e2m1", fp4},      {"ue8m0xf4", fp4},  {"ue8m0xf8", fp8}, {"_s8", int8},    {"_i8", int8},
             {"int8", int8},     {"_sgemm", fp32},   {"_f32f32", fp32}, {"_dgemm", fp64}, {"_d884", fp64},
             {"f64", fp64}});
  return !type && contains(name, "s1688gemm") ? tf32 : type;
}

std::optional<NamedTile> tile_of(TileLibrary library, const Numbers& sides, std::size_t first = 0) {
  if (sides.size() < first + 2) return std::nullopt;
  NamedTile tile{.library = library, .block_m = sides[first], .block_n = sides[first + 1]};
  if (sides.size() > first + 2) tile.block_k = sides[first + 2];
  return tile;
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

struct Grammar {
  std::string_view marker;
  std::optional<NamedTile> (*read)(std::string_view name);
  bool column_major;
};

// CUTLASS's generated kernels write a column-major C, and its templates usually a row-major one.
constexpr std::array kGrammars{
    Grammar{"Cijk_", read_tensile, true},
    Grammar{"xmma_gemm", read_xmma, true},
    Grammar{"nvjet_", read_nvjet, true},
    Grammar{"cutlass3x_", read_cutlass3_name, true},
    Grammar{"MainloopSm", read_cutlass3_template, false},
    Grammar{"TileGemmShape", read_ck_tile_template, false},
    Grammar{"GemmShape", read_cutlass2_template, false},
    Grammar{"cutlass_", read_cutlass2_name, true},
    Grammar{"ampere_", read_old_cublas, true},
    Grammar{"turing_", read_old_cublas, true},
    Grammar{"volta_", read_old_cublas, true},
    Grammar{"BlkTile: ", read_ck_description, false},
    Grammar{"GridwiseGemm", read_ck_template, false},
    Grammar{"DeviceGemm", read_ck_template, false},
    Grammar{"_intrawave", read_ck_instance, false},
    Grammar{"_interwave", read_ck_instance, false},
};

bool is_plausible(const NamedTile& tile) {
  const auto within = [](int value) { return value >= 1 && value <= kLongestSide; };
  return within(tile.block_m) && within(tile.block_n) &&
         std::ranges::all_of(
             std::array{tile.block_k, tile.stages, tile.warps, tile.cluster_m, tile.cluster_n, tile.split_k},
             [&](const std::optional<int>& value) { return within(value.value_or(1)); });
}

// What several libraries spell alike. `own` is the name from its grammar's marker on.
void read_common_parts(std::string_view name, std::string_view own, NamedTile& tile) {
  tile.scales = scales_in_name(name);
  // The e4m3 in such a name is the type of the scales.
  if (tile.scales == Scales::nvfp4) tile.dtype = DType::fp4;
  if (!tile.dtype) tile.dtype = spelt_type(name);
  if (tile.library == TileLibrary::tensile) return;
  if (const auto alignment = setting_of(own, "_align"); alignment > 0 && alignment <= kLongestSide)
    tile.alignment = alignment;
  if (tile.library != TileLibrary::cutlass2) read_schedule(name, tile);
  tile.half_accumulator =
      tile.half_accumulator || std::ranges::any_of(name_list("_h884", "_h1688", "_h16816"),
                                                   [&](auto mark) { return contains(name, mark); });
  const std::string transposes = tile.column_major ? transposes_in(own) : "";
  if (transposes.empty()) return;
  tile.order = {.a_k_major = transposes[0] == 't', .b_k_major = transposes[1] == 'n'};
  if (tile.library == TileLibrary::cutlass3 && transposes.substr(2) == "t") tile.column_major = false;
}

}  // namespace

std::optional<Scales> scales_in_name(std::string_view kernel_name) {
  // An output may have scales of its own. In a generated name it follows the type of the sums.
  const std::string name = ascii_lower(kernel_name.substr(0, kernel_name.find("_f32_")));
  const std::size_t nvfp4 = name.find("ue4m3");
  const std::size_t mx = name.find("ue8m0");
  if (nvfp4 == mx) return std::nullopt;
  return nvfp4 < mx ? Scales::nvfp4 : Scales::mx;
}

std::optional<NamedTile> read_tile(std::string_view kernel_name) {
  // Convolutions and attention are built from the same parts, but their tiles are not a GEMM's.
  const auto mentions = [&](std::string_view part) { return contains(kernel_name, part); };
  if (std::ranges::any_of(name_list("cudnn", "fprop", "dgrad", "wgrad", "fmha", "Fmha", "Attention", "flash"),
                          mentions)) {
    return std::nullopt;
  }
  for (const Grammar& grammar : kGrammars) {
    auto tile = mentions(grammar.marker) ? grammar.read(kernel_name) : std::nullopt;
    if (!tile || !is_plausible(*tile)) continue;
    tile->column_major = grammar.column_major;
    read_common_parts(kernel_name, kernel_name.substr(kernel_name.find(grammar.marker)), *tile);
    return tile;
  }
  return std::nullopt;
}

}  // namespace rooftile
