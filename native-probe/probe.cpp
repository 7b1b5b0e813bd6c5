#include "native-probe/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <tuple>
#include <utility>

#include "core/base/text.hpp"
#include "core/device/catalogue.hpp"
#include "native-probe/cache.hpp"
#include "native-probe/child.hpp"
#include "native-probe/messages.hpp"
#include "native-probe/sweep.hpp"

namespace rooftile::probe {
namespace {

using Send = ChildProcess::Send;

// A driver may first have to wake a card, and to compile PTX.
constexpr double kStartDeadlines = 4;

tl::expected<ProbeMessage, ChildFailure> receive_message(ChildProcess& child, double deadline_s,
                                                         const ProbeOptions& options) {
  return child.receive(deadline_s, options.interrupted).and_then([](const std::string& line) {
    return read_message(line).map_error([](const Error& error) {
      return ChildFailure{.how = fmt::format("sent a bad result ({})", error.message)};
    });
  });
}

// A child's first message, which it sends once the driver has started.
Result<ProbeMessage> receive_first_message(ChildProcess& child, BackendKind backend,
                                           const ProbeOptions& options) {
  auto message = receive_message(child, kStartDeadlines * options.deadline_s, options);
  if (message) return message->error ? fail(*message->error) : Result<ProbeMessage>(std::move(*message));
  if (message.error().cause == ChildFailure::Cause::interrupted)
    return fail(ErrorCode::failed, "", "Interrupted before anything was measured.");
  return fail(ErrorCode::failed, "backend",
              fmt::format("The process that was starting the {} back end {}. Check that the device works.",
                          name_of(backend), message.error().how));
}

// In a child. An error is sent in place of what `use` would send.
void with_open_device(const ProbeTarget& target, const Send& send,
                      const std::function<void(OpenDevice&)>& use) {
  const auto done = target.backend.make().and_then([&](std::unique_ptr<Backend> backend) -> Result<void> {
    const auto devices = backend->devices();
    if (!devices) return fail(devices.error());
    if (target.index >= devices->size())
      return fail(ErrorCode::failed, "devices", "The device has disappeared.");
    const auto opened = backend->open(target.index);
    if (!opened) {
      const bool lacking = opened.error().status == MeasurementStatus::unsupported;
      return fail(lacking ? ErrorCode::unsupported_here : ErrorCode::failed, "devices",
                  opened.error().reason);
    }
    use(**opened);
    return {};
  });
  if (!done) send(write_message({.error = done.error()}));
}

Profile first_profile(const ProbeTarget& target) {
  return start_profile(target.found.facts, builtin_catalogue());
}

// Works through a plan, with a new child after each that is lost.
class Supervisor {
 public:
  Supervisor(const ProbeTarget& target, const ProbeOptions& options, ProbePlan plan)
      : target_(target),
        options_(options),
        plan_(std::move(plan)),
        cache_(options.cache_folder, target.found, options.quick),
        outcome_{.profile = first_profile(target)} {}

  ProbeOutcome run() {
    wait_for_turn();
    for (const Measurement& subject : plan_.subjects) take_or_queue(subject);
    while (!pending_.empty() && !options_.interrupted()) {
      run_child();
      skip_failing();
    }
    return finish();
  }

 private:
  // A fault that every point of a curve would meet, or a device that hangs on anything, must not cost a
  // restart or a deadline a hundred times over.
  static constexpr int kMaxFaultsPerCurve = 2;
  static constexpr int kMaxHangs = 5;

  void wait_for_turn() {
    constexpr int kMaxWaits = 3000;
    for (int waits = 0; waits < kMaxWaits && !cache_.try_claim() && !options_.interrupted(); ++waits) {
      if (waits == 0)
        options_.on_warning("Another probe is measuring this device. Waiting for it to finish.");
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  void take_or_queue(const Measurement& subject) {
    if (subject.status != MeasurementStatus::ok) return results().push_back(subject);
    const auto cached = options_.refresh ? std::nullopt : cache_.find(subject, plan_.pool_bytes);
    if (!cached) return pending_.push_back(subject);
    results().push_back(*cached);
    ++outcome_.from_cache;
  }

  // The child: an empty message once the device is open, then one for each pending experiment, in order.
  void measure_pending(const Send& send) const {
    with_open_device(target_, send, [&](OpenDevice& opened) {
      DeviceSweep sweep(opened, outcome_.profile.device, plan_.pool_bytes, options_.quick);
      send(write_message({}));
      for (const Measurement& subject : pending_) {
        const Sampled sampled = sweep.run(subject);
        send(write_message({.measurements = {sampled.measurement},
                            .pool_bytes = sweep.pool_bytes(),
                            .needs_new_process = sampled.needs_new_process}));
        if (sampled.needs_new_process) return;
      }
    });
  }

  void run_child() {
    ChildProcess child([this](const Send& send) { measure_pending(send); });
    if (const auto started = receive_first_message(child, target_.backend.kind, options_); !started) {
      // A card may need a moment after a fault, so one refusal is forgiven.
      if (std::exchange(start_failed_, true))
        drop([](const Measurement&) { return true; }, started.error().message);
      return;
    }
    start_failed_ = false;
    while (!pending_.empty()) {
      options_.on_progress(results().size(), plan_.subjects.size(), pending_.front());
      const auto message = receive_message(child, options_.deadline_s, options_);
      if (!message) return record_child_failure(message.error());
      hangs_ = 0;
      record(message->measurements.at(0), message->pool_bytes, message->needs_new_process);
      if (message->needs_new_process) return;
    }
    child.allow_exit();
  }

  void record_child_failure(const ChildFailure& failure) {
    if (failure.cause == ChildFailure::Cause::interrupted) return;
    if (failure.cause == ChildFailure::Cause::hung) ++hangs_;
    const std::string reason = fmt::format("The measuring process {}.", failure.how);
    record(failed_as(pending_.front(), MeasurementStatus::launch, reason), plan_.pool_bytes, true);
  }

  void record(const Measurement& result, std::int64_t pool_bytes, bool lost_process) {
    const Measurement& subject = pending_.front();
    if (!cache_.keep(subject, pool_bytes, result) && !std::exchange(cache_failed_, true)) {
      options_.on_warning(
          fmt::format("Cannot write to {}, so results are not cached. Set ROOFTILE_CACHE_DIR.",
                      options_.cache_folder.string()));
    }
    if (is_on_curve(subject)) {
      int& faults = faults_[probe_name(subject)];
      faults = lost_process ? faults + 1 : 0;
    }
    results().push_back(result);
    pending_.erase(pending_.begin());
  }

  void skip_failing() {
    drop([&](const Measurement& subject) { return faults_[probe_name(subject)] >= kMaxFaultsPerCurve; },
         "It was not tried, after two faults in a row on its curve.");
    if (hangs_ < kMaxHangs) return;
    const MeasurementKind hung = results().back().kind;
    drop([&](const Measurement& subject) { return subject.kind == hung; },
         "It was not tried, since the device kept hanging.");
  }

  void drop(const std::function<bool(const Measurement&)>& is_skipped, const std::string& reason) {
    if (options_.interrupted()) return;
    for (const Measurement& subject : pending_) {
      if (is_skipped(subject)) results().push_back(failed_as(subject, MeasurementStatus::launch, reason));
    }
    std::erase_if(pending_, is_skipped);
  }

  ProbeOutcome finish() {
    // In one order, whichever came from the cache.
    std::ranges::sort(results(), {}, [](const Measurement& each) {
      const MemoryPattern memory = each.memory.value_or(MemoryPattern{});
      return std::tuple(each.kind, memory.space, memory.access, memory.cache, memory.working_set_bytes,
                        each.dtype, each.acc_dtype, each.instruction);
    });
    ProbeRun run = outcome_.profile.probe.value_or(ProbeRun{});
    run.backend = target_.backend.kind;
    run.driver = target_.found.driver;
    run.version = kProbeVersion;
    run.quick = options_.quick;
    run.notes.insert(run.notes.end(), target_.found.notes.begin(), target_.found.notes.end());
    outcome_.interrupted = !pending_.empty();
    if (outcome_.interrupted) {
      run.notes.push_back(fmt::format("The probe was interrupted with {} to go.",
                                      count_of(std::ssize(pending_), "experiment")));
    }
    outcome_.profile.probe = std::move(run);
    outcome_.profile = finish_profile(std::move(outcome_.profile));
    return std::move(outcome_);
  }

  std::vector<Measurement>& results() { return outcome_.profile.measurements; }

  const ProbeTarget& target_;
  const ProbeOptions& options_;
  ProbePlan plan_;
  ResultCache cache_;
  ProbeOutcome outcome_;
  std::vector<Measurement> pending_;
  std::map<std::string, int> faults_;  // In a row, for each curve.
  int hangs_ = 0;                      // With no answer between them.
  bool start_failed_ = false;
  bool cache_failed_ = false;
};

}  // namespace

Result<std::vector<ProbeTarget>> find_targets(const BackendChoice& backend, const ProbeOptions& options) {
  ChildProcess child([&](const Send& send) {
    const auto devices =
        backend.make().and_then([](std::unique_ptr<Backend> made) { return made->devices(); });
    send(write_message(devices ? ProbeMessage{.devices = *devices} : ProbeMessage{.error = devices.error()}));
  });
  const auto message = receive_first_message(child, backend.kind, options);
  if (!message) return fail(message.error());
  std::vector<ProbeTarget> targets;
  for (const FoundDevice& found : message->devices) targets.push_back({backend, targets.size(), found});
  if (!targets.empty()) return targets;
  return fail(ErrorCode::unsupported_here, "backend",
              fmt::format("The {} back end found no device.", name_of(backend.kind)));
}

Result<ProbePlan> plan_target(const ProbeTarget& target, const ProbeOptions& options) {
  const Device device = first_profile(target).device;
  ChildProcess child([&](const Send& send) {
    with_open_device(target, send, [&](OpenDevice& opened) {
      ProbePlan plan = plan_probe(opened, device, options.quick);
      std::erase_if(plan.subjects,
                    [&](const Measurement& subject) { return !options.selection.takes(subject); });
      send(write_message({.measurements = std::move(plan.subjects), .pool_bytes = plan.pool_bytes}));
    });
  });
  auto message = receive_first_message(child, target.backend.kind, options);
  if (!message) return fail(message.error());
  child.allow_exit();
  if (message->measurements.empty()) {
    return fail(ErrorCode::bad_input, "probes",
                fmt::format("{} has none of those probes. `rooftile probe --list-probes` names its own.",
                            target.found.facts.name));
  }
  return ProbePlan{.pool_bytes = message->pool_bytes, .subjects = std::move(message->measurements)};
}

Result<ProbeOutcome> probe_target(const ProbeTarget& target, const ProbeOptions& options) {
  return plan_target(target, options).map([&](ProbePlan plan) {
    return Supervisor(target, options, std::move(plan)).run();
  });
}

}  // namespace rooftile::probe
