// A device whose timings and faults a test invents.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "native-probe/probe.hpp"

namespace rooftile::test {

struct Invention {
  // By default every shape does 1e9 units of work a second.
  std::function<probe::Attempt<double>(const Measurement&, const probe::LaunchShape&, std::int64_t)> time =
      [](const Measurement&, const probe::LaunchShape& shape, std::int64_t iterations) {
        return static_cast<double>(iterations) * shape.work_per_iteration / 1e9;
      };
  std::function<bool(const probe::LaunchShape&)> has_correct_results = [](const probe::LaunchShape&) {
    return true;
  };
  std::vector<std::string> shapes{"4 workers", "2 workers", "1 worker"};
  std::int64_t cap_bytes = 1 << 21;
  std::int64_t free_bytes = 1 << 30;
  probe::FoundDevice found{
      .facts = {.name = "Invented", .arch = "x86_64"}, .identity = "one", .driver = "1.0"};
};

class InventedDevice final : public probe::OpenDevice {
 public:
  explicit InventedDevice(Invention invention = {}) : invention_(std::move(invention)) {}

  probe::Experiment experiment(Measurement subject, double work = 1000) const {
    probe::Experiment made{.subject = std::move(subject)};
    for (const std::string& name : invention_.shapes)
      made.shapes.push_back({.name = name, .work_per_iteration = work});
    return made;
  }

  std::vector<probe::Experiment> experiments() override {
    return {experiment({.kind = MeasurementKind::compute, .dtype = DType::fp64}),
            experiment({.kind = MeasurementKind::compute, .dtype = DType::fp32}),
            experiment({.kind = MeasurementKind::matrix, .dtype = DType::bf16}),
            experiment({.kind = MeasurementKind::matrix,
                        .status = MeasurementStatus::unsupported,
                        .reason = "It has none.",
                        .dtype = DType::fp4}),
            experiment({.kind = MeasurementKind::launch})};
  }
  probe::Experiment memory_experiment(const MemoryPattern& pattern) override {
    return experiment({.memory = pattern}, static_cast<double>(pattern.working_set_bytes));
  }
  std::int64_t allocation_cap_bytes() override { return invention_.cap_bytes; }
  probe::Attempt<void> hold_pool(std::int64_t bytes) override {
    if (bytes > invention_.free_bytes) return probe::fault({MeasurementStatus::allocation, "Out of memory."});
    pools.push_back(bytes);
    return {};
  }
  void free_pool() override { pools.push_back(0); }
  probe::Attempt<double> time_launch(const probe::Experiment& experiment, const probe::LaunchShape& shape,
                                     std::int64_t iterations) override {
    launches.push_back(shape.name);
    return invention_.time(experiment.subject, shape, iterations);
  }
  probe::Attempt<void> verify(const probe::Experiment& /*experiment*/,
                              const probe::LaunchShape& shape) override {
    if (invention_.has_correct_results(shape)) return {};
    return probe::fault({MeasurementStatus::implausible, "Wrong."});
  }

  std::vector<std::string> launches;
  std::vector<std::int64_t> pools;  // 0 where one was freed.

 private:
  Invention invention_;
};

class InventedBackend final : public probe::Backend {
 public:
  explicit InventedBackend(Invention invention) : invention_(std::move(invention)) {}
  Result<std::vector<probe::FoundDevice>> devices() override { return std::vector{invention_.found}; }
  probe::Attempt<std::unique_ptr<probe::OpenDevice>> open(std::size_t /*index*/) override {
    return std::make_unique<InventedDevice>(invention_);
  }

 private:
  Invention invention_;
};

}  // namespace rooftile::test
