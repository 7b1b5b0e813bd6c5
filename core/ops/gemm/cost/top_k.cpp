#include "core/ops/gemm/cost/top_k.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/arithmetic.hpp"
#include "core/model/scorer.hpp"

namespace rooftile {
namespace {

constexpr float kNoBound = std::numeric_limits<float>::infinity();

constexpr std::size_t kBatchesAtOnce = ProblemScorer::kBestBatches;

// Each round times the kernels whose bounds are within this factor of the least that is left.
constexpr float kRoundRatio = 1.12F;

// With fewer batches than this, a bound saves less than it costs.
constexpr std::size_t kLeastBoundedBatches = 4;

// Not Lanes, since the heap is slow to align.
using Bounds = std::array<float, kLanes>;

float least_of(const Bounds& values) {
  const auto half = [&](std::size_t first) {
    return std::min(std::min(values[first], values[first + 1]),
                    std::min(values[first + 2], values[first + 3]));
  };
  return std::min(half(0), half(kLanes / 2));
}

// With kNoBound in those lanes.
Bounds without_lanes(const Bounds& bounds, unsigned lanes) {
  const Mask mask{(IntVector{1, 2, 4, 8, 16, 32, 64, 128} & static_cast<int>(lanes)) != 0};
  return std::bit_cast<Bounds>(select(mask, kNoBound, std::bit_cast<Lanes>(bounds)));
}

class BoundedSearch {
 public:
  BoundedSearch(const FittedParameters& fitted, const GemmInputs& inputs, const TopKQuery& query)
      : batches_(query.masked),
        top_(query.top),
        inputs_(&inputs),
        scorer_(fitted, GemmKernels(inputs, std::span<const LaunchedBatch>())),
        cut_off_(query.slowest_s) {
    best_.reserve(std::min((2 * top_) + (4 * kLanes), batches_.size() * kLanes));
  }

  std::vector<TimedLane> run() && {
    const bool wants_most = 2 * top_ >= batches_.size() * kLanes;
    if (wants_most || batches_.size() < kLeastBoundedBatches) {
      time_everything();
    } else {
      float least = find_bounds();
      while (least <= cut_off_ && least < kNoBound) {
        time_up_to(std::min(least * kRoundRatio, cut_off_));
        least = std::ranges::min(least_bounds_);
      }
    }
    std::erase_if(best_, [&](const TimedLane& lane) { return lane.seconds > cut_off_; });
    return std::move(best_);
  }

 private:
  // Calls `take` with each batch's position, and what `measure` gives for it.
  template <class Take>
  void measure_each(decltype(&ProblemScorer::time) measure, Take take) {
    std::array<LaunchedBatch, kBatchesAtOnce> batches;
    std::array<Lanes, kBatchesAtOnce> values;
    for (std::size_t first = 0; first < batches_.size(); first += kBatchesAtOnce) {
      const std::size_t count = std::min(kBatchesAtOnce, batches_.size() - first);
      std::ranges::copy(batches_.subspan(first, count), batches.begin());
      (scorer_.*measure)(GemmKernels(*inputs_, {batches.data(), count}), values);
      for (std::size_t i = 0; i < count; ++i) take(first + i, values[i]);
    }
  }

  void time_everything() {
    measure_each(&ProblemScorer::time, [&](std::size_t batch, const Lanes& times) {
      for (unsigned left = batches_[batch].lanes; left != 0; left &= left - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(left));
        record({.seconds = times[lane], .index = static_cast<std::uint32_t>((batch * kLanes) + lane)});
      }
    });
    tighten();
  }

  // Returns the least.
  float find_bounds() {
    bounds_.resize(batches_.size());
    least_bounds_.resize(batches_.size());
    float least = kNoBound;
    measure_each(&ProblemScorer::bound, [&](std::size_t batch, const Lanes& bounds) {
      bounds_[batch] = without_lanes(std::bit_cast<Bounds>(bounds), 0xffU ^ batches_[batch].lanes);
      least_bounds_[batch] = least_of(bounds_[batch]);
      least = std::min(least, least_bounds_[batch]);
    });
    return least;
  }

  // Gathers the kernels with bounds up to `most_s` into full batches, and times them.
  void time_up_to(float most_s) {
    for (std::size_t batch = 0; batch < bounds_.size(); ++batch) {
      if (least_bounds_[batch] > most_s) continue;
      unsigned due = 0;
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        due |= static_cast<unsigned>(bounds_[batch][lane] <= most_s) << lane;
      bounds_[batch] = without_lanes(bounds_[batch], due);
      least_bounds_[batch] = least_of(bounds_[batch]);
      for (due &= batches_[batch].lanes; due != 0; due &= due - 1)
        gather(batch, static_cast<std::size_t>(std::countr_zero(due)));
    }
    time_gathered();
    tighten();
  }

  void gather(std::size_t batch, std::size_t lane) {
    GemmBatch& target = gathered_[gathered_count_ / kLanes];
    // So that lanes which stay unused are safe to compute.
    if (gathered_count_ % kLanes == 0) target = *batches_[batch].kernels;
    batches_[batch].copy_lane(lane, target, gathered_count_ % kLanes);
    gathered_indices_[gathered_count_++] = static_cast<std::uint32_t>((batch * kLanes) + lane);
    if (gathered_count_ == gathered_indices_.size()) time_gathered();
  }

  void time_gathered() {
    if (gathered_count_ == 0) return;
    std::array<LaunchedBatch, kBatchesAtOnce> batches;
    for (std::size_t i = 0; i < batches.size(); ++i) batches[i].kernels = &gathered_[i];
    std::array<Lanes, kBatchesAtOnce> times;
    scorer_.time(GemmKernels(*inputs_, {batches.data(), ceil_div(gathered_count_, kLanes)}), times);
    for (std::size_t i = 0; i < gathered_count_; ++i)
      record({.seconds = times[i / kLanes][i % kLanes], .index = gathered_indices_[i]});
    gathered_count_ = 0;
  }

  void record(const TimedLane& timed) {
    if (timed.seconds > cut_off_) return;
    std::size_t kernel = timed.index;
    while (batches_[kernel / kLanes].repeats) kernel -= kLanes;
    if (places_.empty()) places_.resize(batches_.size() * kLanes);
    std::uint32_t& place = places_[kernel];
    if (place == 0) {
      best_.push_back(timed);
      place = static_cast<std::uint32_t>(best_.size());
    } else if (TimedLane& other = best_[place - 1];
               std::pair(timed.seconds, timed.index) < std::pair(other.seconds, other.index)) {
      other = timed;
    }
  }

  void tighten() {
    if (best_.size() < top_) return;
    scratch_.resize(best_.size());
    std::size_t count = 0;
    for (const TimedLane& lane : best_) {
      scratch_[count] = lane.seconds;
      count += lane.seconds <= cut_off_ ? 1 : 0;
    }
    const auto times = std::span(scratch_).first(count);
    std::ranges::nth_element(times, times.begin() + static_cast<std::ptrdiff_t>(top_ - 1));
    cut_off_ = times[top_ - 1];
  }

  std::span<const MaskedBatch> batches_;
  std::size_t top_;
  const GemmInputs* inputs_;
  ProblemScorer scorer_;

  std::array<GemmBatch, kBatchesAtOnce> gathered_;
  std::array<std::uint32_t, kBatchesAtOnce * kLanes> gathered_indices_;
  std::size_t gathered_count_ = 0;

  std::vector<Bounds> bounds_;  // kNoBound once a kernel is timed.
  std::vector<float> least_bounds_;

  float cut_off_;                      // The time that a kernel must meet to be among the top.
  std::vector<TimedLane> best_;        // Of each kernel that once met it.
  std::vector<std::uint32_t> places_;  // In `best_`, from 1, by the index of a kernel's first order.
  std::vector<float> scratch_;
};

}  // namespace

std::vector<MaskedBatch> masked_batches(const GemmBatches& packed) {
  std::vector<MaskedBatch> masked(packed.batches.size());
  for (std::size_t i = 0; i < masked.size(); ++i) {
    const std::size_t count = std::min(kLanes, packed.count - (i * kLanes));
    masked[i] = {{.kernels = &packed.batches[i]}, static_cast<std::uint8_t>((1U << count) - 1)};
  }
  return masked;
}

std::vector<TimedLane> find_top_k(const FittedParameters& fitted, const GemmInputs& inputs,
                                  const TopKQuery& query) {
  return BoundedSearch(fitted, inputs, query).run();
}

}  // namespace rooftile
