#include "native-probe/gpu/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/base/lists.hpp"
#include "native-probe/kernels/memory.hpp"

namespace rooftile::probe::gpu {
namespace {

using kernels::Vector;
using kernels::Word;

Kernel memory_kernel_for(Access access) { return {.name = fmt::format("memory_{}", name_of(access))}; }

// A copy's working set and pool are each split between its source and its destination.
std::uint64_t buffers_of(Access access) { return access == Access::copy ? 2 : 1; }

std::uint64_t window_vectors(const MemoryPattern& pattern) {
  return static_cast<std::uint64_t>(pattern.working_set_bytes) / sizeof(Vector) / buffers_of(pattern.access);
}

// The fewest passes in which every thread takes `steps`.
std::int64_t passes_for(const MemoryPattern& pattern, unsigned blocks, std::uint64_t steps) {
  const std::uint64_t window = window_vectors(pattern);
  return static_cast<std::int64_t>(((steps * blocks * kernels::kBlockThreads) + window - 1) / window);
}

std::uint64_t stream_length(const Launch& launch) {
  return (std::uint64_t{launch.arguments.steps} * launch.threads()) + launch.arguments.extra;
}

Word index_at(const Launch& launch, std::uint64_t place) {
  return static_cast<Word>((launch.arguments.start + place) & launch.arguments.mask);
}

// A grid never exceeds what is resident: each wave of a larger one would make all its passes before the next
// began, and could find its share of the pool in a cache.
std::vector<unsigned> grids_for(const GpuResources& gpu, const MemoryPattern& pattern) {
  const unsigned resident = gpu.resident_blocks(memory_kernel_for(pattern.access));
  const auto covering = std::max<std::uint64_t>(window_vectors(pattern) / kernels::kBlockThreads, 1);
  std::vector<unsigned> grids;
  const auto add = [&](std::uint64_t blocks) { add_once(grids, static_cast<unsigned>(blocks)); };
  for (const unsigned per_sm : {resident, 4U, 2U}) {
    const unsigned full = gpu.sms * std::min(per_sm, resident);
    // With an odd number, each block of a hot grid visits the whole window. Otherwise it might keep to a
    // slice that fits its L1. A cold grid shrinks with the window, as that of a kernel with so little to do
    // would.
    if (pattern.cache == CacheState::hot) add((full - 1) | 1U);
    // Many SMs that store to the same few lines only queue up.
    if (pattern.cache == CacheState::cold || (pattern.access != Access::read && covering < full)) {
      add(std::min<std::uint64_t>(full, covering));
    }
  }
  return grids;
}

}  // namespace

Experiment curve_experiment(const GpuResources& gpu, const MemoryPattern& pattern) {
  Experiment experiment{.subject = {.kind = MeasurementKind::memory, .memory = pattern}};
  for (const unsigned blocks : grids_for(gpu, pattern)) {
    LaunchShape shape = grid_shape({}, blocks, static_cast<double>(pattern.working_set_bytes));
    shape.min_iterations = passes_for(pattern, blocks, 1);
    shape.max_iterations = passes_for(pattern, blocks, std::uint64_t{1} << 24U);
    experiment.shapes.push_back(std::move(shape));
  }
  return experiment;
}

Attempt<MemoryPool> MemoryPool::hold(const GpuResources& gpu, std::int64_t bytes) {
  auto buffer = gpu.session->allocate(static_cast<std::size_t>(bytes));
  if (!buffer) return fault(buffer.error());
  MemoryPool pool(gpu, std::move(*buffer), static_cast<std::uint64_t>(bytes) / sizeof(Vector));
  const MemoryPattern whole{.access = Access::write, .cache = CacheState::cold, .working_set_bytes = bytes};
  return gpu.session->run(pool.next_launch(whole, grids_for(gpu, whole).front(), 1)).map([&] {
    return std::move(pool);
  });
}

Launch MemoryPool::next_launch(const MemoryPattern& pattern, unsigned blocks, std::int64_t passes) {
  const bool is_cold = pattern.cache == CacheState::cold;
  const std::uint64_t room = vectors_ / buffers_of(pattern.access);
  const std::uint64_t length = window_vectors(pattern) * static_cast<std::uint64_t>(passes);
  Launch launch{.kernel = memory_kernel_for(pattern.access), .blocks = blocks};
  launch.arguments = {
      .source = buffer_.get(),
      .destination = buffer_.get() + ((vectors_ - room) * sizeof(Vector)),
      .results = gpu_->results.get(),
      .steps = static_cast<Word>(length / launch.threads()),
      .extra = static_cast<Word>(length % launch.threads()),
      .start = static_cast<Word>(is_cold ? cursor_ : 0),
      .mask = static_cast<Word>((is_cold ? room : std::min(room, window_vectors(pattern))) - 1),
      .period = static_cast<Word>((vectors_ / 2) - 1)};
  if (is_cold) cursor_ = (cursor_ + length) % vectors_;
  return launch;
}

Attempt<double> MemoryPool::time(const MemoryPattern& pattern, unsigned blocks, std::int64_t passes) {
  return gpu_->session->time(next_launch(pattern, blocks, passes));
}

Attempt<void> MemoryPool::verify(const MemoryPattern& pattern, unsigned blocks) {
  // Enough for the unrolled loop, and for the one after it.
  const Launch launch =
      next_launch(pattern, blocks, passes_for(pattern, blocks, kernels::kAccessesInFlight + 1));
  if (pattern.access == Access::read) return check_sums(launch);
  return check_stores(launch, vectors_ / buffers_of(pattern.access));
}

Attempt<void> MemoryPool::check_sums(const Launch& launch) const {
  const Session& session = *gpu_->session;
  const auto sums = session.run(launch).and_then(
      [&] { return session.download<Word>(gpu_->results.get(), launch.threads()); });
  if (!sums) return fault(sums.error());
  for (const std::uint64_t thread : spot_checks(launch.threads())) {
    Word expected = 0;
    for (std::uint64_t place = thread; place < stream_length(launch); place += launch.threads()) {
      expected += kernels::sum_of(kernels::pool_vector(index_at(launch, place) & launch.arguments.period));
    }
    if ((*sums)[thread] != expected) return wrong_result(launch.kernel, "the sum of what it read differs");
  }
  return {};
}

// Spoils some vectors that the launch must mend, and the one after its last, which it must leave.
Attempt<void> MemoryPool::check_stores(const Launch& launch, std::uint64_t room) const {
  const Session& session = *gpu_->session;
  const std::uint64_t covered = std::min(stream_length(launch), std::uint64_t{launch.arguments.mask} + 1);
  std::map<Word, bool> is_stored;
  for (const std::uint64_t place : spot_checks(covered)) is_stored[index_at(launch, place)] = true;
  if (covered < room) is_stored[static_cast<Word>((launch.arguments.start + covered) % room)] = false;

  constexpr Vector kSpoilt{};
  auto* const destination = static_cast<Vector*>(launch.arguments.destination);
  for (const auto& [index, stored] : is_stored) {
    if (auto sent = session.upload(destination + index, &kSpoilt, sizeof kSpoilt); !sent) return sent;
  }
  Attempt<void> outcome = session.run(launch);
  for (const auto& [index, stored] : is_stored) {
    const Vector proper = kernels::pool_vector(index & launch.arguments.period);
    outcome =
        outcome.and_then([&] { return session.download<Vector>(destination + index, 1); })
            .and_then([&](const std::vector<Vector>& found) -> Attempt<void> {
              if (std::memcmp(found.data(), stored ? &proper : &kSpoilt, sizeof proper) == 0) return {};
              return wrong_result(launch.kernel, stored ? "a value is missing" : "it stored past its window");
            });
    // Whatever the outcome, the next experiment needs the pool whole.
    if (auto mended = session.upload(destination + index, &proper, sizeof proper); !mended)
      return outcome ? mended : outcome;
  }
  return outcome;
}

}  // namespace rooftile::probe::gpu
