// The rules are those of vLLM's fused_moe/oracle and fused_moe.py, and of SGLang's quantisation methods and
// fused_moe_triton_config.py. docs/moe-files.md names the revisions.
#include "core/ops/moe/exports/loading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/arithmetic.hpp"
#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/base/text.hpp"

namespace rooftile {
namespace {

// The least block_k of the tuners on NVIDIA, and a step must not cross a scale.
constexpr std::int64_t kLeastMoeBlockSide = 64;

bool has_scale_blocks(const MoeLayer& layer) { return layer.scales == Scales::block; }

// Each of these gives the cause that no file is loaded, or nothing.

std::string integer_weights_obstacle(const MoeLayer& layer, const MoeCheckpoint& checkpoint) {
  if (checkpoint.format == WeightFormat::bitsandbytes) return "bitsandbytes has a path of its own";
  if (checkpoint.act_order) return "only Marlin takes weights in activation order (desc_act)";
  const bool is_compressed = checkpoint.format == WeightFormat::compressed_tensors;
  if (is_compressed && layer.scales.b.zero_point_bits > 0)
    return "its Triton kernel takes compressed-tensors weights only without zero points";
  if (!layer.scales.any()) {
    const bool made_online =
        checkpoint.format == WeightFormat::unstated || checkpoint.format == WeightFormat::requested;
    if (layer.engine == Engine::vllm && layer.b_dtype == DType::int8 && made_online) return "";
    return "its Triton kernel takes such a checkpoint only with scales for groups of weights";
  }
  if (layer.engine == Engine::vllm && layer.b_dtype == DType::int8 && is_compressed)
    return "it takes no compressed-tensors int8 experts with scales for groups";
  return "";
}

std::string types_obstacle(const Gpu& gpu, const MoeLayer& layer, const MoeCheckpoint& checkpoint) {
  if (layer.scales.is_microscaled() || layer.b_dtype == DType::fp4) {
    return fmt::format(
        "{} weights run on kernels that choose their own tiles, such as FlashInfer's or Marlin",
        layer.scales.is_nvfp4() ? "NVFP4" : "MX" + std::string(layer.b_dtype == DType::fp4 ? "FP4" : "FP8"));
  }
  if (bits_of(layer.b_dtype) >= 16 && checkpoint.format != WeightFormat::unstated)
    return "they are quantised in a way that is not known";
  if (layer.dtype == DType::fp8 && !gpu.supports(DType::fp8))
    return fmt::format("the {} has no fp8 units, so fp8 weights run on Marlin if at all", gpu.name);
  if (is_weight_only(layer.dtype, layer.b_dtype)) {
    return is_integer(layer.b_dtype) ? integer_weights_obstacle(layer, checkpoint)
                                     : "fp8 weights under 16-bit activations run on Marlin";
  }
  if (layer.dtype != layer.b_dtype)
    return fmt::format("its Triton kernel does not multiply {} by {}", name_of(layer.dtype),
                       name_of(layer.b_dtype));
  if (!layer.scales.any()) return "";
  if (!has_scale_blocks(layer)) return "its Triton kernel takes 8-bit scales by tensor, channel or block";
  if (layer.dtype == DType::int8 && layer.engine == Engine::vllm) return "only SGLang takes int8 in blocks";
  if (checkpoint.block_n == checkpoint.block_k && checkpoint.block_k >= kLeastMoeBlockSide &&
      is_power_of_two(checkpoint.block_k))
    return "";
  return fmt::format("its blocks of scales are {}x{}, and the tuner's configs suit square ones from {}",
                     checkpoint.block_n, checkpoint.block_k, kLeastMoeBlockSide);
}

std::string_view dtype_selector(const MoeLayer& layer) {
  if (layer.dtype == DType::fp8) return "fp8_w8a8";
  // vLLM has no word for it, and so looks for the file of 16-bit floats.
  if (layer.dtype == DType::int8) return layer.engine == Engine::sglang ? "int8_w8a8" : "";
  if (layer.b_dtype == DType::int8) return "int8_w8a16";
  if (layer.b_dtype == DType::int4) return "int4_w4a16";
  return bits_of(layer.dtype) == 32 ? "float32" : "";
}

// The value of --quantization that leads to the Triton kernel; empty where the checkpoint's own does.
std::string_view quantization_option(const MoeLayer& layer, const MoeCheckpoint& checkpoint) {
  const bool is_vllm = layer.engine == Engine::vllm;
  if (checkpoint.format == WeightFormat::awq) return "moe_wna16";
  // vLLM's moe_wna16 takes no groups of int8, and its GPTQ method runs them on Triton itself.
  if (checkpoint.format == WeightFormat::gptq)
    return is_vllm && layer.b_dtype == DType::int8 ? "" : "moe_wna16";
  if (layer.dtype == DType::int8) return is_vllm || has_scale_blocks(layer) ? "" : "w8a8_int8";
  if (layer.b_dtype == DType::int8 && !layer.scales.any()) return "experts_int8";
  if (checkpoint.format != WeightFormat::requested || layer.dtype != DType::fp8) return "";
  if (!has_scale_blocks(layer)) return "fp8";
  return is_vllm ? "fp8_per_block" : "";
}

std::string start_sentence(const Gpu& gpu, const MoeLayer& layer, const MoeCheckpoint& checkpoint) {
  const bool is_vllm = layer.engine == Engine::vllm;
  std::vector<std::string> options{is_vllm ? "--moe-backend triton" : "--moe-runner-backend triton"};
  if (const std::string_view method = quantization_option(layer, checkpoint); !method.empty())
    options.push_back(fmt::format("--quantization {}", method));
  // Unless they are told, the engines run an fp32 checkpoint in 16 bits.
  if (bits_of(layer.b_dtype) == 32) options.emplace_back("--dtype float32");
  if (layer.ep > 1)
    options.push_back(is_vllm ? "--enable-expert-parallel" : fmt::format("--ep-size {}", layer.ep));
  if (!is_vllm && checkpoint.shared == SharedExperts::apart)
    options.emplace_back("--disable-shared-experts-fusion");
  const bool has_aiter = !is_vllm && gpu.arch.vendor == Vendor::amd;
  return fmt::format(
      "For the experts, start {} on {} with `{}`{}. Its other back ends do not read the MoE file.",
      title_of(layer.engine), count_of(layer.tp * layer.ep, "GPU"), fmt::join(options, " "),
      has_aiter ? " and SGLANG_USE_AITER=0" : "");
}

}  // namespace

Result<void> check_loads_file(const Gpu& gpu, const MoeLayer& layer, const MoeCheckpoint& checkpoint) {
  if (const std::string cause = types_obstacle(gpu, layer, checkpoint); !cause.empty()) {
    return fail(
        ErrorCode::unsupported_type, "dtype",
        fmt::format("{} loads no MoE file for these experts: {}. Export for a checkpoint in bf16, fp8, "
                    "int8, AWQ or GPTQ that the GPU's Triton kernel runs.",
                    title_of(layer.engine), cause));
  }
  if (layer.engine == Engine::vllm && layer.ep > 1 && layer.tp > 1) {
    return fail(
        ErrorCode::bad_input, "ep",
        fmt::format("vLLM runs experts with tensor or with expert parallelism, and this layer does both. "
                    "Give --ep {} or leave it out, or export for sglang.",
                    layer.tp * layer.ep));
  }
  return {};
}

MoeFileKey moe_file_key(const MoeLayer& layer, const MoeCheckpoint& checkpoint) {
  const bool is_sglang = layer.engine == Engine::sglang;
  const bool by_channel = layer.dtype == DType::int8 || (layer.dtype == DType::fp8 && checkpoint.per_channel);
  // SGLang takes the width from the weights' shape, where two of 4 bits are one element.
  return {.experts = layer.local_experts(),
          .width = layer.local_intermediate() / (is_sglang && layer.b_dtype == DType::int4 ? 2 : 1),
          .dtype = dtype_selector(layer),
          .block_side = has_scale_blocks(layer) ? std::optional(checkpoint.block_k) : std::nullopt,
          .per_channel = is_sglang && by_channel && !has_scale_blocks(layer)};
}

std::string moe_file_path(const Gpu& gpu, const MoeLayer& layer, const MoeCheckpoint& checkpoint,
                          Release triton) {
  const MoeFileKey key = moe_file_key(layer, checkpoint);
  std::string device = device_name_in(layer.engine, gpu);
  if (layer.engine == Engine::vllm && is_among("H200", words_of(device, "_"))) device = "NVIDIA_H200";
  std::string path;
  if (layer.engine == Engine::sglang)
    path = fmt::format("configs/triton_{}_{}_0/", triton.major_number, triton.minor_number);
  path += fmt::format("E={},N={},device_name={}", key.experts, key.width, device);
  if (!key.dtype.empty()) path += fmt::format(",dtype={}", key.dtype);
  if (key.block_side) path += ",block_shape=" + block_shape_in(layer.engine, *key.block_side);
  return path + (key.per_channel ? ",per_channel_quant=True.json" : ".json");
}

std::string down_file_path(std::string_view path) {
  return fmt::format("{}_down.json", path.substr(0, path.rfind('.')));
}

std::string moe_folder_note(Engine engine) {
  const bool is_vllm = engine == Engine::vllm;
  return fmt::format(
      "Set {} to the export's folder, and {} logs \"{}\". If it logs that without the variable, it ships a "
      "file that was timed on this GPU, so keep that one.",
      moe_folder_variable(engine), title_of(engine),
      is_vllm ? "Using configuration from" : "Using MoE kernel config from");
}

std::vector<std::string> moe_file_conditions(const Gpu& gpu, const MoeLayer& layer,
                                             const MoeCheckpoint& checkpoint) {
  const bool is_vllm = layer.engine == Engine::vllm;
  const bool is_unstated = checkpoint.format == WeightFormat::unstated;
  std::vector<std::string> notes{start_sentence(gpu, layer, checkpoint)};
  if (checkpoint.shared == SharedExperts::fused) {
    notes.push_back(
        fmt::format("E={} counts the shared expert, which {}. If it runs apart, export again with "
                    "--no-fuse-shared-experts.",
                    layer.local_experts(),
                    is_vllm ? "vLLM fuses only with VLLM_ROCM_USE_AITER_FUSION_SHARED_EXPERTS=1"
                            : "SGLang fuses with the others"));
  }
  if (checkpoint.format == WeightFormat::requested && quantization_option(layer, checkpoint).empty())
    notes.emplace_back(
        "The model is not quantised. The MoE file is for a checkpoint of it in the type that you gave.");
  if (is_unstated && layer.b_dtype == DType::int4)
    notes.emplace_back("For an AWQ or GPTQ checkpoint, add `--quantization moe_wna16`.");
  if (is_unstated && !is_vllm && layer.dtype == DType::fp8 && !layer.scales.any()) {
    notes.emplace_back(
        "The name is for one scale a tensor. For one a channel, put \",per_channel_quant=True\" before "
        "\".json\".");
  }
  if (is_vllm && layer.dtype == DType::int8)
    notes.emplace_back(
        "vLLM gives the int8 file the name of the 16-bit one, so keep it in a folder of its own.");
  return notes;
}

}  // namespace rooftile
