// Results of earlier runs. Each is a file of its own that appears whole, so no writer can spoil another's.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "native-probe/plan.hpp"

namespace rooftile::probe {

// From ROOFTILE_CACHE_DIR, XDG_CACHE_HOME or HOME. Empty if none is set.
std::filesystem::path default_cache_folder();

// One device's, with one driver and one version of the probe.
class ResultCache {
 public:
  // With an empty `root`, or one that cannot be written, it holds nothing.
  ResultCache(const std::filesystem::path& root, const FoundDevice& device, bool quick);
  ResultCache(const ResultCache&) = delete;
  ResultCache& operator=(const ResultCache&) = delete;
  ~ResultCache();

  // False while another process is measuring the device: two at once would each see half of its speed.
  [[nodiscard]] bool try_claim() const;

  // A damaged file counts as absent. A cold point holds only for the pool that it moved through.
  [[nodiscard]] std::optional<Measurement> find(const Measurement& subject, std::int64_t pool_bytes) const;

  // A result that is not `ok` is not kept, and removes what it replaces. False if the disk refused.
  [[nodiscard]] bool keep(const Measurement& subject, std::int64_t pool_bytes,
                          const Measurement& result) const;

 private:
  [[nodiscard]] std::filesystem::path file_of(const Measurement& subject, std::int64_t pool_bytes) const;

  std::filesystem::path folder_;
  bool quick_;
  int lock_ = -1;
};

}  // namespace rooftile::probe
