#include "core/model/scorer.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include "core/base/arithmetic.hpp"
#include "core/model/avx512.hpp"

namespace rooftile {
namespace {

void analyse(std::span<const float> parameters, const ModelInputs& given, std::span<const Work> work,
             Analysis* results, const Multipliers& scale = {}) {
  with_most_registers([&, work, results]() ROOFTILE_INLINE_LAMBDA {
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
      results[i].physical_s = to_seconds(p, inputs.speed, results[i].demand, scale);
  });
}

using ProblemFeatures = std::array<float, kMaxFeatures>;

ProblemFeatures problem_features(const Kernels& kernels) {
  ProblemFeatures features{};
  kernels.problem_features(features);
  return features;
}

bool is_corrected(const FittedParameters& fitted) {
  return fitted.correction != nullptr && fitted.correction_strength > 0;
}

// The correction, as it stands for one problem. What it learned from one set of timings alone fades away from
// that set's problems, and leaves what it learned from all.
ProblemContext context_for(const FittedParameters& fitted, const Kernels& kernels) {
  if (!is_corrected(fitted)) return {};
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

// What a Scoring is for. `features` leaves the correction out, but can give its inputs. `bounds` takes it at
// its least.
enum class Use : std::uint8_t { times, bounds, physics, features };

// A problem's kernels with their physical estimates, ready to be corrected batch by batch.
class Scoring {
 public:
  struct Finished {
    Lanes seconds;
    Lanes spread_output;
    Lanes untimed_penalty;
  };

  // `context` is that of `context_for`, and outlives this. Only times and bounds need one.
  // NOLINTBEGIN(*-avoid-c-arrays): a vector would clear them first.
  Scoring(const FittedParameters& fitted, const Kernels& kernels, Use use, const ModelInputs& inputs,
          const ProblemContext* context = nullptr)
      : kernels_(&kernels),
        correction_(use == Use::times && is_corrected(fitted) ? fitted.correction : nullptr),
        context_(context),
        fast_kinds_(context != nullptr && inputs.regime < fitted.fast_kinds.size()
                        ? &fitted.fast_kinds[inputs.regime]
                        : nullptr),
        parameters_(fitted.values),
        kernel_inputs_(kSharedFeatures + fitted.model->operation->kernel_features.size()),
        batches_(ceil_div(kernels.count(), kLanes)),
        storage_(batches_ > ProblemScorer::kBestBatches
                     ? std::make_unique_for_overwrite<Lanes[]>(batches_ * kLanesPerBatch)
                     : nullptr),
        work_(new(storage_ ? storage_.get() : own_storage_.data()) Work[batches_]),
        analyses_(new(work_ + batches_) Analysis[batches_]) {
    kernels.describe(fitted.values, {work_, batches_});
    analyse(fitted.values, inputs, {work_, batches_}, analyses_,
            use == Use::bounds && is_corrected(fitted) ? least_multipliers(*fitted.correction, *context)
                                                       : Multipliers{});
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

  // Calls `take` with each batch and its Finished, in order.
  template <class Take>
  void finish_each(Take take) const {
    std::size_t batch = 0;
#ifdef __x86_64__
    for (; correction_ != nullptr && batch + 2 <= batches_ && has_avx512(); batch += 2) {
      const auto [first, second] = correct_pair(batch);
      take(batch, with_penalty(batch, first));
      take(batch + 1, with_penalty(batch + 1, second));
    }
#endif
    for (; batch < batches_; ++batch)
      take(batch,
           with_penalty(batch, correction_ != nullptr ? correct(batch)
                                                      : Finished{.seconds = analyses_[batch].physical_s}));
  }

  void finish_all(std::span<Lanes> seconds) const {
    finish_each([&](std::size_t batch, const Finished& finished) { seconds[batch] = finished.seconds; });
  }

  void finish_all(std::vector<float>& seconds) const {
    seconds.resize(batches_ * kLanes);
    finish_each([&](std::size_t batch, const Finished& finished) {
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        seconds[(batch * kLanes) + lane] = finished.seconds[lane];
    });
    seconds.resize(kernels_->count());
  }

 private:
  static constexpr std::size_t kLanesPerBatch = (sizeof(Work) + sizeof(Analysis)) / sizeof(Lanes);

  [[nodiscard]] ROOFTILE_INLINE Finished corrected_by(const std::array<Lanes, kHeads>& heads,
                                                      const Lanes& distance, const Speed& speed,
                                                      std::size_t batch) const {
    const Multipliers multipliers =
        multipliers_of(std::span(heads).first<3>(), correction_->bound, context_->strength * fade(distance),
                       context_->dram_strength);
    return {.seconds = to_seconds(parameters_, speed, analyses_[batch].demand, multipliers),
            .spread_output = heads[static_cast<std::size_t>(Head::spread)]};
  }

  [[nodiscard]] Finished correct(std::size_t batch) const {
    auto inputs = features(batch);
    const Speed& speed = kernels_->inputs().speed;
    Finished finished;
    with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
      const std::span<Lanes> used(inputs.data(), kernel_inputs_);
      const Lanes distance = centre_features(*correction_, *context_, used);
      finished = corrected_by(apply_layers<Lanes>(*correction_, *context_, used), distance, speed, batch);
    });
    return finished;
  }

#ifdef __x86_64__
  // This batch and the next.
  [[nodiscard]] std::array<Finished, 2> correct_pair(std::size_t batch) const {
    auto first = features(batch);
    auto second = features(batch + 1);
    const Speed& speed = kernels_->inputs().speed;
    std::array<Finished, 2> finished;
    with_avx512([&]() ROOFTILE_INLINE_LAMBDA {
      const Lanes first_distance = centre_features(*correction_, *context_, {first.data(), kernel_inputs_});
      const Lanes second_distance = centre_features(*correction_, *context_, {second.data(), kernel_inputs_});
      std::array<PairedLanes, kMaxFeatures> inputs;
      for (std::size_t i = 0; i < kernel_inputs_; ++i) inputs[i] = {first[i], second[i]};
      const auto [sm, dram, overhead, spread] =
          apply_layers<PairedLanes>(*correction_, *context_, {inputs.data(), kernel_inputs_});
      finished = {corrected_by({sm.first(), dram.first(), overhead.first(), spread.first()}, first_distance,
                               speed, batch),
                  corrected_by({sm.second(), dram.second(), overhead.second(), spread.second()},
                               second_distance, speed, batch + 1)};
    });
    return finished;
  }
#endif

  [[nodiscard]] Finished with_penalty(std::size_t batch, Finished finished) const {
    if (fast_kinds_ == nullptr) return finished;
    std::array<Lanes, kMaxKindAxes> kind;
    kernels_->kind(batch, kind);
    with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
      finished.untimed_penalty = untimed_penalty_of(*fast_kinds_, kind);
      finished.seconds = finished.seconds * (1 + finished.untimed_penalty);
    });
    return finished;
  }

  const Kernels* kernels_;
  const Correction* correction_;
  const ProblemContext* context_;
  const Box* fast_kinds_;
  SharedParameters parameters_;
  std::size_t kernel_inputs_;
  std::size_t batches_;
  std::array<Lanes, ProblemScorer::kBestBatches * kLanesPerBatch> own_storage_;
  // For more batches: one allocation for both arrays. Freeing two this large makes glibc trim its heap, and
  // the page faults of the next call then cost more than the model does.
  std::unique_ptr<Lanes[]> storage_;
  Work* work_;
  Analysis* analyses_;
  // NOLINTEND(*-avoid-c-arrays)
  std::vector<Analysis> cold_;  // The features are those of cold operands. Empty if they are cold anyway.
};

}  // namespace

std::vector<std::vector<Lanes>> correction_inputs(const FittedParameters& fitted, const Kernels& kernels,
                                                  std::size_t problem_inputs) {
  const Scoring scoring(fitted, kernels, Use::features, kernels.inputs());
  const ProblemFeatures shared = problem_features(kernels);
  std::vector<std::vector<Lanes>> batches(scoring.batches());
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    std::copy_n(shared.begin(), problem_inputs, std::back_inserter(batches[batch]));
    std::copy_n(scoring.features(batch).begin(), scoring.kernel_inputs(), std::back_inserter(batches[batch]));
  }
  return batches;
}

void time_all(const FittedParameters& fitted, const Kernels& kernels, std::vector<float>& seconds) {
  const ProblemContext context = context_for(fitted, kernels);
  Scoring(fitted, kernels, Use::times, kernels.inputs(), &context).finish_all(seconds);
}

void time_all(const FittedParameters& fitted, const Launches& launches, std::vector<float>& seconds) {
  time_all(fitted, *launches.front(), seconds);
  std::vector<float> more;
  for (const auto& launch : std::span(launches).subspan(1)) {
    time_all(fitted, *launch, more);
    std::ranges::transform(seconds, more, seconds.begin(), std::plus{});
  }
}

ProblemScorer::ProblemScorer(const FittedParameters& fitted, const Kernels& kernels)
    : fitted_(&fitted), context_(context_for(fitted, kernels)) {}

void ProblemScorer::time(const Kernels& kernels, std::span<Lanes> seconds) const {
  Scoring(*fitted_, kernels, Use::times, kernels.inputs(), &context_).finish_all(seconds);
}

void ProblemScorer::bound(const Kernels& kernels, std::span<Lanes> seconds) const {
  Scoring(*fitted_, kernels, Use::bounds, kernels.inputs(), &context_).finish_all(seconds);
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
  const ProblemContext context = context_for(fitted, kernels);
  const Scoring scoring(fitted, kernels, Use::times, kernels.inputs(), &context);
  std::vector<BatchDetails> details;
  details.reserve(scoring.batches());
  scoring.finish_each([&](std::size_t batch, const Scoring::Finished& finished) {
    details.push_back({.work = scoring.work(batch),
                       .analysis = scoring.analysis(batch),
                       .seconds = finished.seconds,
                       .spread = bounded(finished.spread_output, kSpreadBound, 1),
                       .untimed_penalty = finished.untimed_penalty});
  });
  return details;
}

}  // namespace rooftile
