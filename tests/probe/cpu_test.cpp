#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "native-probe/cpu/topology.hpp"
#include "native-probe/cpu/workloads.hpp"
#include "tests/support/scratch.hpp"

namespace rooftile::test {
namespace {

using probe::CpuMathKernel;
using probe::CpuMemoryKernel;
using probe::MemoryWalk;

constexpr int kPoolBytes = 1 << 17;

TEST_CASE("A round runs each of its workers once") {
  probe::ThreadPool threads(3);
  std::vector<int> calls(3);
  for (std::size_t round = 0; round < 40; ++round)
    threads.run(round % 4, [&](std::size_t worker) { ++calls[worker]; });
  CHECK(calls == std::vector{30, 20, 10});
}

TEST_CASE("Every arithmetic kernel that this CPU runs does the operations that it is credited with") {
  std::vector<CpuMathKernel> kernels = probe::matrix_kernels();
  for (const probe::CpuKernels& set : probe::vector_kernels())
    kernels.insert(kernels.end(), set.arithmetic.begin(), set.arithmetic.end());
  std::erase_if(kernels, [](const CpuMathKernel& kernel) { return kernel.run == nullptr; });
  CHECK(kernels.size() >= 6);
  for (CpuMathKernel& kernel : kernels) {
    CAPTURE(kernel.instruction);
    CHECK(probe::verify_math(kernel));
    ++kernel.chains;
    CHECK(!probe::verify_math(kernel));
  }
}

TEST_CASE("Every memory kernel that this CPU runs moves the right words") {
  probe::ThreadPool threads(3);
  probe::CpuMemoryPool pool(kPoolBytes, threads);
  for (const probe::CpuKernels& set : probe::vector_kernels()) {
    for (const CpuMemoryKernel& kernel : set.memory) {
      for (const CacheState cache : all_of<CacheState>()) {
        for (const std::int64_t bytes : {8192, kPoolBytes / 4, kPoolBytes}) {
          CAPTURE(set.target, kernel.instruction, name_of(kernel.access), name_of(cache), bytes);
          const MemoryPattern pattern{kernel.access, cache, bytes};
          pool.time(kernel, pattern, 2, 19);
          CHECK(pool.verify(kernel, pattern, 3));
        }
      }
    }
  }
}

TEST_CASE("A memory kernel that skips its work is caught, even after one that did it") {
  probe::ThreadPool threads(1);
  probe::CpuMemoryPool pool(kPoolBytes, threads);
  const probe::CpuKernels set = probe::vector_kernels().front();
  for (CpuMemoryKernel kernel : set.memory) {
    const MemoryPattern pattern{kernel.access, CacheState::hot, 8192};
    pool.time(kernel, pattern, 1, 1);
    kernel.run = [](MemoryWalk&, std::int64_t) { return std::uint64_t{0}; };
    CHECK(!pool.verify(kernel, pattern, 1));
  }
}

TEST_CASE("Workers share a working set exactly, and a cold window goes on through the pool") {
  probe::ThreadPool threads(3);
  probe::CpuMemoryPool pool(kPoolBytes, threads);
  std::size_t copied = 0;
  const std::uint64_t* end = nullptr;
  for (std::size_t worker = 0; worker < 3; ++worker) {
    const MemoryWalk walk = pool.walk_of({Access::copy, CacheState::hot, 8192}, worker, 3);
    CHECK((end == nullptr || walk.from == end));
    CHECK(walk.to == walk.from + walk.span);
    end = walk.to + walk.span;
    copied += walk.window * sizeof(std::uint64_t);
  }
  CHECK(copied == 4096);

  const CpuMemoryKernel read = probe::vector_kernels().front().memory.front();
  const MemoryPattern cold{Access::read, CacheState::cold, 8192};
  pool.time(read, cold, 1, 10);
  pool.time(read, {Access::read, CacheState::hot, 8192}, 1, 3);
  pool.time(read, cold, 1, 8);
  CHECK(pool.walk_of(cold, 0, 1).offset == 2048);  // 18 windows of 1,024 words, in the pool's 16.
}

TEST_CASE("The topology follows the affinity mask and the cgroup") {
  // Two chiplets of two cores, each with two threads.
  const ScratchFolder root;
  for (int cpu = 0; cpu < 8; ++cpu) {
    const std::string folder = fmt::format("sys/devices/system/cpu/cpu{}/", cpu);
    root.write(folder + "topology/thread_siblings_list", std::to_string(cpu / 2));
    for (const int index : {0, 1}) {
      root.write(fmt::format("{}cache/index{}/level", folder, index), index == 0 ? "2" : "3");
      root.write(fmt::format("{}cache/index{}/size", folder, index), index == 0 ? "1K" : "32K");
      root.write(fmt::format("{}cache/index{}/shared_cpu_list", folder, index),
                 std::to_string(cpu / (2 << index)));
    }
  }
  root.write("proc/cpuinfo", "CPU implementer\t: 0x41\nCPU part\t: 0xd4f");
  root.write("proc/meminfo", "MemTotal:  9000 kB\nMemAvailable:  8000 kB");
  const std::vector all{0, 1, 2, 3, 4, 5, 6, 7};

  const probe::Topology whole = probe::read_topology(all, root.path());
  CHECK(whole.name == "Arm Neoverse V2");
  CHECK(whole.cpus == std::vector{0, 4, 2, 6, 1, 5, 3, 7});
  CHECK(whole.pins().size() == 8);
  CHECK(whole.l2_bytes == 4096);
  CHECK(whole.l3_bytes == 65536);
  CHECK(whole.free_bytes == 8000 * 1024);
  CHECK(probe::read_topology({2, 3}, root.path()).l3_bytes == 32768);

  SECTION("version 2, limited above the process's own group") {
    root.write("proc/self/cgroup", "0::/jobs/one");
    root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000");
    root.write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000");
    root.write("sys/fs/cgroup/jobs/memory.max", "5000");
    root.write("sys/fs/cgroup/jobs/memory.stat", "anon_thp 7\nanon 1000\nfile 3000");
  }
  SECTION("version 1, in a container that sees its group as the top") {
    root.write("proc/self/cgroup", "4:memory:/docker/a\n3:cpuset:/\n2:cpu,cpuacct:/docker/a");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000");
  }
  const probe::Topology limited = probe::read_topology(all, root.path());
  CHECK(limited.workers == 2);
  CHECK(limited.pins().empty());
  CHECK(limited.free_bytes == 4000);
}

}  // namespace
}  // namespace rooftile::test
