#include "core/matching/config_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "core/base/text.hpp"
#include "core/matching/pairing.hpp"

namespace rooftile {
namespace {

// Engines fuse or part a GEMM or two of a layer. Beyond this ratio the model is another.
constexpr double kMostGemmRatio = 1.5;
constexpr std::int64_t kMostInferredGpus = 64;

// Of one pass.
struct PassCounts {
  std::int64_t layers = 0;
  std::int64_t gemms = 0;
  std::int64_t expert_layers = 0;
  std::int64_t routed_layers = 0;  // With experts, or with kernels that choose them.
  std::int64_t collectives = 0;
  std::int64_t unnamed = 0;  // Kernels of no known job, which may be GEMMs.

  // From one layer's attention to the next.
  void add_segment(std::span<const KernelJob> jobs) {
    const auto count = [&](KernelJob job) { return std::ranges::count(jobs, job); };
    gemms += count(KernelJob::gemm);
    collectives += count(KernelJob::communication);
    unnamed += count(KernelJob::other);
    expert_layers += count(KernelJob::expert_gemm) > 0 ? 1 : 0;
    routed_layers += count(KernelJob::expert_gemm) + count(KernelJob::routing) > 0 ? 1 : 0;
  }
};

PassCounts counts_of(const PassSlots& slots) {
  PassCounts counts{.layers = std::ssize(slots.layers)};
  for (std::size_t i = 0; i <= slots.layers.size(); ++i) {
    std::vector<KernelJob> jobs;
    for (const std::size_t slot : slots.segment(i)) jobs.push_back(slots.distinct[slot].job);
    counts.add_segment(jobs);
  }
  return counts;
}

auto mismatch_error(std::string_view config_has, std::string_view trace_has, std::string_view or_else = "") {
  return fail(
      ErrorCode::bad_input, "files",
      fmt::format("The config does not fit the trace: it gives {}, and a step of the trace has {}. Give "
                  "the config of the model that was traced{}.",
                  config_has, trace_has, or_else));
}

class ConfigChecker {
 public:
  ConfigChecker(const TracedPass& pass, Phase phase, std::span<const TracedLaunch> launches,
                std::span<const RunKernel> kernels)
      : phase_(phase), traced_{.layers = std::ssize(pass.layers)} {
    std::vector<KernelJob> jobs;
    for (std::size_t at = pass.first; at < pass.end; ++at) {
      if (std::ranges::binary_search(pass.layers, at)) traced_.add_segment(std::exchange(jobs, {}));
      const RunKernel& kernel = kernels[launches[at].record];
      jobs.push_back(kernel.type.job);
      if (kernel.gemm) recorded_.push_back(*kernel.gemm);
    }
    traced_.add_segment(jobs);
  }

  [[nodiscard]] Result<CheckedModel> check(ServedModel served, const GpuCounts& gpus) const {
    CheckedModel checked{.served = as_fused(std::move(served))};
    if (!gpus.given && 2 * traced_.collectives >= traced_.layers) find_gpus(checked, gpus.traced);
    const auto slots = slots_of(checked.served);
    if (!slots) return fail(slots.error());
    if (auto fits = check_counts(counts_of(*slots), checked.served.pass); !fits) return fail(fits.error());
    // The head is the only GEMM with a shape in many traces, and engines pad it in their own ways.
    const auto unmatched = gemms_not_in(*slots);
    if (checked.knows_gpus && unmatched.size() > 1 && 2 * unmatched.size() > recorded_.size()) {
      return mismatch_error(
          fmt::format("no GEMM with n {} and k {}", unmatched.front().n, unmatched.front().k),
          fmt::format("{} of such other sizes", count_of(std::ssize(unmatched), "GEMM")), ", and its --tp");
    }
    return checked;
  }

  [[nodiscard]] std::string why_not_whole(const ServedModel& served, const GpuCounts& gpus,
                                          bool is_sampled) const {
    const auto slots = slots_of(served);
    if (!slots) return {};
    const PassCounts wanted = counts_of(*slots);
    const bool experts_differ = wanted.expert_layers == 0
                                    ? traced_.expert_layers > 0
                                    : wanted.expert_layers == wanted.layers && traced_.routed_layers == 0;
    // However the GPUs share a layer, its first GEMM and the head sum over the hidden size.
    const auto has_own_k = [&](const GemmCall& gemm) {
      return std::ranges::any_of(slots->distinct,
                                 [&](const Slot& slot) { return slot.problem && slot.problem->k == gemm.k; });
    };
    const bool sizes_differ = !recorded_.empty() && std::ranges::none_of(recorded_, has_own_k);
    if (wanted.layers == traced_.layers || experts_differ || sizes_differ) return {};
    const std::string counts = fmt::format("it gives {} with attention, and a step of the trace has {}",
                                           count_of(wanted.layers, "layer"), with_commas(traced_.layers));
    // Only the last stage samples, and it has other ranks beside it.
    if (traced_.layers < wanted.layers &&
        (!is_sampled || gpus.traced > gpus.given.value_or(1) || traced_.collectives > 0))
      return counts + ". That may be one pipeline stage, a step that was cut off, or another model";
    if (traced_.layers >= 2 * wanted.layers && !is_sampled)
      return counts +
             ". That may be several steps, with no annotation or sampling kernel between them, or another "
             "model";
    return {};
  }

 private:
  [[nodiscard]] Result<PassSlots> slots_of(const ServedModel& served) const {
    return list_slots(served, {.phase = phase_}, nullptr);
  }

  [[nodiscard]] std::vector<GemmCall> gemms_not_in(const PassSlots& slots) const {
    std::vector<GemmCall> unmatched = recorded_;
    std::erase_if(unmatched, [&](const GemmCall& gemm) {
      return std::ranges::any_of(slots.distinct, [&](const Slot& slot) {
        return slot.problem && has_sizes_of(gemm, *slot.problem);
      });
    });
    return unmatched;
  }

  // With the fusions that come nearest to the trace's count of GEMMs.
  [[nodiscard]] ServedModel as_fused(ServedModel served) const {
    std::vector ways{served};
    if (can_fuse_shared_experts(*served.model)) {
      ways.push_back(served);
      ways.back().pass.fuses_shared_experts = !served.pass.fuses_shared_experts;
    }
    served.pass.fused = false;
    ways.push_back(std::move(served));
    return std::ranges::min(ways, {}, [&](const ServedModel& way) {
      const auto slots = slots_of(way);
      return std::abs((slots ? counts_of(*slots).gemms : 0) - traced_.gemms);
    });
  }

  void find_gpus(CheckedModel& checked, std::int64_t ranks) const {
    ServedModel served = checked.served;
    const auto settle = [&](std::int64_t gpus, std::string_view source) {
      checked.served.pass.tensor_parallel = gpus;
      checked.note =
          fmt::format("Each layer is taken to be shared by {}, going by {}. Give --tp if it is not.",
                      count_of(gpus, "GPU"), source);
    };
    for (std::int64_t gpus = 1; gpus <= kMostInferredGpus; gpus *= 2) {
      served.pass.tensor_parallel = gpus;
      const auto slots = slots_of(served);
      if (slots && 2 * gemms_not_in(*slots).size() < recorded_.size()) {
        settle(gpus, "the shapes that the trace records");
        return;
      }
    }
    if (ranks > 1 && ranks <= kMostInferredGpus) {
      settle(ranks, "the trace's collectives and its count of ranks");
      return;
    }
    checked.knows_gpus = false;
    checked.note = fmt::format(
        "A step has {}, but the trace does not say among how many GPUs, so no size is known. Give --tp.",
        count_of(traced_.collectives, "collective"));
  }

  [[nodiscard]] Result<void> check_counts(const PassCounts& wanted, const ForwardPass& pass) const {
    if (wanted.layers != traced_.layers)
      return mismatch_error(count_of(wanted.layers, "layer") + " with attention",
                            with_commas(traced_.layers));
    if (traced_.expert_layers > wanted.expert_layers || traced_.routed_layers < wanted.expert_layers) {
      return mismatch_error(count_of(wanted.expert_layers, "layer") + " with experts",
                            with_commas(traced_.expert_layers));
    }
    const std::int64_t most = wanted.gemms + (2 * (wanted.expert_layers - traced_.expert_layers));
    if (static_cast<double>(traced_.gemms) > kMostGemmRatio * static_cast<double>(most) ||
        static_cast<double>(wanted.gemms) >
            kMostGemmRatio * static_cast<double>(traced_.gemms + traced_.unnamed))
      return mismatch_error(count_of(wanted.gemms, "GEMM"), with_commas(traced_.gemms));
    if (pass.tensor_parallel > 1 && traced_.collectives == 0 && traced_.unnamed < traced_.layers) {
      return mismatch_error(
          fmt::format("{} on {} GPUs", count_of(wanted.collectives, "collective"), pass.tensor_parallel),
          "none", ", and its --tp");
    }
    return {};
  }

  Phase phase_;
  PassCounts traced_;
  std::vector<GemmCall> recorded_;
};

}  // namespace

std::string why_not_whole_pass(const ServedModel& served, const GpuCounts& gpus, const TracedPass& pass,
                               std::span<const TracedLaunch> launches, std::span<const RunKernel> kernels) {
  return ConfigChecker(pass, Phase::decode, launches, kernels).why_not_whole(served, gpus, pass.is_sampled);
}

Result<CheckedModel> check_model(ServedModel served, const GpuCounts& gpus, const TracedPass& pass,
                                 Phase phase, std::span<const TracedLaunch> launches,
                                 std::span<const RunKernel> kernels) {
  return ConfigChecker(pass, phase, launches, kernels).check(std::move(served), gpus);
}

}  // namespace rooftile
