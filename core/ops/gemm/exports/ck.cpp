// Config files for CK-Tile's TileEngine. A file lists values for each setting, and TileEngine makes a kernel
// of every combination, so one file can rarely hold just the chosen kernels.
//
// It follows tile_engine/ops/gemm of ROCm/composable_kernel: gemm_instance_builder.py at 7d61db7,
// gemm_validation_utils.py at 05fcb0f and gemm_universal/CMakeLists.txt at 54f2502.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"
#include "core/ops/gemm/exports/writers.hpp"

namespace rooftile {
namespace {

// In the order of a kernel's name, whose traits come before its tile.
constexpr auto kSettings =
    name_list("pipeline", "epilogue", "scheduler", "pad_m", "pad_n", "pad_k", "persistent", "tile_m",
              "tile_n", "tile_k", "warp_m", "warp_n", "warp_k", "warp_tile_m", "warp_tile_n", "warp_tile_k");
constexpr std::size_t kTraits = 7;

// Each setting's value, as JSON.
using Kernel = std::array<std::string, kSettings.size()>;

// Each setting's values. It stands for every combination of them.
using Product = std::array<std::vector<std::string>, kSettings.size()>;

// Padding is the same for all, which keeps it from multiplying a file's kernels.
std::array<bool, 3> padding_of(const ExportInput& input) {
  const Problem& problem = input.desc.problem;
  if (input.for_workload) return {true, true, true};
  std::array<bool, 3> pads{!input.by_tokens.empty() || problem.groups > 1, false, false};
  for (const auto& [config, remark] : input.configs) {
    pads[0] = pads[0] || problem.m % config.block_m != 0;
    pads[1] = pads[1] || problem.n % config.block_n != 0;
    pads[2] = pads[2] || problem.k % (std::int64_t{config.block_k} * config.split_k) != 0;
  }
  return pads;
}

Kernel kernel_of(const GemmDesc& desc, const Config& config, const std::array<bool, 3>& pads) {
  const Schedule& schedule = config.schedule;
  const Resources used = rules_of(Family::ck).resources(desc, config);
  const auto json = [](auto value) { return fmt::to_string(value); };
  const auto quoted = [](std::string_view text) { return fmt::format("\"{}\"", text); };
  const std::string traits = schedule_text(schedule);  // It opens with the pipeline.
  return {quoted(traits.substr(0, traits.find('_'))),
          quoted(schedule.staged_epilogue ? "cshuffle" : "default"),
          quoted(schedule.interwave ? "interwave" : "intrawave"),
          json(pads[0]),
          json(pads[1]),
          json(pads[2]),
          json(schedule.persistent),
          json(config.block_m),
          json(config.block_n),
          json(config.block_k),
          json(used.warps_m),
          json(used.warps_n),
          json(1),
          json(config.instruction.m),
          json(config.instruction.n),
          json(config.instruction.k)};
}

// "gemm_universal_bf16_rcr_compv3_cshuffle_intrawave_False_False_False_False_128x128x64_2x2x1_32x32x8"
std::string kernel_name(const Problem& problem, const Kernel& kernel) {
  std::string name = fmt::format("gemm_universal_{}_{}r", name_of(problem.dtype), name_of(problem.layout));
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    name += i < kTraits || (i - kTraits) % 3 == 0 ? '_' : 'x';
    const bool is_flag = kernel[i] == "true" || kernel[i] == "false";
    name += is_flag ? (kernel[i] == "true" ? "True" : "False") : fold_name(kernel[i]);
  }
  return name;
}

void absorb(Product& product, const Product& other) {
  for (std::size_t i = 0; i < product.size(); ++i) {
    for (const std::string& value : other[i]) {
      add_once(product[i], value);
    }
  }
}

// Two products that differ in one setting at most are together a product, with nothing added.
bool join_exactly(const Product& first, const Product& second) {
  int differences = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (!std::ranges::is_permutation(first[i], second[i])) ++differences;
  }
  return differences <= 1;
}

// Few products that together stand for just these kernels. The first holds the first kernel.
std::vector<Product> exact_products(std::span<const Kernel> kernels) {
  std::vector<Product> products(kernels.size());
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    std::ranges::transform(kernels[i], products[i].begin(),
                           [](const std::string& value) { return std::vector{value}; });
  }
  for (std::size_t before = 0; before != products.size();) {
    before = products.size();
    for (auto first = products.begin(); first != products.end(); ++first) {
      for (auto second = first + 1; second != products.end();) {
        const bool joins = join_exactly(*first, *second);
        if (joins) absorb(*first, *second);
        second = joins ? products.erase(second) : second + 1;
      }
    }
  }
  return products;
}

std::int64_t count_kernels(const Product& product) {
  std::int64_t count = 1;
  for (const auto& values : product) count *= std::ssize(values);
  return count;
}

bool holds(const Product& product, const Kernel& kernel) {
  return std::ranges::equal(product, kernel, [](const auto& values, const std::string& value) {
    return std::ranges::find(values, value) != values.end();
  });
}

std::string section_text(const Product& product, std::size_t first, std::size_t past) {
  std::vector<std::string> lines;
  for (std::size_t i = first; i < past; ++i) {
    lines.push_back(
        fmt::format(R"(    "{}": {{"values": [{}]}})", kSettings[i], fmt::join(product[i], ", ")));
  }
  return fmt::format("{{\n{}\n  }}", fmt::join(lines, ",\n"));
}

// The loader ignores keys that it does not know, so one of them serves as the comment.
std::string file_text(const ExportInput& input, std::span<const Kernel> kernels, const Product& product) {
  std::vector<std::string> comment = provenance(input);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (!holds(product, kernels[i])) continue;
    const auto& [config, remark] = input.configs[i];
    const std::string split = config.split_k > 1 ? fmt::format(" -split_k={}", config.split_k) : "";
    comment.push_back(fmt::format("{}{}: {}", kernel_name(input.desc.problem, kernels[i]), split, remark));
  }
  for (std::string& line : comment) line = fmt::format("{:?}", line);
  return fmt::format(
      "{{\n  \"_comment\": [\n    {}\n  ],\n  \"tile_config\": {},\n  \"trait_config\": {},\n"
      "  \"k_block_per_cu\": 1\n}}\n",
      fmt::join(comment, ",\n    "), section_text(product, kTraits, kSettings.size()),
      section_text(product, 0, kTraits));
}

// TileEngine drops, in silence, a kernel whose warps are not in its table for the GPU.
Result<void> check_warps(const ExportInput& input) {
  const Architecture& arch = input.desc.gpu.arch;
  const int warps = arch.best_unit == MathUnit::mfma ? 4 : 8;
  for (const auto& [config, remark] : input.configs) {
    if (config.warps == warps) continue;
    return fail(
        ErrorCode::bad_input, "pins",
        fmt::format("On {0} TileEngine builds only kernels of {1} warps, and {2} has {3}. Pin warps={1}.",
                    arch.name, warps, tile_text(config), config.warps));
  }
  return {};
}

std::vector<std::string> usage_notes(const Problem& problem) {
  std::vector<std::string> notes;
  if (problem.batch > 1 || problem.groups > 1) {
    notes.push_back(fmt::format("This problem needs TileEngine's {} operation, which reads the same format.",
                                problem.groups > 1 ? "grouped_gemm" : "batched_gemm"));
  } else {
    notes.push_back(fmt::format(
        "Put a file in CK's tile_engine/ops/gemm/configs, and configure with "
        "-DGEMM_UNIVERSAL_CONFIG_FILE=NAME -DGEMM_UNIVERSAL_DATATYPE={} -DGEMM_UNIVERSAL_LAYOUT={}r. Each "
        "kernel in the file's comment is a build target, with benchmark_ before its name.",
        name_of(problem.dtype), name_of(problem.layout)));
  }
  const DType written = problem.dtype == DType::fp8 ? DType::fp16 : problem.dtype;
  if (problem.out_dtype != written || problem.accumulate) {
    notes.push_back(fmt::format("TileEngine's kernels overwrite C, in {}.", name_of(written)));
  }
  return notes;
}

}  // namespace

Result<void> check_ck_target(const Gpu& gpu) {
  // For any other, TileEngine's CMake makes no build targets.
  constexpr auto kTargets = name_list("gfx90a", "gfx942", "gfx950", "gfx1201");
  if (gpu.arch.vendor != Vendor::amd || is_among(gpu.arch.name, kTargets)) return {};
  return fail(ErrorCode::unsupported_family, "device",
              fmt::format("TileEngine builds its GEMM only for {}, and the {} is {}. Export the ck family as "
                          "csv or json.",
                          fmt::join(kTargets, ", "), gpu.name, gpu.arch.name));
}

Result<void> prepare_ck(const RankRequest& request) {
  const Problem& problem = request.problem;
  const bool known = bits_of(problem.dtype) == 16 || problem.dtype == DType::fp8;
  if (known && problem.b_dtype == problem.dtype) return {};
  return fail(
      ErrorCode::unsupported_type, known ? "b_dtype" : "dtype",
      "TileEngine's GEMM takes fp16, bf16 or fp8, the same for A and B. Use one of those, or export as "
      "csv or json.");
}

Result<ExportFiles> write_ck(const ExportInput& input) {
  if (auto warps = check_warps(input); !warps) return fail(warps.error());
  const std::array<bool, 3> pads = padding_of(input);
  std::vector<Kernel> kernels;
  for (const auto& [config, remark] : input.configs) kernels.push_back(kernel_of(input.desc, config, pads));

  ExportFiles result{.notes = usage_notes(input.desc.problem)};
  std::vector<Product> products = exact_products(kernels);
  if (products.size() > 1 && !input.options.several_files) {
    const std::size_t exact_files = products.size();
    for (; products.size() > 1; products.erase(products.begin() + 1)) absorb(products.front(), products[1]);
    result.notes.push_back(
        fmt::format("The file's lists make {} combinations, the chosen kernels among them. Build only those "
                    "in its comment, or export to a folder for {} files that make nothing else.",
                    with_commas(count_kernels(products.front())), exact_files));
  }
  for (const Product& product : products) {
    const std::string number = products.size() > 1 ? fmt::format("_{}", result.files.size() + 1) : "";
    result.files.push_back(
        {.name = fmt::format("rooftile_config{}.json", number), .text = file_text(input, kernels, product)});
  }
  return result;
}

}  // namespace rooftile
