// `check_sharding` of transformer.hpp. The rules are those of vLLM's linear layers and quantisation methods.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/ops/moe/parallelism.hpp"
#include "core/workload/transformer.hpp"
#include "core/workload/weight_shard.hpp"

namespace rooftile {
namespace {

constexpr std::int64_t kMostSuggestedGpus = 16;
// The engines halve the groups of AWQ's and GPTQ's experts until they fit a slice, but no further than this.
constexpr std::int64_t kLeastExpertGroup = 32;

// A sentence, without the way out.
using ShardingFault = std::optional<Error>;

ShardingFault count_fault(const ShardedCount& sharded, std::int64_t gpus) {
  if (sharded.count % gpus == 0 || (sharded.copied && gpus % sharded.count == 0)) return std::nullopt;
  return Error{.field = "tp",
               .message = fmt::format("{} GPUs cannot share the model's {} {} evenly.", gpus,
                                      with_commas(sharded.count), sharded.what)};
}

// The weights along the split side that share a scale, which a slice must not cut.
std::int64_t uncut_run(const Weight& weight, const Block& block) {
  if (weight.blocks.k > 0) {
    // A dense layer that the engine quantises itself is cut first.
    if (weight.blocks.requested && !is_routed(weight)) return 1;
    return weight.split == Split::n ? weight.blocks.n : weight.blocks.k;
  }
  const Scaling& scales = weight.types.scales;
  if (weight.split != Split::k || !scales.b.is_scaled()) return 1;
  if (!is_routed(weight)) return scales.b.group_k;
  if (scales.is_microscaled()) return 1;  // The engines pad these experts.
  const bool is_halved = block.experts->checkpoint.format != WeightFormat::compressed_tensors;
  return is_halved ? std::min<std::int64_t>(scales.b.group_k, kLeastExpertGroup) : scales.b.group_k;
}

ShardingFault scale_fault(const Weight& weight, const Block& block, const ForwardPass& pass) {
  // The experts' down projection has the same slice, without the gate.
  if (weight.role == LayerRole::experts_up || (weight.split != Split::n && weight.split != Split::k))
    return std::nullopt;
  const auto side = weight.split == Split::n ? &Weight::n : &Weight::k;
  const std::int64_t slice = shard_of(weight, pass).*side;
  const std::int64_t run = uncut_run(weight, block);
  // What the checkpoint itself leaves ragged is no fault of the sharding.
  if (slice % run == 0 || weight.*side % run != 0) return std::nullopt;
  return Error{
      .code = ErrorCode::unsupported_type,
      .field = "tp",
      .message = fmt::format(
          "With tp {}, each GPU holds {} of the {} channels of {}, which cuts through a {} of {} weights "
          "that share a scale, and the engines refuse to load that.",
          pass.tensor_parallel, with_commas(slice), with_commas(weight.*side), weight.name,
          weight.blocks.k > 0 ? "block" : "group",
          weight.blocks.k > 0 ? run : weight.types.scales.b.group_k)};
}

ShardingFault expert_fault(const Block& block, const ForwardPass& pass) {
  const std::int64_t ep = pass.expert_parallel;
  const auto slices = expert_slices(pass.tensor_parallel, ep);
  if (!slices) return slices.error();
  const Weight& down = *find_weight(block, LayerRole::experts_down);
  if (down.batch % ep != 0) {
    return Error{.field = "ep",
                 .message = fmt::format("ep is {}, which does not divide the {}.", ep,
                                        count_of(down.batch, "expert"))};
  }
  return count_fault({.count = down.k, .what = "channels of each expert"}, *slices);
}

ShardingFault sharding_fault(const Transformer& model, const ForwardPass& pass) {
  for (const Block& block : model.blocks) {
    for (const ShardedCount& sharded : block.sharded_counts) {
      if (auto fault = count_fault(sharded, pass.tensor_parallel)) return fault;
    }
    if (auto fault = block.experts ? expert_fault(block, pass) : std::nullopt) return fault;
  }
  for (const Block& block : model.blocks) {
    for (const Weight& weight : block.weights) {
      if (auto fault = scale_fault(weight, block, pass)) return fault;
    }
  }
  return std::nullopt;
}

// "Use --tp 1, 2 or 4, or keep the 8 GPUs with --tp 8 --ep 8."
std::string working_sizes(const Transformer& model, const ForwardPass& asked) {
  const auto works = [&](std::int64_t tp, std::int64_t ep) {
    return !sharding_fault(model, {.tensor_parallel = tp, .expert_parallel = ep});
  };
  std::vector<std::string> sliced;
  std::vector<std::string> expert_parallel;
  for (std::int64_t tp = 1; tp <= kMostSuggestedGpus; ++tp) {
    if (works(tp, 1)) {
      sliced.push_back(std::to_string(tp));
    } else if (model.has_experts() && works(tp, tp)) {
      expert_parallel.push_back(std::to_string(tp));
    }
  }
  const std::string others =
      fmt::format("--tp {}{}", join_choices(sliced), asked.expert_parallel > 1 ? " without --ep" : "");
  const std::int64_t gpus = std::max(asked.tensor_parallel, asked.expert_parallel);
  if (model.has_experts() && works(gpus, gpus))
    return fmt::format("Keep the {0} GPUs with expert parallelism, --tp {0} --ep {0}, or use {1}.", gpus,
                       others);
  if (expert_parallel.empty()) return fmt::format("Use {}.", others);
  return fmt::format("Use {}, or {} for both --tp and --ep.", others, join_choices(expert_parallel));
}

}  // namespace

Result<void> check_sharding(const Transformer& model, const ForwardPass& pass) {
  if (auto fault = sharding_fault(model, pass)) {
    fault->message += " " + working_sizes(model, pass);
    return fail(*std::move(fault));
  }
  if (pass.fuses_shared_experts && !can_fuse_shared_experts(model)) {
    return fail(ErrorCode::bad_input, "fuse_shared_experts",
                "The shared experts differ from the routed ones in size or type, so no engine fuses them. "
                "Leave --fuse-shared-experts out.");
  }
  for (const Block& block : model.blocks) {
    if (!block.experts) continue;
    if (auto valid = validate(routed_experts(model, block, pass).layer); !valid) return valid;
  }
  return {};
}

}  // namespace rooftile
