// Runs the driver on one group of a sweep at a time, and records how each start ended.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "cli/bridge/driver.hpp"
#include "cli/bridge/options.hpp"

namespace rooftile::cli {

class SweepRunner {
 public:
  SweepRunner(const std::filesystem::path& folder, bridge::Arch arch, DriverSettings settings, Shard shard);

  // One small shape that every kernel accepts, so that a broken set-up fails in minutes and not overnight.
  [[nodiscard]] Result<void> smoke_test(bridge::Group group) const;

  // `open` are places in `problems`. No earlier file is overwritten: what is left of a group becomes a
  // further part.
  [[nodiscard]] Result<bridge::Ending> run_group(bridge::Group group, std::span<const bridge::Sizes> problems,
                                                 const std::vector<std::int64_t>& open) const;

 private:
  [[nodiscard]] std::string free_stem(bridge::Group group, bool whole) const;
  // Takes names in runs/ that no earlier start has used. The results go there too.
  [[nodiscard]] DriverJob prepare(bridge::Group group, const std::string& stem,
                                  std::span<const bridge::Sizes> sizes) const;

  std::filesystem::path folder_;
  bridge::Arch arch_;
  DriverSettings settings_;
  Shard shard_;
};

}  // namespace rooftile::cli
