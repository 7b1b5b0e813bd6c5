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

// A problem's kernels with their physical estimates, ready to be corrected batch by batch.
class Scoring {
 public:
  struct Finished {
    Lanes seconds;
    Lanes spread_output;
    Lanes distance;
  };

  Scoring(const FittedParameters& fitted, const Kernels& kernels)
      : Scoring(fitted, kernels, kernels.inputs(), fitted.correction()) {}

  // NOLINTBEGIN(*-avoid-c-arrays): a vector would clear them first.
  Scoring(const FittedParameters& fitted, const Kernels& kernels, const ModelInputs& inputs,
          const Correction* correction)
      : fitted_(&fitted),
        kernels_(&kernels),
        correction_(correction),
        parameters_(fitted.values),
        batches_(ceil_div(kernels.count(), kLanes)),
        storage_(std::make_unique_for_overwrite<Lanes[]>(batches_ * (sizeof(Work) + sizeof(Analysis)) /
                                                         sizeof(Lanes))),
        work_(new(storage_.get()) Work[batches_]),
        analyses_(new(work_ + batches_) Analysis[batches_]) {
    kernels.describe(fitted.values, {work_, batches_});
    analyse(fitted.values, inputs, {work_, batches_}, analyses_);
    if (correction == nullptr) return;
    const auto features = problem_inputs(*fitted.model, kernels);
    context_ = prepare_context(*correction, {features.data(), fitted.model->problem_inputs.size()});
    context_.distance += inputs.untimed_distance;
  }

  [[nodiscard]] std::size_t batches() const { return batches_; }
  [[nodiscard]] const Work& work(std::size_t batch) const { return work_[batch]; }
  [[nodiscard]] const Analysis& analysis(std::size_t batch) const { return analyses_[batch]; }

  [[nodiscard]] Finished finish(std::size_t batch) const {
    const Analysis& analysis = analyses_[batch];
    Finished finished{.seconds = analysis.physical_s};
    if (correction_ == nullptr) return finished;
    const auto features = kernel_inputs(*fitted_->model, *kernels_, batch, work_[batch], analysis);
    const Speed& speed = kernels_->inputs().speed;
    with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
      const Corrected corrected = correct(*correction_, context_, fitted_->correction_strength,
                                          {features.data(), fitted_->model->kernel_inputs.size()});
      finished = {.seconds = to_seconds(parameters_, speed, analysis.demand, corrected.multipliers),
                  .spread_output = corrected.spread_output,
                  .distance = corrected.distance};
    });
    return finished;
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
  const FittedParameters* fitted_;
  const Kernels* kernels_;
  const Correction* correction_;
  SharedParameters parameters_;
  std::size_t batches_;
  // One allocation for both arrays. Freeing two this large makes glibc trim its heap, and the page faults of
  // the next call then cost more than the model does.
  std::unique_ptr<Lanes[]> storage_;
  Work* work_;
  Analysis* analyses_;
  // NOLINTEND(*-avoid-c-arrays)
  ProblemContext context_;
};

// The least multiplier that the correction can give, less a margin for rounding.
float least_multiplier(const FittedParameters& fitted) {
  const Correction* correction = fitted.correction();
  if (correction == nullptr) return 1;
  const float skew = fitted.correction_strength * (correction->bound - 1) / (correction->bound + 1);
  return 0.9999F * (1 - skew) / (1 + skew);
}

}  // namespace

std::array<float, kMaxFeatures> problem_inputs(const Model& model, const Kernels& kernels) {
  std::array<float, kMaxFeatures> all{};
  kernels.problem_features(all);
  std::array<float, kMaxFeatures> inputs{};
  std::ranges::transform(model.problem_inputs, inputs.begin(), [&](std::size_t input) { return all[input]; });
  return inputs;
}

std::array<Lanes, kMaxFeatures> kernel_inputs(const Model& model, const Kernels& kernels, std::size_t batch,
                                              const Work& work, const Analysis& analysis) {
  std::array<Lanes, kMaxFeatures> all;
  std::array<Lanes, kMaxFeatures> inputs;
  kernels.kernel_features(batch, std::span(all).subspan(kSharedFeatures));
  with_widest_vectors([&]() ROOFTILE_INLINE_LAMBDA {
    copy_values(shared_features(work, analysis), std::span<Lanes>(all));
    Lanes* next = inputs.data();
    for (const std::size_t input : model.kernel_inputs) *next++ = all[input];
  });
  return inputs;
}

void time_all(const FittedParameters& fitted, const Kernels& kernels, std::vector<float>& seconds) {
  Scoring(fitted, kernels).finish_all(seconds);
}

std::vector<Contender> find_contenders(const FittedParameters& fitted, const Kernels& kernels,
                                       std::size_t top) {
  const Scoring scoring(fitted, kernels);
  const std::size_t count = kernels.count();
  const float least = least_multiplier(fitted);

  // Batches in order of the best that they could do, so that the cut-off tightens early.
  std::vector<Contender> lower_bounds(scoring.batches());
  for (std::size_t batch = 0; batch < lower_bounds.size(); ++batch) {
    float fastest = kNever;
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      fastest = std::min(fastest, scoring.analysis(batch).physical_s[lane]);
    lower_bounds[batch] = {.seconds = fastest * least, .index = static_cast<std::uint32_t>(batch)};
  }
  std::ranges::make_heap(lower_bounds, std::greater{}, &Contender::seconds);

  std::vector<Contender> contenders;
  std::vector<float> best;  // A heap of the `top` least times so far.
  contenders.reserve(std::min(count, (4 * top) + kLanes));
  best.reserve(std::min(count, top));
  float cut_off = kNever;
  while (!lower_bounds.empty() && lower_bounds.front().seconds <= cut_off) {
    const std::size_t first = lower_bounds.front().index * kLanes;
    const Lanes times = scoring.finish(lower_bounds.front().index).seconds;
    std::ranges::pop_heap(lower_bounds, std::greater{}, &Contender::seconds);
    lower_bounds.pop_back();
    for (std::size_t lane = 0; lane < std::min(kLanes, count - first); ++lane) {
      if (times[lane] > cut_off) continue;
      contenders.push_back({.seconds = times[lane], .index = static_cast<std::uint32_t>(first + lane)});
      if (best.size() == top) {
        std::ranges::pop_heap(best);
        best.pop_back();
      }
      best.push_back(times[lane]);
      std::ranges::push_heap(best);
      if (best.size() == top) cut_off = best.front();
    }
  }
  std::erase_if(contenders, [&](const Contender& contender) { return contender.seconds > cut_off; });
  return contenders;
}

std::size_t library_choice(const FittedParameters& fitted, const Kernels& kernels) {
  constexpr float kUsualSecondsPerCycle = 1 / 1.75e9F;
  constexpr float kUsualDramBytesPerCycle = 12;  // For one SM.
  const TimedGpu* timed = fitted.similarity != GpuSimilarity::foreign ? fitted.timed_gpu : nullptr;
  const float bytes_per_cycle =
      timed != nullptr ? static_cast<float>(timed->dram_bytes_per_s / timed->clock_hz / timed->sms)
                       : kUsualDramBytesPerCycle;
  ModelInputs usual = kernels.inputs();
  usual.speed = {.seconds_per_cycle = kUsualSecondsPerCycle,
                 .seconds_per_dram_byte = kUsualSecondsPerCycle / usual.machine.sms / bytes_per_cycle};
  std::vector<float> seconds;
  Scoring(fitted, kernels, usual, nullptr).finish_all(seconds);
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
                       .distance = finished.distance});
  }
  return details;
}

}  // namespace rooftile
