#include "core/model/scorer.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <new>

#include "core/base/arithmetic.hpp"

namespace rooftile {
namespace {

constexpr float kNever = std::numeric_limits<float>::infinity();

void analyse(std::span<const float> parameters, const ModelInputs& given, std::span<const Work> work,
             Analysis* results) {
  with_widest_vectors([&, work, results]() ROOFTILE_INLINE_LAMBDA {
    const SharedParameters p(parameters);
    const ModelInputs inputs = given;
    // One batch's stages wait on one another's divisions. Taking a stage over all batches lets the processor
    // overlap those waits.
    for (std::size_t i = 0; i < work.size(); ++i) {
      Analysis& a = results[i];
      a.dram = dram_traffic(p, inputs, work[i].dram);
      a.alone = throughput_cycles(p, inputs.machine, work[i]);
    }
    for (std::size_t i = 0; i < work.size(); ++i) {
      Analysis& a = results[i];
      a.step = step_cycles(p, inputs, work[i], a.alone, a.dram);
    }
    for (std::size_t i = 0; i < work.size(); ++i) {
      Analysis& a = results[i];
      a.outside_loop = prologue_epilogue_cycles(p, inputs.machine, work[i], a.alone);
      a.demand = sum_waves(p, inputs.machine, work[i], a);
    }
    for (std::size_t i = 0; i < work.size(); ++i)
      results[i].physical_s = to_seconds(p, inputs.speed, results[i].demand);
  });
}

using ProblemFeatures = std::array<float, kMaxFeatures>;

ProblemFeatures problem_features(const Kernels& kernels) {
  ProblemFeatures features{};
  kernels.problem_features(features);
  return features;
}

// The correction, as it stands for one problem. What it learned from one set of timings alone fades away from
// that set's problems, and leaves what it learned from all.
ProblemContext context_for(const FittedParameters& fitted, const Kernels& kernels) {
  const Correction& correction = *fitted.correction;
  const ProblemFeatures features = problem_features(kernels);
  ProblemContext context = prepare_context(correction, features);
  context.strength = fitted.correction_strength;
  float distance = 0;
  if (const TimedGpu* own = fitted.own_timings(); own != nullptr && !own->timed.low.empty()) {
    for (std::size_t i = 0; i < correction.problem_inputs; ++i)
      distance += own->timed.outside(i, features[i])[0];
    context.dram_strength = evicted_share(SharedParameters(fitted.values), kernels.inputs(), own->copies)[0];
  }
  const float own_share = fade(distance);
  for (std::size_t o = 0; o < fitted.broad_condition.size(); ++o)
    context.sums[o] += fitted.broad_condition[o];
  for (std::size_t o = 0; o < fitted.own_condition.size(); ++o)
    context.sums[o] += own_share * fitted.own_condition[o];
  return context;
}

// What a Scoring is for. `features` leaves the correction out, but can give its inputs.
enum class Use : std::uint8_t { times, physics, features };

struct LeastTime {
  float share;  // Of the physical estimate.
  float fixed_s;

  [[nodiscard]] float of(float physical_s) const { return (share * physical_s) + fixed_s; }
};

// A problem's kernels with their physical estimates, ready to be corrected batch by batch.
class Scoring {
 public:
  struct Finished {
    Lanes seconds;
    Lanes spread_output;
    Lanes doubt;
  };

  Scoring(const FittedParameters& fitted, const Kernels& kernels, Use use = Use::times)
      : Scoring(fitted, kernels, use, kernels.inputs()) {}

  // NOLINTBEGIN(*-avoid-c-arrays): a vector would clear them first.
  Scoring(const FittedParameters& fitted, const Kernels& kernels, Use use, const ModelInputs& inputs)
      : kernels_(&kernels),
        correction_(use == Use::times && fitted.correction_strength > 0 ? fitted.correction : nullptr),
        fast_kinds_(use == Use::times && inputs.regime < fitted.fast_kinds.size()
                        ? &fitted.fast_kinds[inputs.regime]
                        : nullptr),
        parameters_(fitted.values),
        kernel_inputs_(kSharedFeatures + fitted.model->operation->kernel_features.size()),
        batches_(ceil_div(kernels.count(), kLanes)),
        storage_(std::make_unique_for_overwrite<Lanes[]>(batches_ * (sizeof(Work) + sizeof(Analysis)) /
                                                         sizeof(Lanes))),
        work_(new(storage_.get()) Work[batches_]),
        analyses_(new(work_ + batches_) Analysis[batches_]) {
    kernels.describe(fitted.values, {work_, batches_});
    analyse(fitted.values, inputs, {work_, batches_}, analyses_);
    if (correction_ != nullptr) context_ = context_for(fitted, kernels);
    if (inputs.copies == 0 || (correction_ == nullptr && use != Use::features)) return;
    ModelInputs cold = inputs;
    cold.copies = 0;
    cold_.resize(batches_);
    analyse(fitted.values, cold, {work_, batches_}, cold_.data());
  }

  [[nodiscard]] std::size_t batches() const { return batches_; }
  [[nodiscard]] const Work& work(std::size_t batch) const { return work_[batch]; }
  [[nodiscard]] const Analysis& analysis(std::size_t batch) const { return analyses_[batch]; }

  // The kernel's inputs of the correction. The rest of the array is not set.
  [[nodiscard]] std::array<Lanes, kMaxFeatures> features(std::size_t batch) const {
    std::array<Lanes, kMaxFeatures> values;
    kernels_->kernel_features(batch, std::span(values).subspan(kSharedFeatures));
    const Analysis& cold = cold_.empty() ? analyses_[batch] : cold_[batch];
    with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
      copy_values(shared_features(work_[batch], cold), std::span<Lanes>(values));
    });
    return values;
  }

  [[nodiscard]] std::size_t kernel_inputs() const { return kernel_inputs_; }

  [[nodiscard]] Finished finish(std::size_t batch, const Lanes& doubt) const {
    const Analysis& analysis = analyses_[batch];
    Finished finished{.seconds = analysis.physical_s, .doubt = doubt};
    if (correction_ != nullptr) {
      const auto inputs = features(batch);
      const Speed& speed = kernels_->inputs().speed;
      with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
        const Corrected corrected = correct(*correction_, context_, {inputs.data(), kernel_inputs_});
        finished.seconds = to_seconds(parameters_, speed, analysis.demand, corrected.multipliers);
        finished.spread_output = corrected.spread_output;
      });
    }
    finished.seconds = finished.seconds * (1 + doubt);
    return finished;
  }

  [[nodiscard]] Finished finish(std::size_t batch) const { return finish(batch, doubt(batch)); }

  [[nodiscard]] Lanes doubt(std::size_t batch) const {
    Lanes fraction = 0;
    if (fast_kinds_ == nullptr) return fraction;
    std::array<Lanes, kMaxKindAxes> kind;
    kernels_->kind(batch, kind);
    with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA { fraction = doubt_about(*fast_kinds_, kind); });
    return fraction;
  }

  // No correction brings a time below this. It scales all but the launch, and fades away from its timings.
  [[nodiscard]] LeastTime least_time() const {
    constexpr float kRoundingMargin = 0.9999F;
    if (correction_ == nullptr) return {.share = 1, .fixed_s = 0};
    const float skew =
        context_.strength * fade(context_.distance) * (correction_->bound - 1) / (correction_->bound + 1);
    const float least = (1 - skew) / (1 + skew);
    return {.share = kRoundingMargin * least,
            .fixed_s = kRoundingMargin * (1 - least) * launch_seconds(parameters_)};
  }

  void finish_all(std::vector<float>& seconds) const {
    seconds.resize(batches_ * kLanes);
    for (std::size_t batch = 0; batch < batches_; ++batch) {
      const Lanes times = finish(batch).seconds;
      for (std::size_t lane = 0; lane < kLanes; ++lane) seconds[(batch * kLanes) + lane] = times[lane];
    }
    seconds.resize(kernels_->count());
  }

 private:
  const Kernels* kernels_;
  const Correction* correction_;
  const Box* fast_kinds_;
  SharedParameters parameters_;
  std::size_t kernel_inputs_;
  std::size_t batches_;
  // One allocation for both arrays. Freeing two this large makes glibc trim its heap, and the page faults of
  // the next call then cost more than the model does.
  std::unique_ptr<Lanes[]> storage_;
  Work* work_;
  Analysis* analyses_;
  // NOLINTEND(*-avoid-c-arrays)
  std::vector<Analysis> cold_;  // The features are those of cold operands. Empty if they are cold anyway.
  ProblemContext context_;
};

// The kernels that are still in a contest, and the time that another must meet to join them.
class Leaders {
 public:
  Leaders(const Contest& contest, std::size_t count) : top_(contest.top), cut_off_(contest.slowest_s) {
    contenders_.reserve(std::min(count, (4 * top_) + kLanes));
    best_.reserve(std::min(count, top_));
  }

  [[nodiscard]] float cut_off() const { return cut_off_; }

  void enter(const Contender& contender) {
    if (contender.seconds > cut_off_) return;
    contenders_.push_back(contender);
    if (best_.size() == top_) {
      std::ranges::pop_heap(best_);
      best_.pop_back();
    }
    best_.push_back(contender.seconds);
    std::ranges::push_heap(best_);
    if (best_.size() == top_) cut_off_ = best_.front();
  }

  [[nodiscard]] std::vector<Contender> finalists() && {
    std::erase_if(contenders_, [&](const Contender& contender) { return contender.seconds > cut_off_; });
    return std::move(contenders_);
  }

 private:
  std::size_t top_;
  float cut_off_;
  std::vector<Contender> contenders_;
  std::vector<float> best_;  // A heap of the `top` least times so far.
};

bool has_lane(unsigned lanes, std::size_t lane) { return ((lanes >> lane) & 1U) != 0; }

float least_of(const Lanes& values, unsigned lanes) {
  float least = kNever;
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    least = std::min(least, has_lane(lanes, lane) ? values[lane] : kNever);
  return least;
}

}  // namespace

std::vector<std::vector<Lanes>> correction_inputs(const FittedParameters& fitted, const Kernels& kernels,
                                                  std::size_t problem_inputs) {
  const Scoring scoring(fitted, kernels, Use::features);
  const ProblemFeatures shared = problem_features(kernels);
  std::vector<std::vector<Lanes>> batches(scoring.batches());
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    std::copy_n(shared.begin(), problem_inputs, std::back_inserter(batches[batch]));
    std::copy_n(scoring.features(batch).begin(), scoring.kernel_inputs(), std::back_inserter(batches[batch]));
  }
  return batches;
}

void time_all(const FittedParameters& fitted, const Kernels& kernels, std::vector<float>& seconds) {
  Scoring(fitted, kernels).finish_all(seconds);
}

void time_all(const FittedParameters& fitted, const Launches& launches, std::vector<float>& seconds) {
  time_all(fitted, *launches.front(), seconds);
  std::vector<float> more;
  for (const auto& launch : std::span(launches).subspan(1)) {
    time_all(fitted, *launch, more);
    std::ranges::transform(seconds, more, seconds.begin(), std::plus{});
  }
}

std::vector<Contender> find_contenders(const FittedParameters& fitted, const Kernels& kernels,
                                       const Contest& contest) {
  const Scoring scoring(fitted, kernels);
  const LeastTime least = scoring.least_time();
  const std::size_t count = kernels.count();
  const auto entrants_of = [&](std::size_t batch) -> Entrants {
    if (!contest.entrants.empty()) return contest.entrants[batch];
    return {.lanes = static_cast<std::uint8_t>((1U << std::min(kLanes, count - (batch * kLanes))) - 1)};
  };

  // Batches, each with those that repeat it, in order of the best that they could do. So the cut-off tightens
  // early.
  std::vector<Contender> lower_bounds;
  lower_bounds.reserve(scoring.batches());
  for (std::size_t batch = 0; batch < scoring.batches(); ++batch) {
    const Entrants entrants = entrants_of(batch);
    if (!entrants.repeats)
      lower_bounds.push_back({.seconds = kNever, .index = static_cast<std::uint32_t>(batch)});
    float& bound = lower_bounds.back().seconds;
    bound = std::min(bound, least.of(least_of(scoring.analysis(batch).physical_s, entrants.lanes)));
  }
  std::ranges::make_heap(lower_bounds, std::greater{}, &Contender::seconds);

  Leaders leaders(contest, count);
  while (!lower_bounds.empty() && lower_bounds.front().seconds <= leaders.cut_off()) {
    std::size_t batch = lower_bounds.front().index;
    std::ranges::pop_heap(lower_bounds, std::greater{}, &Contender::seconds);
    lower_bounds.pop_back();
    std::array<Contender, kLanes> best;
    unsigned timed = 0;
    do {
      const unsigned lanes = entrants_of(batch).lanes;
      const Lanes doubt = scoring.doubt(batch);
      if (least.of(least_of(scoring.analysis(batch).physical_s * (1 + doubt), lanes)) > leaders.cut_off())
        continue;
      const Lanes times = scoring.finish(batch, doubt).seconds;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        if (has_lane(lanes, lane) && (!has_lane(timed, lane) || times[lane] < best[lane].seconds))
          best[lane] = {.seconds = times[lane], .index = static_cast<std::uint32_t>((batch * kLanes) + lane)};
      }
      timed |= lanes;
    } while (++batch < scoring.batches() && entrants_of(batch).repeats);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (has_lane(timed, lane)) leaders.enter(best[lane]);
    }
  }
  return std::move(leaders).finalists();
}

std::size_t library_choice(const FittedParameters& fitted, const Kernels& kernels) {
  constexpr float kUsualSecondsPerCycle = 1 / 1.75e9F;
  constexpr float kUsualDramBytesPerCycle = 12;  // For one SM.
  const TimedGpu* timed = fitted.similarity != GpuSimilarity::foreign ? fitted.timed_gpu : nullptr;
  const float bytes_per_cycle =
      timed != nullptr ? static_cast<float>(timed->dram_bytes_per_s / timed->clock_hz / timed->sms)
                       : kUsualDramBytesPerCycle;
  ModelInputs usual = kernels.inputs();
  usual.copies = 0;
  usual.speed = {.seconds_per_cycle = kUsualSecondsPerCycle,
                 .seconds_per_dram_byte = kUsualSecondsPerCycle / usual.machine.sms / bytes_per_cycle};
  std::vector<float> seconds;
  Scoring(fitted, kernels, Use::physics, usual).finish_all(seconds);
  return static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin());
}

std::vector<BatchDetails> time_in_detail(const FittedParameters& fitted, const Kernels& kernels) {
  const Scoring scoring(fitted, kernels);
  std::vector<BatchDetails> details;
  details.reserve(scoring.batches());
  for (std::size_t batch = 0; batch < scoring.batches(); ++batch) {
    const Scoring::Finished finished = scoring.finish(batch);
    details.push_back({.work = scoring.work(batch),
                       .analysis = scoring.analysis(batch),
                       .seconds = finished.seconds,
                       .spread = bounded(finished.spread_output, kSpreadBound, 1),
                       .doubt = finished.doubt});
  }
  return details;
}

}  // namespace rooftile
