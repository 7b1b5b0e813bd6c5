// One start of CK's gemm_full_benchmark.py, whose flags and messages are those of CK at 05fcb0f.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/bridge/sweep_files.hpp"

namespace rooftile::cli {

struct DriverSettings {
  std::filesystem::path ck_root;  // Absolute.
  std::string python;
  std::string devices;  // Empty for all.
  std::int64_t workers = 0;
  std::int64_t kernel_timeout_s = 0;
  std::optional<double>
      timeout_s;  // For one start; by default, as long as its kernels' time-outs could take.
};

// Its paths are absolute, since the driver runs in CK's root.
struct DriverJob {
  bridge::Arch arch = bridge::Arch::gfx1250;
  bridge::Group group;
  std::int64_t problem_count = 0;
  std::filesystem::path problems;
  std::filesystem::path config;
  std::filesystem::path results;
  std::filesystem::path log;
};

struct DriverEnding {
  bridge::Ending ending = bridge::Ending::complete;
  std::int64_t workers_lost = 0;
  std::string detail;  // "exit status 139"
};

Result<void> check_driver(const DriverSettings& settings);

// Calls `on_tick` about once a second. SIGINT, SIGTERM and SIGHUP end the driver, with all that it started.
// Fails only if it cannot be started.
Result<DriverEnding> run_driver(const DriverSettings& settings, const DriverJob& job,
                                const std::function<void()>& on_tick);

}  // namespace rooftile::cli
