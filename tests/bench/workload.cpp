// How `rooftile workload --json` grows with its rows, and with its threads. Every row is a shape of its own,
// which is the worst case.
//   bench_workload PROGRAM [ROWS [FAMILY]]
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/splitmix.hpp"
#include "core/base/text.hpp"

namespace {

struct Cost {
  double wall_s = 0;
  double cpu_s = 0;
  double peak_mb = 0;
};

// Token counts from 1 to 16,384, on layers of up to 16,384 x 8,192.
void write_rows(const std::filesystem::path& path, std::int64_t rows) {
  constexpr std::uint64_t kTokens = 1 << 14;
  constexpr std::uint64_t kSides = 64;
  std::ofstream file(path);
  file << "M,N,K,calls\n";
  for (std::uint64_t row = 0; row < static_cast<std::uint64_t>(rows); ++row) {
    // An odd multiplier visits every shape once.
    const std::uint64_t shape = (row * 0x9e3779b1U) % (kTokens * kSides * kSides);
    file << fmt::format("{},{},{},{}\n", 1 + (shape % kTokens), 256 * (1 + (shape / kTokens % kSides)),
                        128 * (1 + (shape / kTokens / kSides)), 1 + (rooftile::splitmix64(row) % 100));
  }
}

std::optional<Cost> run(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  const int fault = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  rusage usage{};
  if (fault != 0 || wait4(child, &status, 0, &usage) != child || status != 0) return std::nullopt;
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  };
  return Cost{.wall_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
              .cpu_s = seconds(usage.ru_utime) + seconds(usage.ru_stime),
              .peak_mb = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6};
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> given(argv + 1, argv + argc);
  const std::int64_t most = given.size() > 1 ? std::strtoll(given[1].c_str(), nullptr, 10) : 1'000'000;
  if (given.empty() || most < 100) {
    fmt::print(stderr, "Usage: bench_workload PROGRAM [ROWS [FAMILY]], with 100 rows or more.\n");
    return 2;
  }
  const auto path =
      std::filesystem::temp_directory_path() / fmt::format("rooftile-workload-{}.csv", getpid());
  fmt::print("{:>10} {:>8} {:>8} {:>8} {:>10} {:>8}\n", "rows", "threads", "wall s", "CPU s", "CPU us/row",
             "peak MB");
  for (const auto& [rows, alone] :
       {std::pair(most / 100, true), {most / 100, false}, {most / 10, false}, {most, false}}) {
    write_rows(path, rows);
    std::vector<std::string> words{
        given[0],   "workload", path.string(), "--device",
        "h100-sxm", "--json",   "--family",    given.size() > 2 ? given[2] : "triton"};
    if (alone) words.insert(words.end(), {"--threads", "1"});
    const auto cost = run(words);
    std::filesystem::remove(path);
    if (!cost) {
      fmt::print(stderr, "{} did not run to its end.\n", given[0]);
      return 1;
    }
    fmt::print("{:>10} {:>8} {:>8.2f} {:>8.2f} {:>10.1f} {:>8.0f}\n", rooftile::with_commas(rows),
               alone ? "1" : "all", cost->wall_s, cost->cpu_s, cost->cpu_s * 1e6 / static_cast<double>(rows),
               cost->peak_mb);
  }
}
