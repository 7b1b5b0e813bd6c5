#include "core/diagnose/kernel_tile.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "core/base/strings.hpp"
#include "core/diagnose/kernel_kind.hpp"
#include "core/diagnose/tiles/parsing.hpp"
#include "core/diagnose/tiles/readers.hpp"

namespace rooftile::tile_names {
namespace {

// BLAS's "tn", or "tnn" with the output's order. Empty if the name has none.
std::string transposes_in(std::string_view name) {
  for (const std::string_view part : parts_of(name)) {
    const std::string letters = ascii_lower(part);
    if ((letters.size() == 2 || letters.size() == 3) && letters.find_first_not_of("nt") == std::string::npos)
      return letters;
  }
  return {};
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
}  // namespace rooftile::tile_names

namespace rooftile {

std::optional<Scales> scales_in_name(std::string_view kernel_name) {
  // An output may have scales of its own. In a generated name it follows the type of the sums.
  const std::string name = ascii_lower(kernel_name.substr(0, kernel_name.find("_f32_")));
  const std::size_t nvfp4 = name.find("ue4m3");
  const std::size_t mx = name.find("ue8m0");
  if (nvfp4 == mx) return std::nullopt;
  return nvfp4 < mx ? Scales::nvfp4 : Scales::mx;
}

std::optional<NamedTile> read_tile(std::string_view kernel_name) {
  for (const tile_names::Grammar& grammar : tile_names::kGrammars) {
    const std::size_t marker = kernel_name.find(grammar.marker);
    auto tile = marker == std::string_view::npos ? std::nullopt : grammar.read(kernel_name);
    if (!tile || !tile_names::is_plausible(*tile)) continue;
    // Convolutions and attention are built from the same parts, but their tiles are not a GEMM's.
    const KernelJob job = classify_kernel(kernel_name).job;
    if (job == KernelJob::convolution || job == KernelJob::attention) return std::nullopt;
    tile->column_major = grammar.column_major;
    tile_names::read_common_parts(kernel_name, kernel_name.substr(marker), *tile);
    return tile;
  }
  return std::nullopt;
}

}  // namespace rooftile
