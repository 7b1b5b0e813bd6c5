// The part of this machine's processors, caches and memory that the process may use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rooftile::probe {

struct Topology {
  std::string name;  // "AMD EPYC 7763 64-Core Processor"
  // Those of the affinity mask. Every core comes before any core's second thread, and neighbours in the list
  // have different last-level caches, so that its first few reach as much of the machine as they can.
  std::vector<int> cpus;
  std::size_t workers = 1;  // Fewer than `cpus` under a cgroup's quota.
  // Of all the instances that the workers can reach. Absent if the system does not say.
  std::optional<double> l2_bytes;
  std::optional<double> l3_bytes;
  std::optional<double> max_clock_hz;
  std::optional<double> memory_bytes;
  std::optional<double> free_bytes;  // Within the cgroup's limit.
  std::string machine;               // Tells machines apart. It must not reach a profile.

  // Where workers should stay. Under a quota, nowhere: other groups are using some of the same processors.
  [[nodiscard]] std::span<const int> pins() const {
    return std::span(cpus).first(has_cpu_quota() ? 0 : workers);
  }
  [[nodiscard]] bool has_cpu_quota() const { return workers < cpus.size(); }
};

// The processors of the affinity mask.
std::vector<int> allowed_cpus();

// From the proc and sys folders under `root`.
Topology read_topology(const std::vector<int>& cpus = allowed_cpus(),
                       const std::filesystem::path& root = "/");

}  // namespace rooftile::probe
