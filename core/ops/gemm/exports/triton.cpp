// A list of triton.Config for @triton.autotune.
#include "core/ops/gemm/exports/triton.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ops/gemm/exports/writers.hpp"

namespace rooftile {
namespace {

// Packing two instructions' operands into one LDS read needs a step at least two instructions deep, and an
// instruction takes up to 256 bits along k. From gfx950 on, Triton refuses or ignores the option.
std::optional<int> kpack_of(const GemmDesc& desc, const Config& config) {
  if (desc.gpu.arch.version >= 0x950) return std::nullopt;
  const int bits = bits_of(desc.problem.math_dtype());
  const bool same_types = desc.problem.dtype == desc.problem.b_dtype;
  return same_types && bits <= 16 && config.block_k * bits >= 512 ? 2 : 1;
}

}  // namespace

std::vector<Keyword> amd_options(const GemmDesc& desc, const Config& config) {
  if (desc.gpu.arch.vendor != Vendor::amd) return {};
  // Zero leaves the choice to the compiler, which is what the prediction assumes.
  std::vector<Keyword> options{{.name = "waves_per_eu", .value = 0}};
  if (desc.gpu.arch.best_unit != MathUnit::mfma) return options;
  options.push_back({.name = "matrix_instr_nonkdim", .value = config.instruction.m});
  if (const auto kpack = kpack_of(desc, config)) options.push_back({.name = "kpack", .value = *kpack});
  return options;
}

std::vector<Keyword> launch_keywords(const GemmDesc& desc, const Config& config,
                                     const ParameterNames& names) {
  std::vector<Keyword> keywords{{names.block_m, config.block_m},
                                {names.block_n, config.block_n},
                                {names.block_k, config.block_k},
                                {names.group_m, config.group_m},
                                {names.split_k, config.split_k}};
  std::erase_if(keywords, [](const Keyword& keyword) { return keyword.name.empty(); });
  std::ranges::move(amd_options(desc, config), std::back_inserter(keywords));
  return keywords;
}

std::string dictionary_items(std::span<const Keyword> keywords, std::string_view separator) {
  std::string text;
  for (const Keyword& keyword : keywords) {
    text += fmt::format("{}\"{}\": {}", text.empty() ? "" : separator, keyword.name, keyword.value);
  }
  return text;
}

Result<void> forbid_split_k(Pins& pins, std::string_view way_out) {
  if (pins.given[Parameter::split_k] && pins.values.split_k > 1) {
    return fail(ErrorCode::bad_input, "pins",
                fmt::format("split_k is pinned to {}, but {}", pins.values.split_k, way_out));
  }
  pins.set(Parameter::split_k, 1);
  return {};
}

Result<void> check_scale_depth(const RankRequest& request) {
  const std::optional<int> group_k = request.problem.scales.deepest_step();
  const int block_k = request.pins.values.block_k;
  if (!group_k || !request.pins.given[Parameter::block_k] || block_k <= *group_k) return {};
  return fail(
      ErrorCode::bad_input, "pins",
      fmt::format("block_k is pinned to {0}, but the kernel applies one scale a step, and a scale covers "
                  "{1} elements. Pin block_k to {1} or less.",
                  block_k, *group_k));
}

Result<ExportFiles> write_triton(const ExportInput& input) {
  std::string text = provenance_comment(input, "#") + "configs = [\n";
  for (const auto& [config, remark] : input.configs) {
    text += fmt::format("    triton.Config({{{}}}, num_stages={}, num_warps={}),  # {}\n",
                        dictionary_items(launch_keywords(input.desc, config, input.options.names)),
                        config.stages, config.warps, remark);
  }
  ExportFiles result{.files = {{.name = "triton_configs.py", .text = text + "]\n"}}};
  // A kernel with its own names for the tile seldom has the tutorial's for the tile order.
  const ParameterNames& names = input.options.names;
  if (const ParameterNames tutorial; names.block_m != tutorial.block_m && names.group_m == tutorial.group_m) {
    result.notes.push_back(
        fmt::format("The configs also set {}. If your kernel has another name for the tile order, add it to "
                    "--names; if it "
                    "has none, add group_m=none.",
                    names.group_m));
  }
  if (std::ranges::any_of(input.configs,
                          [](const ChosenConfig& chosen) { return chosen.config.split_k > 1; })) {
    result.notes.emplace_back(
        "Some configs split K. If your kernel adds the parts with atomics, list its output in the "
        "autotuner's reset_to_zero.");
  }
  return result;
}

}  // namespace rooftile
