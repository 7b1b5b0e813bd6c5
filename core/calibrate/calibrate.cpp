#include "core/calibrate/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/calibrate/least_squares.hpp"
#include "core/calibrate/outcomes.hpp"
#include "core/ops/operation_fits.hpp"

namespace rooftile {
namespace {

constexpr int kMostFolds = 5;
constexpr int kSteps = 8;
constexpr std::int64_t kLeastTimings = 4;
// A timing is taken to be good to 5%, but those of one problem err together, so only so many count.
constexpr double kTimingWeight = 1 / (0.05 * 0.05);
constexpr double kMostIndependentTimings = 6;
// The card's real clock and the way of timing are the likeliest to differ, so those parameters move freely.
constexpr double kSetupSigma = 0.8;
constexpr double kLeastGain = 0.01;  // In `validation_loss`, for a refit, or a bolder one, to be preferred.

struct Regularisation {
  double prior_scale;          // How far the other parameters may move, in units of their priors' sigmas.
  double correction_strength;  // Of the shipped correction, which may not suit this card and kernel.
};
// From the most cautious.
constexpr std::array<Regularisation, 3> kRegularisations{{{.prior_scale = 0.05, .correction_strength = 1},
                                                          {.prior_scale = 0.4, .correction_strength = 1},
                                                          {.prior_scale = 0.4, .correction_strength = 0}}};
constexpr double kMostLog = 5;

// A profile and a model, for trying calibrations of one family.
class Calibrator {
 public:
  Calibrator(Profile profile, const Model& model, Family family)
      : profile_(std::move(profile)), model_(&model), family_(family) {
    profile_.calibrations.clear();
  }

  // The profile is known to be good, and `fit` gives only calibrations in range.
  [[nodiscard]] Estimator estimator(const std::optional<Calibration>& calibration) const {
    Profile profile = profile_;
    if (calibration) profile.calibrations.push_back(*calibration);
    return make_estimator(profile, *model_).value();
  }

  [[nodiscard]] Calibration fit(std::vector<Case> cases, const Regularisation& regularisation) const {
    Calibration calibration{.model_version = model_->version,
                            .family = calibration_name(*model_->operation, family_)};
    CalibratedRange range;
    for (const Case& one : cases) {
      calibration.timings += std::ssize(one.seconds);
      for (const Config& config : one.configs) range.include(one.problem->position(config));
    }
    range.store(calibration);
    calibration.constants[kCalibratedStrength] = regularisation.correction_strength;
    const Estimator start = estimator(calibration);

    const double per_case =
        std::min(static_cast<double>(calibration.timings) / static_cast<double>(cases.size()),
                 kMostIndependentTimings);
    std::map<std::string_view, TimingGroup> by_format;
    for (const Case& one : cases) {
      TimingGroup& group = by_format[one.problem->summary().format];
      if (group.cases.empty())
        group = {.base = one.problem->fitted(start), .levels = {0}, .case_weight = kTimingWeight * per_case};
      group.cases.push_back(&one);
    }
    std::vector<TimingGroup> groups;
    groups.reserve(by_format.size());
    for (auto& entry : by_format) groups.push_back(std::move(entry.second));

    const ParameterTable table = model_->operation->parameters;
    std::vector<double> sigmas;
    for (const ParameterSpec& spec : table) {
      const bool setup = spec.varies == Varies::card || spec.varies == Varies::launch;
      sigmas.push_back(setup ? kSetupSigma : spec.prior_sigma * regularisation.prior_scale);
    }
    Level level(std::move(sigmas));
    for (int round = 0; round < 2; ++round) {
      fit_levels(groups, {&level, 1}, kSteps);
      for (std::size_t row = 0; row < table.size(); ++row) {
        const double factor = std::exp(std::clamp(level.logs[row], -kMostLog, kMostLog));
        calibration.constants[std::string(table[row].name)] = std::round(factor * 1e4) / 1e4;
      }
      if (has_known_tile(family_)) break;
      const Estimator moved = estimator(calibration);
      for (Case& one : cases) one.prepare(moved);
    }
    return calibration;
  }

 private:
  Profile profile_;
  const Model* model_;
  Family family_;
};

// The timings of a case for which `keep` holds.
template <class Keep>
Case part_of(const Estimator& estimator, const Case& whole, Keep keep) {
  Case part{.stated = whole.stated, .problem = whole.problem};
  for (std::size_t row = 0; row < whole.seconds.size(); ++row) {
    if (!keep(row)) continue;
    part.configs.push_back(whole.configs[row]);
    part.seconds.push_back(whole.seconds[row]);
  }
  if (!part.configs.empty()) part.prepare(estimator);
  return part;
}

struct Folds {
  int count = 0;
  std::vector<int> of_case;  // Empty if there is one shape, whose timings are then dealt out in turn.

  [[nodiscard]] int of(std::size_t index, std::size_t row) const {
    return of_case.empty() ? static_cast<int>((index + row) % static_cast<std::size_t>(count))
                           : of_case[index];
  }
};

Folds make_folds(std::span<const Case> cases, std::int64_t timings) {
  Folds folds{.of_case = assign_folds(cases, kMostFolds, FoldBy::shape)};
  folds.count = 1 + std::ranges::max(folds.of_case);
  return folds.count > 1 ? folds
                         : Folds{.count = static_cast<int>(std::min<std::int64_t>(kMostFolds, timings))};
}

double spread_of(std::vector<double> misses) {
  constexpr double kLeastSpread = 0.02;  // Repeated runs differ by about as much.
  return std::clamp(quantile(std::move(misses), kRangeCoverage), kLeastSpread, std::exp(kMostLog));
}

struct Validation {
  Accuracy accuracy;
  double spread = 0;  // That holds four in five of the held-out timings.
};

// Judges each timing by a fit that did not see it, and with a range from the other folds' errors.
Validation cross_validate(const Calibrator& calibrator, std::span<const Case> cases, const Folds& folds,
                          const Regularisation& regularisation) {
  const Estimator shipped = calibrator.estimator(std::nullopt);
  const auto parts = [&](int fold, bool held_out) {
    std::vector<Case> all;
    all.reserve(cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
      all.push_back(part_of(shipped, cases[i],
                            [&](std::size_t row) { return (folds.of(i, row) == fold) == held_out; }));
    }
    return all;
  };
  const auto predict_fold = [&](int fold, const Calibration& calibration, std::vector<Outcomes>& outcomes) {
    const Estimator fitted = calibrator.estimator(calibration);
    const std::vector<Case> held_out = parts(fold, true);
    outcomes.resize(cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (!held_out[i].seconds.empty())
        std::ranges::copy(predict_case(fitted, held_out[i]), std::back_inserter(outcomes[i]));
    }
  };

  std::vector<Calibration> fits;
  std::vector<std::vector<double>> misses;
  for (int fold = 0; fold < folds.count; ++fold) {
    std::vector<Case> training = parts(fold, false);
    std::erase_if(training, [](const Case& one) { return one.seconds.empty(); });
    std::vector<Outcomes> outcomes;
    predict_fold(fold, fits.emplace_back(calibrator.fit(std::move(training), regularisation)), outcomes);
    misses.push_back(misses_of(outcomes));
  }
  std::vector<Outcomes> outcomes;
  for (std::size_t fold = 0; fold < fits.size(); ++fold) {
    std::vector<double> others;
    for (std::size_t other = 0; other < fits.size(); ++other) {
      if (other != fold) std::ranges::copy(misses[other], std::back_inserter(others));
    }
    fits[fold].constants[kCalibratedSpread] = spread_of(std::move(others));
    predict_fold(static_cast<int>(fold), fits[fold], outcomes);
  }
  return {.accuracy = summarise(outcomes), .spread = spread_of(misses_of(outcomes))};
}

// Lower is better. Time lost to a wrong pick is real, so it counts for more than an error in a time.
double validation_loss(const Accuracy& accuracy) {
  constexpr double kPickWeight = 4;
  const double lost = accuracy.selection ? 1 - accuracy.selection->top1 : 0;
  return accuracy.time_error.median + (accuracy.time_error.p90 / 3) + (kPickWeight * lost);
}

FamilyCalibration calibrate_family(const Model& model, const std::vector<Case>& cases, Profile& profile) {
  const Family family = cases.front().stated.family;
  const Calibrator calibrator(profile, model, family);
  const Estimator shipped = calibrator.estimator(std::nullopt);
  FamilyCalibration report{
      .family = family, .name = calibration_name(*model.operation, family), .problems = std::ssize(cases)};
  std::vector<Outcomes> before;
  for (const Case& one : cases) {
    report.timings += std::ssize(one.seconds);
    before.push_back(predict_case(shipped, one));
  }
  report.before = report.after = summarise(before);

  const auto is_earlier = [&](const Calibration& earlier) { return earlier.family == report.name; };
  const bool had_one = std::ranges::any_of(profile.calibrations, is_earlier);
  const char* kept =
      had_one ? "Left the profile's earlier calibration in place" : "Kept the shipped constants";
  if (report.timings < kLeastTimings) {
    report.outcome = fmt::format("{}: {} cannot be cross-validated. Time about thirty configs.", kept,
                                 count_of(report.timings, "timing"));
    return report;
  }

  const Folds folds = make_folds(cases, report.timings);
  report.folds = folds.count;
  const Regularisation* chosen = nullptr;
  double spread = 0;
  for (const Regularisation& regularisation : kRegularisations) {
    const Validation validation = cross_validate(calibrator, cases, folds, regularisation);
    if (chosen != nullptr &&
        validation_loss(validation.accuracy) > validation_loss(report.after) - kLeastGain)
      continue;
    chosen = &regularisation;
    spread = validation.spread;
    report.after = validation.accuracy;
  }

  report.adopted = validation_loss(report.after) < validation_loss(report.before) - kLeastGain;
  const char* held_out =
      folds.of_case.empty()
          ? "held-out configs of the one shape (time more shapes to know that it carries over)"
          : "held-out shapes";
  if (!report.adopted) {
    report.outcome =
        fmt::format("{}: on {}, no refit did clearly better than the shipped constants.", kept, held_out);
    return report;
  }
  report.outcome = fmt::format("Refitted: the new constants did better on {}.{}", held_out,
                               had_one ? " They replace the earlier calibration." : "");
  std::erase_if(profile.calibrations, is_earlier);
  profile.calibrations.emplace_back(calibrator.fit(cases, *chosen)).constants[kCalibratedSpread] = spread;
  return report;
}

}  // namespace

Result<CalibrationReport> calibrate(const Profile& profile, const Model& model,
                                    std::span<const Timing> timings) {
  const auto estimator = make_estimator(Profile{.device = profile.device}, model);
  if (!estimator) return fail(estimator.error());
  auto cases = group_cases(*estimator, timings);
  if (!cases) return fail(cases.error());

  // The GEMM's families come first.
  std::map<std::tuple<bool, std::string_view, Family>, std::vector<Case>> by_family;
  for (Case& one : *cases)
    by_family[{!one.stated.is_gemm(), one.problem->operation().name, one.stated.family}].push_back(
        std::move(one));
  CalibrationReport report{.profile = profile};
  for (const auto& [kind, own] : by_family) {
    const Operation& operation = own.front().problem->operation();
    report.families.push_back(calibrate_family(
        &operation == model.operation ? model : builtin_model_of(operation), own, report.profile));
  }
  return report;
}

}  // namespace rooftile
