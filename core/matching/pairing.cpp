// The products and attention go first, each kind in its own order, since another stream may run between them.
// The small kernels then take the slots between their neighbours'.
#include "core/matching/pairing.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace rooftile {
namespace {

constexpr double kMostPadding = 1.1;

// A mismatch is the logarithm of a ratio of times. Recorded sizes that differ count for more than any.
constexpr double kWorstMismatch = 4;
constexpr double kOtherSizes = 10;
// Two launches change places only if that takes off this much.
constexpr double kClearlyBetter = 2;

// A launch that has the GPU to itself for less of its time ran beside the one before it.
constexpr double kLeastAlone = 0.7;

using Places = std::vector<std::size_t>;

// Slots do not tell the kinds of norm apart, and none is the driver's own.
KernelJob slot_job(const RunKernel& kernel) {
  const KernelJob job = kernel.type.job;
  if (job == KernelJob::layer_norm) return KernelJob::rms_norm;
  return job == KernelJob::runtime ? KernelJob::elementwise : job;
}

class LaunchPairer {
 public:
  LaunchPairer(std::span<const TracedLaunch> launches, std::span<const RunKernel> kernels,
               const PassSlots& slots, std::span<const std::size_t> segment)
      : launches_(launches),
        kernels_(kernels),
        slots_(&slots),
        segment_(segment),
        pairings_(launches.size()),
        places_(launches.size()),
        is_taken_(segment.size()) {}

  std::vector<Pairing> pair() && {
    pair_attention();
    pair_gemms(pair_experts());
    std::size_t first = 0;
    std::size_t first_slot = 0;
    for (std::size_t at = 0; at <= launches_.size(); ++at) {
      if (at < launches_.size() && !places_[at]) continue;
      const std::size_t place = at < launches_.size() ? *places_[at] : segment_.size();
      pair_small(first, at, std::min(first_slot, place), place);
      first = at + 1;
      first_slot = place;
    }
    pair_helpers();
    return std::move(pairings_);
  }

 private:
  [[nodiscard]] const RunKernel& kernel(std::size_t at) const { return kernels_[launches_[at].record]; }
  [[nodiscard]] const Slot& slot(std::size_t place) const { return slots_->distinct[segment_[place]]; }

  [[nodiscard]] Places launches_of(KernelJob job, std::optional<KernelJob> also = {}) const {
    Places found;
    for (std::size_t at = 0; at < launches_.size(); ++at) {
      if (kernel(at).type.job == job || kernel(at).type.job == also) found.push_back(at);
    }
    return found;
  }

  [[nodiscard]] Places slots_of(KernelJob job, std::optional<KernelJob> also = {}) const {
    Places found;
    for (std::size_t place = 0; place < segment_.size(); ++place) {
      if (slot(place).job == job || slot(place).job == also) found.push_back(place);
    }
    return found;
  }

  void take(std::size_t at, std::size_t place, MatchDoubt doubt = MatchDoubt::none) {
    pairings_[at] = {.slot = segment_[place], .doubt = doubt};
    places_[at] = place;
    is_taken_[place] = true;
  }

  // Nothing tells how they divide the work, so each gets its share of their time.
  void share(const Places& sharers, std::size_t place) {
    double seconds = 0;
    for (const std::size_t at : sharers) seconds += launches_[at].seconds;
    for (const std::size_t at : sharers) {
      take(at, place, sharers.size() > 1 ? MatchDoubt::shared : MatchDoubt::none);
      if (seconds > 0) pairings_[at].part = launches_[at].seconds / seconds;
    }
  }

  void pair_attention() {
    const Places found = launches_of(KernelJob::attention);
    const Places wanted = slots_of(KernelJob::attention);
    if (wanted.empty()) return;
    if (found.size() != wanted.size()) {
      share(found, wanted.back());
      return;
    }
    for (std::size_t i = 0; i < found.size(); ++i) take(found[i], wanted[i]);
  }

  // False if no kernel is named as the experts'.
  bool pair_experts() {
    const Places found = launches_of(KernelJob::expert_gemm);
    const Places wanted = slots_of(KernelJob::expert_gemm);
    if (found.empty() || wanted.empty()) return false;
    if (found.size() % wanted.size() == 0) {
      // An engine runs a long batch in chunks.
      const bool is_chunked = found.size() > wanted.size();
      for (std::size_t i = 0; i < found.size(); ++i) {
        take(found[i], wanted[i % wanted.size()], is_chunked ? MatchDoubt::shared : MatchDoubt::none);
        pairings_[found[i]].part = static_cast<double>(wanted.size()) / static_cast<double>(found.size());
      }
    } else if (found.size() > wanted.size()) {
      align(found, wanted);
    } else {
      share(found, wanted.back());
      for (const std::size_t at : found) pairings_[at].slot = slot(wanted.back()).both;
    }
    return true;
  }

  [[nodiscard]] double mismatch(std::size_t at, std::size_t place) const {
    const Slot& wanted = slot(place);
    if (kernel(at).gemm && wanted.problem)
      return has_sizes_of(*kernel(at).gemm, *wanted.problem) ? 0 : kOtherSizes;
    const double unnamed = kernel(at).type.multiplies() ? 0 : kClearlyBetter;
    if (!wanted.predicted || launches_[at].seconds <= 0) return unnamed;
    return unnamed +
           std::min(std::abs(std::log(launches_[at].seconds / wanted.predicted->seconds)), kWorstMismatch);
  }

  // The pairs in order that fit best, where the counts differ.
  void align(const Places& found, const Places& wanted) {
    const std::size_t width = wanted.size() + 1;
    std::vector<double> best((found.size() + 1) * width);
    const auto gain = [&](std::size_t i, std::size_t j) {
      return best[((i + 1) * width) + j + 1] + kWorstMismatch + 1 - mismatch(found[i], wanted[j]);
    };
    for (std::size_t i = found.size(); i-- > 0;) {
      for (std::size_t j = wanted.size(); j-- > 0;)
        best[(i * width) + j] =
            std::max({gain(i, j), best[((i + 1) * width) + j], best[(i * width) + j + 1]});
    }
    for (std::size_t i = 0, j = 0; i < found.size() && j < wanted.size();) {
      const double here = best[(i * width) + j];
      if (gain(i, j) >= here) {
        take(found[i], wanted[j], kernel(found[i]).gemm ? MatchDoubt::none : MatchDoubt::count);
        ++i;
        ++j;
      } else {
        ++(best[((i + 1) * width) + j] >= here ? i : j);
      }
    }
  }

  void pair_gemms(bool has_experts) {
    const Places found = launches_of(KernelJob::gemm);
    Places wanted = slots_of(KernelJob::gemm, has_experts ? KernelJob::gemm : KernelJob::expert_gemm);
    // A pass that fills only the cache has no head, and a trace may end before it.
    if (found.size() + 1 == wanted.size() && segment_.back() == slots_->order.back()) wanted.pop_back();
    if (found.size() != wanted.size()) {
      align(found.size() < wanted.size() ? launches_of(KernelJob::gemm, KernelJob::other) : found, wanted);
      return;
    }
    for (std::size_t i = 0; i < found.size(); ++i) take(found[i], wanted[i]);
    if (slots_of(KernelJob::expert_gemm).empty()) return;
    for (std::size_t i = 0; i + 2 < found.size(); ++i) {
      if (slot(wanted[i]).match.operation == "router" &&
          slot(wanted[i + 2]).match.operation.starts_with("shared_"))
        order_shared_experts(std::span(found).subspan(i, 3), std::span(wanted).subspan(i, 3));
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (std::size_t j = i + 1; j < found.size(); ++j) swap_if_better(found[i], found[j]);
    }
  }

  // They run after the router, as `wanted` has them, or before it, or beside it on another stream. Their
  // activation tells the first two apart.
  void order_shared_experts(std::span<const std::size_t> found, std::span<const std::size_t> wanted) {
    const auto activates = [&](std::size_t gap) {
      for (std::size_t at = found[gap]; at < found[gap + 1]; ++at) {
        if (slot_job(kernel(at)) == KernelJob::activation) return true;
      }
      return false;
    };
    const std::size_t turn = activates(0) && !activates(1) ? 1 : 0;
    const bool overlap = launches_[found[1]].busy_s < launches_[found[1]].seconds * kLeastAlone;
    for (std::size_t i = 0; i < found.size(); ++i)
      take(found[i], wanted[(i + turn) % wanted.size()],
           overlap && !kernel(found[i]).gemm ? MatchDoubt::order : MatchDoubt::none);
  }

  void swap_if_better(std::size_t one, std::size_t other) {
    const std::size_t first = *places_[one];
    const std::size_t second = *places_[other];
    if (mismatch(one, second) + mismatch(other, first) + kClearlyBetter >
        mismatch(one, first) + mismatch(other, second))
      return;
    take(one, second, kernel(one).gemm ? MatchDoubt::none : MatchDoubt::order);
    take(other, first, kernel(other).gemm ? MatchDoubt::none : MatchDoubt::order);
  }

  // The launches from `first` to `end`, and the slots likewise.
  void pair_small(std::size_t first, std::size_t end, std::size_t first_slot, std::size_t end_slot) {
    Places open;
    for (std::size_t place = first_slot; place < end_slot; ++place) {
      if (!is_taken_[place] && !KernelClass{.job = slot(place).job}.multiplies()) open.push_back(place);
    }
    std::optional<std::size_t> longest;  // Of those whose names do not say what they are for.
    for (std::size_t at = first; at < end; ++at) {
      const KernelJob job = slot_job(kernel(at));
      if (job == KernelJob::elementwise || job == KernelJob::reduction || job == KernelJob::other ||
          job == KernelJob::sampling) {
        if (!longest || launches_[at].seconds > launches_[*longest].seconds) longest = at;
        continue;
      }
      const auto own = std::ranges::find(open, job, [&](std::size_t place) { return slot(place).job; });
      if (own == open.end()) continue;
      take(at, *own);
      open.erase(own);
    }
    // These are often fused into a neighbour, and have names of their own when they are not.
    std::erase_if(open, [&](std::size_t place) {
      const KernelJob job = slot(place).job;
      return job == KernelJob::quantisation || job == KernelJob::copy || job == KernelJob::kv_cache ||
             job == KernelJob::communication;
    });
    if (!longest || open.size() != 1) return;
    const bool is_sampler =
        slot_job(kernel(*longest)) == KernelJob::sampling && slot(open.front()).job == KernelJob::sampling;
    take(*longest, open.front(), is_sampler ? MatchDoubt::none : MatchDoubt::place);
  }

  void pair_helpers() {
    const Places attention = slots_of(KernelJob::attention);
    const Places experts = slots_of(KernelJob::expert_gemm);
    std::optional<std::size_t> last_gemm;
    for (std::size_t at = 0; at < launches_.size(); ++at) {
      const KernelJob job = kernel(at).type.job;
      Pairing& pairing = pairings_[at];
      if (job == KernelJob::gemm) last_gemm = pairing.slot;
      if (pairing.slot) continue;
      pairing.helps = true;
      if (job == KernelJob::gemm_helper) pairing.slot = last_gemm;
      if (job == KernelJob::attention_helper && !attention.empty()) pairing.slot = segment_[attention.back()];
      if (job == KernelJob::routing && !experts.empty()) pairing.slot = slot(experts.front()).both;
    }
  }

  std::span<const TracedLaunch> launches_;
  std::span<const RunKernel> kernels_;
  const PassSlots* slots_;
  std::span<const std::size_t> segment_;
  std::vector<Pairing> pairings_;
  std::vector<std::optional<std::size_t>> places_;  // For each launch, in the segment.
  std::vector<bool> is_taken_;
};

}  // namespace

bool has_sizes_of(const GemmCall& recorded, const Problem& problem) {
  const auto is_near = [](std::int64_t size, std::int64_t own) {
    return size >= own && static_cast<double>(size) <= kMostPadding * static_cast<double>(own);
  };
  // A library may be called with the weights first.
  return is_near(recorded.k, problem.k) && (is_near(recorded.n, problem.n) || recorded.m == problem.n);
}

std::vector<Pairing> pair_launches(std::span<const TracedLaunch> launches, std::span<const RunKernel> kernels,
                                   const PassSlots& slots, std::span<const std::size_t> segment) {
  return LaunchPairer(launches, kernels, slots, segment).pair();
}

}  // namespace rooftile
