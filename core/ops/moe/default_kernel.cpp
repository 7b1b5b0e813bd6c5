// The rules are those of vLLM's fused_moe/oracle, and of SGLang's quantisation methods and server arguments.
// docs/moe-files.md names the revisions.
#include "core/ops/moe/default_kernel.hpp"

#include "core/ops/moe/kernel.hpp"

namespace rooftile {

Family default_expert_family(const Gpu& gpu, const MoeLayer& layer) {
  const auto library_if = [](bool holds) { return holds ? Family::library : Family::triton; };
  const bool is_vllm = layer.engine == Engine::vllm;
  if (!has_triton_kernel(layer)) return Family::library;
  const bool weight_only = is_weight_only(layer.dtype, layer.b_dtype);
  // SGLang's image for ROCm turns aiter on, and vLLM leaves it off.
  if (gpu.arch.vendor == Vendor::amd) return library_if(!is_vllm && !weight_only);
  if (weight_only) return Family::library;  // Marlin.
  if (layer.dtype == DType::int8 || bits_of(layer.dtype) > 16) return Family::triton;
  if (gpu.arch.is_sm(100, 109)) return Family::library;  // FlashInfer.
  // On Hopper, vLLM keeps Triton for 16 bits, and for block fp8 without expert parallelism.
  if (gpu.arch.is_sm(90, 90))
    return library_if(is_vllm && layer.dtype == DType::fp8 &&
                      (layer.scales != Scales::block || layer.ep > 1));
  return library_if(is_vllm && gpu.arch.is_sm(120, 129));
}

}  // namespace rooftile
