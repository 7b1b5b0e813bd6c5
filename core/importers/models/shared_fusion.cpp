#include "core/importers/models/shared_fusion.hpp"

#include <algorithm>
#include <array>

#include "core/workload/weight_shard.hpp"

namespace rooftile::models {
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

bool fuses_as_deepseek(const Weight& routed, WeightFormat format, std::string_view method) {
  constexpr std::int64_t kDeepSeekExperts = 256;
  constexpr std::int64_t kKimiExperts = 384;
  if (routed.types.b == DType::int4 &&
      (format == WeightFormat::compressed_tensors || routed.types.a == DType::fp8))
    return false;
  return routed.batch == kDeepSeekExperts || (routed.batch == kKimiExperts && method == "quark");
}

}  // namespace

SharedFusion read_shared_fusion(ModelConfig& config, const Transformer& model, std::string_view method) {
  const auto* rule = std::ranges::find(kFusionRules, config.text("text_class"), &FusionRule::architecture);
  if (rule == kFusionRules.end() || !can_fuse_shared_experts(model)) return {};
  const Block& block =
      *std::ranges::find_if(model.blocks, [](const Block& one) { return one.experts.has_value(); });
  const Weight& routed = *find_weight(block, LayerRole::experts_down);
  if (find_weight(block, LayerRole::shared_down)->k != routed.k ||
      (rule->as_deepseek && !fuses_as_deepseek(routed, block.experts->checkpoint.format, method)))
    return {};
  return {.on_nvidia = true, .with_ep_on_nvidia = rule->with_ep_on_nvidia, .on_amd = rule->on_amd};
}

}  // namespace rooftile::models
