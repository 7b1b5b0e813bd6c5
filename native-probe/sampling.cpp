#include "native-probe/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/base/lists.hpp"

namespace rooftile::probe {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// Launches one shape, with as many iterations as make a launch long enough to time.
class Launcher {
 public:
  Launcher(OpenDevice& device, const Experiment& experiment, const LaunchShape& shape, double launch_s)
      : device_(&device),
        experiment_(&experiment),
        shape_(&shape),
        launch_s_(launch_s),
        iterations_(shape.min_iterations) {}

  // Seconds an iteration. The count may grow at any launch, since a slow first one must not settle it.
  Attempt<double> next() {
    constexpr int kMaxZeros = 5;
    constexpr double kGrowthAfterZero = 4;
    constexpr double kMaxGrowth = 64;
    for (int zeros = 0;;) {
      Attempt<double> seconds = device_->time_launch(*experiment_, *shape_, iterations_);
      if (!seconds) return seconds;
      if (!std::isnormal(*seconds) || *seconds < 0) {
        if (++zeros > kMaxZeros)
          return fault({.status = MeasurementStatus::no_timing, .reason = "The timer gave no duration."});
        grow(kGrowthAfterZero);
        continue;
      }
      spent_s_ += *seconds;
      if (*seconds >= launch_s_ / 2 || iterations_ >= shape_->max_iterations) {
        const double each = *seconds / static_cast<double>(iterations_);
        best_s_ = std::min(best_s_, each);
        return each;
      }
      grow(std::min(launch_s_ / *seconds, kMaxGrowth));
    }
  }

  [[nodiscard]] const LaunchShape& shape() const { return *shape_; }
  [[nodiscard]] double spent_s() const { return spent_s_; }
  [[nodiscard]] double best_rate() const { return shape_->work_per_iteration / best_s_; }

 private:
  void grow(double factor) {
    const double wanted = std::ceil(static_cast<double>(iterations_) * factor);
    const bool fits = wanted < static_cast<double>(shape_->max_iterations);
    iterations_ = fits ? static_cast<std::int64_t>(wanted) : shape_->max_iterations;
  }

  OpenDevice* device_;
  const Experiment* experiment_;
  const LaunchShape* shape_;
  double launch_s_;
  std::int64_t iterations_;
  double spent_s_ = 0;
  double best_s_ = kNever;
};

constexpr std::size_t kMaxLaunches = 200;

// Clocks take hundreds of milliseconds to rise, so it waits until the rate has gained under 3% for a while.
Attempt<void> warm_up(Launcher& launcher, double hold_s) {
  constexpr double kGain = 1.03;
  constexpr double kMaxHolds = 6;
  double plateau = kNever;
  double reached_s = 0;
  for (std::size_t launch = 0; launch < kMaxLaunches; ++launch) {
    if (launcher.spent_s() >= std::min(reached_s + hold_s, kMaxHolds * hold_s)) break;
    const auto seconds = launcher.next();
    if (!seconds) return fault(seconds.error());
    if (*seconds * kGain < plateau) {
      plateau = *seconds;
      reached_s = launcher.spent_s();
    }
  }
  return {};
}

// One pass over a large working set is long enough to be judged alone.
Attempt<void> try_out(Launcher& launcher, const SamplingRules& rules) {
  const double enough_s = launcher.spent_s() + (2 * rules.ranking_launches * rules.launch_s);
  for (int launch = 0; launch < rules.ranking_launches && launcher.spent_s() < enough_s; ++launch) {
    if (const auto seconds = launcher.next(); !seconds) return fault(seconds.error());
  }
  return {};
}

Attempt<std::vector<double>> take_samples(Launcher& launcher, const SamplingRules& rules) {
  constexpr double kGain = 1.01;
  const double end_s = launcher.spent_s() + rules.sampling_s;
  std::vector<double> samples;
  double best = kNever;
  for (std::size_t stale = 0; samples.size() < kMaxLaunches;) {
    if (samples.size() >= rules.min_samples && (stale >= rules.patience || launcher.spent_s() >= end_s))
      break;
    const auto seconds = launcher.next();
    if (!seconds) return fault(seconds.error());
    stale = *seconds * kGain < best ? 0 : stale + 1;
    best = std::min(best, *seconds);
    samples.push_back(*seconds);
  }
  return samples;
}

Measurement measured(Measurement result, const LaunchShape& shape, std::span<const double> samples,
                     std::optional<double> limit) {
  const bool is_time = result.kind == MeasurementKind::launch;
  const double best_s = std::ranges::min(samples);
  const double value = is_time ? best_s : shape.work_per_iteration / best_s;
  if (!std::isnormal(value) || value < 0)
    return failed_as(result, MeasurementStatus::no_timing, "The timer's readings give no rate.");
  result.value = value;
  result.samples = summarise_samples(samples);
  result.launch_shape = shape.name;
  if (!shape.instruction.empty()) result.instruction = shape.instruction;
  if (limit && (is_time ? value < *limit : value > *limit)) {
    result.status = MeasurementStatus::implausible;
    result.reason = fmt::format("It is {:.3g} times as fast as the hardware can be.",
                                is_time ? *limit / value : value / *limit);
  }
  return result;
}

}  // namespace

SampleSummary summarise_samples(std::span<const double> seconds) {
  const double best = std::ranges::min(seconds);
  const double median = median_of({seconds.begin(), seconds.end()});
  return {.count = std::ssize(seconds), .relative_spread = (median - best) / best};
}

Measurement failed_as(Measurement subject, MeasurementStatus status, std::string reason) {
  subject.status = status;
  subject.reason = std::move(reason);
  return subject;
}

Sampled measure(OpenDevice& device, const Experiment& experiment, const SamplingRules& rules,
                std::optional<double> limit) {
  const Measurement& subject = experiment.subject;
  if (subject.status != MeasurementStatus::ok) return {subject};

  std::vector<Measurement> failures;
  // Whether the other shapes can still be tried.
  const auto survives = [&](const Fault& what) {
    failures.push_back(failed_as(subject, what.status, what.reason));
    return !what.needs_new_process;
  };

  std::vector<Launcher> ranked;
  for (const LaunchShape& shape : experiment.shapes) {
    Launcher launcher(device, experiment, shape, rules.launch_s);
    const auto tried = warm_up(launcher, ranked.empty() ? rules.warm_up_s : 0).and_then([&] {
      return try_out(launcher, rules);
    });
    if (tried) ranked.push_back(launcher);
    if (!tried && !survives(tried.error())) return {failures.back(), true};
  }
  std::ranges::stable_sort(ranked, std::greater(), &Launcher::best_rate);

  for (Launcher& launcher : ranked) {
    const auto result = take_samples(launcher, rules).and_then([&](const std::vector<double>& samples) {
      return device.verify(experiment, launcher.shape()).map([&] {
        return measured(subject, launcher.shape(), samples, limit);
      });
    });
    if (result && result->status == MeasurementStatus::ok) return {*result};
    if (result) failures.push_back(*result);
    if (!result && !survives(result.error())) return {failures.back(), true};
  }
  if (!failures.empty()) return {failures.front()};
  return {failed_as(subject, MeasurementStatus::unsupported, "No launch shape fits this device.")};
}

}  // namespace rooftile::probe
