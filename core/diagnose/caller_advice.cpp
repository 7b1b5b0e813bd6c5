#include "core/diagnose/caller_advice.hpp"

#include <fmt/format.h>

#include "core/base/strings.hpp"
#include "core/diagnose/features.hpp"
#include "core/diagnose/kernel_tile.hpp"
#include "core/diagnose/unfused_attention.hpp"

namespace rooftile {
namespace {

constexpr int kTileSide = 128;
constexpr int kWidestLoadBits = 128;

// CUTLASS's "align4" counts elements. Its SIMT kernels have no wider loads to offer.
std::optional<std::string> how_to_align(const RunKernel& kernel) {
  const auto tile = read_tile(kernel.name);
  if (!tile || !tile->alignment || !tile->dtype || contains(kernel.name, "simt")) return std::nullopt;
  const int bits = bits_of(*tile->dtype);
  if (*tile->alignment * bits >= kWidestLoadBits) return std::nullopt;
  const int multiple = kWidestLoadBits / bits;
  std::string sizes;
  if (const auto& gemm = kernel.gemm) {
    if (gemm->k % multiple != 0) sizes = fmt::format(" Here k is {}.", gemm->k);
    if (gemm->n % multiple != 0) sizes += fmt::format(" Here n is {}.", gemm->n);
  }
  return fmt::format(
      "Align its operands to 16 bytes. Its name says align{}, a slower kernel that the library falls back on "
      "when a row or a pointer is not. Pad k, n and the leading dimensions to multiples of {}.{}",
      *tile->alignment, multiple, sizes);
}

std::string how_to_tune_experts(const ModelConfigUse& config) {
  constexpr std::string_view kCheck =
      "Check in the engine's log that it found a tuned MoE config for this GPU. If it did not,";
  if (config.moe_command.empty())
    return fmt::format("{} Rooftile's workload command writes one from the model's config.json.", kCheck);
  return fmt::format("{} write one: `{}`", kCheck, config.moe_command);
}

std::string_view how_to_fuse(const KernelClass& type) {
  switch (type.job) {
    case KernelJob::gemm:
      return "Batch GEMMs that share an operand into one call, and fuse the bias and activation into its "
             "epilogue.";
    case KernelJob::rms_norm:
    case KernelJob::layer_norm:
      return "Fuse it with its neighbours, so that one kernel does the residual addition, the norm and any "
             "quantisation after it.";
    case KernelJob::communication:
      return "Send fewer, larger messages, or use an all-reduce that is fused with the norm after it.";
    case KernelJob::runtime:
      return "This is the runtime's own fill or copy. Reuse buffers, and join small copies into one.";
    case KernelJob::attention:
    case KernelJob::expert_gemm:
      return "Give each call more tokens, by batching more sequences.";
    default:
      return type.source == KernelSource::framework
                 ? "Fuse it with its neighbours, as torch.compile does, so that one launch does the work of "
                   "several."
                 : "Fuse it with its neighbours, so that one launch does the work of several.";
  }
}

void advise_on_closed_product(Advice& advice, const RunKernel& kernel, const Findings& findings,
                              const Hardware& hardware) {
  const Bottleneck verdict = findings.decision.verdict;
  const bool is_gemm = kernel.type.job == KernelJob::gemm;
  const auto dtype = operand_type(kernel);
  const auto narrower = how_to_narrow_types(hardware, dtype);
  if (narrower && (verdict == Bottleneck::compute || dtype == DType::fp32))
    advice.prefer_first.push_back(*narrower);
  if (verdict == Bottleneck::compute && is_gemm) {
    const auto& gemm = kernel.gemm;
    if (!gemm || gemm->m % kTileSide != 0 || gemm->n % kTileSide != 0 || gemm->k % kTileSide != 0)
      advice.consider.push_back(how_to_size_for_matrix_units(hardware));
  } else if (verdict == Bottleneck::memory && kernel.type.job == KernelJob::attention) {
    advice.prefer_first.emplace_back("Move fewer bytes: store the keys and values in a narrower type.");
  } else if (verdict == Bottleneck::memory) {
    advice.prefer_first.emplace_back(
        "Move fewer bytes for the same work: quantise the weights, or give each call more rows, which share "
        "one read of them.");
  } else if (findings.limiter == KernelLimiter::small_grid || findings.limiter == KernelLimiter::tail_wave) {
    advice.prefer_first.emplace_back("Give each call more work: join or batch independent calls into one.");
  }
}

void advise_on_framework_kernel(Advice& advice, const Findings& findings) {
  if (findings.decision.verdict != Bottleneck::memory) {
    advice.prefer_first.emplace_back(
        "This is a framework's kernel, so let torch.compile generate one for these sizes and strides, and "
        "time the two.");
    return;
  }
  advice.prefer_first.emplace_back(
      "This is a framework's kernel: torch.compile can fuse it with its neighbours, so that their "
      "intermediate tensors are never written.");
  advice.prefer_first.emplace_back(
      findings.limiter == KernelLimiter::l2 || findings.limiter == KernelLimiter::l1
          ? "Give its operands one contiguous layout: a transposed or broadcast one makes its accesses "
            "strided."
          : "Move fewer bytes: store the tensors in a narrower type.");
}

}  // namespace

std::optional<DType> operand_type(const RunKernel& kernel) {
  if (const auto given = kernel.dtype()) return given;
  const auto tile = read_tile(kernel.name);
  return tile ? tile->dtype : std::nullopt;
}

std::optional<std::string> how_to_try_others(const RunKernel& kernel, const Hardware& hardware) {
  if (kernel.type.job == KernelJob::attention) {
    return "Time the other attention back ends on these shapes: torch.nn.attention.sdpa_kernel chooses "
           "PyTorch's, and --attention-backend a serving engine's.";
  }
  if (kernel.type.job == KernelJob::expert_gemm)
    return "Time the engine's other MoE back ends on this batch.";
  if (kernel.type.is_editable()) return std::nullopt;
  if (kernel.type.job == KernelJob::gemm) return how_to_tune_library(hardware);
  if (kernel.type.job != KernelJob::convolution) return std::nullopt;
  return "This is a library's kernel, so let it time its algorithms (in PyTorch, "
         "torch.backends.cudnn.benchmark = True), and try channels-last tensors.";
}

void advise_on_call(Advice& advice, const RunKernel& kernel, const ModelConfigUse& config) {
  if (contains(kernel.name, "fused_moe_kernel")) advice.prefer_first.push_back(how_to_tune_experts(config));
  if (is_unfused_attention(kernel)) advice.prefer_first.emplace_back(kHowToFuseAttention);
  if (const auto alignment = how_to_align(kernel)) advice.prefer_first.push_back(*alignment);
}

void advise_on_launches(Advice& advice, const RunKernel& kernel, const Findings& findings,
                        const Hardware& hardware) {
  if (findings.limiter == KernelLimiter::small_grid)
    advice.prefer_first.emplace_back("Give each launch more work: batch independent calls into one grid.");
  if (findings.is_short || findings.from_graph) advice.prefer_first.emplace_back(how_to_fuse(kernel.type));
  if (findings.is_starved && !findings.from_graph) {
    advice.prefer_first.push_back(how_to_replay_launches(hardware));
    advice.prefer_first.emplace_back(
        "Remove synchronisations between launches, such as reading a result back on the host.");
  }
  if (!kernel.gaps_s) {
    advice.consider.emplace_back(
        "Trace the run, to see whether the GPU waits between these launches. Only then would replaying them "
        "from a graph help.");
  }
  if (kernel.type.is_editable() && !findings.from_graph)
    advice.consider.emplace_back("Make it persistent: one launch that loops over the work.");
  advice.consider.emplace_back(
      "Overlap independent work, and communication between GPUs, on separate streams.");
  advice.deprioritize.emplace_back(
      "Split-K with atomics, elaborate schedules and tuning its arithmetic: little of the time goes there.");
}

void advise_on_closed_kernel(Advice& advice, const RunKernel& kernel, const Findings& findings,
                             const Hardware& hardware) {
  if (const auto others = how_to_try_others(kernel, hardware)) advice.prefer_first.push_back(*others);
  if (kernel.type.multiplies()) {
    advise_on_closed_product(advice, kernel, findings, hardware);
  } else if (kernel.type.job == KernelJob::communication) {
    advice.prefer_first.emplace_back(
        "Overlap this communication with compute, and send fewer, larger messages.");
  } else if (kernel.type.job == KernelJob::runtime) {
    advice.prefer_first.emplace_back(
        "This is the runtime's own fill or copy. Reuse buffers, and clear or copy only what is read.");
  } else if (kernel.type.source == KernelSource::framework) {
    advise_on_framework_kernel(advice, findings);
  } else {
    advice.prefer_first.emplace_back(
        "This is a library's helper, so try the layouts and algorithms of its call that do without it.");
  }
  advice.deprioritize.emplace_back("Anything inside the kernel: a caller cannot change it.");
}

}  // namespace rooftile
