#include "core/diagnose/wording.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/diagnose/kernel_name.hpp"
#include "core/diagnose/predicted_times.hpp"

namespace rooftile {
namespace {

// The call has its batch's mean lengths, which do not give the work of unequal prompts.
bool hides_unequal_prompts(const AttentionCall& attention, const KernelWork& work) {
  constexpr double kRounding = 0.02;
  return attention.batch > 1 && attention.q_len > 1 &&
         std::abs(layer_of(attention, DType::bf16).flops() - work.operations) > kRounding * work.operations;
}

}  // namespace

std::string percent_of(double fraction) {
  const double percent = fraction * 100;
  if (percent == 0) return "0%";
  std::string text =
      fmt::format("{:.{}f}", percent, percent < 0.095 || (percent >= 99.95 && percent < 99.995) ? 2 : 1);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text == "0.00" ? "under 0.01%" : text + "%";
}

std::string times_text(double ratio) { return fmt::format("{:.{}f}×", ratio, ratio < 9.995 ? 2 : 0); }

std::string gemm_text(const GemmCall& gemm) {
  const std::string shape = fmt::format("{}x{}x{}", gemm.m, gemm.n, gemm.k);
  return gemm.batch > 1 ? fmt::format("{} × {}", gemm.batch, shape) : shape;
}

std::string attention_text(const AttentionCall& attention) {
  std::string text =
      fmt::format("{} × {} {} on {}, {} of {}", attention.batch, with_commas(attention.q_len),
                  attention.q_len == 1 ? "query" : "queries", count_of(attention.kv_len, "key"),
                  count_of(attention.heads, "head"), attention.head_dim);
  if (attention.kv_heads != attention.heads) text += " on " + count_of(attention.kv_heads, "KV head");
  if (attention.window > 0) text += fmt::format(", a window of {}", with_commas(attention.window));
  if (!attention.causal) return text + ", taken as unmasked";
  return *attention.causal ? text + ", causal" : text;
}

std::string shape_text(const RunKernel& kernel) {
  const LayerMatch match = kernel.match.value_or(LayerMatch{});
  if (kernel.gemm)
    return gemm_text(*kernel.gemm) + (match.experts > 0 ? " on " + count_of(match.experts, "expert") : "");
  if (kernel.attention) {
    const bool is_mean = match.work && hides_unequal_prompts(*kernel.attention, *match.work);
    return attention_text(*kernel.attention) + (is_mean ? " (mean lengths)" : "");
  }
  const double bytes = match.work ? match.work->bytes : static_cast<double>(match.exchanged_bytes);
  if (bytes <= 0) return {};
  if (bytes < 999.5e3) return fmt::format("{:.3g} kB", bytes / 1e3);
  return bytes < 999.5e6 ? fmt::format("{:.3g} MB", bytes / 1e6) : fmt::format("{:.2f} GB", bytes / 1e9);
}

std::string kernel_title(const RunKernel& kernel) {
  const std::string name = short_kernel_name(kernel.name);
  return kernel.match ? fmt::format("{} in {}", name, kernel.match->operation) : name;
}

std::string_view doubt_text(MatchDoubt doubt) {
  constexpr EnumArray<MatchDoubt, std::string_view> kTexts{{
      "",
      "the layer launches another count of GEMMs than the config gives, so their times paired them",
      "the layer's GEMMs ran side by side, or fit their times only in another order than the config's",
      "the kernel's name does not say what it does, so it rests on its place in the layer alone",
      "several launches share the operation, and each is given the work of its share of the time",
      "the trace does not give the length of each prompt, or what of it was cached",
      "the work is only like that of this kind of attention",
      "the trace records other sizes than the config gives",
      "the measured time is far from the predicted one, so the batch, the type or the model may be another",
  }};
  return kTexts[doubt];
}

std::string launches_text(std::int64_t calls) {
  return fmt::format("{} {}", with_commas(calls), calls == 1 ? "launch" : "launches");
}

std::string limiter_text(Limiter limiter, const Hardware& hardware) {
  if (limiter == Limiter::matrix) return unit_text(Metric::matrix, hardware);
  if (limiter == Limiter::shared_memory) return fmt::format("{} bandwidth", hardware.shared());
  if (limiter == Limiter::waves) return fmt::format("idle {}s", hardware.sm());
  constexpr EnumArray<Limiter, std::string_view> kTexts{{"", "", "L2 bandwidth", "DRAM bandwidth",
                                                         "the latency of its loads", "spills", "",
                                                         "its launch", "the interconnect"}};
  return std::string(kTexts[limiter]);
}

std::string unit_text(Metric metric, const Hardware& hardware) {
  switch (metric) {
    case Metric::dram:
      return "DRAM";
    case Metric::l2:
      return "L2";
    case Metric::l1:
      return "L1";
    case Metric::shared:
    case Metric::stall_shared:
      return std::string(hardware.shared());
    case Metric::matrix:
      return hardware.is_nvidia() ? "the tensor cores" : "the matrix units";
    case Metric::fp32:
      return hardware.is_amd() ? "the vector ALU" : "the fp32 pipe";
    case Metric::fp64:
      return "the fp64 pipe";
    case Metric::fp16:
      return "the fp16 pipe";
    case Metric::integer:
      return "the integer and logic pipe";
    case Metric::special:
      return "the special-function pipe";
    case Metric::load_store:
      return "the load/store pipe";
    case Metric::scalar:
      return hardware.is_amd() ? "the scalar ALU" : "the uniform pipe";
    case Metric::issue:
      return "instruction issue";
    case Metric::stall_memory:
      return "global memory";
    case Metric::stall_barrier:
      return "barriers";
    case Metric::stall_pipe:
      return "a busy math pipe";
    case Metric::stall_operands:
      return "the results of earlier instructions";
    default:
      return std::string(name_of(metric));
  }
}

std::string cap_text(OccupancyCap cap, const Hardware& hardware) {
  if (cap == OccupancyCap::registers) return "registers";
  if (cap == OccupancyCap::shared_memory) return std::string(hardware.shared());
  return fmt::format("the {}'s {} slots", hardware.sm(),
                     cap == OccupancyCap::blocks ? hardware.block() : hardware.warp());
}

std::string limiter_text(const Findings& findings, const Hardware& hardware) {
  switch (findings.limiter) {
    case KernelLimiter::unknown:
      return findings.signals.in_conflict ? "evidence in conflict" : "too little evidence";
    case KernelLimiter::balanced:
      return "compute and memory alike";
    case KernelLimiter::dram:
      return "DRAM bandwidth";
    case KernelLimiter::l2:
      return "L2 bandwidth";
    case KernelLimiter::l1:
      return hardware.is_amd() ? "L1 bandwidth" : "L1 and shared memory";
    case KernelLimiter::shared_memory:
      return fmt::format("{} bandwidth", hardware.shared());
    case KernelLimiter::bank_conflicts:
      return fmt::format("bank conflicts in {}", hardware.shared());
    case KernelLimiter::interconnect:
      return "the interconnect";
    case KernelLimiter::memory_system:
      return "the memory system";
    case KernelLimiter::matrix:
    case KernelLimiter::pipe:
      return findings.busiest_pipe ? unit_text(*findings.busiest_pipe, hardware) : "a compute pipe";
    case KernelLimiter::small_grid:
      return "a small grid";
    case KernelLimiter::tail_wave:
      return "a tail wave";
    case KernelLimiter::occupancy:
      return findings.occupancy_cap ? "occupancy, capped by " + cap_text(*findings.occupancy_cap, hardware)
                                    : "low occupancy";
    case KernelLimiter::short_kernel:
      return "too little work a launch";
    case KernelLimiter::stalls:
      if (findings.signals.from_roofline && !findings.main_stall) return "what only counters would show";
      return findings.main_stall ? "stalls on " + unit_text(*findings.main_stall, hardware)
                                 : "stalls inside the kernel";
    case KernelLimiter::launch:
      break;
  }
  return "launch overhead";
}

std::string_view verdict_text(Bottleneck verdict) {
  constexpr EnumArray<Bottleneck, std::string_view> kTexts{
      {"of unknown cause", "memory-bound", "compute-bound", "latency-bound", "mixed"}};
  return kTexts[verdict];
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

}  // namespace rooftile
