#include "core/workload/block_layers.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <utility>

#include "core/base/arithmetic.hpp"
#include "core/base/lists.hpp"
#include "core/ops/gemm/exports/block_matmul.hpp"
#include "core/search/moe_export.hpp"

namespace rooftile {
namespace {

// The least depth of an fp8 matrix instruction.
constexpr std::int64_t kLeastBlockSide = 32;

// Those that a GPU without fp8 refuses are among them, so that the error is the export's own.
bool may_have_file(Engine engine, const WorkShape& shape) {
  const Problem& problem = shape.problem;
  return !shape.experts && problem.layout == Layout::rc && problem.batch == 1 && problem.groups == 1 &&
         problem.dtype == problem.b_dtype && has_block_matmul(engine, problem.dtype) &&
         (problem.dtype == DType::fp8 || problem.scales == Scales::block);
}

Error refusal_of(Engine engine, std::string_view cause) {
  return {.code = ErrorCode::unsupported_type,
          .field = "dtype",
          .message = fmt::format("The {} export is for {}'s block-fp8 matmul, and {}, or export for triton.",
                                 name_of(engine), title_of(engine), cause)};
}

// An engine groups activations by a block's first side and steps by its second, so they must be equal.
std::optional<Error> check_blocks(Engine engine, const Problem& problem, const WeightBlocks& blocks) {
  if (blocks.n == 0 || (problem.scales != Scales::block && problem.scales.any())) {
    return refusal_of(
        engine,
        "these weights have no blocks of scales, so it would run another kernel and load no file. Give "
        "the config of a checkpoint with a weight_block_size");
  }
  if (blocks.n == blocks.k && blocks.k >= kLeastBlockSide && is_power_of_two(blocks.k)) return std::nullopt;
  return refusal_of(
      engine,
      fmt::format("this model's blocks of scales are {}x{}. That kernel takes square ones whose side is a "
                  "power of two from {}. Give the config of such a checkpoint",
                  blocks.n, blocks.k, kLeastBlockSide));
}

}  // namespace

BlockLayers find_block_layers(Engine engine, std::span<const WorkShape> shapes,
                              std::span<const std::size_t> order) {
  BlockLayers found;
  std::set<std::array<std::int64_t, 3>> named;
  // A table or a log names no checkpoint.
  const std::vector<WeightBlocks> usual{{.n = kScaleBlock, .k = kScaleBlock}};
  for (const std::size_t place : order) {
    const WorkShape& shape = shapes[place];
    const Problem& problem = shape.problem;
    if (!may_have_file(engine, shape)) continue;
    for (const WeightBlocks& blocks : shape.blocks.empty() ? usual : shape.blocks) {
      if (auto refusal = check_blocks(engine, problem, blocks)) {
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
        add_once(found.notes,
                 fmt::format("The model is not quantised. {} a checkpoint of it in fp8 with 128x128 blocks.",
                             engine == Engine::vllm
                                 ? "vLLM loads the files with `--quantization fp8_per_block`, or for"
                                 : "SGLang loads the files for"));
      }
    }
  }
  if (found.layers.empty() && !found.refusal) {
    found.refusal = refusal_of(
        engine,
        fmt::format(
            "this workload has no dense fp8 layer and no experts. Give a block-fp8 or an {} model's config",
            engine == Engine::vllm ? "unquantised" : "MoE"));
  }
  found.notes.push_back(fmt::format(
      "The files whose names start with N= are for the dense layers. No variable loads those, so copy "
      "them into {}'s installed package, at {}.",
      title_of(engine), block_matmul_folder(engine)));
  return found;
}

Result<Export> export_block_layer(const Estimator& estimator, RankRequest request, const BlockLayer& layer,
                                  const ExportOptions& options) {
  request.problem = layer.problem;
  request.problem.accumulate = false;  // The file's name knows only n and k.
  if (request.problem.out_dtype == DType::fp8) request.problem.out_dtype = DType::bf16;
  if (const auto pinned = pin_to_scale_block(request.pins, layer.block_side); !pinned)
    return fail(pinned.error());
  auto written = export_configs(estimator, request, options);
  if (written) {
    written->files.front().name = block_matmul_file_name(engine_of(options.target).value_or(Engine::vllm),
                                                         estimator.gpu, layer.problem, layer.block_side);
  }
  return written;
}

}  // namespace rooftile
