#include "native-probe/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace rooftile::probe {
namespace {

constexpr SamplingRules kFullRules{.warm_up_s = 0.25};
constexpr SamplingRules kQuickRules{.launch_s = 4e-3,
                                    .warm_up_s = 0.1,
                                    .ranking_launches = 2,
                                    .min_samples = 3,
                                    .patience = 6,
                                    .sampling_s = 0.04};
// A virtual processor can run at half its speed for a second, while its host lends the core to another. A
// curve has its other points to show that; an arithmetic peak has only its own samples.
constexpr double kCpuSamplingFactor = 8;
constexpr std::size_t kQuickShapes = 4;
constexpr std::int64_t kLeastPoolBytes = std::int64_t{1} << 20;

tl::unexpected<Fault> short_of_memory(std::string reason) {
  return fault({.status = MeasurementStatus::allocation, .reason = std::move(reason)});
}

}  // namespace

DeviceSweep::DeviceSweep(OpenDevice& opened, Device device, std::int64_t pool_bytes, bool quick)
    : opened_(opened),
      device_(std::move(device)),
      pool_bytes_(pool_bytes),
      quick_(quick),
      experiments_(opened.experiments()) {}

Sampled DeviceSweep::run(const Measurement& subject) {
  auto experiment = experiment_for(subject);
  if (!experiment) {
    const Fault& what = experiment.error();
    return {failed_as(subject, what.status, what.reason), what.needs_new_process};
  }
  shortlist(*experiment);
  SamplingRules rules = quick_ ? kQuickRules : kFullRules;
  // Memory and arithmetic raise different clocks. A GPU's memory clock may also fall while a curve's small
  // sizes leave DRAM idle, just before the next curve starts at its largest.
  const std::string load =
      is_on_curve(subject) && !device_.is_cpu() ? probe_name(subject) : std::string(name_of(subject.kind));
  if (warmed_for_ == load) rules.warm_up_s = 0;
  if (device_.is_cpu() && subject.kind == MeasurementKind::compute) {
    rules.sampling_s *= kCpuSamplingFactor;
    rules.patience = std::numeric_limits<std::size_t>::max();
  }
  const Sampled result = measure(opened_, *experiment, rules, plausible_limit(device_, experiment->subject));
  if (result.measurement.status != MeasurementStatus::ok) return result;

  warmed_for_ = load;
  if (device_.is_cpu() && subject.memory && subject.memory->cache == CacheState::cold) {
    std::string& shape = remembered_shape_[subject.memory->access];
    if (shape.empty()) shape = result.measurement.launch_shape;
  }
  return result;
}

Attempt<Experiment> DeviceSweep::experiment_for(const Measurement& subject) {
  if (!is_on_curve(subject)) {
    free_pool();
    const auto found = std::ranges::find(experiments_, subject, &Experiment::subject);
    if (found != experiments_.end()) return *found;
    return fault({.reason = "The back end no longer offers this experiment."});
  }
  if (!pool_) pool_ = hold_pool();
  if (!*pool_) return fault(pool_->error());
  const MemoryPattern& pattern = *subject.memory;
  if (pattern.working_set_bytes > pool_bytes_)
    return short_of_memory(fmt::format("Only {} could be allocated.", size_text(pool_bytes_)));
  if (pattern.cache == CacheState::cold && pool_bytes_ < least_cold_pool_bytes(device_)) {
    return short_of_memory(fmt::format(
        "Only {} could be allocated, which is too little to outrun the caches.", size_text(pool_bytes_)));
  }
  return opened_.memory_experiment(pattern);
}

Attempt<void> DeviceSweep::hold_pool() {
  for (;; pool_bytes_ /= 2) {
    const Attempt<void> held = opened_.hold_pool(pool_bytes_);
    if (held || held.error().status != MeasurementStatus::allocation || held.error().needs_new_process ||
        pool_bytes_ <= kLeastPoolBytes)
      return held;
  }
}

void DeviceSweep::free_pool() {
  if (pool_ && *pool_) opened_.free_pool();
  pool_.reset();
}

// The remembered count of workers keeps one rival, the most there can be, which wins inside the caches.
void DeviceSweep::shortlist(Experiment& experiment) const {
  auto& shapes = experiment.shapes;
  const auto& memory = experiment.subject.memory;
  const std::string remembered = memory ? remembered_shape_[memory->access] : "";
  if (std::ranges::find(shapes, remembered, &LaunchShape::name) != shapes.end()) {
    const std::string first = shapes.front().name;
    std::erase_if(shapes,
                  [&](const LaunchShape& shape) { return shape.name != first && shape.name != remembered; });
  }
  if (quick_ && shapes.size() > kQuickShapes) shapes.resize(kQuickShapes);
}

}  // namespace rooftile::probe
