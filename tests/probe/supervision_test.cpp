// Real child processes and a real cache, around an invented device.
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <fstream>

#include "core/device/profile_json.hpp"
#include "native-probe/cache.hpp"
#include "native-probe/child.hpp"
#include "tests/probe/invented.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace rooftile::test {
namespace {

namespace fs = std::filesystem;
using probe::Attempt;
using probe::ProbeOptions;
using probe::ProbeOutcome;

ProbeOptions taking(const char* probes) {
  return {.selection = *probe::ProbeSelection::parse(probes), .quick = true};
}

ProbeOutcome run_probe(const Invention& invention, const ProbeOptions& options) {
  const probe::BackendChoice backend{.make = [&] { return std::make_unique<InventedBackend>(invention); }};
  const auto targets = probe::find_targets(backend, {});
  REQUIRE(targets);
  const auto outcome = probe::probe_target(targets->front(), options);
  REQUIRE(outcome);
  return *outcome;
}

// `mishap` takes the place of each launch of the experiments whose names open with `name`.
Invention failing_at(std::string name, std::function<Attempt<double>()> mishap) {
  return {.time = [name = std::move(name), mishap = std::move(mishap)](
                      const Measurement& subject, const probe::LaunchShape& shape, std::int64_t iterations) {
    return probe::experiment_name(subject).starts_with(name) ? mishap()
                                                             : Invention().time(subject, shape, iterations);
  }};
}

Attempt<double> crash() { std::abort(); }

Attempt<double> hang() {
  for (;;) pause();
}

std::vector<Measurement> with_status(const ProbeOutcome& outcome, MeasurementStatus status) {
  std::vector<Measurement> found = outcome.profile.measurements;
  std::erase_if(found, [&](const Measurement& each) { return each.status != status; });
  return found;
}

TEST_CASE("A probe gives a whole profile, which reads back and lacks the device's identity") {
  Invention invention;
  invention.found.identity = "serial-1234";
  invention.found.facts.name = "Odd\nname";
  const ProbeOutcome outcome = run_probe(invention, taking("all"));
  CHECK(with_status(outcome, MeasurementStatus::ok).size() == (6 * 5) + 4);
  CHECK(with_status(outcome, MeasurementStatus::unsupported).size() == 1);
  CHECK(outcome.profile.probe->version == probe::kProbeVersion);
  const std::string text = write_profile(outcome.profile);
  CHECK(read_profile(text) == outcome.profile);
  CHECK(!mentions(text, "serial"));
}

TEST_CASE("An abort, a hang or a sticky error costs one experiment") {
  ProbeOptions options = taking("compute,bf16,launch");
  const auto check = [&](const std::function<Attempt<double>()>& mishap, const char* says) {
    const ProbeOutcome outcome = run_probe(failing_at("compute.fp64", mishap), options);
    const auto failed = with_status(outcome, MeasurementStatus::launch);
    REQUIRE(failed.size() == 1);
    CHECK(failed[0].dtype == DType::fp64);
    CHECK(mentions(failed[0].reason, says));
    CHECK(with_status(outcome, MeasurementStatus::ok).size() == 3);
  };
  check(crash, "signal 6");
  check([]() -> Attempt<double> { _exit(7); }, "status 7");
  check([] { return probe::fault({.reason = "Sticky.", .needs_new_process = true}); }, "Sticky.");
  options.deadline_s = 1;
  check(hang, "no answer in 1 s");
}

TEST_CASE("A curve that keeps crashing is given up, and no other is") {
  const ProbeOutcome outcome = run_probe(failing_at("memory.read.cold", crash), taking("read"));
  const auto failed = with_status(outcome, MeasurementStatus::launch);
  CHECK(failed.size() == 5);
  CHECK(std::ranges::count_if(failed, [](const auto& each) { return mentions(each.reason, "not tried"); }) ==
        3);
  CHECK(with_status(outcome, MeasurementStatus::ok).size() == 5);
}

TEST_CASE("A driver that crashes as it starts is an error") {
  const auto targets =
      probe::find_targets({.make = []() -> std::unique_ptr<probe::Backend> { std::abort(); }}, {});
  REQUIRE(!targets);
  CHECK(targets.error().code == ErrorCode::failed);
  CHECK(mentions(targets.error().message, "signal 6"));
}

TEST_CASE("An interruption keeps what was measured, and the next run does the rest") {
  const ScratchFolder folder;
  ProbeOptions options = taking("compute,launch");
  options.cache_folder = folder.path();
  ProbeOptions stopping = options;
  bool stop = false;
  stopping.on_progress = [&](std::size_t, std::size_t, const Measurement& next) {
    stop = next.dtype == DType::fp32;
  };
  stopping.interrupted = [&] { return stop; };

  const ProbeOutcome cut = run_probe(failing_at("compute.fp32", hang), stopping);
  CHECK(cut.interrupted);
  CHECK(cut.profile.measurements.size() == 2);
  CHECK(with_status(cut, MeasurementStatus::ok).size() == 2);
  CHECK(mentions(cut.profile.probe->notes.back(), "1 experiment to go"));

  const ProbeOutcome rest = run_probe({}, options);
  CHECK(rest.from_cache == 2);
  CHECK(rest.profile == run_probe({}, taking("compute,launch")).profile);
}

TEST_CASE("The cache holds the good results of one device and driver") {
  const ScratchFolder folder;
  ProbeOptions options = taking("compute");
  options.cache_folder = folder.path();
  Invention invention;
  CHECK(run_probe(failing_at("compute.fp32", [] { return 0.0; }), options).from_cache == 0);
  CHECK(run_probe(invention, options).from_cache == 1);
  CHECK(run_probe(failing_at("compute", crash), options).from_cache == 2);

  SECTION("another card at the same index") { invention.found.identity = "two"; }
  SECTION("another driver") { invention.found.driver = "2.0"; }
  SECTION("a full run") { options.quick = false; }
  SECTION("--refresh") { options.refresh = true; }
  SECTION("damaged files") {
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.path().extension() == ".json") fs::resize_file(entry, entry.file_size() / 2);
    }
  }
  const ProbeOutcome again = run_probe(invention, options);
  CHECK(again.from_cache == 0);
  CHECK(with_status(again, MeasurementStatus::ok).size() == 2);
}

TEST_CASE("A cache that cannot be written costs one warning") {
  const ScratchFolder folder;
  folder.write("file", "");
  ProbeOptions options = taking("compute");
  options.cache_folder = folder.path() / "file";
  int warnings = 0;
  options.on_warning = [&](const std::string&) { ++warnings; };
  CHECK(with_status(run_probe({}, options), MeasurementStatus::ok).size() == 2);
  CHECK(warnings == 1);
}

TEST_CASE("A second process waits its turn, and never reads half of a result") {
  const ScratchFolder folder;
  const probe::FoundDevice device = Invention().found;
  const Measurement subject{.kind = MeasurementKind::launch};
  const Measurement result{.kind = MeasurementKind::launch, .value = 1e-6};
  const probe::ResultCache cache(folder.path(), device, true);
  {
    probe::ChildProcess writer([&](const probe::ChildProcess::Send& send) {
      const probe::ResultCache own(folder.path(), device, true);
      send(own.try_claim() && own.keep(subject, 0, result) ? "claimed" : "refused");
      while (own.keep(subject, 0, result)) usleep(100);
    });
    REQUIRE(writer.receive(60, [] { return false; }).value_or("") == "claimed");
    CHECK(!cache.try_claim());
    int whole = 0;
    for (int round = 0; round < 50; ++round)
      whole += cache.keep(subject, 0, result) && cache.find(subject, 0) == result ? 1 : 0;
    CHECK(whole == 50);
  }
  CHECK(cache.try_claim());
}

}  // namespace
}  // namespace rooftile::test
