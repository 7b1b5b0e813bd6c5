// The CPU probe beside its peers, in one run and on the same processors.
//
//   bench_probe
//
// Copy is set against a STREAM-style loop, and fp32 arithmetic against likwid-bench, if that is on PATH.
// Contestants take turns, and each keeps its best round. It exits with 1 if the probe is over 10% behind.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "native-probe/cpu/cpu_backend.hpp"
#include "native-probe/cpu/thread_pool.hpp"
#include "native-probe/cpu/topology.hpp"
#include "native-probe/probe.hpp"

namespace rooftile::probe {
namespace {

// The last of the selected measurements: of a curve, its largest working set.
Measurement probe_for(const char* name) {
  const ProbeOptions options{.selection = *ProbeSelection::parse(name)};
  const auto outcome =
      find_targets({BackendKind::cpu, cpu_backend}, options).and_then([&](const auto& targets) {
        return probe_target(targets.front(), options);
      });
  if (!outcome) throw std::runtime_error(outcome.error().message);
  const Measurement& last = outcome->profile.measurements.back();
  if (last.status != MeasurementStatus::ok) throw std::runtime_error(last.reason);
  return last;
}

// As McCalpin's benchmark has it: c[i] = a[i] over doubles, split evenly among threads, counting the bytes
// read and the bytes written, best of ten. Compilers often make it a call of memcpy, so the better of the two
// counts.
double stream_copy(const Topology& topology, std::int64_t bytes) {
  ThreadPool threads(topology.workers, topology.pins());
  const std::size_t count = static_cast<std::size_t>(bytes) / (2 * sizeof(double) * threads.size());
  std::vector<std::vector<double>> a(threads.size());
  std::vector<std::vector<double>> c(threads.size());
  threads.run(threads.size(), [&](std::size_t worker) {
    a[worker].assign(count, 1);
    c[worker].assign(count, 0);
  });
  const auto copy = [&](std::size_t worker) {
    const double* __restrict from = a[worker].data();
    double* __restrict to = c[worker].data();
    for (std::size_t i = 0, end = count; i < end; ++i) to[i] = from[i];
  };
  const auto by_library = [&](std::size_t worker) { std::ranges::copy(a[worker], c[worker].begin()); };
  double best_s = threads.time(threads.size(), copy);
  for (int pass = 0; pass < 10; ++pass)
    best_s = std::min({best_s, threads.time(threads.size(), copy), threads.time(threads.size(), by_library)});
  if (a != c) throw std::runtime_error("The loop did not copy.");
  return static_cast<double>(2 * sizeof(double) * count * threads.size()) / best_s;
}

// 0 without the program, or if the CPU cannot run the kernel.
double likwid_flops(const char* kernel, std::size_t workers) {
  const std::string command =
      fmt::format("likwid-bench -t {} -W N:{}kB:{} 2>/dev/null", kernel, 16 * workers, workers);
  std::FILE* const output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): fixed words.
  if (output == nullptr) return 0;
  constexpr std::string_view kLabel = "MFlops/s:";
  double flops = 0;
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), output) != nullptr;) {
    if (std::string_view(line.data()).starts_with(kLabel))
      flops = 1e6 * std::strtod(&line[kLabel.size()], nullptr);
  }
  pclose(output);
  return flops;
}

bool report(std::string_view what, double own, std::string_view peer_name, double peer) {
  if (peer == 0) {
    fmt::print("{}: probe {:.1f}; {} did not run\n", what, own / 1e9, peer_name);
    return true;
  }
  fmt::print("{}: probe {:.1f}, {} {:.1f}, ratio {:.2f}\n", what, own / 1e9, peer_name, peer / 1e9,
             own / peer);
  return own >= 0.9 * peer;
}

bool compare() {
  const Topology topology = read_topology();
  double copy = 0;
  double stream = 0;
  double fp32 = 0;
  double likwid = 0;
  for (int round = 0; round < 2; ++round) {
    const Measurement largest = probe_for("copy.cold");
    copy = std::max(copy, *largest.value);
    stream = std::max(stream, stream_copy(topology, largest.memory->working_set_bytes));
    fp32 = std::max(fp32, *probe_for("compute.fp32").value);
    for (const char* kernel : {"peakflops_sp_avx_fma", "peakflops_sp_avx512_fma", "peakflops_sp"})
      likwid = std::max(likwid, likwid_flops(kernel, topology.workers));
  }
  fmt::print("{}, {} workers\n", topology.name, topology.workers);
  const bool copies = report("Copy, GB/s", copy, "STREAM-style loop", stream);
  return report("fp32, GFLOP/s", fp32, "likwid-bench", likwid) && copies;
}

}  // namespace
}  // namespace rooftile::probe

int main() {
  try {
    return rooftile::probe::compare() ? 0 : 1;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
