#include "core/workload/vllm_layers.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/lists.hpp"
#include "core/ops/gemm/exports/vllm.hpp"

namespace rooftile {
namespace {

// The least depth of an fp8 matrix instruction.
constexpr std::int64_t kLeastBlockSide = 32;

// Those that a GPU without fp8 refuses are among them, so that the error is the export's own.
bool is_dense_fp8(const Problem& problem) {
  return problem.layout == Layout::rc && problem.batch == 1 && problem.groups == 1 &&
         problem.dtype == DType::fp8 && problem.b_dtype == DType::fp8;
}

Error refusal_of(std::string_view cause) {
  return {.code = ErrorCode::unsupported_type,
          .field = "dtype",
          .message = fmt::format(
              "The vllm export is for vLLM's block-fp8 matmul, and {}, or export for triton.", cause)};
}

// vLLM groups activations by a block's first side and steps by its second, so they must be equal.
std::optional<Error> check_blocks(const Problem& problem, const WeightBlocks& blocks) {
  if (blocks.n == 0 || (problem.scales != Scales::block && problem.scales.any())) {
    return refusal_of(
        "these weights have no blocks of scales, so vLLM would run another kernel and load no file. Give "
        "the config of a checkpoint with a weight_block_size");
  }
  if (blocks.n == blocks.k && blocks.k >= kLeastBlockSide && is_power_of_two(blocks.k)) return std::nullopt;
  return refusal_of(
      fmt::format("this model's blocks of scales are {}x{}. That kernel takes square ones whose side is a "
                  "power of two from "
                  "{}. Give the config of such a checkpoint",
                  blocks.n, blocks.k, kLeastBlockSide));
}

}  // namespace

VllmLayers find_vllm_layers(std::span<const WorkShape> shapes, std::span<const std::size_t> order) {
  VllmLayers found;
  std::set<std::array<std::int64_t, 3>> named;
  // A table or a log names no checkpoint.
  const std::vector<WeightBlocks> usual{{.n = kScaleBlock, .k = kScaleBlock}};
  for (const std::size_t place : order) {
    const WorkShape& shape = shapes[place];
    const Problem& problem = shape.problem;
    if (!is_dense_fp8(problem)) continue;
    for (const WeightBlocks& blocks : shape.blocks.empty() ? usual : shape.blocks) {
      if (auto refusal = check_blocks(problem, blocks)) {
        if (found.refused++ == 0) found.refusal = std::move(refusal);
        continue;
      }
      if (named.insert({problem.n, problem.k, blocks.k}).second)
        found.layers.push_back({.problem = problem, .block_side = blocks.k});
      if (shape.blocks.empty())
        add_once(
            found.notes,
            "A list of shapes names no checkpoint. The files are for one with 128x128 blocks of scales.");
      if (blocks.requested) {
        add_once(
            found.notes,
            "The model is not quantised. vLLM loads the files with `--quantization fp8_per_block`, or for a "
            "checkpoint of it in fp8 with 128x128 blocks.");
      }
    }
  }
  if (found.layers.empty() && !found.refusal)
    found.refusal =
        refusal_of("this workload has no dense fp8 layer. Give a block-fp8 or an unquantised model's config");
  found.notes.emplace_back(
      "vLLM looks for these files in vllm/model_executor/layers/quantization/utils/configs/. Experts run in "
      "its "
      "fused MoE kernel, which has files of another kind.");
  return found;
}

Result<Export> export_vllm_layer(const Estimator& estimator, RankRequest request, const VllmLayer& layer,
                                 const ExportOptions& options) {
  request.problem = layer.problem;
  request.problem.accumulate = false;  // The file's name knows only n and k.
  if (request.problem.out_dtype == DType::fp8) request.problem.out_dtype = DType::bf16;
  // The kernel applies one scale a step, so a deeper step would give wrong results.
  if (layer.block_side < kScaleBlock) {
    if (request.pins.values.block_k > layer.block_side) {
      return fail(ErrorCode::bad_input, "pins",
                  fmt::format("block_k is pinned to {0}, but a scale of this model covers {1} elements. Pin "
                              "block_k to {1} or less.",
                              request.pins.values.block_k, layer.block_side));
    }
    if (!request.pins.given[Parameter::block_k])
      request.pins.set(Parameter::block_k, static_cast<int>(layer.block_side));
  }
  auto written = export_configs(estimator, request, options);
  if (written) written->files.front().name = vllm_file_name(estimator.gpu, layer.problem, layer.block_side);
  return written;
}

}  // namespace rooftile
