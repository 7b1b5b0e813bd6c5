#include "core/model/scorer.hpp"

#include <algorithm>
#include <limits>
#include <memory>

namespace rooftile {
namespace {

constexpr float kNever = std::numeric_limits<float>::infinity();

// `Task::run` is compiled twice on x86, where AVX2 cannot be assumed.
#if defined(__x86_64__) && !defined(__AVX2__)
template <class Task>
[[gnu::target("avx2")]] void run_wide(Task& task) {
  task.run();
}

template <class Task>
void dispatch(Task task) {
  if (__builtin_cpu_supports("avx2")) {
    run_wide(task);
  } else {
    task.run();
  }
}
#else
template <class Task>
void dispatch(Task task) {
  task.run();
}
#endif

// What the correction needs of a batch's analysis.
struct Pending {
  Analysis analysis;
  Lanes physical_s;
};

struct AnalyseTask {
  const Constants* constants;
  const Situation* situation;
  std::span<const KernelBatch> batches;
  Pending* results;

  ROOFTILE_INLINE void run() const {
    // Local copies, so that what all batches share is worked out once, outside the loop.
    const Constants c = *constants;
    const Situation s = *situation;
    // One batch's stages wait on one another's divisions. Taking a stage over all batches lets the processor
    // overlap those waits.
    const std::size_t count = batches.size();
    for (std::size_t i = 0; i < count; ++i) results[i].analysis.grid = lay_out(s, batches[i]);
    for (std::size_t i = 0; i < count; ++i) {
      Analysis& a = results[i].analysis;
      a.traffic = dram_traffic(c, s, batches[i], a.grid);
    }
    for (std::size_t i = 0; i < count; ++i) {
      Analysis& a = results[i].analysis;
      a.step = cost_step(c, s, batches[i], a.grid, a.traffic);
    }
    for (std::size_t i = 0; i < count; ++i) {
      Analysis& a = results[i].analysis;
      a.ends = cost_ends(c, s, batches[i], a.grid, a.step);
      a.demand = sum_waves(c, s, batches[i], a.grid, a.traffic, a.step, a.ends);
    }
    for (std::size_t i = 0; i < count; ++i)
      results[i].physical_s = to_seconds(c, s, results[i].analysis.demand);
  }
};

struct CorrectTask {
  const Tuning* tuning;
  const Situation* situation;
  const ProblemContext* context;
  const KernelBatch* batch;
  const Analysis* analysis;
  Corrected* corrected;
  Lanes* seconds;

  ROOFTILE_INLINE void run() const {
    *corrected = correct(*tuning->correction(), *context, tuning->correction_strength,
                         kernel_features(*batch, *analysis));
    *seconds = to_seconds(tuning->constants, *situation, analysis->demand, corrected->multipliers);
  }
};

// A problem's kernels with their physical estimates, ready to be corrected batch by batch.
class Scoring {
 public:
  Scoring(const Tuning& tuning, const Situation& situation, std::span<const KernelBatch> batches)
      : tuning_(&tuning),
        situation_(&situation),
        batches_(batches),
        pending_(std::make_unique_for_overwrite<Pending[]>(batches.size())) {  // NOLINT(*-avoid-c-arrays)
    dispatch(AnalyseTask{.constants = &tuning.constants,
                         .situation = &situation,
                         .batches = batches,
                         .results = pending_.get()});
    if (const Correction* correction = tuning.correction())
      context_ = prepare_context(*correction, situation);
  }

  [[nodiscard]] const Pending& pending(std::size_t batch) const { return pending_[batch]; }

  void finish(std::size_t batch, Corrected& corrected, Lanes& seconds) const {
    seconds = pending_[batch].physical_s;
    if (tuning_->correction() == nullptr) return;
    dispatch(CorrectTask{.tuning = tuning_,
                         .situation = situation_,
                         .context = &context_,
                         .batch = &batches_[batch],
                         .analysis = &pending_[batch].analysis,
                         .corrected = &corrected,
                         .seconds = &seconds});
  }

 private:
  const Tuning* tuning_;
  const Situation* situation_;
  std::span<const KernelBatch> batches_;
  std::unique_ptr<Pending[]> pending_;  // NOLINT(*-avoid-c-arrays): a vector would clear it first.
  ProblemContext context_;
};

// The least multiplier that the correction can give, less a margin for rounding.
float least_multiplier(const Tuning& tuning) {
  const Correction* correction = tuning.correction();
  if (correction == nullptr) return 1;
  const float lean = tuning.correction_strength * (correction->bound - 1) / (correction->bound + 1);
  return 0.9999F * (1 - lean) / (1 + lean);
}

}  // namespace

void time_all(const Tuning& tuning, const Situation& situation, const Kernels& kernels,
              std::vector<float>& seconds) {
  const Scoring scoring(tuning, situation, kernels.batches);
  seconds.resize(kernels.batches.size() * kLanes);
  Corrected corrected{};
  for (std::size_t batch = 0; batch < kernels.batches.size(); ++batch) {
    Lanes times(0.0F);
    scoring.finish(batch, corrected, times);
    for (std::size_t lane = 0; lane < kLanes; ++lane) seconds[(batch * kLanes) + lane] = times[lane];
  }
  seconds.resize(kernels.count);
}

std::vector<Contender> find_contenders(const Tuning& tuning, const Situation& situation,
                                       const Kernels& kernels, std::size_t top) {
  const Scoring scoring(tuning, situation, kernels.batches);
  const float least = least_multiplier(tuning);

  // Batches in order of the best that they could do, so that the cut-off tightens early.
  std::vector<Contender> hopes(kernels.batches.size());
  for (std::size_t batch = 0; batch < hopes.size(); ++batch) {
    float fastest = kNever;
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      fastest = std::min(fastest, scoring.pending(batch).physical_s[lane]);
    hopes[batch] = {.seconds = fastest * least, .index = static_cast<std::uint32_t>(batch)};
  }
  std::ranges::make_heap(hopes, std::greater{}, &Contender::seconds);

  std::vector<Contender> contenders;
  std::vector<float> best;  // A heap of the `top` least times so far.
  contenders.reserve(std::min(kernels.count, (4 * top) + kLanes));
  best.reserve(std::min(kernels.count, top));
  float cut_off = kNever;
  Corrected corrected{};
  while (!hopes.empty() && hopes.front().seconds <= cut_off) {
    const std::size_t first = hopes.front().index * kLanes;
    Lanes times(0.0F);
    scoring.finish(hopes.front().index, corrected, times);
    std::ranges::pop_heap(hopes, std::greater{}, &Contender::seconds);
    hopes.pop_back();
    for (std::size_t lane = 0; lane < std::min(kLanes, kernels.count - first); ++lane) {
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

Workings work_out(const Tuning& tuning, const Situation& situation, const KernelBatch& batch) {
  const Scoring scoring(tuning, situation, {&batch, 1});
  const Pending& pending = scoring.pending(0);
  Workings workings{.analysis = pending.analysis,
                    .features = kernel_features(batch, pending.analysis),
                    .physical_s = pending.physical_s,
                    .seconds = 0};
  Corrected corrected{};
  scoring.finish(0, corrected, workings.seconds);
  workings.spread = bounded(corrected.spread_output, kSpreadBound, 1);
  workings.distance = corrected.distance;
  return workings;
}

std::size_t library_choice(const Tuning& tuning, const Situation& situation, const Kernels& kernels) {
  constexpr float kUsualClockHz = 1.75e9F;
  constexpr float kUsualDramBytesPerCycle = 12;
  Situation usual = situation;
  usual.seconds_per_cycle = 1 / kUsualClockHz;
  const Anchor* timed = tuning.kinship != Kinship::foreign ? tuning.anchor : nullptr;
  const float bytes_per_cycle =
      timed != nullptr ? static_cast<float>(timed->dram_bytes_per_s / timed->clock_hz / timed->sms)
                       : kUsualDramBytesPerCycle;
  usual.seconds_per_dram_byte = usual.seconds_per_cycle / situation.sms / bytes_per_cycle;
  usual.floor_s = 0;
  Tuning physics = tuning;
  physics.correction_strength = 0;
  std::vector<float> seconds;
  time_all(physics, usual, kernels, seconds);
  return static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin());
}

}  // namespace rooftile
