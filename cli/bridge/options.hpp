// What the bridge's commands share: their settings, from flags or a file, and the sweep's folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "cli/command.hpp"
#include "core/bridge/sweep_files.hpp"

namespace rooftile::cli {

inline constexpr Flag kBridgeSettings{"--settings"};
inline constexpr Flag kCkRoot{"--ck-root"};
inline constexpr Flag kArch{"--arch"};
inline constexpr Flag kDriverDevices{"--devices"};
inline constexpr Flag kPython{"--python"};
inline constexpr Flag kBuildWorkers{"--workers"};
inline constexpr Flag kKernelTimeout{"--kernel-timeout"};
inline constexpr Flag kDriverTimeout{"--timeout"};

// It takes every `count`th problem of each group, which spreads the large ones evenly.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  [[nodiscard]] std::string tag() const;  // ".shard0of4", or empty for the whole.
};

// From "I/N". N/N is 0/N, so that a job array may count from 0 or from 1.
Result<Shard> read_shard(const std::string& text);

Option bridge_settings_option();

// The same arguments, with the settings file's values for those of the flags above that were not given.
Result<Arguments> with_bridge_settings(Arguments arguments);

// The files that lie in the folder itself, but for the merged results.
Result<bridge::Sweep> load_sweep(const std::filesystem::path& folder);

}  // namespace rooftile::cli
