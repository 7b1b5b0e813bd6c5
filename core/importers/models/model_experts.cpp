// `fuses_shared_experts` of model_config.hpp, and what import.hpp says of experts.
#include <algorithm>
#include <array>

#include "core/importers/models/model_config.hpp"
#include "core/importers/shapes/formats.hpp"

namespace rooftile {
namespace shapes {
namespace {

// Where SGLang fuses by default, from each model's `determine_num_fused_shared_experts`. All fuse on NVIDIA
// without expert parallelism. vLLM fuses only on request.
struct FusionRule {
  std::string_view architecture;
  bool on_amd = false;  // With expert parallelism too.
  bool with_ep_on_nvidia = false;
  bool as_deepseek = false;  // Only with DeepSeek-V3's count of experts, and not for all 4-bit weights.
};

constexpr std::array<FusionRule, 8> kFusionRules{{
    {.architecture = "DeepseekV3ForCausalLM", .on_amd = true, .as_deepseek = true},
    {.architecture = "GlmMoeDsaForCausalLM", .on_amd = true, .as_deepseek = true},
    {.architecture = "Glm4MoeForCausalLM", .on_amd = true},
    {.architecture = "Glm4MoeLiteForCausalLM"},
    {.architecture = "Glm4vMoeForConditionalGeneration"},
    {.architecture = "MiniMaxM3SparseForCausalLM"},
    {.architecture = "MiniMaxM3SparseForConditionalGeneration"},
    {.architecture = "Qwen3NextForCausalLM", .with_ep_on_nvidia = true},
}};

bool fuses_as_deepseek(const ModelConfig& config, const ModelSizes& model) {
  constexpr std::int64_t kDeepSeekExperts = 256;
  constexpr std::int64_t kKimiExperts = 384;
  if (model.quantised && model.quantised->b == DType::int4 &&
      (model.checkpoint.format == WeightFormat::compressed_tensors || model.quantised->a == DType::fp8))
    return false;
  return model.experts.experts == kDeepSeekExperts ||
         (model.experts.experts == kKimiExperts &&
          config.text("quantization_config.quant_method", true) == "quark");
}

}  // namespace

SharedFusion shared_fusion_of(const ModelConfig& config, const ModelSizes& model) {
  const auto* rule =
      std::ranges::find(kFusionRules, config.text("architectures", true), &FusionRule::architecture);
  if (model.experts.shared_width != model.experts.width || rule == kFusionRules.end() ||
      (rule->as_deepseek && !fuses_as_deepseek(config, model)))
    return {};
  return {.on_nvidia = true, .with_ep_on_nvidia = rule->with_ep_on_nvidia, .on_amd = rule->on_amd};
}

}  // namespace shapes

std::optional<Vendor> fusing_vendor_of(const Gpu& gpu) {
  const int first = gpu.arch.vendor == Vendor::nvidia ? 80 : 0x940;
  return gpu.arch.version >= first ? std::optional(gpu.arch.vendor) : std::nullopt;
}

Result<ExpertGemm> import_moe_layer(TextSource& source, const ShapeOptions& options) {
  if (!shapes::is_model(source.opening())) {
    return fail(ErrorCode::unknown_format, "",
                "This is not a model's config.json. Give one, or give the layer's sizes.");
  }
  std::optional<ExpertGemm> first;
  const auto file =
      shapes::read_model(source, options, [&](std::int64_t /*line*/, const Result<GemmRecord>& record) {
        if (record && record->experts && !first) first = *record->experts;
        return Result<void>{};
      });
  if (!file) return fail(file.error());
  if (!first) {
    return fail(ErrorCode::bad_input, "",
                "This model has no experts. For its dense layers, give it to `rooftile workload`.");
  }
  first->layer.copies = options.copies;
  return *first;
}

}  // namespace rooftile
