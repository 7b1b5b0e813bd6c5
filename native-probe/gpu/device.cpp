#include "native-probe/gpu/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "native-probe/gpu/multiply.hpp"
#include "native-probe/gpu/pool.hpp"
#include "native-probe/kernels/memory.hpp"

namespace rooftile::probe::gpu {
namespace {

using kernels::Word;

// A kernel's index has 32 bits, and one pass over a larger pool would be a long launch on a slow card.
constexpr std::int64_t kLargestPoolBytes = std::int64_t{8} << 30;
// Enough to fill a sample's time at a microsecond each.
constexpr std::int64_t kMostQueuedLaunches = 1 << 15;

Launch shared_launch(const GpuResources& gpu, std::size_t blocks, std::int64_t steps) {
  return {.kernel = {.name = "shared_read"},
          .blocks = static_cast<unsigned>(blocks),
          .arguments = {.results = gpu.results.get(), .steps = static_cast<Word>(steps)}};
}

Experiment shared_experiment(const GpuResources& gpu) {
  constexpr double kBytesPerBlock = sizeof(kernels::Vector) * kernels::kSharedLoads * kernels::kBlockThreads;
  const MemoryPattern pattern{.access = Access::read,
                              .cache = CacheState::hot,
                              .working_set_bytes = sizeof(kernels::Vector) * kernels::kSharedVectors,
                              .space = MemorySpace::shared};
  Experiment experiment{.subject = {.kind = MeasurementKind::memory, .memory = pattern}};
  const Kernel kernel = shared_launch(gpu, 1, 1).kernel;
  for (const unsigned blocks : gpu.grids(kernel)) {
    experiment.shapes.push_back(grid_shape(kernel, blocks, kBytesPerBlock * blocks));
  }
  return experiment;
}

Attempt<void> verify_shared(const GpuResources& gpu, std::size_t blocks) {
  constexpr Word kSteps = 19;  // The index wraps after 16.
  const Launch launch = shared_launch(gpu, blocks, kSteps);
  const auto sums = gpu.session->run(launch).and_then(
      [&] { return gpu.session->download<Word>(gpu.results.get(), launch.threads()); });
  if (!sums) return fault(sums.error());
  for (const std::uint64_t thread : spot_checks(launch.threads())) {
    Word expected = 0;
    for (Word i = 0; i < kSteps * kernels::kSharedLoads; ++i) {
      const Word index = kernels::shared_index(static_cast<Word>(thread), i / kernels::kSharedLoads,
                                               i % kernels::kSharedLoads);
      expected += kernels::sum_of(kernels::pool_vector(index));
    }
    if ((*sums)[thread] != expected) return wrong_result(launch.kernel, "the sum of what it read differs");
  }
  return {};
}

Launch counting_launch(const GpuResources& gpu) {
  return {.kernel = {.name = "launch_count", .block_threads = 1},
          .arguments = {.results = gpu.results.get()}};
}

Experiment launch_experiment(const GpuResources& gpu) {
  LaunchShape shape = grid_shape(counting_launch(gpu).kernel, 1, 1);
  shape.max_iterations = kMostQueuedLaunches;
  return {.subject = {.kind = MeasurementKind::launch}, .shapes = {shape}};
}

Attempt<void> verify_launches(const GpuResources& gpu) {
  constexpr Word kLaunches = 16;
  constexpr Word kZero = 0;
  const Session& session = *gpu.session;
  const Launch launch = counting_launch(gpu);
  const auto count = session.upload(gpu.results.get(), &kZero, sizeof kZero)
                         .and_then([&] { return session.run(launch, kLaunches); })
                         .and_then([&] { return session.download<Word>(gpu.results.get(), 1); });
  if (!count) return fault(count.error());
  if (count->front() == kLaunches) return {};
  return wrong_result(launch.kernel, fmt::format("it counted {} of {} launches", count->front(), kLaunches));
}

class GpuDevice final : public OpenDevice {
 public:
  explicit GpuDevice(GpuResources gpu) : gpu_(std::move(gpu)), math_(gpu_) {}

  std::vector<Experiment> experiments() override {
    std::vector<Experiment> all = math_.experiments();
    all.insert(all.begin(), {launch_experiment(gpu_), shared_experiment(gpu_)});
    return all;
  }

  Experiment memory_experiment(const MemoryPattern& pattern) override {
    return curve_experiment(gpu_, pattern);
  }

  std::int64_t allocation_cap_bytes() override {
    return std::min(gpu_.session->free_bytes() / 2, kLargestPoolBytes);
  }

  Attempt<void> hold_pool(std::int64_t bytes) override {
    pool_.reset();
    return MemoryPool::hold(gpu_, bytes).map([&](MemoryPool pool) { pool_.emplace(std::move(pool)); });
  }

  void free_pool() override { pool_.reset(); }

  Attempt<double> time_launch(const Experiment& experiment, const LaunchShape& shape,
                              std::int64_t iterations) override {
    const Measurement& subject = experiment.subject;
    if (subject.kind == MeasurementKind::launch) return gpu_.session->time(counting_launch(gpu_), iterations);
    if (!subject.memory) return math_.time(shape, iterations);
    if (subject.memory->space == MemorySpace::shared) {
      return gpu_.session->time(shared_launch(gpu_, shape.tag, iterations));
    }
    return pool_.value().time(*subject.memory, static_cast<unsigned>(shape.tag), iterations);
  }

  Attempt<void> verify(const Experiment& experiment, const LaunchShape& shape) override {
    const Measurement& subject = experiment.subject;
    if (subject.kind == MeasurementKind::launch) return verify_launches(gpu_);
    if (!subject.memory) return math_.verify(shape);
    if (subject.memory->space == MemorySpace::shared) return verify_shared(gpu_, shape.tag);
    return pool_.value().verify(*subject.memory, static_cast<unsigned>(shape.tag));
  }

 private:
  GpuResources gpu_;
  MathExperiments math_;
  std::optional<MemoryPool> pool_;
};

}  // namespace

Attempt<std::unique_ptr<OpenDevice>> open_device(std::unique_ptr<Session> session, const DeviceFacts& facts) {
  auto gpu = make_resources(std::move(session), facts);
  if (!gpu) return fault(gpu.error());
  return std::make_unique<GpuDevice>(std::move(*gpu));
}

}  // namespace rooftile::probe::gpu
