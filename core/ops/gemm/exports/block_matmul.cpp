// The file that an engine loads for its block-scaled Triton matmul. The engine takes the entry nearest to its
// batch size and passes it whole to the launch. It reads every key as a number, so the file has no comment.
//
// It follows vllm-project/vllm's fp8_utils.py at 00cb05c and benchmark_w8a8_block_fp8.py at 02c62ce;
// neuralmagic/vllm's platforms/rocm.py and choice of back end at 017e9f4; and bytedance-iaas/sglang's
// fp8_kernel.py, int8_kernel.py and fp8_utils.py at 6ed5780.
#include "core/ops/gemm/exports/block_matmul.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/base/text.hpp"
#include "core/ops/gemm/exports/writers.hpp"
#include "core/ops/gemm/families/vllm_space.hpp"

namespace rooftile {

std::string block_matmul_file_name(Engine engine, const Gpu& gpu, const Problem& problem,
                                   std::int64_t block_side) {
  return fmt::format("N={},K={},device_name={},dtype={}_w8a8,block_shape={}.json", problem.n, problem.k,
                     device_name_in(engine, gpu), name_of(problem.dtype), block_shape_in(engine, block_side));
}

std::string_view block_matmul_folder(Engine engine) {
  return engine == Engine::vllm ? "vllm/model_executor/layers/quantization/utils/configs/"
                                : "sglang/kernels/ops/quantization/configs/";
}

std::vector<std::string> block_matmul_conditions(Engine engine, const Gpu& gpu, DType type) {
  const std::string start = fmt::format("{} with `--{}-backend triton`", title_of(engine),
                                        engine == Engine::vllm ? "linear" : "fp8-gemm");
  std::vector<std::string> notes;
  if (type == DType::fp8 && gpu.arch.vendor == Vendor::amd) {
    notes.push_back(fmt::format("If AITER is switched on, start {}, or it reads no such file.", start));
  } else if (type == DType::fp8 && gpu.arch.version >= 90) {
    notes.push_back(
        fmt::format("Only {} reads such a file. From sm_90 on, its default is DeepGEMM or CUTLASS, which may "
                    "well be faster, so time both.",
                    start));
  }
  if (auto doubt = device_name_doubt(engine, gpu)) notes.push_back(*std::move(doubt));
  return notes;
}

Result<void> prepare_block_matmul(Engine engine, const Gpu& gpu, RankRequest& request) {
  Problem& problem = request.problem;
  const auto refuse = [&](const char* field, std::string_view what) {
    return fail(ErrorCode::bad_input, field,
                fmt::format("The {} export is for {}'s block-fp8 matmul, which {}, or export for triton.",
                            name_of(engine), title_of(engine), what));
  };
  const std::string no_split = fmt::format("{}'s kernel does not split K.", title_of(engine));
  if (request.split_k) return fail(ErrorCode::bad_input, "split_k", no_split + " Leave --split-k out.");
  if (!problem.scales.any()) problem.scales = Scales::block;
  if (!has_block_matmul(engine, problem.dtype)) return refuse("dtype", "multiplies fp8 by fp8. Use fp8");
  if (problem.b_dtype != problem.dtype) return refuse("b_dtype", "multiplies fp8 by fp8. Use fp8");
  if (problem.scales != Scales::block) return refuse("scales", "has 128x128 block scales. Use block scales");
  if (is_integer(problem.dtype)) {
    if (is_integer(problem.out_dtype)) problem.out_dtype = gpu.default_dtype();  // Its sums are scaled.
  } else if (problem.acc_dtype != DType::fp32) {
    return refuse("acc_dtype", "accumulates in fp32. Use fp32");
  }
  if (bits_of(problem.out_dtype) != 16 && problem.out_dtype != DType::fp32) {
    return refuse("out_dtype", "writes bf16, fp16 or fp32. Use one of those");
  }
  if (problem.layout != Layout::rc) return refuse("layout", "is a linear layer. Use layout rc");
  if (problem.batch > 1) return refuse("batch", "is one product. Count the batch's rows as tokens");
  if (problem.groups > 1) return refuse("groups", "has no experts. Leave the groups out");
  if (problem.accumulate) return refuse("accumulate", "overwrites its output. Do not accumulate");
  if (request.kernel.form != KernelForm::plain)
    return refuse("form", "is a plain kernel. Use the plain form");
  request.space = ConfigSpace::vllm_tuner;
  if (auto depth = check_scale_depth(request); !depth) return depth;
  // On AMD, SGLang's loader raises a shallower step to the scale block, which is then another kernel.
  if (engine == Engine::sglang && gpu.arch.vendor == Vendor::amd && !request.pins.given[Parameter::block_k])
    request.pins.set(Parameter::block_k, kScaleBlock);
  return forbid_split_k(request.pins, no_split + " Remove that pin.");
}

Result<ExportFiles> write_block_matmul(const ExportInput& input) {
  const Engine engine = engine_of(input.options.target).value_or(Engine::vllm);
  const GemmDesc& desc = input.desc;
  std::vector<EngineEntry> entries;
  for (const auto& [tokens, config] : input.by_tokens) {
    std::vector<Keyword> keywords = launch_keywords(desc, config, {.split_k = ""});  // The tutorial's names.
    keywords.push_back({.name = "num_warps", .value = config.warps});
    keywords.push_back({.name = "num_stages", .value = config.stages});
    entries.push_back({.tokens = tokens, .keywords = std::move(keywords)});
  }
  const std::string name =
      block_matmul_file_name(engine, desc.gpu, desc.problem, desc.problem.scales.b.group_k);
  ExportFiles result{.files = {{.name = name, .text = engine_file_text(entries)}}};
  result.notes.push_back(
      fmt::format("{} looks for this file as {}{}", title_of(engine), block_matmul_folder(engine), name));
  std::ranges::move(block_matmul_conditions(engine, desc.gpu, desc.problem.dtype),
                    std::back_inserter(result.notes));
  return result;
}

std::optional<std::string> vllm_pins_note(const Gpu& gpu, const Pins& pins) {
  const std::vector<std::string> outside = pins_outside_vllm_space(gpu, pins);
  if (outside.empty()) return std::nullopt;
  return fmt::format("The pins leave the space of vLLM's tuner, at {}.", join_choices(outside, "and"));
}

}  // namespace rooftile
