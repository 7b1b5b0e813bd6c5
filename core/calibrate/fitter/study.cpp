#include "core/calibrate/fitter/study.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/base/lists.hpp"
#include "core/base/splitmix.hpp"
#include "core/calibrate/calibrate.hpp"
#include "core/calibrate/fitter/fit_corrections.hpp"
#include "core/calibrate/fitter/fit_physics.hpp"
#include "core/calibrate/outcomes.hpp"

namespace rooftile {
namespace {

constexpr std::size_t kPoolWeight = 200;
constexpr int kCalibrationDraws = 5;
constexpr std::size_t kConfigsTimed = 5;  // Of each problem, in a draw.

// Chooses cases by their set and fold.
using Filter = std::function<bool(const TimingSet& set, int fold)>;

std::vector<const Case*> cases_of(const TimingSet& set, const Filter& wanted) {
  const std::vector<int> folds = assign_folds(set.cases, kStudyFolds, FoldBy::weights);
  std::array<bool, kStudyFolds> chosen{};
  for (int fold = 0; fold < kStudyFolds; ++fold) chosen[static_cast<std::size_t>(fold)] = wanted(set, fold);
  std::vector<const Case*> cases;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (chosen[static_cast<std::size_t>(folds[i])]) cases.push_back(&set.cases[i]);
  }
  return cases;
}

Filter in_fold(int fold) {
  return [fold](const TimingSet& /*set*/, int own) { return own == fold; };
}

Filter everything() {
  return [](const TimingSet& /*set*/, int /*fold*/) { return true; };
}

struct Fitted {
  Model model;
  std::vector<double> harness_s;  // Of each set that was left.
};

// Only the families that will be judged, those with something held out, get corrections. With nothing held
// out, all do.
Fitted fit_without(std::span<const TimingSet> sets, const Filter& held_out) {
  std::vector<TimingSet> training;
  std::vector<Family> judged;
  for (const TimingSet& set : sets) {
    TimingSet part{
        .name = set.name, .credit = set.credit, .profile = set.profile, .has_harness = set.has_harness};
    for (const Case* one : cases_of(set, std::not_fn(held_out))) part.cases.push_back(*one);
    if (part.cases.size() < set.cases.size()) add_once(judged, set.family());
    if (!part.cases.empty()) training.push_back(std::move(part));
  }
  Fitted fitted{.model = fit_physics(training, sets.front().cases.front().problem->operation())};
  for (const Family family : all_of<Family>()) {
    if (judged.empty() || std::ranges::count(judged, family) > 0)
      fit_correction(training, family, fitted.model);
  }
  for (const TimingSet& set : training) fitted.harness_s.push_back(set.harness_s);
  return fitted;
}

Model without_corrections(Model model) {
  model.corrections.clear();
  return model;
}

std::vector<Outcomes> predict_cases(const Model& model, const Profile& profile,
                                    std::span<const Case* const> cases, double harness_s,
                                    ModelKind kind = ModelKind::physical) {
  const Estimator estimator = make_estimator(profile, model).value();
  std::vector<Outcomes> outcomes;
  outcomes.reserve(cases.size());
  for (const Case* one : cases) {
    for (Outcome& outcome : outcomes.emplace_back(predict_case(estimator, *one, kind))) {
      // The range keeps its proportions, since the harness varies too.
      const double scale = 1 + (harness_s / outcome.predicted_s);
      for (double* seconds : {&outcome.predicted_s, &outcome.low_s, &outcome.high_s}) *seconds *= scale;
    }
  }
  return outcomes;
}

std::vector<Outcomes> predict_held_out(std::span<const Model> fold_models, const TimingSet& set,
                                       bool corrected) {
  std::vector<Outcomes> outcomes;
  for (int fold = 0; fold < kStudyFolds; ++fold) {
    const Model& model = fold_models[static_cast<std::size_t>(fold)];
    std::ranges::move(predict_cases(corrected ? model : without_corrections(model), set.profile,
                                    cases_of(set, in_fold(fold)), set.harness_s),
                      std::back_inserter(outcomes));
  }
  return outcomes;
}

Agreement agree_with_winners(const Model& model, const TimingSet& set, const Filter& wanted) {
  const FittedParameters fitted = set.parameters_in(model);
  Agreement agreement;
  std::vector<float> seconds;
  for (const Case* one : cases_of(set, wanted)) {
    time_all(fitted, one->launches, seconds);
    std::vector<std::size_t> order(seconds.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return seconds[row]; });
    const auto tile_of = [&](auto row) {
      const Config& config = one->configs[static_cast<std::size_t>(row)];
      return std::pair(config.block_m, config.block_n);
    };
    std::vector<std::pair<std::int16_t, std::int16_t>> tiles;
    for (const std::size_t row : order) add_once(tiles, tile_of(row));
    const Winner& winner = *one->winner;
    const auto any_tile = [&](auto holds) {
      return std::ranges::any_of(winner.tile, [&](auto row) { return holds(tile_of(row)); }) ? 1 : 0;
    };
    tiles.resize(std::min<std::size_t>(tiles.size(), 3));
    order.resize(std::min<std::size_t>(order.size(), 10));
    const auto leads = [&](auto row) { return std::ranges::count(order, static_cast<std::size_t>(row)) > 0; };
    agreement += {.winners = 1,
                  .block_m = any_tile([&](auto tile) { return tile.first == tiles.front().first; }),
                  .tile = any_tile([&](auto tile) { return tile == tiles.front(); }),
                  .tile_in_3 = any_tile([&](auto tile) { return std::ranges::count(tiles, tile) > 0; }),
                  .config_in_10 = std::ranges::any_of(winner.configs, leads) ? 1 : 0};
  }
  return agreement;
}

void study_winners(const TimingSet& set, std::span<const Model> fold_models, const Model& left_out,
                   WinnerStudy& study) {
  study.gpu_left_out += agree_with_winners(left_out, set, everything());
  for (int fold = 0; const Model& model : fold_models) {
    study.cross_validated += agree_with_winners(model, set, in_fold(fold));
    study.physics_only += agree_with_winners(without_corrections(model), set, in_fold(fold++));
  }
}

// A weighted quantile of several lists: each is resampled to as many values as its weight.
class PooledQuantile {
 public:
  void add(std::vector<double> list, std::size_t weight) {
    std::ranges::sort(list);
    for (std::size_t i = 0; i < weight && !list.empty(); ++i)
      values_.push_back(list[((2 * i) + 1) * list.size() / (2 * weight)]);
  }

  // The value that covers four in five, to three decimals.
  [[nodiscard]] double covering_value() const {
    return values_.empty() ? 0 : std::round(quantile(values_, kRangeCoverage) * 1e3) / 1e3;
  }

 private:
  std::vector<double> values_;
};

// For each held-out timing, the timed GPU's spread that would just have held it, by set and fold.
using ScaledErrors = std::vector<std::array<std::vector<double>, kStudyFolds>>;

// A range's spread is the root of the squares of the timed GPU's part and extrapolation's. Its values at two
// spreads of the GPU tell those apart.
std::vector<double> measure_scaled_errors(Model model, const TimingSet& set,
                                          std::span<const Case* const> cases) {
  constexpr double kLeastOwnShare = 0.25;  // Extrapolation never explains all of an error.
  const auto predict_at = [&](double spread) {
    for (TimedGpu& timed : model.timed_gpus) timed.spread = spread;
    return predict_cases(model, set.profile, cases, set.harness_s);
  };
  const auto variance = [](const Outcome& outcome) {
    return std::pow((outcome.high_s / outcome.predicted_s) - 1, 2);
  };
  const std::vector<Outcomes> at_zero = predict_at(0);
  const std::vector<Outcomes> at_one = predict_at(1);
  std::vector<double> scaled_errors;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (std::size_t row = 0; row < at_zero[i].size(); ++row) {
      const double missed = std::pow(miss_of(at_zero[i][row]), 2);
      const double explained = variance(at_zero[i][row]);
      const double unit = variance(at_one[i][row]) - explained;
      if (unit > 0)
        scaled_errors.push_back(std::sqrt(std::max(missed - explained, kLeastOwnShare * missed) / unit));
    }
  }
  return scaled_errors;
}

// A fold's own model takes its timed GPUs' spreads from the other folds, so that their coverage is held out
// too.
void set_spreads(Model& model, std::span<const TimingSet> sets, const ScaledErrors& scaled_errors,
                 std::optional<std::size_t> own_fold) {
  for (TimedGpu& timed : model.timed_gpus) {
    PooledQuantile pool;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (timed_gpu_of(model, sets[i]) != &timed) continue;
      std::vector<double> list;
      for (std::size_t fold = 0; fold < kStudyFolds; ++fold) {
        if (fold != own_fold) std::ranges::copy(scaled_errors[i][fold], std::back_inserter(list));
      }
      pool.add(std::move(list), kPoolWeight * static_cast<std::size_t>(std::sqrt(sets[i].cases.size())));
    }
    timed.spread = pool.covering_value();
  }
}

// What a user would time: the model's first few picks on each of a few problems.
std::vector<Timing> time_picks(const Estimator& estimator, const Case& one, std::size_t picks) {
  Outcomes outcomes = predict_case(estimator, one);
  std::ranges::stable_sort(outcomes, {}, &Outcome::predicted_s);
  outcomes.resize(std::min(outcomes.size(), picks));
  std::vector<Timing> timings;
  for (const Outcome& outcome : outcomes) {
    Timing& timing = timings.emplace_back(one.stated);
    timing.config = outcome.config;
    timing.seconds = outcome.measured_s;
  }
  return timings;
}

void try_few_timings(const Model& model, const TimingSet& set, SetStudy& study) {
  constexpr std::size_t kMostJudged = 400;
  const Estimator estimator = make_estimator(set.profile, model).value();
  std::vector<Outcomes> before;
  std::vector<Outcomes> after;
  for (std::uint64_t draw = 0; draw < kCalibrationDraws; ++draw) {
    std::vector<const Case*> cases = cases_of(set, everything());
    std::ranges::sort(cases, {}, [&](const Case* one) {
      return splitmix64((draw << 32U) + static_cast<std::uint64_t>(one - set.cases.data()));
    });
    // At least half of the problems are left to judge by, so a set with few has more configs of each timed.
    const std::size_t most_problems = std::max<std::size_t>(cases.size() / 2, 1);
    const std::size_t picks = std::max(kConfigsTimed, (kFewTimings + most_problems - 1) / most_problems);
    std::vector<Timing> timings;
    for (std::size_t used = 0; used < most_problems && timings.size() < kFewTimings; ++used) {
      std::ranges::move(time_picks(estimator, *cases.back(), picks), std::back_inserter(timings));
      cases.pop_back();
    }
    timings.resize(std::min<std::size_t>(timings.size(), kFewTimings));
    cases.resize(std::min(cases.size(), kMostJudged));
    std::ranges::move(predict_cases(model, set.profile, cases, 0), std::back_inserter(before));
    std::ranges::move(predict_cases(model, calibrate(set.profile, model, timings).value().profile, cases, 0),
                      std::back_inserter(after));
  }
  study.before_calibration = summarise(before);
  study.after_calibration = summarise(after);
}

// `parts` are those of one source.
SetStudy study_set(std::span<const TimingSet* const> parts, std::span<const Model> fold_models,
                   const Model& left_out) {
  const auto pooled = [&](auto outcomes_of) {
    std::vector<Outcomes> outcomes;
    for (const TimingSet* part : parts) std::ranges::move(outcomes_of(*part), std::back_inserter(outcomes));
    return outcomes;
  };
  const auto without_gpu = [&](ModelKind kind) {
    return summarise(pooled([&](const TimingSet& part) {
      return predict_cases(left_out, part.profile, cases_of(part, everything()),
                           kind == ModelKind::physical ? part.harness_s : 0, kind);
    }));
  };
  const std::vector<Outcomes> held_out =
      pooled([&](const TimingSet& part) { return predict_held_out(fold_models, part, true); });
  const TimingSet& largest =
      **std::ranges::max_element(parts, {}, [](const TimingSet* part) { return part->cases.size(); });
  SetStudy study{.cross_validated = summarise(held_out),
                 .physics_only = summarise(pooled(
                     [&](const TimingSet& part) { return predict_held_out(fold_models, part, false); })),
                 .gpu_left_out = without_gpu(ModelKind::physical),
                 .closed_form = largest.cases.front().stated.is_gemm()
                                    ? std::optional(without_gpu(ModelKind::closed_form))
                                    : std::nullopt,
                 .best_fixed = best_fixed_config(held_out),
                 .density = bin_outcomes(held_out),
                 .harness_s = largest.harness_s};
  if (largest.cases.size() > 1) try_few_timings(left_out, largest, study);
  return study;
}

}  // namespace

Agreement& Agreement::operator+=(const Agreement& other) {
  winners += other.winners;
  block_m += other.block_m;
  tile += other.tile;
  tile_in_3 += other.tile_in_3;
  config_in_10 += other.config_in_10;
  return *this;
}

Study run_study(std::vector<TimingSet> sets, const ParallelFor& run_tasks) {
  // The folds' models, then the whole one, then one without each architecture.
  std::vector<Filter> held_out;
  for (int fold = 0; fold <= kStudyFolds; ++fold) held_out.push_back(in_fold(fold));
  std::map<std::string, std::size_t> without_gpu;
  for (const TimingSet& set : sets) {
    const std::string id = set.gpu().arch.name;
    if (!without_gpu.try_emplace(id, held_out.size()).second) continue;
    held_out.emplace_back([id](const TimingSet& other, int /*fold*/) { return other.gpu().arch.name == id; });
  }
  std::vector<Model> models(held_out.size());
  std::vector<double> harness_s;
  run_tasks(models.size(), [&](std::size_t i) {
    Fitted fitted = fit_without(sets, held_out[i]);
    models[i] = std::move(fitted.model);
    if (i == kStudyFolds) harness_s = std::move(fitted.harness_s);
  });
  for (std::size_t i = 0; i < sets.size(); ++i) sets[i].harness_s = harness_s[i];
  const std::span<const Model> fold_models = std::span(models).first(kStudyFolds);
  const auto left_out_for = [&](const TimingSet& set) -> const Model& {
    return models[without_gpu.at(set.gpu().arch.name)];
  };

  // A model without a GPU takes these ranges from the other GPUs, so that their coverage is held out too.
  std::vector<PooledQuantile> uncorrected(models.size());
  std::vector<PooledQuantile> foreign(models.size());
  for (const TimingSet& set : sets) {
    if (set.has_winners()) continue;
    const std::vector<double> physics_misses = misses_of(predict_held_out(fold_models, set, false));
    const std::vector<double> foreign_misses =
        misses_of(predict_cases(left_out_for(set), set.profile, cases_of(set, everything()), set.harness_s));
    for (std::size_t i = 0; i < models.size(); ++i) {
      if (i == without_gpu.at(set.gpu().arch.name)) continue;
      uncorrected[i].add(physics_misses, kPoolWeight);
      foreign[i].add(foreign_misses, kPoolWeight);
    }
  }
  for (std::size_t i = 0; i < models.size(); ++i)
    models[i].spreads = {.sibling = uncorrected[i].covering_value() / 2,
                         .foreign = foreign[i].covering_value()};
  ScaledErrors scaled_errors(sets.size());
  run_tasks(sets.size(), [&](std::size_t i) {
    for (std::size_t fold = 0; fold < kStudyFolds && !sets[i].has_winners(); ++fold) {
      scaled_errors[i][fold] = measure_scaled_errors(fold_models[fold], sets[i],
                                                     cases_of(sets[i], in_fold(static_cast<int>(fold))));
    }
  });
  for (std::size_t i = 0; i < models.size(); ++i)
    set_spreads(models[i], sets, scaled_errors, i < kStudyFolds ? std::optional(i) : std::nullopt);

  Study study{.model = models[kStudyFolds]};
  std::map<std::string, std::vector<const TimingSet*>> sources;
  for (const TimingSet& set : sets) {
    if (set.has_winners()) {
      study_winners(set, fold_models, left_out_for(set), study.winners[set.name]);
    } else {
      sources[set.name].push_back(&set);
      study.sets[set.name] = {};
    }
  }
  run_tasks(sources.size(), [&](std::size_t i) {
    const auto& [name, parts] = *std::next(sources.begin(), static_cast<std::ptrdiff_t>(i));
    study.sets.at(name) = study_set(parts, fold_models, left_out_for(*parts.front()));
  });
  return study;
}

}  // namespace rooftile
