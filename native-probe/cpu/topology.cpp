#include "native-probe/cpu/topology.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <set>
#include <sstream>
#include <thread>
#include <tuple>

#include "core/io/numbers.hpp"

namespace rooftile::probe {
namespace {

namespace fs = std::filesystem;

constexpr double kKibibyte = 1024;

std::string first_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

// Absent for "max" and -1, which mean no limit.
std::optional<double> leading_number(const std::string& text) {
  std::int64_t number = 0;
  std::istringstream(text) >> number;
  return number > 0 ? std::optional(static_cast<double>(number)) : std::nullopt;
}

std::optional<double> number_in(const fs::path& file) { return leading_number(first_line(file)); }

// The rest of the first line that opens with `key`, after any colon.
std::string field_in(const fs::path& file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    const std::string_view rest = trim(std::string_view(line).substr(key.size()));
    return std::string(rest.starts_with(':') ? trim(rest.substr(1)) : rest);
  }
  return "";
}

std::optional<double> times(std::optional<double> value, double factor) {
  return value ? std::optional(*value * factor) : std::nullopt;
}

void lower_to(std::optional<double>& value, double limit) { value = std::min(value.value_or(limit), limit); }

// Arm's kernels give only a part number. These are of Linux's arch/arm64/include/asm/cputype.h.
std::string cpu_name(const fs::path& cpuinfo) {
  if (std::string name = field_in(cpuinfo, "model name"); !name.empty()) return name;
  const std::string maker = field_in(cpuinfo, "CPU implementer");
  const std::string part = field_in(cpuinfo, "CPU part");
  const std::map<std::string, std::string> neoverse{
      {"0xd0c", "N1"}, {"0xd40", "V1"}, {"0xd49", "N2"}, {"0xd4f", "V2"}, {"0xd84", "V3"}};
  if (maker == "0x41" && neoverse.contains(part)) return "Arm Neoverse " + neoverse.at(part);
  return part.empty() ? "CPU" : fmt::format("Arm CPU {} {}", maker, part);
}

// The folders of this process's cgroup and of all above it, in version 2 and in version 1's `controller`.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, names, group;
       std::getline(lines, id, ':') && std::getline(lines, names, ':') && std::getline(lines, group);) {
    if (!names.empty() && fmt::format(",{},", names).find("," + controller + ",") == std::string::npos)
      continue;
    folders.push_back(root / "sys/fs/cgroup" / (names.empty() ? "" : controller));
    for (const fs::path& step : fs::path(group).relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

// In processors' worth of time.
std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> quota;
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    const std::string both = first_line(folder / "cpu.max");
    const auto time = both.empty() ? number_in(folder / "cpu.cfs_quota_us") : leading_number(both);
    const auto period = both.empty() ? number_in(folder / "cpu.cfs_period_us")
                                     : leading_number(both.substr(both.find(' ') + 1));
    if (time && period) lower_to(quota, *time / *period);
  }
  return quota;
}

std::optional<double> free_memory(const fs::path& root) {
  auto free = times(leading_number(field_in(root / "proc/meminfo", "MemAvailable")), kKibibyte);
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    // Cached files count against the limit, but give way, so only anonymous memory is taken from it.
    for (const auto& [file, used] :
         {std::pair{"memory.max", "anon "}, {"memory.limit_in_bytes", "total_rss "}}) {
      if (const auto limit = number_in(folder / file))
        lower_to(free, *limit - leading_number(field_in(folder / "memory.stat", used)).value_or(0));
    }
  }
  return free;
}

fs::path cpu_folder(const fs::path& root, int cpu) {
  return root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

struct CacheInstance {
  std::string sharers;  // "0-7,64-71"
  double bytes = 0;
};

CacheInstance cache_of(const fs::path& root, int cpu, int level) {
  for (int index = 0;; ++index) {
    const fs::path folder = cpu_folder(root, cpu) / fmt::format("cache/index{}", index);
    const auto found = number_in(folder / "level");
    if (!found) return {};
    if (*found == level && first_line(folder / "type") != "Instruction")
      return {first_line(folder / "shared_cpu_list"), number_in(folder / "size").value_or(0) * kKibibyte};
  }
}

std::optional<double> cache_bytes(const fs::path& root, std::span<const int> cpus, int level) {
  std::set<std::string> seen;
  double total = 0;
  for (const int cpu : cpus) {
    const CacheInstance cache = cache_of(root, cpu, level);
    if (seen.insert(cache.sharers).second) total += cache.bytes;
  }
  return total > 0 ? std::optional(total) : std::nullopt;
}

std::vector<int> spread_out(const fs::path& root, std::vector<int> cpus) {
  std::map<std::string, int> on_core;
  std::map<std::string, int> on_cache;
  std::map<int, std::tuple<int, int, int>> places;
  for (const int cpu : cpus) {
    const int thread = on_core[first_line(cpu_folder(root, cpu) / "topology/thread_siblings_list")]++;
    places[cpu] = {thread, on_cache[cache_of(root, cpu, 3).sharers]++, cpu};
  }
  std::ranges::sort(cpus, {}, [&](int cpu) { return places[cpu]; });
  return cpus;
}

}  // namespace

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) {
    cpus.resize(std::max(std::thread::hardware_concurrency(), 1U));
    std::iota(cpus.begin(), cpus.end(), 0);
    return cpus;
  }
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

Topology read_topology(const std::vector<int>& cpus, const fs::path& root) {
  const auto all = static_cast<double>(cpus.size());
  Topology topology{
      .name = cpu_name(root / "proc/cpuinfo"),
      .cpus = spread_out(root, cpus),
      .workers = static_cast<std::size_t>(std::clamp(cpu_quota(root).value_or(all), 1.0, all)),
      .memory_bytes = times(leading_number(field_in(root / "proc/meminfo", "MemTotal")), kKibibyte),
      .free_bytes = free_memory(root),
      .machine = first_line(root / "etc/machine-id") + first_line(root / "proc/sys/kernel/hostname")};
  const auto used = std::span(topology.cpus).first(topology.workers);
  topology.l2_bytes = cache_bytes(root, used, 2);
  topology.l3_bytes = cache_bytes(root, used, 3);
  for (const int cpu : cpus) {
    const auto clock_hz = times(number_in(cpu_folder(root, cpu) / "cpufreq/cpuinfo_max_freq"), 1e3);
    topology.max_clock_hz = std::max(topology.max_clock_hz, clock_hz);
  }
  return topology;
}

}  // namespace rooftile::probe
