#include "native-probe/cpu/workloads.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <new>

#include "core/base/splitmix.hpp"

namespace rooftile::probe {
namespace {

// For int8, few enough that the sums of a check stay far from overflow.
int significant_bits(DType dtype) {
  switch (dtype) {
    case DType::fp64:
      return 53;
    case DType::fp32:
      return 24;
    case DType::fp16:
      return 11;
    case DType::bf16:
      return 8;
    default:
      return 7;
  }
}

struct WordRange {
  std::size_t start = 0;
  std::size_t count = 0;
};

// As even as whole shares allow. Together the workers cover every byte.
WordRange share_of(std::size_t bytes, std::size_t worker, std::size_t workers) {
  const auto edge = [&](std::size_t index) {
    return bytes / kLeastShareBytes * index / workers * 2 * kBlockWords;
  };
  return {edge(worker), edge(worker + 1) - edge(worker)};
}

bool check_walk(const CpuMemoryKernel& kernel, MemoryWalk walk, std::int64_t passes) {
  MemoryWalk trail = walk;
  std::vector<std::size_t> starts(static_cast<std::size_t>(passes));
  std::ranges::generate(starts, [&] { return trail.advance(); });
  if (kernel.access == Access::copy) {
    // An earlier launch has made the two sides equal. A prime stride spoils every lane of every vector in
    // turn.
    constexpr std::size_t kStride = 61;
    for (const std::size_t start : starts) {
      for (std::size_t at = start; at < start + walk.window; at += kStride) walk.to[at] = ~walk.from[at];
    }
  }
  std::uint64_t sum = kernel.run(walk, passes);
  for (const std::size_t start : starts) {
    if (kernel.access == Access::read) sum -= sum_words(walk.from + start, walk.window);
    if (kernel.access == Access::write && !holds_steps(walk.to + start, walk.window, walk.seed)) return false;
    if (kernel.access == Access::copy &&
        std::memcmp(walk.to + start, walk.from + start, walk.window * sizeof(std::uint64_t)) != 0)
      return false;
  }
  return sum == 0;
}

}  // namespace

CpuOperands operands_of(DType dtype) {
  const int bits = significant_bits(dtype);
  const auto value = [&](std::uint64_t index) {
    const auto whole = static_cast<double>((splitmix64(index) | (std::uint64_t{1} << 63U)) >> (64 - bits));
    return is_integer(dtype) ? whole : std::ldexp(whole, -bits);
  };
  CpuOperands operands;
  for (std::size_t i = 0; i < operands.a.size(); ++i) {
    operands.a[i] = value(2 * i);
    operands.b[i] = value((2 * i) + 1);
  }
  return operands;
}

bool verify_math(const CpuMathKernel& kernel) {
  constexpr std::int64_t kIterations = 7;
  const CpuOperands operands = operands_of(kernel.dtype);
  double expected = 0;
  for (std::size_t i = 0; i < kernel.m * kernel.k; ++i) {
    for (std::size_t column = 0; column < kernel.n; ++column)
      expected += operands.a[i] * operands.b[(column * kernel.k) + (i % kernel.k)];
  }
  expected *= static_cast<double>(kernel.chains * kIterations);
  // Above rounding, and below the loss of one lane or one chain.
  const double tolerance = kernel.acc_dtype == DType::fp16 ? 4e-3 : 1e-4;
  return std::abs(kernel.run(operands, kIterations) - expected) <= tolerance * expected;
}

CpuMemoryPool::CpuMemoryPool(std::size_t bytes, ThreadPool& threads)
    : bytes_(bytes), threads_(threads), cold_offsets_(threads.size()) {
  void* const mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  madvise(mapped, bytes, MADV_HUGEPAGE);  // Or the curves would show the reach of the TLB as well.
  words_ = static_cast<std::uint64_t*>(mapped);
  threads.run(threads.size(), [&](std::size_t worker) {
    const WordRange part = share_of(bytes, worker, threads.size());
    fill_scrambled(words_ + part.start, part.count, part.start);
  });
}

CpuMemoryPool::~CpuMemoryPool() { munmap(words_, bytes_); }

MemoryWalk CpuMemoryPool::walk_of(const MemoryPattern& pattern, std::size_t worker,
                                  std::size_t workers) const {
  const WordRange part = share_of(bytes_, worker, workers);
  const std::size_t sides = pattern.access == Access::copy ? 2 : 1;
  const std::size_t span = part.count / sides;
  const bool cold = pattern.cache == CacheState::cold;
  return {
      .from = words_ + part.start,
      .to = words_ + part.start + (part.count - span),
      .span = span,
      .window = share_of(static_cast<std::size_t>(pattern.working_set_bytes), worker, workers).count / sides,
      .offset = cold ? cold_offsets_[worker] : 0,
      .moves = cold,
      .seed = splitmix64((launches_ * workers) + worker)};
}

double CpuMemoryPool::time(const CpuMemoryKernel& kernel, const MemoryPattern& pattern, std::size_t workers,
                           std::int64_t passes) {
  ++launches_;
  return threads_.time(workers, [&](std::size_t worker) {
    MemoryWalk walk = walk_of(pattern, worker, workers);
    kernel.run(walk, passes);
    if (walk.moves) cold_offsets_[worker] = walk.offset;
  });
}

bool CpuMemoryPool::verify(const CpuMemoryKernel& kernel, const MemoryPattern& pattern, std::size_t workers) {
  ++launches_;
  // Several passes check the window's movement too, where they are cheap. Three cannot overlap in a pool of
  // four.
  const auto bytes = static_cast<std::size_t>(pattern.working_set_bytes);
  const std::int64_t passes = bytes <= std::min(bytes_ / 4, std::size_t{1} << 22U) ? 3 : 1;
  std::atomic<bool> right = true;
  threads_.run(workers, [&](std::size_t worker) {
    if (!check_walk(kernel, walk_of(pattern, worker, workers), passes)) right = false;
  });
  return right;
}

}  // namespace rooftile::probe
