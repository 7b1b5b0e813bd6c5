#include "native-probe/cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
#include <new>
#include <optional>
#include <system_error>

#include "core/base/text.hpp"
#include "core/device/wake_round.hpp"
#include "native-probe/cpu/topology.hpp"
#include "native-probe/cpu/workloads.hpp"

namespace rooftile::probe {
namespace {

// Memory often saturates before every core is used: all of them, then halvings.
std::vector<std::size_t> worker_counts(std::size_t most) {
  constexpr std::size_t kMaxCounts = 5;
  std::vector<std::size_t> counts;
  for (; most > 0 && counts.size() < kMaxCounts; most /= 2) counts.push_back(most);
  return counts;
}

std::string workers_text(std::size_t workers) {
  return count_of(static_cast<std::int64_t>(workers), "worker");
}

Experiment declined(Measurement subject, std::string reason) {
  subject.status = MeasurementStatus::unsupported;
  subject.reason = std::move(reason);
  return {.subject = std::move(subject)};
}

class OpenCpu final : public OpenDevice {
 public:
  explicit OpenCpu(const Topology& topology)
      : free_bytes_(topology.free_bytes), threads_(topology.workers, topology.pins()) {}

  std::vector<Experiment> experiments() override {
    std::vector<Experiment> all{launch_overhead(), wake_round()};
    for (const DType dtype : all_of<DType>()) {
      if (dtype != DType::int32) all.push_back(arithmetic(dtype));
    }
    for (const CpuMathKernel& kernel : matrix_) all.push_back(matrix(kernel));
    return all;
  }

  Experiment memory_experiment(const MemoryPattern& pattern) override {
    Experiment experiment{.subject = {.kind = MeasurementKind::memory, .memory = pattern}};
    const auto shares = static_cast<std::size_t>(pattern.working_set_bytes / kLeastShareBytes);
    for (const std::size_t workers : worker_counts(std::min(threads_.size(), shares))) {
      for (std::size_t index = 0; index < kernels_.memory.size(); ++index) {
        if (kernels_.memory[index].access != pattern.access) continue;
        experiment.shapes.push_back({.name = workers_text(workers),
                                     .instruction = kernels_.memory[index].instruction,
                                     .work_per_iteration = static_cast<double>(pattern.working_set_bytes),
                                     .tag = tag_of(index, workers)});
      }
    }
    return experiment;
  }

  std::int64_t allocation_cap_bytes() override {
    return free_bytes_ ? static_cast<std::int64_t>(*free_bytes_ / 2)
                       : std::numeric_limits<std::int64_t>::max();
  }

  Attempt<void> hold_pool(std::int64_t bytes) override {
    try {
      pool_.emplace(static_cast<std::size_t>(bytes), threads_);
      return {};
    } catch (const std::bad_alloc&) {
      return fault({.status = MeasurementStatus::allocation, .reason = "The system refused the memory."});
    }
  }

  void free_pool() override { pool_.reset(); }

  Attempt<double> time_launch(const Experiment& experiment, const LaunchShape& shape,
                              std::int64_t iterations) override {
    const Measurement& subject = experiment.subject;
    if (is_wake_round(subject)) return time_wake_rounds(workers_of(shape), iterations);
    if (subject.kind == MeasurementKind::launch) return time_rounds(workers_of(shape), iterations);
    if (subject.memory)
      return pool_->time(kernels_.memory[kernel_of(shape)], *subject.memory, workers_of(shape), iterations);
    const CpuMathKernel& kernel = math_kernel(subject, shape);
    const CpuOperands operands = operands_of(kernel.dtype);
    return threads_.time(workers_of(shape), [&](std::size_t) { kernel.run(operands, iterations); });
  }

  Attempt<void> verify(const Experiment& experiment, const LaunchShape& shape) override {
    if (has_correct_results(experiment.subject, shape)) return {};
    return fault({.status = MeasurementStatus::implausible, .reason = "The kernel's results were wrong."});
  }

 private:
  // A shape's tag holds a kernel's place in its list, and a count of workers.
  [[nodiscard]] std::size_t tag_of(std::size_t kernel, std::size_t workers) const {
    return (kernel * threads_.size()) + (workers - 1);
  }
  [[nodiscard]] std::size_t kernel_of(const LaunchShape& shape) const { return shape.tag / threads_.size(); }
  [[nodiscard]] std::size_t workers_of(const LaunchShape& shape) const {
    return (shape.tag % threads_.size()) + 1;
  }

  [[nodiscard]] const CpuMathKernel& math_kernel(const Measurement& subject, const LaunchShape& shape) const {
    return (subject.kind == MeasurementKind::matrix ? matrix_ : kernels_.arithmetic)[kernel_of(shape)];
  }

  // All workers, and half: one for each core, where a core has two threads.
  void add_shapes(Experiment& experiment, const std::vector<CpuMathKernel>& kernels) const {
    for (const std::size_t workers : {threads_.size(), threads_.size() / 2}) {
      for (std::size_t index = 0; index < kernels.size() && workers > 0; ++index) {
        if (kernels[index].dtype != experiment.subject.dtype) continue;
        experiment.shapes.push_back(
            {.name = workers_text(workers),
             .instruction = kernels[index].instruction,
             .work_per_iteration = kernels[index].operations() * static_cast<double>(workers),
             .tag = tag_of(index, workers)});
      }
    }
  }

  [[nodiscard]] Experiment arithmetic(DType dtype) const {
    Experiment experiment{.subject = {.kind = MeasurementKind::compute, .dtype = dtype}};
    add_shapes(experiment, kernels_.arithmetic);
    if (!experiment.shapes.empty()) return experiment;
    return declined(experiment.subject, fmt::format("This CPU has no {} arithmetic.", name_of(dtype)));
  }

  [[nodiscard]] Experiment matrix(const CpuMathKernel& kernel) const {
    Experiment experiment{.subject = {.kind = MeasurementKind::matrix,
                                      .dtype = kernel.dtype,
                                      .acc_dtype = kernel.acc_dtype,
                                      .instruction = kernel.instruction}};
    if (kernel.run == nullptr) return declined(experiment.subject, "This CPU lacks the matrix instruction.");
    add_shapes(experiment, matrix_);
    return experiment;
  }

  [[nodiscard]] Experiment launch_overhead() const {
    const std::size_t workers = threads_.size();
    return {.subject = {.kind = MeasurementKind::launch},
            .shapes = {{.name = workers_text(workers), .work_per_iteration = 1, .tag = tag_of(0, workers)}}};
  }

  // A launch wakes the workers for an empty job, and waits for them.
  double time_rounds(std::size_t workers, std::int64_t rounds) {
    const ThreadPool::Job nothing = [](std::size_t) {};
    const auto start = std::chrono::steady_clock::now();
    for (; rounds > 0; --rounds) threads_.run(workers, nothing);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  // Few rounds to a sample, since each waits far longer than it is timed.
  [[nodiscard]] Experiment wake_round() const {
    Experiment experiment = launch_overhead();
    experiment.subject.instruction = kWakeRound;
    experiment.shapes.front().max_iterations = 4;
    return experiment;
  }

  // Rounds that run back to back find the cores still awake. Here the caller first stays busy, as in a serial
  // stretch of a program, for longer than the 200 µs in which KVM polls a halted core.
  double time_wake_rounds(std::size_t workers, std::int64_t rounds) {
    constexpr std::chrono::microseconds kAsleep{250};
    double seconds = 0;
    for (; rounds > 0; --rounds) {
      const auto until = std::chrono::steady_clock::now() + kAsleep;
      while (std::chrono::steady_clock::now() < until) {
      }
      seconds += time_rounds(workers, 1);
    }
    return seconds;
  }

  bool has_correct_results(const Measurement& subject, const LaunchShape& shape) {
    const std::size_t workers = workers_of(shape);
    if (subject.memory) return pool_->verify(kernels_.memory[kernel_of(shape)], *subject.memory, workers);
    std::atomic<std::size_t> right = 0;
    threads_.run(workers, [&](std::size_t) {
      if (subject.kind == MeasurementKind::launch || verify_math(math_kernel(subject, shape))) ++right;
    });
    return right == workers;
  }

  CpuKernels kernels_ = vector_kernels().front();
  std::vector<CpuMathKernel> matrix_ = matrix_kernels();
  std::optional<double> free_bytes_;
  ThreadPool threads_;
  std::optional<CpuMemoryPool> pool_;
};

class CpuBackend final : public Backend {
 public:
  Result<std::vector<FoundDevice>> devices() override {
    utsname system{};
    uname(&system);
    FoundDevice device{
        .facts = {.name = topology_.name, .arch = system.machine},
        .identity = fmt::format("{} {} {}", topology_.machine, topology_.workers, topology_.cpus),
        .driver = "Highway " + vector_kernels().front().target};
    auto& reported = device.facts.reported;
    reported[FigureId::sms] = static_cast<double>(topology_.workers);
    reported[FigureId::max_clock_hz] = topology_.max_clock_hz;
    reported[FigureId::dram_bytes] = topology_.memory_bytes;
    reported[FigureId::l2_bytes] = topology_.l2_bytes;
    reported[FigureId::llc_bytes] = topology_.l3_bytes;
    if (topology_.has_cpu_quota()) {
      device.notes.push_back(fmt::format("A cgroup's quota allows {} on the {} processors.",
                                         workers_text(topology_.workers), topology_.cpus.size()));
    }
    return std::vector{device};
  }

  Attempt<std::unique_ptr<OpenDevice>> open(std::size_t /*index*/) override {
    try {
      return std::make_unique<OpenCpu>(topology_);
    } catch (const std::system_error& refusal) {
      return fault({.reason = fmt::format("The system refused a thread: {}.", refusal.code().message())});
    }
  }

 private:
  Topology topology_ = read_topology();
};

}  // namespace

Result<std::unique_ptr<Backend>> cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace rooftile::probe
